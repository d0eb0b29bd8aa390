#include "lib/os/bpf.h"

#include <string.h>

struct machine {
	uint32_t a, x, memory[BPF_MEMWORDS];
};

static uint32_t load(const struct machine *m, struct sock_filter op,
		     const struct seccomp_data *data)
{
	uint32_t word = 0;

	switch (BPF_MODE(op.code)) {
	case BPF_ABS:
		if (op.k <= sizeof(*data) - sizeof(word))
			memcpy(&word, (const char *)data + op.k, sizeof(word));
		return word;
	case BPF_MEM:
		return m->memory[op.k % BPF_MEMWORDS];
	case BPF_LEN:
		return sizeof(*data);
	default:
		return op.k;
	}
}

/* A divisor is not 0. */
static uint32_t compute(unsigned operation, uint32_t a, uint32_t operand)
{
	enum { WIDTH = 32 };

	switch (operation) {
	case BPF_ADD:
		return a + operand;
	case BPF_SUB:
		return a - operand;
	case BPF_MUL:
		return a * operand;
	case BPF_DIV:
		return a / operand;
	case BPF_OR:
		return a | operand;
	case BPF_AND:
		return a & operand;
	case BPF_XOR:
		return a ^ operand;
	case BPF_LSH:
		return a << operand % WIDTH;
	case BPF_RSH:
		return a >> operand % WIDTH;
	default:
		return -a;
	}
}

static size_t jump(struct sock_filter op, uint32_t a, uint32_t operand)
{
	switch (BPF_OP(op.code)) {
	case BPF_JEQ:
		return a == operand ? op.jt : op.jf;
	case BPF_JGT:
		return a > operand ? op.jt : op.jf;
	case BPF_JGE:
		return a >= operand ? op.jt : op.jf;
	case BPF_JSET:
		return a & operand ? op.jt : op.jf;
	default:
		return op.k;
	}
}

uint32_t fp_bpf_run(const struct sock_filter *code, size_t length, const struct seccomp_data *data)
{
	struct machine m = { 0 };

	for (size_t pc = 0; pc < length; pc++) {
		struct sock_filter op = code[pc];
		uint32_t operand = BPF_SRC(op.code) == BPF_X ? m.x : op.k;

		switch (BPF_CLASS(op.code)) {
		case BPF_LD:
			m.a = load(&m, op, data);
			break;
		case BPF_LDX:
			m.x = load(&m, op, data);
			break;
		case BPF_ST:
			m.memory[op.k % BPF_MEMWORDS] = m.a;
			break;
		case BPF_STX:
			m.memory[op.k % BPF_MEMWORDS] = m.x;
			break;
		case BPF_ALU:
			if (BPF_OP(op.code) == BPF_DIV && !operand)
				return SECCOMP_RET_KILL;
			m.a = compute(BPF_OP(op.code), m.a, operand);
			break;
		case BPF_JMP:
			pc += jump(op, m.a, operand);
			break;
		case BPF_RET:
			return BPF_RVAL(op.code) == BPF_A ? m.a : op.k;
		default:
			if (BPF_MISCOP(op.code) == BPF_TAX)
				m.x = m.a;
			else
				m.a = m.x;
		}
	}
	return SECCOMP_RET_KILL;
}
