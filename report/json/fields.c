#include "report/json/fields.h"

#include "report/model/profile.h"

#include <stddef.h>

#define FIELD(key, type, use, member)                                                  \
	{                                                                              \
		key, FP_FIELD_##type, FP_FIELD_##use, offsetof(OWNER, member), NULL, 0 \
	}
#define NAMED(key, names, use, member)                                              \
	{                                                                           \
		key, FP_FIELD_NAME, FP_FIELD_##use, offsetof(OWNER, member), names, \
			G_N_ELEMENTS(names)                                         \
	}

#define OWNER struct fp_report_frame
const struct fp_field fp_frame_fields[] = {
	FIELD("function", STRING, SPARSE, function),
	FIELD("file", STRING, SPARSE, file),
	FIELD("line", INT, SPARSE, line),
	FIELD("column", INT, SPARSE, column),
	FIELD("module", STRING, SPARSE, module),
	FIELD("offset", WORD, SPARSE, offset),
	FIELD("symbol", STRING, SPARSE, symbol),
	FIELD("source", STRING, SPARSE, source),
	FIELD("inlined", BOOL, SPARSE, inlined),
	FIELD("entry", BOOL, SPARSE, entry),
	FIELD("user", BOOL, SPARSE, user),
	FIELD("wrapper", BOOL, SPARSE, wrapper),
	NAMED("lacks", fp_lack_names, SPARSE, lacks),
	{ 0 },
};
#undef OWNER

#define OWNER struct fp_report_finding
const struct fp_field fp_finding_fields[] = {
	NAMED("kind", fp_kind_names, REQUIRED, kind),
	FIELD("gating", BOOL, ALWAYS, gating),
	FIELD("count", COUNT, ALWAYS, count),
	FIELD("fingerprint", STRING, REQUIRED, fingerprint),
	FIELD("message", STRING, SPARSE, message),
	NAMED("detected", fp_detected_names, ALWAYS, detected),
	NAMED("access", fp_access_names, SPARSE, access),
	FIELD("access_size", WORD, SPARSE, access_size),
	FIELD("in_bounds", COUNT, SPARSE, in_bounds),
	FIELD("intact", WORD, SPARSE, intact),
	NAMED("use", fp_use_names, SPARSE, use),
	FIELD("uncertain", BOOL, SPARSE, uncertain),
	FIELD("focus", STRING, SPARSE, focus),
	FIELD("rerun_options", STRING, SPARSE, rerun),
	FIELD("advisory", BOOL, SPARSE, advisory),
	FIELD("system", BOOL, SPARSE, system),
	FIELD("baselined", BOOL, SPARSE, baselined),
	FIELD("known_blocks", COUNT, SPARSE, known_blocks),
	FIELD("resembles", STRING, SPARSE, resembles),
	FIELD("cause", COUNT, SPARSE, cause),
	FIELD("suppression", STRING, SPARSE, suppression),
	{ 0 },
};

const struct fp_field fp_baseline_fields[] = {
	NAMED("kind", fp_kind_names, REQUIRED, kind),
	NAMED("class", fp_leak_class_names, SPARSE, leak.leak_class),
	FIELD("blocks", COUNT, SPARSE, leak.blocks),
	FIELD("growth", BOOL, SPARSE, leak.growth),
	FIELD("size", COUNT, SPARSE, block.size),
	NAMED("detected", fp_detected_names, SPARSE, detected),
	NAMED("access", fp_access_names, SPARSE, access),
	FIELD("access_size", WORD, SPARSE, access_size),
	NAMED("use", fp_use_names, SPARSE, use),
	FIELD("advisory", BOOL, SPARSE, advisory),
	FIELD("system", BOOL, SPARSE, system),
	FIELD("fingerprint", STRING, SPARSE, fingerprint),
	{ 0 },
};

const struct fp_field fp_block_fields[] = {
	FIELD("size", COUNT, ALWAYS, block.size),    FIELD("request", COUNT, ALWAYS, block.request),
	FIELD("offset", WORD, ALWAYS, block.offset), FIELD("guarded", BOOL, ALWAYS, block.guarded),
	FIELD("data", STRING, SPARSE, block.data),   { 0 },
};

const struct fp_field fp_leak_fields[] = {
	NAMED("class", fp_leak_class_names, REQUIRED, leak.leak_class),
	FIELD("bytes", COUNT, REQUIRED, leak.bytes),
	FIELD("blocks", COUNT, REQUIRED, leak.blocks),
	FIELD("held_bytes", COUNT, SPARSE, leak.held_bytes),
	FIELD("held_blocks", COUNT, SPARSE, leak.held_blocks),
	FIELD("cycle_blocks", COUNT, SPARSE, leak.cycle_blocks),
	FIELD("chain_omitted", COUNT, SPARSE, leak.chain_omitted),
	FIELD("growth", BOOL, SPARSE, leak.growth),
	{ 0 },
};
#undef OWNER

