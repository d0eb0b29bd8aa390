#include "report/symbols/symbols.h"

#include "report/model/fingerprint.h"
#include "report/symbols/elf_file.h"
#include "report/symbols/names.h"
#include "report/symbols/source.h"
#include "report/symbols/wrappers.h"

#include <string.h>

/* Limited because each holds descriptors and mappings, and a test suite may have thousands. */
#define MAX_OPEN_BINARIES 64

struct fp_binary {
	struct fp_module module; /* its path is interned */
	GHashTable *resolved;	 /* offset to an array of the frames at it */
	struct fp_elf_file *elf; /* while it is open */
	bool unusable;
};

struct fp_symbols {
	struct fp_report *report;
	const struct fp_options *options;
	GHashTable *binaries; /* a set */
	GQueue open;	      /* binaries, the most recently used first */
	GHashTable *sources;  /* interned path to struct fp_source, or to NULL */
	GHashTable *entries;  /* interned symbol to its demangled name */
};

static guint hash_binary(gconstpointer key)
{
	return g_direct_hash(((const struct fp_binary *)key)->module.path);
}

static gboolean same_binary(gconstpointer left, gconstpointer right)
{
	const struct fp_module *a = &((const struct fp_binary *)left)->module;
	const struct fp_module *b = &((const struct fp_binary *)right)->module;

	if (a->path != b->path || a->system != b->system || a->build_id_size != b->build_id_size)
		return false;
	if (a->build_id_size)
		return memcmp(a->build_id, b->build_id, a->build_id_size) == 0;
	return a->file_size == b->file_size && a->file_mtime_ns == b->file_mtime_ns;
}

static void close_binary(struct fp_binary *binary)
{
	g_clear_pointer(&binary->elf, fp_elf_file_close);
}

static void free_binary(gpointer data)
{
	struct fp_binary *binary = data;

	close_binary(binary);
	g_hash_table_unref(binary->resolved);
	g_free(binary);
}

struct fp_symbols *fp_symbols_new(struct fp_report *report, const struct fp_options *options)
{
	struct fp_symbols *symbols = g_new(struct fp_symbols, 1);

	*symbols = (struct fp_symbols){
		.report = report,
		.options = options,
		.binaries = g_hash_table_new_full(hash_binary, same_binary, free_binary, NULL),
		.sources = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)fp_source_free),
		.entries = g_hash_table_new(NULL, NULL),
	};
	return symbols;
}

void fp_symbols_free(struct fp_symbols *symbols)
{
	g_queue_clear(&symbols->open);
	g_hash_table_unref(symbols->binaries);
	g_hash_table_unref(symbols->sources);
	g_hash_table_unref(symbols->entries);
	g_free(symbols);
}

struct fp_binary *fp_symbols_binary(struct fp_symbols *symbols, const struct fp_module *module)
{
	struct fp_binary key = { .module = *module };

	key.module.path = fp_report_string(symbols->report, module->path);
	key.module.build_id_size = MIN(module->build_id_size, sizeof(module->build_id));

	struct fp_binary *binary = g_hash_table_lookup(symbols->binaries, &key);

	if (!binary) {
		key.resolved =
			g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
		binary = g_memdup2(&key, sizeof(key));
		g_hash_table_add(symbols->binaries, binary);
	}
	return binary;
}

/* NULL if the file is not to be trusted. Valid until the next call. */
static struct fp_elf_file *open_binary(struct fp_symbols *symbols, struct fp_binary *binary)
{
	const char *path = binary->module.path, *why = NULL;

	/* The vDSO has a name but no file. */
	if (binary->unusable || !g_path_is_absolute(path))
		return NULL;
	if (binary->elf)
		g_queue_remove(&symbols->open, binary);
	else
		binary->elf = fp_elf_file_open(&binary->module, &symbols->options->debug_dir, &why);
	if (!binary->elf) {
		binary->unusable = true;
		fp_report_note(symbols->report,
			       fp_report_printf(symbols->report,
						"%s %s, so its frames have no names or lines", path,
						why));
		return NULL;
	}
	g_queue_push_head(&symbols->open, binary);
	if (symbols->open.length > MAX_OPEN_BINARIES)
		close_binary(g_queue_pop_tail(&symbols->open));
	return binary->elf;
}

