/* Structures that are lost, or held in ways that decide their class. */
// NOLINTBEGIN(clang-analyzer-optin.portability.UnixAPI)
// NOLINTBEGIN(clang-analyzer-unix.Malloc)
#include "cases.h"

#include <csignal>
#include <dlfcn.h>
#include <err.h>
#include <locale.h>
#include <pthread.h>
#include <pwd.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

struct node {
	node *next, *other;
	char payload[16];
};

static void *volatile global;

static NOINLINE node *make(node *next = nullptr)
{
	node *made = static_cast<node *>(calloc(1, sizeof(node))); /* @node */

	made->next = next;
	return made;
}

/* Larger than a node, and so at another address. */
static NOINLINE node *make_head(node *next = nullptr)
{
	node *made = static_cast<node *>(calloc(1, 100)); /* @head */

	made->next = next;
	return made;
}

static node *list_of(int length, node *tail = nullptr)
{
	while (length--)
		tail = make(tail);
	return tail;
}

static void list()
{
	make_head(list_of(9));
}

static void long_list()
{
	make_head(list_of(200000));
}

static void three_lists()
{
	for (volatile int i = 0; i < 3; i++)
		make_head(list_of(2));
}

static void ring()
{
	node *head = make_head();

	head->next = list_of(3, head);
}

static void ring_with_older_tail()
{
	node *tail = list_of(2);
	node *head = make_head();

	head->next = make(head);
	head->other = tail;
}

static node *pair_of(node *first)
{
	first->next = make(first);
	return first;
}

static void head_of_ring()
{
	make_head(pair_of(make())->next);
}

static void ring_of_older_ring()
{
	node *older = pair_of(make());

	pair_of(make_head())->other = older;
}

static void self_pointer()
{
	node *head = make_head();

	head->next = head;
}

/* libc's live frames cover the allocator's dead ones. */
static void then_errx()
{
	make_head();
	errx(0, "done");
}

static NOINLINE void strew()
{
	void *volatile slots[256];

	slots[0] = make_head();
	for (auto &slot : slots)
		slot = slots[0];
}

/* Parts of the frames of raise() are never written. */
static void then_raise()
{
	strew();
	raise(SIGTERM);
	abort();
}

/* Nor are parts of a signal's frame. The signal is pending, so nothing else touches the stack. */
static void then_exit_in_handler()
{
	sigset_t all, none;

	sigfillset(&all);
	sigemptyset(&none);
	signal(SIGTERM, [](int) { exit(0); });
	sigprocmask(SIG_BLOCK, &all, nullptr);
	raise(SIGTERM);
	strew();
	syscall(SYS_rt_sigsuspend, &none, sizeof(long), 0L, 0L, 0L, 0L);
	abort();
}

static void interior()
{
	global = make_head(list_of(2))->payload;
}

static void low_tag()
{
	global = reinterpret_cast<char *>(make_head()) + 1;
}

static void high_tag()
{
	global = reinterpret_cast<void *>(reinterpret_cast<uintptr_t>(make_head()) | 0xfff9ULL
											     << 48);
}

static void interior_then_start()
{
	node *holder = make();

	global = holder;
	holder->other = make_head();
	holder->next = reinterpret_cast<node *>(holder->other->payload);
}

static void past_the_end()
{
	global = reinterpret_cast<char *>(make_head()) + 100;
}

static void empty_block()
{
	global = malloc(0);
}

struct element {
	~element()
	{
		global = nullptr;
	}
	long value;
};

struct alignas(64) wide_element : element {
};

static void cookies()
{
	static void *volatile arrays[3];

	arrays[0] = new element[5];
	arrays[1] = new element[0];
	arrays[2] = new wide_element[3];
}

struct first_base {
	virtual ~first_base() = default;
	long first;
};

struct second_base {
	virtual ~second_base() = default;
	long second;
};

struct derived : first_base, second_base {
};

static void second_base_pointer()
{
	global = static_cast<second_base *>(new derived);
}

static void length_prefixes()
{
	static char *volatile strings[3];
	static const size_t offsets[] = { 8, 24, 32 };

	for (size_t i = 0; i < 3; i++) {
		size_t *block = static_cast<size_t *>(calloc(1, 8 + 93));

		*block = 93;
		strings[i] = reinterpret_cast<char *>(block) + offsets[i];
	}
}

static void chain()
{
	global = make_head(make());
}

static NOINLINE void drop(node *holder)
{
	free(holder); /* @drop */
	global = nullptr;
}

static void freed_holder()
{
	drop(make_head(list_of(2)));
}

static void *nothing(void * /*unused*/)
{
	return nullptr;
}

static void runtime_blocks()
{
	time_t now = time(nullptr);
	pthread_t thread;

	setlocale(LC_ALL, "C.UTF-8");
	setenv("SHAPE", "round", 1);
	localtime(&now);
	getpwuid(0);
	dlopen("libm.so.6", RTLD_NOW | RTLD_GLOBAL);
	dlopen("libabsent.so", RTLD_NOW);
	pthread_create(&thread, nullptr, nothing, nullptr);
	pthread_join(thread, nullptr);
	puts("done");
}

static void open_stream()
{
	require(fopen("/dev/null", "r") != nullptr); /* @stream */
}

static const victim_case cases[] = {
	CASE(list),
	CASE(long_list),
	CASE(three_lists),
	CASE(ring),
	CASE(ring_with_older_tail),
	CASE(head_of_ring),
	CASE(ring_of_older_ring),
	CASE(self_pointer),
	CASE(interior),
	CASE(low_tag),
	CASE(high_tag),
	CASE(interior_then_start),
	CASE(past_the_end),
	CASE(empty_block),
	CASE(cookies),
	CASE(second_base_pointer),
	CASE(length_prefixes),
	CASE(chain),
	CASE(freed_holder),
	CASE(runtime_blocks),
	CASE(open_stream),
	CASE(then_errx),
	CASE(then_exit_in_handler),
	CASE(then_raise),
};

int main(int argc, char **argv)
{
	(void)argc;
	RUN_CASE(cases, argv[1]);
	return 0;
}
// NOLINTEND(clang-analyzer-unix.Malloc)
// NOLINTEND(clang-analyzer-optin.portability.UnixAPI)
