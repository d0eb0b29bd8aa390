#include "report/symbols/debuginfo.h"

#include "report/symbols/intervals.h"

#include <dwarf.h>

#define NO_SCOPE G_MAXUINT
#define MAX_NESTING 1024 /* of scopes; bounds the recursion on damaged files */
#define MAX_REFERENCES 8 /* from a function's code to its declaration */
#define NAME_CHUNK 4096

/* A namespace, class, function or inlined call. */
struct scope {
	Dwarf_Die die;
	guint parent;
};

struct unit {
	GArray *scopes; /* struct scope, in the order of the file */
	GArray *code;	/* intervals of functions and inlined calls; the value indexes scopes */
	/* Functions that the linker discarded seem to lie at address 0, over the real code. */
	GArray *discarded; /* intervals that start at the first line of each */
	Dwarf_Addr discarded_end;
};

struct fp_debuginfo {
	Dwarf_Addr bias;
	GArray *unit_dies;
	GArray *unit_code;     /* intervals; the value indexes unit_dies */
	GHashTable *units;     /* Dwarf_CU to struct unit */
	GHashTable *qualified; /* address of a declaration to its name */
	GStringChunk *names;
};

static const char *string_attribute(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static unsigned number_attribute(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &value) == 0
		       ? (unsigned)value
		       : 0;
}

static void add_ranges(GArray *intervals, Dwarf_Die *die, guint value)
{
	Dwarf_Addr base, start, end;

	for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;)
		/* Linkers move the code that they discard to address 0 or 1. */
		if (start > 1 && start < end)
			fp_intervals_add(intervals, start, end, value);
}

static bool note_discarded(struct unit *unit, Dwarf_Die *function)
{
	Dwarf_Addr start, end;

	if (dwarf_lowpc(function, &start) != 0 || start > 1 || dwarf_highpc(function, &end) != 0)
		return false;
	fp_intervals_add(unit->discarded, number_attribute(function, DW_AT_decl_line), 0, 0);
	unit->discarded_end = MAX(unit->discarded_end, end);
	return true;
}

/* In a discarded function, the inlined calls are dead too; local classes may live on. */
static void index_children(struct unit *unit, Dwarf_Die *die, guint parent, unsigned nesting,
			   bool discarded)
{
	struct scope child = { .parent = parent };

	if (nesting == MAX_NESTING || dwarf_child(die, &child.die) != 0)
		return;
	do {
		int tag = dwarf_tag(&child.die);
		bool dead = tag == DW_TAG_subprogram ? note_discarded(unit, &child.die) : discarded;

		switch (tag) {
		case DW_TAG_subprogram:
		case DW_TAG_inlined_subroutine:
			if (!dead)
				add_ranges(unit->code, &child.die, unit->scopes->len);
			G_GNUC_FALLTHROUGH;
		case DW_TAG_namespace:
		case DW_TAG_module:
		case DW_TAG_class_type:
		case DW_TAG_structure_type:
		case DW_TAG_union_type:
			g_array_append_val(unit->scopes, child);
			index_children(unit, &child.die, unit->scopes->len - 1, nesting + 1, dead);
			break;
		case DW_TAG_lexical_block:
		case DW_TAG_try_block:
		case DW_TAG_catch_block:
			index_children(unit, &child.die, parent, nesting + 1, dead);
			break;
		default:
			break;
		}
	} while (dwarf_siblingof(&child.die, &child.die) == 0);
}

/* The index of the unit that holds die. */
static const struct unit *unit_of(struct fp_debuginfo *info, Dwarf_Die *die)
{
	struct unit *unit = g_hash_table_lookup(info->units, die->cu);
	Dwarf_Die root;

	if (unit)
		return unit;
	unit = g_new0(struct unit, 1);
	unit->scopes = g_array_new(false, false, sizeof(struct scope));
	unit->code = fp_intervals_new();
	unit->discarded = fp_intervals_new();
	if (dwarf_diecu(die, &root, NULL, NULL))
		index_children(unit, &root, NO_SCOPE, 0, false);
	fp_intervals_sort(unit->code);
	fp_intervals_sort(unit->discarded);
	g_hash_table_insert(info->units, die->cu, unit);
	return unit;
}

static void free_unit(gpointer data)
{
	struct unit *unit = data;

	g_array_unref(unit->scopes);
	g_array_unref(unit->code);
	g_array_unref(unit->discarded);
	g_free(unit);
}

