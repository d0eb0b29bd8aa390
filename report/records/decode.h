/* decode.h - turn one process's payloads into the report's model. Trusts none of their bytes. */
#ifndef FP_RECORDS_DECODE_H
#define FP_RECORDS_DECODE_H

#include "lib/options/options.h"
#include "lib/record/format.h"
#include "report/symbols/symbols.h"

struct fp_decoding {
	struct fp_report *report;
	const struct fp_options *options;
	struct fp_symbols *symbols;
	uint32_t snapshot; /* only the leaks of this snapshot are read */
};

/* One program that one process ran. */
struct fp_image_records {
	struct fp_report_process process;
	struct fp_report_process *listed; /* its copy in the report, once it has one */
	GHashTable *modules;		  /* id to struct fp_binary; NULL until there is one */
	GArray *coverage;		  /* struct fp_report_coverage; likewise */
	GSList *profile_records;	  /* struct fp_record_head */
	const char *invoked;
	uint64_t started;
	uint64_t lacks_cookie; /* the request of an object that delete[] took for an array, or 0 */
	unsigned flags;	       /* enum fp_start_flags */
	bool replaced;	       /* by exec */
	bool halted;	       /* by --halt-on-error */
	bool has_findings;
};

void fp_decode_start(const struct fp_decoding *to, struct fp_image_records *image,
		     struct fp_decoder in);
void fp_decode_module(const struct fp_decoding *to, struct fp_image_records *image,
		      struct fp_decoder in);
void fp_decode_coverage(const struct fp_decoding *to, struct fp_image_records *image,
			const struct fp_record_head *head);
void fp_decode_scan(const struct fp_decoding *to, struct fp_image_records *image,
		    struct fp_decoder in);

const struct fp_report_stack *fp_decode_stack(const struct fp_decoding *to,
					      const struct fp_image_records *image,
					      struct fp_decoder *in);

/* Notes what a finding says about the image's others. Call it for all before decoding any. */
void fp_decode_preview(struct fp_image_records *image, struct fp_decoder in);
/* Adds the finding to image->listed. False if this release does not know its kind. */
bool fp_decode_finding(const struct fp_decoding *to, const struct fp_image_records *image,
		       const struct fp_record_head *head);

#endif
