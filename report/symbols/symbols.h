/* symbols.h - turn recorded addresses into functions, files and lines.
 *
 * Files are opened on first use, and answers are shared among all processes that loaded the same
 * file. A file that has changed or gone since it was recorded gives frames with module and offset
 * only, and a note in the report. Nothing is looked up on the network.
 */
#ifndef FP_SYMBOLS_H
#define FP_SYMBOLS_H

#include "lib/options/options.h"
#include "lib/stack/stack.h"
#include "report/model/model.h"

struct fp_symbols;
struct fp_binary;

struct fp_raw_frame {
	struct fp_binary *binary; /* NULL for code outside any module */
	uint64_t offset;	  /* the address to look up, less the module's bias */
};

/* The stacks and names that it will return belong to report. It borrows options. */
struct fp_symbols *fp_symbols_new(struct fp_report *report, const struct fp_options *options);
void fp_symbols_free(struct fp_symbols *symbols);

/* The one binary for this path, identity and system flag. Opens nothing and ignores the bias. */
struct fp_binary *fp_symbols_binary(struct fp_symbols *symbols, const struct fp_module *module);

/* The stack of entry (a symbol as linked, or NULL) and frames, innermost first, with inlined
 * calls added and the C library's frames below main left out. NULL if that is empty. */
const struct fp_report_stack *fp_symbols_stack(struct fp_symbols *symbols, const char *entry,
					       const struct fp_raw_frame *frames, size_t depth);

/* The demangled name of the variable that holds offset, or NULL. binary may be NULL. */
const char *fp_symbols_global(struct fp_symbols *symbols, struct fp_binary *binary,
			      uint64_t offset);

#endif
