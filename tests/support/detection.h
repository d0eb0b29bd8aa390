/* detection.h - the cases in tests/victims/detection/, as rows for RUN_TABLE. */
#ifndef TESTS_DETECTION_H
#define TESTS_DETECTION_H

#include "tests/support/harness.h"

struct detection {
	char *victim; /* "detection/c NAME"; wants "bug" or "clean" after it */
	char *name, *kind;
	char *options; /* that it needs */
};

/* Appends to rows the cases of a victim such as "detection/c", but for the known blind spots. */
void list_detections(GArray *rows, const char *victim);
GArray *new_detections(void);

#endif
