/* handler.h - what happens on a fault or a fatal signal. */
#ifndef FP_SIGNAL_HANDLER_H
#define FP_SIGNAL_HANDLER_H

#include <stdbool.h>

/* Starts catching signals; later calls do nothing. dying is called last before a signal ends the
 * process, from the handler. Preserves errno. */
void fp_handler_start(void (*dying)(int number));
bool fp_handler_started(void);

/* Call once, when glibc has set its handler for the signal that cancels a thread. */
void fp_handler_wrap_cancellation(void);

#endif
