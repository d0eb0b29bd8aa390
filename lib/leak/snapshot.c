#include "lib/leak/snapshot.h"

#include "lib/detect/fence/check.h"
#include "lib/heap/usage.h"
#include "lib/leak/scan.h"
#include "lib/leak/threads.h"
#include "lib/os/file.h"
#include "lib/os/lock.h"
#include "lib/os/scratch.h"
#include "lib/os/sigstack.h"
#include "lib/profile/profile.h"
#include "lib/record/profile.h"
#include "lib/record/session.h"
#include "lib/record/snapshot.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The longest that a CLI which has stopped reading holds a thread up. */
enum { SEND_SECONDS = 2 };

static struct {
	atomic_bool busy;
	uint32_t taken;
	struct fp_tally previous;
} snapshots;

struct answer {
	const ucontext_t *context;
	uint64_t token;
	int connection;
	bool broken;
};

/* Whoever listens learns the process's command line and layout. */
static bool connect_to_owner(const struct answer *answer)
{
	struct sockaddr_un address = fp_snapshot_address(answer->token);
	struct timeval limit = { .tv_sec = SEND_SECONDS };
	struct ucred peer;

	return setsockopt(answer->connection, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof(limit)) ==
		       0 &&
	       syscall(SYS_connect, answer->connection, &address, sizeof(address)) == 0 &&
	       fp_snapshot_peer(answer->connection, &peer) &&
	       (peer.uid == 0 || peer.uid == getuid() || peer.uid == geteuid());
}

static void send_part(const void *bytes, size_t size, void *context)
{
	struct answer *answer = context;

	for (size_t done = 0; done < size && !answer->broken;) {
		long sent = syscall(SYS_sendto, answer->connection, (const char *)bytes + done,
				    size - done, MSG_NOSIGNAL, NULL, 0);

		answer->broken = sent < 0 && errno != EINTR;
		done += (size_t)FP_MAX(sent, 0);
	}
}

static void take(struct answer *answer, struct fp_snapshot_reply *reply)
{
	union fp_snapshot_request request = { answer->token };
	struct fp_scan_state scan = { .context = answer->context,
				      .leaks = request.leaks,
				      .show_leaks = request.show_leaks,
				      .snapshot = ++snapshots.taken,
				      .previous = &snapshots.previous };

	fp_scan_run(&scan);
	fp_fence_check_all(NULL);
	if (scan.tally.stacks.count)
		fp_record_ranking(scan.snapshot, FP_RANKING_LIVE, scan.tally.stacks.items,
				  scan.tally.stacks.count);
	fp_profile_record(scan.snapshot);
	reply->version = FP_SNAPSHOT_VERSION;
	reply->number = scan.snapshot;
	reply->totals = scan.totals;
	fp_heap_usage(&reply->usage);

	send_part(reply, sizeof(*reply), answer);
	fp_session_enter();
	fp_session_export(send_part, answer);
	fp_session_leave();
}

static void respond(void *context)
{
	struct answer *answer = context;

	if (answer->token == FP_REQUEST_LAST_CHECKS) {
		/* First, because the CLI reads the records as soon as it sees the scan. */
		fp_profile_record(0);
		fp_leak_finish(FP_ENDING_OUTLIVED, answer->context);
		fp_profile_record(0);
		return;
	}
	answer->connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (answer->connection < 0)
		return;

	struct fp_snapshot_reply *reply = fp_scratch_alloc(sizeof(*reply));
	if (reply && connect_to_owner(answer))
		take(answer, reply);
	fp_scratch_free(reply, sizeof(*reply));
	fp_file_close(answer->connection);
}

/* The CLI keeps asking until it is answered, so a request at a bad moment is just dropped. */
static void on_request(uint64_t token, const ucontext_t *context)
{
	if (fp_lock_any_held() || atomic_exchange(&snapshots.busy, true))
		return;
	fp_sigstack_run(respond, &(struct answer){ .context = context, .token = token }, context);
	snapshots.busy = false;
}

void fp_snapshot_start(void)
{
	/* What a parent had measured may be halfway through a change, so it is left alone. */
	snapshots = (__typeof__(snapshots)){ 0 };
	fp_threads_listen(on_request);
}
