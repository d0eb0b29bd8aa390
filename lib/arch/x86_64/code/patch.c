#include "lib/arch/x86_64/code/patch.h"

enum { JUMP = 0xe9, SHORT_JUMP = 0xeb, FETCH_BLOCK = 32, STEP_SIZE = 5 };

void fp_patch_write_jump(uint8_t *bytes, size_t size, uintptr_t address, uintptr_t target)
{
	uint32_t distance = (uint32_t)(target - address - size);

	bytes[0] = size == FP_JUMP_SIZE ? JUMP : SHORT_JUMP;
	for (size_t i = 1; i < size; i++, distance >>= 8)
		bytes[i] = (uint8_t)distance;
}

bool fp_patch_bytes(uint8_t *code, const uint8_t *bytes, size_t size)
{
	size_t offset = (uintptr_t)code % sizeof(uint64_t);
	uint64_t *word = (uint64_t *)(code - offset);
	uint64_t changed = *word;

	if (offset + size > sizeof(changed))
		return false;
	memcpy((uint8_t *)&changed + offset, bytes, size);
	__atomic_store_n(word, changed, __ATOMIC_RELEASE);
	return true;
}

void fp_patch_hook(uint8_t *hook, uintptr_t target)
{
	uint8_t jump[FP_JUMP_SIZE];

	fp_patch_write_jump(jump, sizeof(jump), (uintptr_t)hook, target);
	fp_patch_bytes(hook, jump, sizeof(jump));
}

void fp_patch_unhook(uint8_t *hook)
{
	static const uint8_t no_op[FP_JUMP_SIZE] = { 0x0f, 0x1f, 0x44, 0x00, 0x00 };

	fp_patch_bytes(hook, no_op, sizeof(no_op));
}

bool fp_patch_link(fp_link *link, uintptr_t target)
{
	uint32_t distance = (uint32_t)(target - (uintptr_t)(link + 1));

	if ((uintptr_t)link % FETCH_BLOCK > FETCH_BLOCK - sizeof(*link))
		return false;
	__asm__ volatile("movl %1, %0" : "=m"(*link) : "r"(distance) : "memory");
	return true;
}

void fp_patch_branches(uint8_t *start, const uint8_t *end, uintptr_t target)
{
	struct fp_instruction instruction;

	for (; start < end && fp_instruction_decode(start, (size_t)(end - start), &instruction);
	     start += instruction.length)
		if (instruction.flow == FP_FLOW_BRANCH)
			fp_patch_link((fp_link *)(start + instruction.immediate_at), target);
}

uintptr_t fp_patch_jump_target(const uint8_t *code)
{
	int32_t distance;

	if (code[0] == SHORT_JUMP)
		return (uintptr_t)(code + FP_SHORT_JUMP_SIZE + (int8_t)code[1]);
	if (code[0] != JUMP)
		return 0;
	memcpy(&distance, code + 1, sizeof(distance));
	return (uintptr_t)(code + FP_JUMP_SIZE + distance);
}

/* Written out, since a large library has a hundred thousand of them. */
void fp_patch_write_stub(uint8_t *stub, void *const *callout)
{
	/* lea rsp, [rsp - 128]; call [rip + distance] */
	static const uint8_t head[] = { 0x48, 0x8d, 0x64, 0x24, 0x80, 0xff, 0x15 };

	memcpy(stub, head, sizeof(head));
	fp_link_set((fp_link *)(stub + sizeof(head)), (uintptr_t)callout);
}

size_t fp_patch_stub_depth(size_t offset)
{
	return offset == STEP_SIZE ? FP_RED_ZONE : 0;
}

bool fp_patch_is_linkage(const uint8_t *code)
{
	static const uint8_t endbr64[] = { 0xf3, 0x0f, 0x1e, 0xfa };
	enum { BND = 0xf2, JUMP_RELATIVE = 0x25, PUSH_RELATIVE = 0x35 };

	if (memcmp(code, endbr64, sizeof(endbr64)) == 0)
		code += sizeof(endbr64);
	code += code[0] == BND;
	/* A function may begin by pushing a variable, but does not then jump through another. */
	if (code[0] == FP_X86_INDIRECT && code[1] == PUSH_RELATIVE)
		code += 6 + (code[6] == BND);
	return code[0] == FP_X86_INDIRECT && code[1] == JUMP_RELATIVE;
}

size_t fp_patch_padding(const uint8_t *code, size_t available)
{
	enum { SIZE_PREFIX = 0x66, SEGMENT_PREFIX = 0x2e, NOP = 0x90, INT3 = 0xcc };
	size_t size = -(uintptr_t)code % FP_FUNCTION_ALIGN;
	size_t at = 0;

	if (size > available)
		return 0;
	while (at < size) {
		uint8_t byte = code[at];

		if (byte == SIZE_PREFIX || byte == SEGMENT_PREFIX || byte == NOP || byte == INT3) {
			at++;
			continue;
		}
		if (size - at < 3 || byte != 0x0f || code[at + 1] != 0x1f)
			return 0;

		/* A long no-op: its operand's form gives its length. */
		uint8_t form = code[at + 2];
		static const uint8_t displacements[] = { 0, 1, 4, 0 };
		at += 3U + ((form & 7) == 4) + displacements[form >> 6];
	}
	return at == size ? size : 0;
}