/* The C library's debug file takes longer to unpack than most reports take to write, and its
 * lines help nobody. But Valgrind's suppressions name the calls that are inlined there. */
static bool wants_debuginfo(const struct fp_symbols *symbols, const struct fp_binary *binary)
{
	return !(binary->module.runtime && binary->module.system) ||
	       symbols->options->suppressions.count || symbols->options->gen_suppressions;
}

/* NULL if it is missing. */
static const struct fp_source *find_source(struct fp_symbols *symbols, const char *path)
{
	gpointer source;

	if (!g_hash_table_lookup_extended(symbols->sources, path, NULL, &source)) {
		source = fp_source_load(path);
		g_hash_table_insert(symbols->sources, (gpointer)path, source);
	}
	return source;
}

/* Completes a frame that has only what the symbol table gave. */
static void apply_place(struct fp_symbols *symbols, const struct fp_elf_file *elf,
			const struct fp_place *place, struct fp_report_frame *frame)
{
	struct fp_report *report = symbols->report;

	if (frame->inlined || !frame->symbol) {
		frame->symbol = fp_report_string(report, place->name);
		frame->function = NULL;
	}
	if (place->linkage_name)
		frame->function = fp_name_demangled(report, place->linkage_name);
	else if (place->qualified && !(frame->function && g_str_has_prefix(frame->symbol, "_Z")))
		frame->function = fp_report_string(report, place->qualified);
	if (place->name)
		frame->wrapper = frame->user && place->handles_raw_memory &&
				 fp_name_suggests_allocator(place->name);
	if (!place->file)
		return;
	frame->lacks = FP_LACK_NONE;
	frame->file = fp_name_source(report, place->directory, place->file);
	frame->line = place->line;
	frame->column = place->column;
	if (!frame->user)
		return;
	if (fp_name_is_system_source(frame->file, &symbols->options->system_prefix)) {
		frame->user = false;
		frame->anchor = 0;
		return;
	}

	const struct fp_source *source = find_source(symbols, frame->file);
	g_autofree char *text = source ? fp_source_text(source, place->line) : NULL;

	/* A newer file may have other lines, so it is not quoted. It still gives the anchor: most
	 * were only touched or checked out again, and a wrong line merely makes a finding new. */
	if (text && !fp_source_edited_since(source, fp_elf_file_changed(elf)))
		frame->source = fp_report_string(report, text);
	frame->anchor = fp_anchor(
		frame->file, place->qualified ? place->qualified : frame->function,
		text ? fp_source_statement(source, place) : place->line - place->function_line);
}

/* The frame at offset as far as the symbol table tells. elf may be NULL. */
static struct fp_report_frame linked_frame(struct fp_report *report, const struct fp_module *module,
					   struct fp_elf_file *elf, uint64_t offset)
{
	struct fp_report_frame frame = { .module = module->path,
					 .offset = offset,
					 .user = !module->system };
	struct fp_symbol symbol = { 0 };

	if (elf && fp_elf_file_symbol(elf, offset, &symbol)) {
		frame.symbol = fp_name_unversioned(report, symbol.name);
		frame.function = fp_name_demangled(report, symbol.name);
	}
	frame.wrapper = frame.user && fp_name_is_wrapper(frame.function);
	if (frame.user)
		frame.anchor = fp_anchor(module->path, frame.function, offset - symbol.start);
	else if (symbol.exported && !module->runtime)
		frame.anchor = fp_anchor(NULL, frame.function, 0);
	return frame;
}

static bool is_our_inline(const struct fp_report_frame *frame)
{
	return frame->inlined && frame->file &&
	       (g_str_has_suffix(frame->file, "/fencepost.h") ||
		g_str_has_suffix(frame->file, "/fencepost/crtdbg.h"));
}