#define OWNER struct fp_report_link
const struct fp_field fp_link_fields[] = {
	NAMED("holder", fp_holder_names, REQUIRED, holder),
	FIELD("name", STRING, SPARSE, name),
	FIELD("size", COUNT, SPARSE, size),
	{ 0 },
};
#undef OWNER

#define OWNER struct fp_report_process
const struct fp_field fp_process_fields[] = {
	FIELD("pid", INT, REQUIRED, pid),
	FIELD("ppid", INT, ALWAYS, ppid),
	FIELD("executable", STRING, SPARSE, executable),
	FIELD("cwd", STRING, SPARSE, cwd),
	FIELD("system", BOOL, SPARSE, system),
	FIELD("user_code", BOOL, SPARSE, user_code),
	FIELD("launched", BOOL, SPARSE, launched),
	FIELD("signal", INT, SPARSE, signal),
	FIELD("seconds", REAL, SPARSE, seconds),
	NAMED("leak_scan", fp_scan_names, ALWAYS, leak_scan),
	FIELD("reachable_listed", BOOL, SPARSE, reachable_listed),
	FIELD("allocations", COUNT, ALWAYS, allocations),
	FIELD("guarded", COUNT, ALWAYS, guarded),
	{ 0 },
};
#undef OWNER

#define OWNER struct fp_report_coverage
const struct fp_field fp_coverage_fields[] = {
	FIELD("module", STRING, REQUIRED, module),	  FIELD("system", BOOL, SPARSE, system),
	FIELD("translated", COUNT, ALWAYS, translated),	  FIELD("native", COUNT, ALWAYS, native),
	NAMED("cause", fp_obstacle_names, SPARSE, cause), { 0 },
};
#undef OWNER

#define OWNER struct fp_usage
const struct fp_field fp_usage_fields[] = {
	FIELD("live_blocks", COUNT, ALWAYS, live_blocks),
	FIELD("live_bytes", COUNT, ALWAYS, live_bytes),
	FIELD("peak_bytes", COUNT, ALWAYS, peak_bytes),
	FIELD("total_blocks", COUNT, ALWAYS, total_blocks),
	FIELD("total_bytes", COUNT, ALWAYS, total_bytes),
	FIELD("guarded_blocks", COUNT, ALWAYS, guarded_blocks),
	FIELD("guards_refused", COUNT, ALWAYS, guards_refused),
	FIELD("heap_bytes", COUNT, ALWAYS, heap_bytes),
	FIELD("free_bytes", COUNT, ALWAYS, free_bytes),
	FIELD("largest_free", COUNT, ALWAYS, largest_free),
	{ 0 },
};
#undef OWNER

#define OWNER struct fp_usage_counts
const struct fp_field fp_usage_count_fields[] = {
	FIELD("blocks", COUNT, ALWAYS, live_blocks),
	FIELD("bytes", COUNT, ALWAYS, live_bytes),
	{ 0 },
};
#undef OWNER

#define OWNER struct fp_usage_class
const struct fp_field fp_usage_class_fields[] = {
	FIELD("largest", COUNT, ALWAYS, largest),
	FIELD("live_blocks", COUNT, ALWAYS, live_blocks),
	FIELD("live_bytes", COUNT, ALWAYS, live_bytes),
	FIELD("total_blocks", COUNT, ALWAYS, total_blocks),
	FIELD("free_bytes", COUNT, ALWAYS, free_bytes),
	FIELD("slab_bytes", COUNT, ALWAYS, slab_bytes),
	FIELD("peak_slab_bytes", COUNT, ALWAYS, peak_slab_bytes),
	{ 0 },
};
#undef OWNER

#define OWNER struct fp_amount
const struct fp_field fp_amount_fields[] = {
	FIELD("bytes", COUNT, ALWAYS, bytes),
	FIELD("blocks", COUNT, ALWAYS, blocks),
	{ 0 },
};
#undef OWNER

#define OWNER struct fp_report_point
const struct fp_field fp_point_fields[] = {
	FIELD("seconds", REAL, ALWAYS, seconds),
	FIELD("bytes", COUNT, ALWAYS, bytes),
	{ 0 },
};
#undef OWNER

#define OWNER struct fp_report_suppression
const struct fp_field fp_suppression_fields[] = {
	FIELD("name", STRING, REQUIRED, name),
	FIELD("file", STRING, REQUIRED, file),
	FIELD("line", INT, ALWAYS, line),
	FIELD("uses", COUNT, ALWAYS, uses),
	{ 0 },
};
#undef OWNER
