#include "report/launch/watchdog.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int fp_watchdog_start(void (*take_over)(void *context), void *context)
{
	int line[2];
	char word;

	if (pipe2(line, O_CLOEXEC) != 0)
		return -1;

	pid_t middle = fork();
	if (middle == 0) {
		close(line[1]);
		close(STDIN_FILENO);
		if (setsid() > 0 && fork() == 0 &&
		    TEMP_FAILURE_RETRY(read(line[0], &word, 1)) == 0) {
			take_over(context);
			fflush(NULL);
		}
		_exit(EXIT_SUCCESS);
	}
	close(line[0]);
	if (middle > 0)
		waitpid(middle, NULL, 0);
	return line[1];
}

void fp_watchdog_stop(int watchdog)
{
	if (watchdog < 0)
		return;
	(void)!write(watchdog, "", 1);
	close(watchdog);
}
