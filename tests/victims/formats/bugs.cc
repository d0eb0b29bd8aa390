// NOLINTBEGIN(clang-analyzer-unix.Malloc)
// Commits the bugs that its arguments name, in order. Other arguments do nothing.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <malloc.h>
#include <new>
#include <pthread.h>
#include <unistd.h>

static void *volatile sink;

extern "C" void leak()
{
	sink = malloc(24); // @leak
}

extern "C" void other_leak()
{
	sink = calloc(5, 8); // @other
}

extern "C" void lose_list()
{
	void **head = static_cast<void **>(malloc(16));

	*head = malloc(2000);
}

extern "C" void overflow()
{
	char *block = static_cast<char *>(malloc(32)); // @block

	block[32] = 1; // @overflow
	free(block);
}

extern "C" void late_overflow()
{
	char *block = static_cast<char *>(malloc(13));

	block[13] = 1;
	free(block);
}

extern "C" void misuse()
{
	char text[32] = "more than eight bytes";
	char *block = static_cast<char *>(malloc(8));

	memcpy(block, text, 9);
	strncpy(text, text + 1, 8);
	free(block);
	free(block);
	sink = malloc(-1);
	delete static_cast<char *>(malloc(1));
}

namespace zoo
{
struct alignas(64) Wide {
	char bytes[64];
};

template <typename T> struct Pen {
	__attribute__((always_inline)) static void inlined(T size)
	{
		sink = malloc(size);
	}
};

void *in_thread(void *result)
{
	sink = malloc(77);
	return result;
}

// Leaks in each way that Valgrind has a spelling of its own for.
void allocate()
{
	pthread_t thread;
	void *block;

	sink = realloc(nullptr, 1);
	sink = reallocarray(nullptr, 2, 3);
	sink = reallocarray(malloc(1), 2, 4);
	sink = aligned_alloc(64, 64);
	sink = valloc(3);
	posix_memalign(&block, 64, 4);
	sink = strdup("abc");
	sink = strndup("abcdef", 5);
	asprintf(reinterpret_cast<char **>(&block), "%d", 3);
	sink = new Wide;
	sink = new (std::nothrow) char[9];
	Pen<unsigned long>::inlined(5);
	pthread_create(&thread, nullptr, in_thread, nullptr);
	pthread_join(thread, nullptr);
}

__attribute__((constructor)) void before_main(int argc, char **argv)
{
	if (argc > 1 && strcmp(argv[1], "zoo") == 0)
		sink = malloc(78);
}
} // namespace zoo

// Each number spells a path through ten functions, so each leak has a stack of its own.
static void descend(int number, int digits);

template <int Digit> void step(int number, int digits)
{
	descend(number / 10, digits - 1);
}

static void descend(int number, int digits)
{
	static void (*const steps[])(int, int) = { step<0>, step<1>, step<2>, step<3>, step<4>,
						   step<5>, step<6>, step<7>, step<8>, step<9> };

	if (digits == 0)
		sink = malloc(8);
	else
		steps[number % 10](number, digits);
}

static void ten_thousand()
{
	for (int number = 0; number < 10000; number++)
		descend(number, 4);
}

static void hostile();

static void wipe_stack()
{
	char dead[16384];

	memset(dead, 0, sizeof(dead));
	sink = nullptr;
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*commit)();
	} bugs[] = {
		{ "leak", leak },	  { "other-leak", other_leak },	    { "list", lose_list },
		{ "overflow", overflow }, { "late", late_overflow },	    { "misuse", misuse },
		{ "zoo", zoo::allocate }, { "ten-thousand", ten_thousand }, { "hostile", hostile },
	};

	for (int i = 1; i < argc; i++) {
		for (const auto &bug : bugs) {
			if (strcmp(argv[i], bug.name) == 0)
				bug.commit();
		}
	}
	wipe_stack();
	puts("done");
	return 0;
}

#line 1 "</script><img src=x onerror=alert(1)>]]>&\"\033[31m\377,%0A:\n::error.c"
static void hostile()
{
	sink = malloc(7);
}
// NOLINTEND(clang-analyzer-unix.Malloc)