static struct scope *scope_at(const struct unit *unit, guint index)
{
	return index == NO_SCOPE ? NULL : &g_array_index(unit->scopes, struct scope, index);
}

/* Ranges nest, so the last one to start lies within the innermost that holds address. */
static struct scope *innermost_scope(const struct unit *unit, Dwarf_Addr address)
{
	const struct fp_interval *interval = fp_intervals_last(unit->code, address);
	struct scope *scope = interval ? scope_at(unit, (guint)interval->value) : NULL;

	while (scope && dwarf_haspc(&scope->die, address) <= 0)
		scope = scope_at(unit, scope->parent);
	return scope;
}

static Dwarf_Die declaration_of(Dwarf_Die die)
{
	Dwarf_Attribute attribute;

	for (unsigned i = 0; i < MAX_REFERENCES; i++)
		if ((!dwarf_attr(&die, DW_AT_abstract_origin, &attribute) &&
		     !dwarf_attr(&die, DW_AT_specification, &attribute)) ||
		    !dwarf_formref_die(&attribute, &die))
			break;
	return die;
}

static int compare_scopes(const void *left, const void *right)
{
	const struct scope *a = left, *b = right;

	return (a->die.addr > b->die.addr) - (a->die.addr < b->die.addr);
}

/* The name of die after those of the scopes around its declaration. Nameless ones add nothing. */
static const char *qualified_name(struct fp_debuginfo *info, Dwarf_Die *die)
{
	struct scope key = { .die = declaration_of(*die) };
	gpointer known;

	if (g_hash_table_lookup_extended(info->qualified, key.die.addr, NULL, &known))
		return known;
	/* Ends a loop of references in a damaged file. */
	g_hash_table_insert(info->qualified, key.die.addr, NULL);

	const struct unit *unit = unit_of(info, &key.die);
	guint index;
	struct scope *parent = g_array_binary_search(unit->scopes, &key, compare_scopes, &index)
				       ? scope_at(unit, scope_at(unit, index)->parent)
				       : NULL;
	const char *outer = parent ? qualified_name(info, &parent->die) : NULL;
	const char *name = dwarf_diename(die);

	if (outer && name) {
		g_autofree char *joined = g_strconcat(outer, "::", name, NULL);

		name = g_string_chunk_insert(info->names, joined);
	} else if (outer) {
		name = outer;
	}
	g_hash_table_insert(info->qualified, key.die.addr, (gpointer)name);
	return name;
}

/* The type of die, past its typedefs and qualifiers. False for void. type may be die. */
static bool type_of(Dwarf_Die *die, Dwarf_Die *type)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type) &&
	       dwarf_peel_type(type, type) == 0;
}

static bool handles_raw_memory(Dwarf_Die function)
{
	Dwarf_Die type, parameter;

	if (type_of(&function, &type))
		return dwarf_tag(&type) == DW_TAG_pointer_type &&
		       (!type_of(&type, &type) ||
			(dwarf_tag(&type) == DW_TAG_base_type && dwarf_bytesize(&type) == 1));
	for (int end = dwarf_child(&function, &parameter); !end;
	     end = dwarf_siblingof(&parameter, &parameter))
		if (dwarf_tag(&parameter) == DW_TAG_formal_parameter &&
		    type_of(&parameter, &type) && dwarf_tag(&type) == DW_TAG_pointer_type &&
		    !type_of(&type, &type))
			return true;
	return false;
}

static void name_place(struct fp_debuginfo *info, Dwarf_Die *function, struct fp_place *place)
{
	place->name = dwarf_diename(function);
	place->qualified = qualified_name(info, function);
	place->linkage_name = string_attribute(function, DW_AT_linkage_name);
	if (!place->linkage_name)
		place->linkage_name = string_attribute(function, DW_AT_MIPS_linkage_name);
	place->handles_raw_memory = handles_raw_memory(declaration_of(*function));
	place->function_line = number_attribute(function, DW_AT_decl_line);
}

/* libdw sorts the rows of discarded functions in among the real ones. So take the last row up to
 * address whose line can be function's. */
