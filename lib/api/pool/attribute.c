#include "lib/api/pool/object.h"

#include "lib/api/lock.h"
#include "lib/base/text.h"

/* Objects are found by their start alone. Most are small, so that trying each address is quicker
 * than a pass over all of them. */
enum { PROBED_BEFORE = 256 };
/* A byte that is farther from any object has nothing to do with them. */
enum { NEAR = 64 };

struct search {
	uintptr_t address;
	struct fp_object *best;
	size_t distance;
};

/* 0 inside. Of two that are equally near, the one below wins, since overflows are commoner; and a
 * live one beats any that is freed. */
static size_t distance_to(const struct fp_object *object, uintptr_t address)
{
	struct fp_range place = fp_object_range(object);
	size_t bytes = address < place.start ? place.start - address : address - place.end + 1;

	if (fp_range_has(place, address))
		return 0;
	if (bytes > NEAR + (size_t)object->after)
		return SIZE_MAX;
	return 2 * bytes + (address < place.start) + (fp_object_is_live(object) ? 0 : 4 * FP_MIB);
}

static void consider(struct fp_object *object, void *context)
{
	struct search *search = context;
	size_t distance = object ? distance_to(object, search->address) : SIZE_MAX;

	if (distance == SIZE_MAX || fp_object_lost_its_host(object))
		return;
	if (!search->best || distance < search->distance ||
	    (distance == search->distance && object->record.request > search->best->record.request))
		*search = (struct search){ search->address, object, distance };
}

static struct fp_object *object_near(uintptr_t address)
{
	struct search search = { .address = address };

	for (size_t i = 0; i < FP_MIN(PROBED_BEFORE, address) && !search.best; i++)
		consider(fp_object_newest_at(address - i), &search);
	if (!search.best) {
		fp_objects_each(consider, &search);
		return search.best;
	}
	for (size_t i = 1; i <= NEAR && search.distance; i++)
		consider(fp_object_newest_at(address + i), &search);
	return search.best;
}

enum fp_attribution fp_pool_attribute(struct fp_finding *finding,
				      char message[static FP_MESSAGE_SIZE])
{
	enum fp_attribution attribution = FP_NO_OBJECT;

	fp_api_lock();
	struct fp_object *object = object_near(finding->address);

	if (object && !object->pool->traits.explicit_access && fp_own_access_is(finding, object)) {
		attribution = FP_POOLS_OWN_ACCESS;
	} else if (object && !(fp_object_is_live(object) &&
			       fp_range_has(fp_object_range(object), finding->address))) {
		struct fp_span unguarded = { 0 };
		struct fp_block block = { object->row.key, object->size, &object->record,
					  &unguarded };

		fp_describe_access(finding, &block, message);
		fp_text_append(message, FP_MESSAGE_SIZE, ", in pool %s", object->pool->name);
		attribution = FP_OBJECT_NAMED;
	}
	fp_api_unlock();
	return attribution;
}

static void cross_off_host(struct fp_object *object, void *context)
{
	uint64_t *request = context;

	if (object->host == *request && fp_object_is_live(object) &&
	    object->pool->traits.explicit_access)
		*request = 0;
}

bool fp_pool_is_superblock(uintptr_t data, uint64_t request)
{
	struct fp_block block;

	if (!fp_block_at(data, &block) || !block.record->pool || block.record->request != request)
		return false;
	fp_api_lock();
	fp_objects_each(cross_off_host, &request);
	fp_api_unlock();
	return !request;
}
