#include "lib/record/format.h"

#include <string.h>

enum { DIGIT_BITS = 7, MORE = 1 << DIGIT_BITS };

uint32_t fp_record_checksum(const struct fp_record_head *head)
{
	uint64_t hash = fp_hash_mix(fp_hash_mix(0, head->claim), head->process);

	for (struct fp_decoder in = fp_record_payload(head); in.next < in.end;
	     in.next += sizeof(uint64_t)) {
		uint64_t word;

		memcpy(&word, in.next, sizeof(word));
		hash = fp_hash_mix(hash, word);
	}
	return (uint32_t)(hash >> 32) | 1;
}

void fp_put_number(struct fp_encoder *out, uint64_t number)
{
	do {
		if (out->size < out->capacity)
			out->bytes[out->size] = (uint8_t)(number | (number >= MORE ? MORE : 0));
		out->size++;
		number >>= DIGIT_BITS;
	} while (number);
}

void fp_put_bytes(struct fp_encoder *out, const void *bytes, size_t size)
{
	fp_put_number(out, size);
	if (size && out->size + size <= out->capacity)
		memcpy(out->bytes + out->size, bytes, size);
	out->size += size;
}

void fp_put_string(struct fp_encoder *out, const char *text)
{
	fp_put_bytes(out, text, text ? strlen(text) + 1 : 0);
}

struct fp_decoder fp_record_payload(const struct fp_record_head *head)
{
	return (struct fp_decoder){ (const uint8_t *)(head + 1),
				    (const uint8_t *)head + fp_claim_size(head->claim) };
}

uint64_t fp_get_number(struct fp_decoder *in)
{
	uint64_t number = 0;

	for (unsigned shift = 0; in->next < in->end && shift < 64; shift += DIGIT_BITS) {
		uint8_t digit = *in->next++;

		number |= (uint64_t)(digit % MORE) << shift;
		if (digit < MORE)
			break;
	}
	return number;
}

size_t fp_get_count(struct fp_decoder *in)
{
	uint64_t count = fp_get_number(in);

	return FP_MIN(count, (size_t)(in->end - in->next));
}

const uint8_t *fp_get_bytes(struct fp_decoder *in, size_t *size)
{
	*size = fp_get_count(in);
	if (!*size)
		return NULL;
	in->next += *size;
	return in->next - *size;
}

const char *fp_get_string(struct fp_decoder *in)
{
	size_t size;
	const uint8_t *bytes = fp_get_bytes(in, &size);

	return bytes && !bytes[size - 1] ? (const char *)bytes : NULL;
}
