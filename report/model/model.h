/* model.h - the one report that every reader fills and every format prints.
 *
 * Strings are interned in the report, so they live as long as it does and equal strings are equal
 * pointers. They are bytes as the program gave them: each format makes them safe in its own way.
 * An absent string or stack is NULL. Stacks are interned too, and never change.
 */
#ifndef FP_MODEL_H
#define FP_MODEL_H

#include "lib/finding/kind.h"
#include "lib/finding/usage.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Why a frame has no source line. */
enum fp_lack {
	FP_LACK_NONE,
	FP_LACK_DEBUG_INFO, /* it was compiled without -g */
	FP_LACK_SYMBOLS,    /* it was stripped */
	FP_LACK_DEBUG_FILE, /* it names a separate debug file, which was not found */
	FP_LACK_ZSTD, /* its debug information is compressed in a way that libdw cannot read */
	FP_LACK_COUNT
};

extern const char *const fp_lack_names[FP_LACK_COUNT];

struct fp_report_frame {
	const char *function; /* demangled */
	const char *symbol;   /* as linked; of an inlined call, the bare name */
	const char *file;     /* absolute where the debug information allows */
	const char *module;
	const char *source; /* the text of that line */
	uint64_t offset;    /* in module; an absolute address without one */
	uint64_t anchor;    /* what it adds to a fingerprint, or 0; see fingerprint.h */
	unsigned line, column;
	enum fp_lack lacks;
	bool wrapper; /* it only passes a request on to the allocator, as xmalloc does */
	bool inlined; /* into the next frame */
	bool entry;   /* the allocator or libc entry point that the program called */
	bool user;    /* the user's own code: no system module, no system header */
};

/* For hash tables of the frames of one report. */
guint fp_frame_hash(gconstpointer key);
gboolean fp_frame_equal(gconstpointer left, gconstpointer right);

/* Innermost first. */
struct fp_report_stack {
	size_t depth;
	struct fp_report_frame frames[];
};

/* How far the loads and stores of one module were checked; see lib/record/coverage.h. */
struct fp_report_coverage {
	const char *module;
	bool system;
	uint64_t translated, native; /* functions */
	enum fp_obstacle cause;
};

/* Suppressions that a process brought along for its own findings. */
struct fp_own_suppressions {
	const char *origin, *text;
	const struct fp_own_suppressions *next;
};

struct fp_report_process {
	int pid, ppid;
	const char *const *argv; /* NULL-ended, never NULL */
	const char *executable, *cwd;
	bool system;	       /* the executable is a system module */
	bool user_code;	       /* it ran the user's code all the same */
	bool launched;	       /* it is the program that the run was given */
	int signal;	       /* that ended it, or 0 */
	bool ended;	       /* status is known */
	bool reachable_listed; /* its reachable blocks were made findings, and not only counted */
	int status;	       /* exit status, or 128 + signal */
	double seconds;
	enum fp_scan leak_scan;
	uint64_t allocations, guarded;
	uint64_t leak_bytes[FP_LEAK_COUNT], leak_blocks[FP_LEAK_COUNT];
	const struct fp_own_suppressions *suppressions; /* or NULL */
	const struct fp_usage *usage;			/* or NULL */
	struct fp_report_profile *profile;		/* or NULL; see profile.h */
	const struct fp_report_coverage *coverage;
	size_t coverage_count;
};

struct fp_report_link {
	enum fp_holder holder;
	const char *name;		     /* of a global */
	uint64_t size;			     /* of a block */
	const struct fp_report_stack *alloc; /* of a block */
};

/* "definitely lost" and so on. They are Memcheck's words, which tools parse. */
extern const char *const fp_leak_fates[FP_LEAK_COUNT];

struct fp_report_leak {
	enum fp_leak_class leak_class;
	uint64_t bytes, blocks;		  /* with what they hold */
	uint64_t held_bytes, held_blocks; /* the indirectly lost part of that */
	uint64_t cycle_blocks;
	const struct fp_report_link *chain;
	size_t chain_length;
	uint64_t chain_omitted;
	bool growth;
};

