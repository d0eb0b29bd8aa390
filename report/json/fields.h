/* fields.h - the plain members of the JSON report, listed once for its writer and its reader.
 *
 * fencepost-report.schema.json and fencepost-report(5) describe the same members. Members may be
 * added; none may change its name or meaning within a version.
 */
#ifndef FP_JSON_FIELDS_H
#define FP_JSON_FIELDS_H

#include "report/model/model.h"

#define FP_JSON_FORMAT "fencepost-report"
#define FP_JSON_VERSION 1

enum fp_field_type {
	FP_FIELD_BOOL,
	FP_FIELD_INT,	/* int or unsigned, from 0 to INT_MAX */
	FP_FIELD_COUNT, /* uint64_t, up to INT64_MAX */
	FP_FIELD_WORD,	/* int64_t, or uint64_t in two's complement */
	FP_FIELD_REAL,
	FP_FIELD_STRING,
	FP_FIELD_NAME /* an enum */
};

enum fp_field_use {
	FP_FIELD_SPARSE, /* written unless it is zero */
	FP_FIELD_ALWAYS, /* written always, but not needed for reading */
	FP_FIELD_REQUIRED
};

struct fp_field {
	const char *key; /* NULL ends a table */
	enum fp_field_type type;
	enum fp_field_use use;
	size_t offset;
	const char *const *names; /* of an enum's values */
	size_t name_count;
};

/* The offsets of baseline, block and leak fields are in the finding. */
extern const struct fp_field fp_frame_fields[], fp_finding_fields[], fp_baseline_fields[],
	fp_block_fields[], fp_leak_fields[], fp_link_fields[], fp_process_fields[],
	fp_coverage_fields[], fp_usage_fields[], fp_usage_count_fields[], fp_usage_class_fields[],
	fp_amount_fields[], fp_point_fields[], fp_suppression_fields[];

#endif
