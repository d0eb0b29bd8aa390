/* usage: waiter HOW. Prints its pid and waits for a byte of input, in a way that a scan could
 * disturb. Its status is 0 if no wait has failed. */
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static struct pollfd input = { STDIN_FILENO, POLLIN, 0 };
static volatile long poll_number = SYS_poll;

/* As a glibc with frame pointers: arguments are loaded from the frame after the number. */
static long poll_from_frame(void)
{
	struct pollfd *volatile fds = &input;
	volatile int count = 1;
	long result;

	__asm__ volatile("mov %3, %%eax; mov %1, %%rdi; mov %2, %%esi; syscall"
			 : "=&a"(result)
			 : "m"(fds), "m"(count), "i"(SYS_poll), "d"(-1L)
			 : "rdi", "rsi", "rcx", "r11", "memory");
	return result;
}

/* No reading of this code tells which call it makes. */
static void *poll_by_variable(void *unused)
{
	long result = poll_number;

	(void)unused;
	__asm__ volatile("nop; syscall"
			 : "+a"(result)
			 : "D"(&input), "S"(1L), "d"(-1L)
			 : "rcx", "r11", "memory");
	return (void *)result;
}

static void tick(union sigval value)
{
	(void)value;
}

int main(int argc, char **argv)
{
	struct sigevent event = { .sigev_notify = SIGEV_THREAD, .sigev_notify_function = tick };
	const char *how = argv[argc - 1];
	void *result = NULL;
	pthread_t thread = 0;
	timer_t timer;

	if (strcmp(how, "timer") == 0)
		timer_create(CLOCK_MONOTONIC, &event, &timer);
	if (strcmp(how, "variable") == 0)
		pthread_create(&thread, NULL, poll_by_variable, NULL);
	usleep(100000);
	dprintf(STDOUT_FILENO, "%d\n", getpid());
	if (thread)
		return pthread_join(thread, &result) != 0 || result != (void *)1;
	return (strcmp(how, "frame") == 0 ? poll_from_frame() : poll(&input, 1, -1)) != 1;
}
