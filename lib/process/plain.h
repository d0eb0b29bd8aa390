/* plain.h - a report without symbols, for when the CLI cannot be run. */
#ifndef FP_PROCESS_PLAIN_H
#define FP_PROCESS_PLAIN_H

/* Prints this process's records to fd. The caller has entered the session. */
void fp_plain_report(int fd);

#endif
