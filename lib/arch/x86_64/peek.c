#include "lib/arch/x86_64/peek.h"

/* Each member is relative to its own address. */
struct fixup {
	int32_t load, failure;
};

/* The linker defines these for the section; weak, for programs that hold no fp_peek(). */
extern const struct fixup first_fixup[] __asm__("__start_fp_fixups") FP_HIDDEN
	__attribute__((weak));
extern const struct fixup end_of_fixups[] __asm__("__stop_fp_fixups") FP_HIDDEN
	__attribute__((weak));

static greg_t resolve(const int32_t *member)
{
	return (greg_t)member + *member;
}

bool fp_peek_recover(ucontext_t *context)
{
	greg_t *pc = &context->uc_mcontext.gregs[REG_RIP];

	for (const struct fixup *f = first_fixup; f != end_of_fixups; f++) {
		if (resolve(&f->load) == *pc) {
			*pc = resolve(&f->failure);
			return true;
		}
	}
	return false;
}
