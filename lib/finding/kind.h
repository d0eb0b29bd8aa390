/* kind.h - the vocabulary of findings, shared by the library and the CLI.
 *
 * Records store these values: add at the end only.
 */
#ifndef FP_FINDING_KIND_H
#define FP_FINDING_KIND_H

/* The status of a run that fencepost could not check, bad options included. */
#define FP_EXIT_UNCHECKED 125

/* Of damage that was found late, so many bytes have a bit each to say whether they were spared. */
#define FP_INTACT_BYTES 64

#define FP_KINDS(X) /* id, name, description */                                                   \
	X(OVERFLOW, "overflow", "Access after the end of a heap block")                           \
	X(UNDERFLOW, "underflow", "Access before the start of a heap block")                      \
	X(USE_AFTER_FREE, "use-after-free", "Access to a heap block that was freed")              \
	X(DOUBLE_FREE, "double-free", "Heap block freed twice")                                   \
	X(INVALID_FREE, "invalid-free", "Release of an address that is not a heap block")         \
	X(MISMATCHED_FREE, "mismatched-free", "Heap block released by the wrong function")        \
	X(SIZE_MISMATCH, "size-mismatch", "Size or alignment at release differs from allocation") \
	X(OVERLAP, "overlap", "Copy between overlapping ranges")                                  \
	X(UNINITIALIZED, "uninitialized", "Use of heap memory that was never written")            \
	X(CRASH, "crash", "Fatal fault")                                                          \
	X(BAD_ARGUMENT, "bad-argument", "Suspicious size or alignment passed to the allocator")   \
	X(LEAK, "leak", "Heap block that was never freed")

#define FP_DETECTIONS(X)    \
	X(ACCESS, "access") \
	X(CALL, "call")     \
	X(FREE, "free")     \
	X(SCAN, "scan")
#define FP_ACCESSES(X)  \
	X(NONE, "none") \
	X(READ, "read") \
	X(WRITE, "write")
/* What the program did with bytes that were never written. */
#define FP_USES(X)            \
	X(NONE, "none")       \
	X(BRANCH, "branch")   \
	X(ADDRESS, "address") \
	X(CALL, "call")       \
	X(OUTPUT, "output")
/* Why loads and stores of a module went unchecked. */
#define FP_OBSTACLES(X) /* id, name, description */                                   \
	X(NONE, "none", "the cause was not recorded")                                 \
	X(NO_UNWIND_TABLES, "no-unwind-tables", "the code has no unwind tables")      \
	X(CODE_NOT_WRITABLE, "code-not-writable", "the system forbids writable code") \
	X(NO_ROOM, "no-room", "no room for translated code or shadow memory")         \
	X(SECCOMP, "seccomp", "a seccomp filter is in force")                         \
	X(TRACER, "tracer", "the process runs under a debugger or tracer")            \
	X(CODE_MODIFIED, "code-modified", "the code differs from its file")           \
	X(UNDECODABLE, "undecodable", "an instruction cannot be decoded")             \
	X(IRREGULAR_FUNCTION, "irregular-function", "a function holds data or a second entry")
#define FP_LEAK_CLASSES(X)      \
	X(DEFINITE, "definite") \
	X(INDIRECT, "indirect") \
	X(POSSIBLE, "possible") \
	X(REACHABLE, "reachable")
#define FP_SCANS(X)           \
	X(NONE, "none")       \
	X(PARTIAL, "partial") \
	X(COMPLETE, "complete")
/* What a pointer to a block was found in. */
#define FP_HOLDERS(X)           \
	X(BLOCK, "block")       \
	X(GLOBAL, "global")     \
	X(STACK, "stack")       \
	X(TLS, "tls")           \
	X(REGISTER, "register") \
	X(MAPPING, "mapping")   \
	X(RUNTIME, "runtime")
/* Numbered as in the Visual C++ debug heap. */
#define FP_BLOCK_TYPES(X)     \
	X(FREE, "free")       \
	X(NORMAL, "normal")   \
	X(RUNTIME, "runtime") \
	X(IGNORE, "ignore")   \
	X(CLIENT, "client")

#define FP_KIND_ID(id, ...) FP_KIND_##id,
#define FP_DETECTED_ID(id, ...) FP_DETECTED_##id,
#define FP_ACCESS_ID(id, ...) FP_ACCESS_##id,
#define FP_USE_ID(id, ...) FP_USE_##id,
#define FP_OBSTACLE_ID(id, ...) FP_OBSTACLE_##id,
#define FP_LEAK_ID(id, ...) FP_LEAK_##id,
#define FP_SCAN_ID(id, ...) FP_SCAN_##id,
#define FP_HOLDER_ID(id, ...) FP_HOLDER_##id,
#define FP_TYPE_ID(id, ...) FP_TYPE_##id,

enum fp_kind { FP_KINDS(FP_KIND_ID) FP_KIND_COUNT };
enum fp_detected { FP_DETECTIONS(FP_DETECTED_ID) FP_DETECTED_COUNT };
enum fp_access { FP_ACCESSES(FP_ACCESS_ID) FP_ACCESS_COUNT };
enum fp_use { FP_USES(FP_USE_ID) FP_USE_COUNT };
enum fp_obstacle { FP_OBSTACLES(FP_OBSTACLE_ID) FP_OBSTACLE_COUNT };
enum fp_leak_class { FP_LEAK_CLASSES(FP_LEAK_ID) FP_LEAK_COUNT };
enum fp_scan { FP_SCANS(FP_SCAN_ID) FP_SCAN_COUNT };
enum fp_holder { FP_HOLDERS(FP_HOLDER_ID) FP_HOLDER_COUNT };
enum fp_block_type { FP_BLOCK_TYPES(FP_TYPE_ID) FP_TYPE_COUNT };

extern const char *const fp_kind_names[FP_KIND_COUNT];
extern const char *const fp_kind_descriptions[FP_KIND_COUNT];
extern const char *const fp_detected_names[FP_DETECTED_COUNT];
extern const char *const fp_access_names[FP_ACCESS_COUNT];
extern const char *const fp_use_names[FP_USE_COUNT];
extern const char *const fp_obstacle_names[FP_OBSTACLE_COUNT];
extern const char *const fp_obstacle_descriptions[FP_OBSTACLE_COUNT];
extern const char *const fp_leak_class_names[FP_LEAK_COUNT];
extern const char *const fp_scan_names[FP_SCAN_COUNT];
extern const char *const fp_holder_names[FP_HOLDER_COUNT];
extern const char *const fp_block_type_names[FP_TYPE_COUNT];

#endif
