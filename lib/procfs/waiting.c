#include "lib/procfs/waiting.h"

#include "lib/base/text.h"
#include "lib/os/file.h"
#include "lib/procfs/proc.h"

/* Above the free bit, the word has the call's number and then most of the hash of its state. */
enum { NUMBER_SHIFT = 1, STATE_SHIFT = 16, NUMBERS = 1 << (STATE_SHIFT - NUMBER_SHIFT) };

/* The line is the number in decimal, then six arguments, sp and pc, each as " 0x" and digits. */
uint64_t fp_waiting_of(int tid)
{
	char text[200] = "";
	uint64_t state = 0;

	fp_text_append(text, sizeof(text), "/proc/self/task/%d/syscall", tid);
	int fd = fp_file_open(text, O_RDONLY);
	text[fp_file_read(fd, text, sizeof(text) - 1, 0)] = '\0';
	fp_file_close(fd);

	const char *at = text;
	uint64_t number = fp_proc_decimal(&at);
	if (at == text || number >= NUMBERS || number == SYS_restart_syscall)
		return 0;
	while (fp_text_starts_with(at, " 0x")) {
		at += sizeof(" 0x") - 1;
		state = fp_hash_mix(state, fp_proc_hex(&at));
	}
	return state >> STATE_SHIFT << STATE_SHIFT | number << NUMBER_SHIFT;
}

int fp_waiting_call(uint64_t waiting, const ucontext_t *context)
{
	if (waiting >> STATE_SHIFT != fp_interrupted_call_state(context) >> STATE_SHIFT)
		return FP_NO_CALL;
	return (int)((waiting >> NUMBER_SHIFT) % NUMBERS);
}
