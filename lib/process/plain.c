#include "lib/process/plain.h"

#include "lib/base/text.h"
#include "lib/os/say.h"
#include "lib/record/events.h"
#include "lib/record/session.h"

/* Under the record lock. */
static char line[2 * PATH_MAX];

#define ADD(...) fp_text_append(line, sizeof(line), __VA_ARGS__)

static void flush(int fd)
{
	for (char *c = line; *c; c++)
		if ((unsigned char)*c < ' ')
			*c = '?';
	fp_say_text(fd, line);
	fp_say_text(fd, "\n");
	line[0] = '\0';
}

static void print_stack(int fd, struct fp_decoder *in, const char *title)
{
	const char *entry = fp_get_string(in);
	size_t depth = fp_get_count(in);

	if (entry || depth) {
		ADD("  %s%s%s", title, entry ? " by " : "", entry ? entry : "");
		flush(fd);
	}
	while (depth--) {
		const struct fp_module *module = fp_module_get((fp_module_id)fp_get_number(in));

		ADD("    %s+0x%lx", module ? module->path : "", fp_get_number(in));
		flush(fd);
	}
}

static void print_finding(int fd, struct fp_decoder in)
{
	static const char *const titles[] = { "found", "freed", "allocated" };
	struct fp_finding finding;

	if (!fp_get_finding(&in, &finding) || !fp_record_is_listed(&finding, fp_get_number(&in)))
		return;
	ADD("fencepost: %s: ", fp_kind_names[finding.kind]);
	if (finding.kind == FP_KIND_LEAK)
		ADD("%lu bytes in %lu blocks, %s", finding.leak.bytes + finding.leak.held_bytes,
		    finding.leak.blocks + finding.leak.held_blocks,
		    fp_leak_class_names[finding.leak.leak_class]);
	else
		ADD("%s", finding.message ? finding.message : "");
	flush(fd);
	for (size_t i = 0; i < FP_COUNT(titles); i++)
		print_stack(fd, &in, titles[i]);
}

static void print_record(const struct fp_record_head *head, void *fd)
{
	struct fp_decoder in = fp_record_payload(head);

	if (fp_claim_type(head->claim) == FP_RECORD_FINDING)
		print_finding(*(int *)fd, in);
}

void fp_plain_report(int fd)
{
	fp_session_each(print_record, &fd);
	ADD("fencepost: %s (pid %d): ", fp_session.start.executable, fp_session.start.pid);
	if (fp_session.unchecked)
		ADD("not checked: %s; ", fp_session.unchecked);
	if (fp_session.store.lost)
		ADD("records were lost; ");
	ADD("the fencepost command could not be run to write a full report");
	flush(fd);
}