/* At least one frame; the last is the one that was not inlined. */
static GArray *resolve_address(struct fp_symbols *symbols, struct fp_binary *binary,
			       uint64_t offset)
{
	struct fp_elf_file *elf = open_binary(symbols, binary);
	struct fp_report_frame linked = linked_frame(symbols->report, &binary->module, elf, offset);
	struct fp_debuginfo *debuginfo =
		elf && wants_debuginfo(symbols, binary) ? fp_elf_file_debuginfo(elf) : NULL;
	g_autoptr(GArray) places = g_array_new(false, false, sizeof(struct fp_place));

	if (debuginfo)
		fp_debuginfo_places(debuginfo, offset, places);
	if (elf && wants_debuginfo(symbols, binary))
		linked.lacks = fp_elf_file_lack(elf);

	GArray *frames = g_array_sized_new(false, false, sizeof(linked), MAX(places->len, 1));

	if (places->len == 0)
		g_array_append_val(frames, linked);
	for (guint i = 0; i < places->len; i++) {
		struct fp_report_frame frame = linked;

		frame.inlined = i + 1 < places->len;
		if (frame.inlined)
			frame.anchor = 0;
		apply_place(symbols, elf, &g_array_index(places, struct fp_place, i), &frame);
		if (!is_our_inline(&frame))
			g_array_append_val(frames, frame);
	}
	return frames;
}

static void append_address(struct fp_symbols *symbols, const struct fp_raw_frame *raw,
			   GArray *stack)
{
	if (!raw->binary) {
		struct fp_report_frame frame = { .offset = raw->offset };

		g_array_append_val(stack, frame);
		return;
	}

	gpointer key = GSIZE_TO_POINTER(raw->offset);
	GArray *frames = g_hash_table_lookup(raw->binary->resolved, key);

	if (!frames) {
		frames = resolve_address(symbols, raw->binary, raw->offset);
		g_hash_table_insert(raw->binary->resolved, key, frames);
	}
	g_array_append_vals(stack, frames->data, frames->len);
}

static void append_entry(struct fp_symbols *symbols, const char *entry, GArray *stack)
{
	struct fp_report_frame frame = { .symbol = fp_report_string(symbols->report, entry),
					 .entry = true };

	frame.function = g_hash_table_lookup(symbols->entries, frame.symbol);
	if (!frame.function) {
		frame.function = fp_name_demangled(symbols->report, entry);
		g_hash_table_insert(symbols->entries, (gpointer)frame.symbol,
				    (gpointer)frame.function);
	}
	g_array_append_val(stack, frame);
}

static bool is_runtime(const struct fp_raw_frame *frame)
{
	return frame->binary && frame->binary->module.runtime;
}

/* Only the frames between an allocator and its first real caller are wrappers here: a bad access
 * inside xstrdup is that function's own. */
static void confirm_wrappers(GArray *stack)
{
	struct fp_report_frame *frames = (void *)stack->data;
	bool wrapping = stack->len && frames->entry && fp_name_suggests_allocator(frames->function);

	for (guint i = 0; i < stack->len; i++) {
		wrapping &= frames[i].wrapper || !frames[i].user;
		frames[i].wrapper &= wrapping;
	}
}

const struct fp_report_stack *fp_symbols_stack(struct fp_symbols *symbols, const char *entry,
					       const struct fp_raw_frame *frames, size_t depth)
{
	g_autoptr(GArray) stack =
		g_array_sized_new(false, false, sizeof(struct fp_report_frame), (guint)depth + 1);

	if (entry)
		append_entry(symbols, entry, stack);
	for (guint i = 0, previous = stack->len; i < depth; i++) {
		guint start = stack->len;

		append_address(symbols, &frames[i], stack);

		const struct fp_report_frame *last =
			&g_array_index(stack, struct fp_report_frame, stack->len - 1);

		if (g_strcmp0(last->function, "main") == 0 && i + 1 < depth &&
		    is_runtime(&frames[i + 1]))
			break;
		/* main is nameless or absent. libc calls it through one more frame of its own. */
		if (g_strcmp0(last->symbol, "__libc_start_main") == 0 && i > 0) {
			g_array_set_size(stack, is_runtime(&frames[i - 1]) ? previous : start);
			break;
		}
		previous = start;
	}
	confirm_wrappers(stack);
	return fp_report_stack(symbols->report, (const struct fp_report_frame *)(void *)stack->data,
			       stack->len);
}

const char *fp_symbols_global(struct fp_symbols *symbols, struct fp_binary *binary, uint64_t offset)
{
	struct fp_elf_file *elf = binary ? open_binary(symbols, binary) : NULL;
	struct fp_symbol symbol;

	return elf && fp_elf_file_symbol(elf, offset, &symbol)
		       ? fp_name_demangled(symbols->report, symbol.name)
		       : NULL;
}
