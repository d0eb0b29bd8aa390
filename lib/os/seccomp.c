#include "lib/os/seccomp.h"

#include "lib/arch/x86_64/machine.h"
#include "lib/arch/x86_64/peek.h"
#include "lib/base/text.h"
#include "lib/os/bpf.h"
#include "lib/os/memory.h"
#include "lib/os/meta.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

/* The kernel refuses an exec with a variable that is twice as long. */
#define LONGEST_ENTRY (64 * FP_KIB)
/* In the variable an instruction is this many hexadecimal digits, and a filter ends with a colon.
 */
enum { DIGITS = 16 };

/* Never freed, as another thread may be running it. */
struct fp_filter {
	struct fp_filter *older;
	atomic_bool withdrawn;
	size_t length;
	struct sock_filter *code;
	char *_Atomic entry; /* of this and the older ones, once it has been asked for */
};
static_assert(sizeof(struct sock_filter) == sizeof(uint64_t), "an instruction is one word");

struct fp_filter *_Atomic fp_seccomp_filters;

static int error_from(const struct fp_filter *filter,
		      const long call[static 1 + FP_SYSCALL_ARGUMENTS])
{
	struct seccomp_data data = { .nr = (int)call[0], .arch = FP_AUDIT_ARCH };

	for (size_t i = 0; i < FP_SYSCALL_ARGUMENTS; i++)
		data.args[i] = (uint64_t)call[1 + i];

	uint32_t result = fp_bpf_run(filter->code, filter->length, &data);
	uint32_t action = result & SECCOMP_RET_ACTION_FULL;
	if (action == SECCOMP_RET_ERRNO && result & SECCOMP_RET_DATA)
		return (int)(result & SECCOMP_RET_DATA);
	return action == SECCOMP_RET_ALLOW || action == SECCOMP_RET_LOG ? 0 : EPERM;
}

int fp_seccomp_error(const long call[static 1 + FP_SYSCALL_ARGUMENTS])
{
	int error = 0;

	for (const struct fp_filter *filter = fp_seccomp_filters; filter && !error;
	     filter = filter->older)
		error = filter->withdrawn ? 0 : error_from(filter, call);
	return error;
}

static struct fp_filter *publish(struct fp_filter *filter)
{
	const long mapping[1 + FP_SYSCALL_ARGUMENTS] = {
		SYS_mmap, 0, FP_MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1
	};

	/* glibc's heap can live on brk alone, or on what it has already. */
	if (error_from(filter, mapping))
		fp_memory_stock_up();
	filter->older = fp_seccomp_filters;
	while (!atomic_compare_exchange_weak(&fp_seccomp_filters, &filter->older, filter))
		continue;
	return filter;
}

static struct fp_filter *new_filter(size_t length)
{
	struct fp_filter *filter = fp_meta_alloc(sizeof(*filter) + length * sizeof(*filter->code));

	if (filter)
		*filter = (struct fp_filter){ .length = length, .code = (void *)(filter + 1) };
	return filter;
}

#define ALLOW(call) \
	BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_##call, 0, 1), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)

struct fp_filter *fp_seccomp_add_strict(void)
{
	static struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		ALLOW(read),
		ALLOW(write),
		ALLOW(exit),
		ALLOW(rt_sigreturn),
		BPF_STMT(BPF_RET, SECCOMP_RET_KILL),
	};
	static struct fp_filter strict = { .length = FP_COUNT(code), .code = code };
	static atomic_flag published = ATOMIC_FLAG_INIT;

	strict.withdrawn = false;
	return atomic_flag_test_and_set(&published) ? &strict : publish(&strict);
}

struct fp_filter *fp_seccomp_add(const struct sock_fprog *program)
{
	uintptr_t word;

	/* libseccomp passes NULL to learn which flags the kernel has. */
	if (!program || !fp_peek((uintptr_t)program, &word) ||
	    !fp_peek((uintptr_t)&program->filter, &word) || !program->filter || !program->len ||
	    program->len > BPF_MAXINSNS)
		return NULL;

	struct fp_filter *filter = new_filter(program->len);
	/* What we cannot copy may forbid anything. */
	if (!filter)
		return fp_seccomp_add_strict();
	for (size_t i = 0; i < filter->length; i++) {
		if (!fp_peek((uintptr_t)&program->filter[i], &word))
			return NULL;
		memcpy(&filter->code[i], &word, sizeof(word));
	}
	return publish(filter);
}

void fp_seccomp_withdraw(struct fp_filter *filter)
{
	if (filter) {
		filter->withdrawn = true;
		atomic_compare_exchange_strong(&fp_seccomp_filters, &filter, filter->older);
	}
}

static char *make_entry(const struct fp_filter *newest)
{
	size_t size = sizeof(FP_SECCOMP_VARIABLE "=");

	for (const struct fp_filter *filter = newest; filter; filter = filter->older)
		size += filter->length * DIGITS + 1;

	char *entry = size <= LONGEST_ENTRY ? fp_meta_alloc(size) : NULL;
	if (!entry)
		return NULL;

	char *out = stpcpy(entry, FP_SECCOMP_VARIABLE "=");
	for (const struct fp_filter *filter = newest; filter; filter = filter->older) {
		if (filter->withdrawn)
			continue;
		for (size_t i = 0; i < filter->length; i++) {
			uint64_t word;

			memcpy(&word, &filter->code[i], sizeof(word));
			out += fp_text_append(out, DIGITS + 1, "%016lx", word);
		}
		*out++ = ':';
	}
	return entry;
}

const char *fp_seccomp_entry(void)
{
	struct fp_filter *newest = fp_seccomp_filters;

	if (newest && !newest->entry)
		newest->entry = make_entry(newest);
	return newest ? newest->entry : NULL;
}

void fp_seccomp_inherit(const char *value)
{
	for (const char *end; value && (end = strchr(value, ':')); value = end + 1) {
		struct fp_filter *filter = new_filter((size_t)(end - value) / DIGITS);

		for (size_t i = 0; filter && i < filter->length; i++) {
			uint64_t word = fp_text_hex(&value, DIGITS);

			memcpy(&filter->code[i], &word, sizeof(word));
		}
		if (filter)
			publish(filter);
	}
}
