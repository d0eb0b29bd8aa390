/* snapshot.h - how `fencepost snapshot` talks to a running process.
 *
 * The CLI listens on an abstract socket and queues a signal whose value names it. The process
 * connects, scans, and sends a reply and then a record file. So it keeps no thread, descriptor or
 * file for the purpose, and chroot or a change of user does not matter. The kernel lets only the
 * process's owner send the signal, and tells each end who the other is.
 */
#ifndef FP_RECORD_SNAPSHOT_H
#define FP_RECORD_SNAPSHOT_H

#include "lib/base/sigset.h"
#include "lib/base/text.h"
#include "lib/record/record.h"

#include <sys/socket.h>
#include <sys/un.h>

#define FP_SNAPSHOT_SIGNAL FP_SIGNAL_SETXID
#define FP_SNAPSHOT_VERSION 2
/* This request names no socket. It asks for the last checks, which go to the run's records. */
#define FP_REQUEST_LAST_CHECKS 1

struct fp_snapshot_reply {
	uint32_t version;
	uint32_t number; /* that the leaks of this snapshot bear */
	struct fp_scan_totals totals;
	struct fp_usage usage;
};

/* The signal's value. It is never 0, since id is not. */
union fp_snapshot_request {
	uint64_t token;
	struct {
		uint64_t id : 48;
		uint64_t leaks : 8, show_leaks : 8; /* the options of the one who asks */
	};
};

/* token is that of the request. */
static inline struct sockaddr_un fp_snapshot_address(uint64_t token)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	fp_text_append(address.sun_path + 1, sizeof(address.sun_path) - 1, "fencepost-%lx", token);
	return address;
}

static inline bool fp_snapshot_peer(int connection, struct ucred *peer)
{
	return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, peer,
			  &(socklen_t){ sizeof(*peer) }) == 0;
}

#endif
