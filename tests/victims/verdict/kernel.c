/* Buffers that only the kernel touches. Usage: kernel CASE bug|clean. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <net/if.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/utsname.h>
#include <unistd.h>

enum { SMALL = 16, HIGH_DESCRIPTOR = 199, PAGE = 4096 };

static bool bug;
static void *kept;
static int line[2];

int __ppoll_chk(struct pollfd *fds, nfds_t count, const struct timespec *limit,
		const sigset_t *mask, size_t size); /* NOLINT: glibc's name */

static void *room_for(size_t size)
{
	return kept = calloc(1, bug ? SMALL : size);
}

static void *freed_if_bug(size_t size)
{
	kept = calloc(1, size);
	if (bug)
		free(kept);
	return kept; /* NOLINT(clang-analyzer-unix.Malloc): the planted bug */
}

static long fixed_size(void)
{
	return uname(room_for(sizeof(struct utsname)));
}

static long counted(void)
{
	return getentropy(room_for(64), 64);
}

static long offered(void)
{
	return getdents64(open("/", O_RDONLY), room_for(PAGE), PAGE);
}

static long descriptor_set(void)
{
	dup2(line[0], HIGH_DESCRIPTOR);
	return select(HIGH_DESCRIPTOR + 1, room_for(32), NULL, NULL, &(struct timeval){ 0 });
}

static long known_request(void)
{
	return ioctl(line[0], FIONREAD, freed_if_bug(sizeof(int)));
}

static long unknown_request(void)
{
	int endpoint = socket(AF_UNIX, SOCK_DGRAM, 0);

	return ioctl(endpoint, SIOCGIFINDEX,
		     memcpy(room_for(sizeof(struct ifreq)), "lo", sizeof("lo"))) < 0 &&
			       errno == EFAULT
		       ? -1
		       : 0;
}

static long lock_record(void)
{
	return fcntl(open("/", O_RDONLY), F_GETLK, room_for(sizeof(struct flock)));
}

static long read_only(void)
{
	return setitimer(ITIMER_REAL, freed_if_bug(sizeof(struct itimerval)), NULL);
}

static long by_number(void)
{
	return syscall(SYS_statfs, "/", room_for(sizeof(struct statfs)));
}

static void read_kept(int number)
{
	(void)number;
	(void)*(volatile char *)kept;
}

static long fortified_wait(void)
{
	sigset_t mask;

	freed_if_bug(SMALL);
	signal(SIGUSR1, read_kept);
	sigfillset(&mask);
	sigprocmask(SIG_BLOCK, &mask, NULL);
	raise(SIGUSR1);
	sigdelset(&mask, SIGUSR1);
	return __ppoll_chk(NULL, 0, NULL, &mask, 0) < 0 && errno == EINTR ? 0 : -1;
}

/* EFAULT that is not the heap's doing stays, and accuses nobody. */
static int provoke_faults(void)
{
	void *page = aligned_alloc(PAGE, PAGE);

	mprotect(page, PAGE, PROT_READ);

	bool refused = uname(page) < 0 && errno == EFAULT &&
		       select(1, room_for(SMALL), (void *)1, NULL, NULL) < 0 && errno == EFAULT;
	mprotect(page, PAGE, PROT_READ | PROT_WRITE);
	free(page);
	return !refused;
}

#define CASE(name)          \
	{                   \
#name, name \
	}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		long (*run)(void);
	} cases[] = { CASE(fixed_size),	    CASE(counted),	 CASE(offered),
		      CASE(descriptor_set), CASE(known_request), CASE(unknown_request),
		      CASE(lock_record),    CASE(read_only),	 CASE(by_number),
		      CASE(fortified_wait) };

	if (argc < 3 || pipe(line) != 0)
		return provoke_faults();
	bug = strcmp(argv[2], "bug") == 0;
	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++)
		if (strcmp(argv[1], cases[i].name) == 0)
			puts(cases[i].run() < 0 ? "failed" : "done");
	return 0;
}
