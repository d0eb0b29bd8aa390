#include "lib/stack/module.h"

#include "lib/container/array.h"
#include "lib/container/map.h"
#include "lib/stack/file.h"
#include "lib/stack/lock.h"

#include <string.h>

static struct fp_array modules;
static struct fp_map by_link_map = { .concurrent = true }; /* the loaded ones */
static struct fp_map by_identity = { .concurrent = true };
static fp_module_id first_loaded;

struct fp_module_state *fp_module_state(fp_module_id id)
{
	return fp_array_at(&modules, id, sizeof(struct fp_module_state));
}

const struct fp_module *fp_module_get(fp_module_id id)
{
	return id ? &fp_module_state(id)->module : NULL;
}

static uint64_t hash_of(const struct fp_module *module)
{
	uint64_t hash = module->build_id_size ? 0 : fp_hash_string(0, basename(module->path));

	for (size_t i = 0; i < module->build_id_size; i++)
		hash = fp_hash_mix(hash, module->build_id[i]);
	return hash;
}

static uint64_t identity_of(const struct fp_module_state *state)
{
	uint64_t hash = fp_hash_string(state->hash, state->module.path);

	hash = fp_hash_mix(hash, state->module.file_size);
	hash = fp_hash_mix(hash, state->module.file_mtime_ns);
	return fp_hash_mix(hash, state->module.bias) | 1;
}

/* Linked into a program, as in the unit tests, we have no object of our own. */
static bool is_own(const struct fp_elf *object)
{
	return object->map->l_ld == _DYNAMIC && object->map->l_prev;
}

static fp_module_id identify(const struct fp_elf *object)
{
	struct fp_module_state state = { .own = is_own(object) };

	fp_file_describe(object, &state.module);
	state.hash = hash_of(&state.module);

	uint64_t identity = identity_of(&state);
	fp_module_id id = (fp_module_id)fp_map_get(&by_identity, identity);
	if (id)
		return id;

	size_t size = strlen(state.module.path) + 1;
	char *path = fp_tables_keep(size, 1);
	if (!path)
		return 0;
	state.module.path = memcpy(path, state.module.path, size);
	id = fp_array_add(&modules, &state, sizeof(state));
	return fp_map_set(&by_identity, identity, id) ? id : 0;
}

fp_module_id fp_module_intern(const struct fp_elf *object)
{
	fp_module_id id = (fp_module_id)fp_map_get(&by_link_map, (uintptr_t)object->map);
	if (id)
		return id;

	id = identify(object);
	if (!id || !fp_map_set(&by_link_map, (uintptr_t)object->map, id))
		return 0;

	struct fp_module_state *state = fp_module_state(id);
	if (!state->object.map) {
		state->next_loaded = first_loaded;
		first_loaded = id;
	}
	state->object = *object;
	return id;
}

fp_module_id fp_module_of(const struct fp_elf *object)
{
	fp_module_id id = (fp_module_id)fp_map_get(&by_link_map, (uintptr_t)object->map);

	if (!id && !fp_tables_are_locked()) {
		fp_tables_lock();
		id = fp_module_intern(object);
		fp_tables_unlock();
	}
	return id;
}

fp_module_id fp_module_at(uintptr_t address)
{
	struct fp_elf object;

	return fp_elf_at(address, &object) ? fp_module_of(&object) : 0;
}

void fp_module_sweep(void (*forget)(const struct fp_module_state *state))
{
	for (fp_module_id *link = &first_loaded; *link;) {
		struct fp_module_state *state = fp_module_state(*link);

		if (fp_elf_is_loaded(&state->object)) {
			link = &state->next_loaded;
			continue;
		}
		fp_map_set(&by_link_map, (uintptr_t)state->object.map, 0);
		state->object.map = NULL;
		*link = state->next_loaded;
		forget(state);
	}
}