static Dwarf_Line *untangle_row(const struct unit *unit, Dwarf_Die *root, Dwarf_Die *function,
				Dwarf_Addr address)
{
	const char *file = dwarf_decl_file(function);
	unsigned first = number_attribute(function, DW_AT_decl_line);
	size_t earlier = fp_intervals_rank(unit->discarded, first, 0), count;
	Dwarf_Line *found = NULL;
	Dwarf_Lines *rows;

	if (dwarf_getsrclines(root, &rows, &count) != 0)
		return NULL;
	for (size_t i = 0; i < count; i++) {
		Dwarf_Line *row = dwarf_onesrcline(rows, i);
		Dwarf_Addr start;
		int line;

		if (dwarf_lineaddr(row, &start) != 0 || start > address)
			break;
		if (dwarf_lineno(row, &line) == 0 && (unsigned)line >= first &&
		    fp_intervals_rank(unit->discarded, (unsigned)line, 0) == earlier &&
		    (!file || g_strcmp0(dwarf_linesrc(row, NULL, NULL), file) == 0))
			found = row;
	}
	return found;
}

static void locate_row(Dwarf_Line *row, struct fp_place *place)
{
	int line, column;

	if (!row || dwarf_lineno(row, &line) != 0 || dwarf_linecol(row, &column) != 0)
		return;
	place->file = dwarf_linesrc(row, NULL, NULL);
	place->line = (unsigned)line;
	place->column = (unsigned)column;
}

static void locate_call(Dwarf_Die *root, Dwarf_Die *call, struct fp_place *place)
{
	Dwarf_Files *files;

	place->file = NULL;
	if (dwarf_hasattr(call, DW_AT_call_file) && dwarf_getsrcfiles(root, &files, NULL) == 0)
		place->file =
			dwarf_filesrc(files, number_attribute(call, DW_AT_call_file), NULL, NULL);
	place->line = number_attribute(call, DW_AT_call_line);
	place->column = number_attribute(call, DW_AT_call_column);
}

void fp_debuginfo_places(struct fp_debuginfo *info, Dwarf_Addr address, GArray *places)
{
	address -= info->bias;

	const struct fp_interval *interval = fp_intervals_find(info->unit_code, address);

	if (!interval)
		return;

	/* With split DWARF, root is a skeleton that has the lines, and split has the scopes. */
	Dwarf_Die *root = &g_array_index(info->unit_dies, Dwarf_Die, interval->value);
	Dwarf_Die split = { 0 };

	dwarf_cu_info(root->cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);

	const struct unit *unit = unit_of(info, split.addr ? &split : root);
	struct scope *scope = innermost_scope(unit, address);
	struct fp_place place = { .directory = string_attribute(root, DW_AT_comp_dir) };

	locate_row(scope && address < unit->discarded_end
			   ? untangle_row(unit, root, &scope->die, address)
			   : dwarf_getsrc_die(root, address),
		   &place);
	if (!scope)
		g_array_append_val(places, place);
	for (; scope; scope = scope_at(unit, scope->parent)) {
		name_place(info, &scope->die, &place);
		g_array_append_val(places, place);
		if (dwarf_tag(&scope->die) != DW_TAG_inlined_subroutine)
			break;
		locate_call(root, &scope->die, &place);
	}
}

struct fp_debuginfo *fp_debuginfo_new(Dwarf *dwarf, Dwarf_Addr bias)
{
	struct fp_debuginfo *info = g_new(struct fp_debuginfo, 1);
	Dwarf_Die root;

	*info = (struct fp_debuginfo){
		.bias = bias,
		.unit_dies = g_array_new(false, false, sizeof(Dwarf_Die)),
		.unit_code = fp_intervals_new(),
		.units = g_hash_table_new_full(NULL, NULL, NULL, free_unit),
		.qualified = g_hash_table_new(NULL, NULL),
		.names = g_string_chunk_new(NAME_CHUNK),
	};
	for (Dwarf_CU *cu = NULL; dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &root, NULL) == 0;) {
		if (!root.addr) /* a version of DWARF that libdw does not know */
			continue;
		add_ranges(info->unit_code, &root, info->unit_dies->len);
		g_array_append_val(info->unit_dies, root);
	}
	fp_intervals_sort(info->unit_code);
	return info;
}

void fp_debuginfo_free(struct fp_debuginfo *info)
{
	g_array_unref(info->unit_dies);
	g_array_unref(info->unit_code);
	g_hash_table_unref(info->units);
	g_hash_table_unref(info->qualified);
	g_string_chunk_free(info->names);
	g_free(info);
}
