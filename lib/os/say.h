/* say.h - messages of our own from inside a checked process. parts ends with NULL. */
#ifndef FP_OS_SAY_H
#define FP_OS_SAY_H

/* Writes all of text, as far as the descriptor takes it. Preserves errno. */
void fp_say_text(int fd, const char *text);

/* Prints "fencepost: " and parts as one line. */
void fp_say(int fd, const char *const *parts);

/* Says that on standard error, and ends the process with status 125, before the program starts. */
_Noreturn void fp_refuse(const char *const *parts);

#endif
