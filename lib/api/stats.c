#include "lib/api/stats.h"

#include "lib/heap/block.h"
#include "lib/heap/usage.h"
#include "lib/os/memory.h"
#include "lib/os/meta.h"

#include <fencepost.h>

static_assert(FP_USAGE_CLASSES <= FENCEPOST_MAX_CLASSES, "every size class has a place");
static_assert((int)FP_TYPE_COUNT == (int)FENCEPOST_BLOCK_TYPES, "the same block types");

struct fp_usage *fp_stats_take(void)
{
	struct fp_usage *usage = fp_meta_alloc(sizeof(*usage));

	if (usage)
		fp_heap_usage(usage);
	return usage;
}

void fp_stats_drop(struct fp_usage *usage)
{
	fp_meta_free(usage, sizeof(*usage));
}

int fp_stats_fill(struct fencepost_stats *stats)
{
	struct fp_usage *usage = fp_stats_take();

	if (!usage)
		return 0;
	stats->live_blocks = usage->live_blocks;
	stats->live_bytes = usage->live_bytes;
	stats->peak_bytes = usage->peak_bytes;
	stats->total_blocks = usage->total_blocks;
	stats->total_bytes = usage->total_bytes;
	stats->guarded_blocks = usage->guarded_blocks;
	stats->heap_bytes = usage->heap_bytes;
	stats->free_bytes = usage->free_bytes;
	stats->largest_free = usage->largest_free;
	if (usage->free_bytes)
		stats->fragmentation = 1 - (double)usage->largest_free / (double)usage->free_bytes;

	for (size_t i = 0; i < FP_TYPE_COUNT; i++)
		stats->types[i] = (struct fencepost_type_stats){ usage->types[i].live_blocks,
								 usage->types[i].live_bytes };
	stats->class_count = FP_USAGE_CLASSES;
	for (size_t i = 0; i < FP_USAGE_CLASSES; i++) {
		const struct fp_usage_class *from = &usage->classes[i];

		stats->classes[i] = (struct fencepost_class_stats){
			.largest = from->largest,
			.live_blocks = from->live_blocks,
			.live_bytes = from->live_bytes,
			.total_blocks = from->total_blocks,
			.free_bytes = from->free_bytes,
			.heap_bytes = from->slab_bytes,
			.peak_heap_bytes = from->peak_slab_bytes,
		};
	}
	fp_stats_drop(usage);
	return 1;
}

struct mallinfo2 fp_stats_mallinfo(void)
{
	struct fp_heap_sizes sizes = fp_heap_sizes();
	/* Programs rely on arena = uordblks + fordblks, so headers and fences count as free. */
	size_t arena = FP_MAX(sizes.heap_bytes, sizes.live_bytes);

	return (struct mallinfo2){ .arena = arena,
				   .ordblks = 1, /* free space is described as one chunk */
				   .usmblks = sizes.peak_bytes,
				   .uordblks = sizes.live_bytes,
				   .fordblks = arena - sizes.live_bytes };
}

void fp_stats_print(FILE *stream)
{
	struct mallinfo2 info = fp_stats_mallinfo();
	static const char *const titles[] = { "Arena 0", "Total (incl. mmap)" };

	for (size_t i = 0; i < FP_COUNT(titles); i++)
		fprintf(stream, "%s:\nsystem bytes     = %10zu\nin use bytes     = %10zu\n",
			titles[i], info.arena, info.uordblks);
	fprintf(stream, "max mmap regions = %10zu\nmax mmap bytes   = %10zu\n", info.hblks,
		info.hblkhd);
	fprintf(stream, "max in use bytes = %10zu\n", info.usmblks);
}

static void print_xml_totals(FILE *stream, const struct fp_usage *usage)
{
	fprintf(stream,
		"<total type=\"rest\" count=\"%lu\" size=\"%lu\"/>\n"
		"<total type=\"live\" count=\"%lu\" size=\"%lu\"/>\n"
		"<system type=\"current\" size=\"%lu\"/>\n"
		"<aspace type=\"total\" size=\"%lu\"/>\n",
		usage->types[FP_TYPE_FREE].live_blocks, usage->free_bytes, usage->live_blocks,
		usage->live_bytes, usage->heap_bytes, usage->heap_bytes);
}

int fp_stats_print_xml(FILE *stream)
{
	struct fp_usage *usage = fp_stats_take();
	uint64_t smallest = 0;

	if (!usage) {
		errno = ENOMEM;
		return -1;
	}
	fputs("<malloc version=\"1\">\n<heap nr=\"0\">\n<sizes>\n", stream);
	/* As in glibc's, these are the free bytes of each size. */
	for (size_t i = 0; i < FP_USAGE_CLASSES; i++) {
		const struct fp_usage_class *sizes = &usage->classes[i];

		if (sizes->free_bytes && sizes->largest)
			fprintf(stream,
				"  <size from=\"%lu\" to=\"%lu\" total=\"%lu\" count=\"%lu\"/>\n",
				smallest, sizes->largest, sizes->free_bytes,
				sizes->free_bytes / (sizes->largest + FP_HEADER_SIZE));
		smallest = sizes->largest + 1;
	}
	fputs("</sizes>\n", stream);
	print_xml_totals(stream, usage);
	fputs("</heap>\n", stream);
	print_xml_totals(stream, usage);
	fputs("</malloc>\n", stream);
	fp_stats_drop(usage);
	return 0;
}
