/* shared.c - accesses whose checks are shared or hoisted, and unset bytes that travel.
 *
 * The loops are in assembly, so that they have the same shape under every compiler.
 */
// NOLINTBEGIN(clang-analyzer-unix.Malloc, clang-analyzer-core.*): the planted bugs
#include "tests/victims/calls/cases.h"

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#define APART __attribute__((noinline))

enum { TURNS = 100, ROUNDS = 200, PAGE = 4096 };

static volatile long sink;

/* Reads *rare in one turn only, or in none. */
APART static void read_in_turn(const long *rare, long turn)
{
	long left = TURNS, sum = 0;

	__asm__ volatile("1: cmp %3, %0; jne 2f; add (%2), %1; 2: dec %0; jnz 1b" /* @rare */
			 : "+r"(left), "+r"(sum)
			 : "r"(rare), "r"(turn)
			 : "memory");
	sink = sum;
}

static void hoisted_freed(void)
{
	long *volatile value = calloc(1, sizeof(*value));

	read_in_turn(value, 1);
	free(value);
	for (int i = 0; i < ROUNDS; i++)
		read_in_turn(value, 0);
	read_in_turn(value, bug ? TURNS / 2 : 0);
}

/* A tagged value is no address at all. */
static void hoisted_wild(void)
{
	for (int i = 0; i < ROUNDS; i++)
		read_in_turn((const long *)(UINT64_C(0xfff9) << 48 | (unsigned)i), 0);
}

/* The second access would go unchecked if the first had passed. */
APART static void test_and_clear(void *flag)
{
	__asm__ volatile("cmpl $0, (%0); je 1f; movl $0, (%0); 1:" : : "r"(flag) : "memory");
}

static void covered_write(void)
{
	int *flags = calloc(2, sizeof(*flags));

	test_and_clear(&flags[bug ? 2 : 1]);
	free(flags);
}

struct options {
	int id;
	bool verbose;
	int level;
	int spare;
};

APART static void copy_options(struct options *to, const struct options *from)
{
	*to = *from;
}

static struct options *copied_options(void)
{
	struct options *first = malloc(sizeof(*first)), *second = malloc(sizeof(*second));

	first->id = 1;
	if (!bug) {
		first->verbose = false;
		first->level = 0;
	}
	copy_options(second, first);
	free(first);
	return second;
}

static void copied_bool(void)
{
	struct options *options = copied_options();

	if (options->verbose) /* @verbose */
		fflush(stdout);
	free(options);
}

static void copied_int(void)
{
	struct options *options = copied_options();

	if (options->level < 0) /* @level */
		fflush(stdout);
	free(options);
}

/* The look ahead from the load ends at the call. */
static void kept_double(void)
{
	double *load = malloc(sizeof(*load));

	if (!bug)
		*load = 1;

	double kept = *(volatile double *)load;
	free(load);
	if (kept > 100) /* @kept */
		fflush(stdout);
}

static void end_of_large(void)
{
	enum { COUNT = 1 << 20 };
	int *table = malloc(COUNT * sizeof(*table));

	memset(table, 0, (COUNT - bug) * sizeof(*table));
	if (table[COUNT - 1]) /* @last */
		fflush(stdout);
	free(table);
}

static char *page;
extern const char faulting_load[];

static void unprotect(int number, siginfo_t *info, void *context)
{
	(void)number, (void)info;
	const ucontext_t *state = context;

	if (state->uc_mcontext.gregs[REG_RIP] != (greg_t)faulting_load)
		_exit(1);
	mprotect(page, PAGE, PROT_READ | PROT_WRITE);
}

/* It is the program that must fault, and not a look at whether the byte holds the fill. */
static void protected_unset(void)
{
	char copy;

	page = aligned_alloc(PAGE, PAGE);
	sigaction(SIGSEGV, &(struct sigaction){ .sa_sigaction = unprotect, .sa_flags = SA_SIGINFO },
		  NULL);
	CHECK(mprotect(page, PAGE, PROT_NONE) == 0);
	__asm__ volatile("faulting_load: movb (%1), %0" : "=r"(copy) : "r"(page) : "memory");
	free(page);
}

MAIN(CASE(hoisted_freed), CASE(hoisted_wild), CASE(covered_write), CASE(copied_bool),
     CASE(copied_int), CASE(kept_double), CASE(end_of_large), CASE(protected_unset))
// NOLINTEND(clang-analyzer-unix.Malloc, clang-analyzer-core.*)
