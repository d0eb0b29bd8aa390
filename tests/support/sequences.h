/* sequences.h - random functions in assembly, for tests/victims/translate/twins.c to run.
 *
 * Each is written twice. The twin without unwind tables is never translated.
 */
#ifndef TESTS_SEQUENCES_H
#define TESTS_SEQUENCES_H

#include <glib.h>

/* The source of count pairs, and of their table. They use what this processor has. */
char *write_sequences(guint32 seed, unsigned count);

#endif