enum fp_stack_role { FP_ROLE_ERROR, FP_ROLE_FREE, FP_ROLE_ALLOC, FP_ROLE_ORIGIN, FP_ROLE_COUNT };

extern const char *const fp_role_names[FP_ROLE_COUNT];

struct fp_report_finding {
	enum fp_kind kind;
	enum fp_detected detected;
	const char *message, *fingerprint;
	uint64_t count;
	GPtrArray *processes; /* struct fp_report_process, the first to show it first */
	enum fp_access access;
	uint64_t access_size; /* 0 if unknown, as at a guard page */
	uint64_t in_bounds;   /* bytes of the access before the first bad one */
	uint64_t intact;      /* of damage: bit i is set if its byte i is unchanged */
	enum fp_use use;      /* of unset bytes */
	bool uncertain;	      /* that they were unset */
	struct {
		bool present, guarded;
		uint64_t size, request;
		int64_t offset;	  /* of the first bad byte */
		const char *data; /* hexadecimal, with --show-data */
	} block;
	const struct fp_report_stack *stacks[FP_ROLE_COUNT];
	struct fp_report_leak leak;
	const char *focus; /* ID for --focus */
	const char *rerun; /* options that show it alone, if --thorough or --fail-each found it */
	bool advisory;	   /* never gates */
	bool system;	   /* a leak whose executable and whole stack are system modules */
	bool judged; /* it was listed in a JSON report, whose judgement the next members hold */
	/* Set by fp_report_judge(). */
	bool gating;
	bool baselined;		 /* the baseline has it */
	const char *suppression; /* name of the one that matched */
	uint64_t known_blocks;	 /* of a leak that has outgrown the baseline: how many that has */
	const char *resembles; /* of a new leak: the baseline's leak from the same line, in words */
	const char *const *programs; /* of a fixed finding: see fp_finding_programs(); or NULL */
	uint64_t cause; /* of a listed finding: its index in the report's causes, plus one */
};

/* Findings that one change would most likely fix together; see report/verdict/cause.h. */
struct fp_report_cause {
	struct fp_report_finding total; /* the first, with the counts and processes of all */
	GPtrArray *findings;
};

enum fp_verdict { FP_VERDICT_CLEAN, FP_VERDICT_FINDINGS, FP_VERDICT_UNCHECKED, FP_VERDICT_COUNT };

extern const char *const fp_verdict_names[FP_VERDICT_COUNT];

/* How often each suppression matched. */
struct fp_report_suppression {
	const char *name, *file;
	unsigned line;
	uint64_t uses;
};

struct fp_report {
	GPtrArray *processes; /* struct fp_report_process */
	/* struct fp_report_finding. After fp_report_judge(): those to list, in order. */
	GPtrArray *findings;
	GPtrArray *causes;    /* after it: struct fp_report_cause, of those, in order */
	GPtrArray *hidden;    /* after it: suppressed, system and unlisted findings */
	GPtrArray *fixed;     /* the baseline's findings that this run lacks */
	GPtrArray *unchecked; /* strings: each is a reason why the run cannot be called clean */
	/* How many of those only say that the run's own program died. Its status tells that, so
	 * they do not give 125. */
	guint deaths;
	GPtrArray *notes;     /* strings for the summary */
	GArray *suppressions; /* struct fp_report_suppression */
	enum fp_verdict verdict;
	struct fp_report *baseline;    /* owned; or NULL */
	struct fp_report_store *store; /* owns strings, stacks and copies */
};

/* The domain of the CLI's own errors. Their code is an exit status, or 0 for the usual one. */
#define FP_ERROR fp_error_quark()
GQuark fp_error_quark(void);

struct fp_report *fp_report_new(void);
void fp_report_free(struct fp_report *report);

