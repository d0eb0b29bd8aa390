#include "lib/detect/call/transfer.h"

#include "lib/arch/x86_64/peek.h"
#include "lib/detect/call/decide.h"
#include "lib/detect/call/stored.h"
#include "lib/detect/describe.h"
#include "lib/options/options.h"
#include "lib/record/record.h"

#include <limits.h>

static FP_COLD void report_unwritten(const struct fp_call *call, const uint8_t *buffer, size_t size,
				     size_t found)
{
	size_t start = found, end = found;
	char message[FP_MESSAGE_SIZE];
	struct fp_block block;

	while (start > 0 && buffer[start - 1] == fp_options.fill)
		start--;
	while (end < size && buffer[end] == fp_options.fill)
		end++;

	struct fp_finding finding = {
		.use = FP_USE_OUTPUT,
		.access_size = end - start,
		.address = (uintptr_t)buffer + start,
		.error = fp_stack_capture(&call->caller),
	};
	fp_describe_unset(&finding, fp_block_near((uintptr_t)buffer, &block) ? &block : NULL,
			  message);
	fp_record_finding(&finding);
}

/* Runs of zeros, ones or one letter are everyday data. */
static bool fill_is_distinctive(void)
{
	return fp_options.fill > SCHAR_MAX && fp_options.fill < UINT8_MAX;
}

const void *fp_call_sends(struct fp_call *call, const void *buffer, size_t size)
{
	/* A loop of partial writes offers all that is left each time. */
	enum { LONGEST_SEARCHED = 1 << 20 };
	const void *passed = fp_call_reads(call, buffer, size);

	if (passed == buffer && fp_unset_is_tracked() && size <= fp_access_room(buffer))
		fp_call_uses(call, buffer, FP_MIN(size, LONGEST_SEARCHED), FP_USE_OUTPUT);
	return passed;
}

/* Where the shadow knows, only a copy of unset bytes that has lost its marks is left to find. */
static bool may_be_unwritten(const void *buffer, size_t size)
{
	if (!fp_unset_is_tracked())
		return fill_is_distinctive();
	return fp_unset_word_is_suspect() && !fp_unset_is_marked(fp_range_at(buffer, size));
}

void fp_call_outputs(const struct fp_call *call, const void *buffer, size_t size)
{
	uintptr_t start = (uintptr_t)buffer, word;
	uintptr_t fill = FP_REPEAT(fp_options.fill);

	if (size < sizeof(word) || !fp_span_at(start) || !may_be_unwritten(buffer, size))
		return;
	/* Peeks, because another thread may have freed the block once its bytes arrived. */
	for (uintptr_t at = fp_align_up(start, sizeof(word));
	     at + sizeof(word) <= start + size && fp_peek(at, &word); at += sizeof(word)) {
		if (FP_UNLIKELY(word == fill)) {
			report_unwritten(call, buffer, size, at - start);
			return;
		}
	}
}

static fp_output_observer *output_observer;

void fp_call_observe_output(fp_output_observer *observer)
{
	output_observer = observer;
}

void fp_call_sent(const struct fp_call *call, const void *buffer, size_t size)
{
	if (FP_UNLIKELY(output_observer))
		output_observer(call->fd, buffer, size);
	fp_call_outputs(call, buffer, size);
}

static void *exchange(struct fp_call *call, void *buffer, size_t size, enum fp_access access)
{
	return access == FP_ACCESS_READ ? fp_call_reads(call, buffer, size)
					: fp_call_offers(call, buffer, size);
}

static bool all_fit(const struct iovec *vector, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (vector[i].iov_len > fp_access_room(vector[i].iov_base))
			return false;
	return true;
}

const struct iovec *fp_call_vector(struct fp_call *call, const struct iovec *vector, size_t count,
				   enum fp_access access)
{
	size_t size = count * sizeof(*vector);

	if (count > IOV_MAX)
		return vector;
	vector = fp_call_reads(call, vector, size);
	if (!fp_call_can_read(vector, size))
		return vector;
	if (all_fit(vector, count)) {
		for (size_t i = 0; access == FP_ACCESS_READ && fp_unset_is_tracked() && i < count;
		     i++)
			fp_call_sends(call, vector[i].iov_base, vector[i].iov_len);
		return vector;
	}

	struct iovec *copy = fp_call_duplicate(call, vector, size);
	for (size_t i = 0; copy && i < count; i++)
		copy[i].iov_base = exchange(call, copy[i].iov_base, copy[i].iov_len, access);
	return copy ? copy : vector;
}

ssize_t fp_call_vector_done(struct fp_call *call, const struct iovec *vector, size_t count,
			    enum fp_access access, ssize_t result)
{
	size_t left = FP_MAX(result, 0);

	for (size_t i = 0; i < count && left; i++) {
		size_t size = FP_MIN(left, vector[i].iov_len);

		if (access == FP_ACCESS_READ)
			fp_call_sent(call, vector[i].iov_base, size);
		else
			fp_call_stored(call, vector[i].iov_base, size);
		left -= size;
	}
	return result;
}

struct msghdr *fp_call_message(struct fp_call *call, const struct msghdr *message,
			       enum fp_access access)
{
	struct msghdr *header = fp_call_reads(call, message, sizeof(*message));

	if (!fp_call_can_read(header, sizeof(*header)))
		return header;

	struct msghdr checked = *header;
	unsigned repairs = call->repair_count;

	checked.msg_iov =
		(struct iovec *)fp_call_vector(call, header->msg_iov, header->msg_iovlen, access);
	checked.msg_name = exchange(call, header->msg_name, header->msg_namelen, access);
	checked.msg_control = exchange(call, header->msg_control, header->msg_controllen, access);

	struct msghdr *copy = call->repair_count == repairs
				      ? NULL
				      : fp_call_duplicate(call, &checked, sizeof(checked));
	return copy ? copy : header;
}

ssize_t fp_call_sent_message(struct fp_call *call, const struct msghdr *passed, ssize_t result)
{
	if (result <= 0)
		return result;
	return fp_call_vector_done(call, passed->msg_iov, passed->msg_iovlen, FP_ACCESS_READ,
				   result);
}

ssize_t fp_call_received_message(struct fp_call *call, struct msghdr *message,
				 const struct msghdr *passed, ssize_t result)
{
	if (result < 0)
		return result;
	fp_call_stored(call, passed->msg_name, passed->msg_namelen);
	fp_call_stored(call, passed->msg_control, passed->msg_controllen);
	fp_call_wrote(call, &message->msg_flags, sizeof(message->msg_flags));
	if (passed != message && sizeof(*message) <= fp_access_room(message)) {
		message->msg_namelen = passed->msg_namelen;
		message->msg_controllen = passed->msg_controllen;
		message->msg_flags = passed->msg_flags;
	}
	return fp_call_vector_done(call, passed->msg_iov, passed->msg_iovlen, FP_ACCESS_WRITE,
				   result);
}

void *fp_call_offers_sized(struct fp_call *call, void *buffer, const socklen_t *size)
{
	if (!fp_span_at((uintptr_t)buffer) || !fp_call_can_read(size, sizeof(*size)))
		return buffer;
	return fp_call_offers(call, buffer, *size);
}
