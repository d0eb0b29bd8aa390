/* inert.h - Valgrind's options that have no counterpart in fencepost. */
#ifndef FP_VALGRIND_INERT_H
#define FP_VALGRIND_INERT_H

enum fp_inert {
	FP_INERT_UNKNOWN,
	/* It asks for what fencepost does anyway, or tunes Valgrind's own machinery. */
	FP_INERT_HARMLESS,
	/* The user would miss it, so the log names it. */
	FP_INERT_UNHONOURED
};

enum fp_inert fp_valgrind_inert(const char *word);

#endif