/* NULL gives NULL. */
const char *fp_report_string(struct fp_report *report, const char *text);
const char *fp_report_printf(struct fp_report *report, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* A copy that lives as long as the report. */
void *fp_report_copy(struct fp_report *report, const void *bytes, size_t size);
/* The frames' strings are interned already. NULL for no frames. */
const struct fp_report_stack *fp_report_stack(struct fp_report *report,
					      const struct fp_report_frame *frames, size_t depth);

/* Adds an interned string to the notes, unless it is there. */
void fp_report_note(struct fp_report *report, const char *note);

/* Adds a reason why the run cannot be called clean, unless it is there. */
void fp_report_add_reason(struct fp_report *report, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* An empty process, for the caller to fill in. */
struct fp_report_process *fp_report_add_process(struct fp_report *report);
/* Adds a copy of finding, seen in process, or folds it into an equal one. Ignores its processes,
 * computes its fingerprint if it has none, and words a leak's message. */
struct fp_report_finding *fp_report_add_finding(struct fp_report *report,
						const struct fp_report_finding *finding,
						struct fp_report_process *process);
/* Adds a copy of finding, without its processes, to the fixed ones. */
void fp_report_add_fixed(struct fp_report *report, const struct fp_report_finding *finding);

/* Gives process a copy of coverage, an array of struct fp_report_coverage. */
void fp_process_set_coverage(struct fp_report *report, struct fp_report_process *process,
			     const GArray *coverage);
/* Did it crash, abort or get SIGKILL? Its leaks are then undefined. */
bool fp_process_died(const struct fp_report_process *process);
/* "PROGRAM was killed by SIGNAME", for a process that a signal ended. */
const char *fp_process_death(struct fp_report *report, const struct fp_report_process *process);

/* The file names of the programs that had finding, sorted and NULL-ended; for g_free(). */
const char **fp_finding_programs(const struct fp_report_finding *finding);

/* The set of the file names of the programs of its first processes. The report owns it and only
 * adds to it, so that merging many files takes linear time; end must never decrease. */
GHashTable *fp_report_programs_before(struct fp_report *report, guint end);

/* Its executable, or failing that the name it was run by, or "". */
const char *fp_process_program(const struct fp_report_process *process);

/* Is it an access outside a block's bounds or lifetime? */
bool fp_finding_is_bad_access(const struct fp_report_finding *finding);
/* Was it found only after the fact? Its error stack, if it has one, is then not to blame. */
bool fp_finding_is_late(const struct fp_report_finding *finding);

/* Is it, or would it have been, found late where loads and stores are not checked? */
bool fp_finding_can_be_late(const struct fp_report_finding *finding);
/* Is it an access beyond the fences of its block? Release 0.1.0 often named no block for those. */
bool fp_finding_is_far(const struct fp_report_finding *finding);

/* Keys for hash tables, within one report; 0 for none. */
/* Equal for frames on the same line or, where there are no lines, at the same address. */
uint64_t fp_line_key(const struct fp_report_frame *frame);
/* Equal for the bad accesses that one line makes on one path, such as the read and the write of
 * an increment; likewise for its uses of unset bytes. */
uint64_t fp_statement_key(const struct fp_report_finding *finding);
/* Equal for the bad reads, or writes, of one kind that instructions make to the very same block. A
 * guard page reports only the first of them. */
uint64_t fp_block_key(const struct fp_report_finding *finding);

/* The innermost frame of the user's own code, by preference one that has a file and is no wrapper;
 * or NULL. stack may be NULL. */
const struct fp_report_frame *fp_stack_user_frame(const struct fp_report_stack *stack);
/* The same for one of finding's stacks. But an error inside a wrapper, such as an xstrdup that
 * allocates too little, is that wrapper's fault, so it is then not passed over. */
const struct fp_report_frame *fp_finding_user_frame(const struct fp_report_finding *finding,
						    enum fp_stack_role role);
/* Where to point the user: that frame of the most telling stack, or failing that its innermost
 * frame below the entry point. NULL without stacks. */
const struct fp_report_frame *fp_finding_location(const struct fp_report_finding *finding);

#endif
