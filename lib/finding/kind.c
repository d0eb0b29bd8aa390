#include "lib/finding/kind.h"

#define NAME(id, name) name,
#define KIND_NAME(id, name, description) name,
#define KIND_DESCRIPTION(id, name, description) description,

const char *const fp_kind_names[] = { FP_KINDS(KIND_NAME) };
const char *const fp_kind_descriptions[] = { FP_KINDS(KIND_DESCRIPTION) };
const char *const fp_detected_names[] = { FP_DETECTIONS(NAME) };
const char *const fp_access_names[] = { FP_ACCESSES(NAME) };
const char *const fp_use_names[] = { FP_USES(NAME) };
const char *const fp_obstacle_names[] = { FP_OBSTACLES(KIND_NAME) };
const char *const fp_obstacle_descriptions[] = { FP_OBSTACLES(KIND_DESCRIPTION) };
const char *const fp_leak_class_names[] = { FP_LEAK_CLASSES(NAME) };
const char *const fp_scan_names[] = { FP_SCANS(NAME) };
const char *const fp_holder_names[] = { FP_HOLDERS(NAME) };
const char *const fp_block_type_names[] = { FP_BLOCK_TYPES(NAME) };
