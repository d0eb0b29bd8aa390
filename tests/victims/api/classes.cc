// NOLINTBEGIN(cert-err58-cpp)
// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks)
// <fencepost.h> with the C++ library and a class allocator.
#include "tests/victims/api/cases.h"

#include <fencepost.h>
#include <iostream>
#include <locale>
#include <stdexcept>
#include <string>

// Takes its objects from chunks that only their free list leads to.
class Particle
{
      public:
	static void *operator new(size_t size)
	{
		if (!spare)
			add_chunk();
		Particle *particle = spare;
		spare = particle->next;
		particle->next = nullptr;
		fencepost_pool_alloc(pool, particle, size);
		return particle;
	}

	static void operator delete(void *memory)
	{
		fencepost_pool_free(pool, memory);
		push(static_cast<Particle *>(memory));
	}

      private:
	static void push(Particle *particle)
	{
		particle->next = spare;
		spare = particle;
	}

	static void add_chunk()
	{
		auto *chunk = static_cast<Particle *>(calloc(per_chunk, sizeof(Particle)));
		for (int i = 0; i < per_chunk; i++)
			push(&chunk[i]);
	}

	static constexpr int per_chunk = 8;
	static inline fencepost_pool_t pool = fencepost_pool_create("Particle");
	static inline Particle *spare;
	Particle *next;
};

static void class_clean()
{
	delete new Particle;
}

static void class_leak()
{
	new Particle;
}

static void release_strings()
{
	fencepost_mark_t mark = fencepost_mark();

	(new std::string(100, 'x'))->append(1000, 'y');
	new int[10];
	std::cout << fencepost_release(mark) << ' ';
}

static void release_spares_runtime()
{
	fencepost_mark_t mark = fencepost_mark();

	std::ios::sync_with_stdio(false);
	std::cout.imbue(std::locale(std::locale::classic(), "C", std::locale::numeric));
	std::cout.iword(100) = 7;
	std::cout << 1.5 << ' ';
	try {
		throw std::runtime_error("in flight");
	} catch (const std::exception &error) {
		fencepost_release(mark);
		std::cout << error.what() << ' ';
	}
	std::cout << std::cout.iword(100) << ' ';
}

static void fail_new()
{
	fencepost_fail_after(0);
	try {
		delete new int;
	} catch (const std::bad_alloc &) {
		std::cout << "bad_alloc ";
	}
}

static const victim_case cases[] = {
	{ "class-clean", class_clean },
	{ "class-leak", class_leak },
	{ "release-strings", release_strings },
	{ "release-spares-runtime", release_spares_runtime },
	{ "fail-new", fail_new },
};

int main(int argc, char **argv)
{
	return RUN_NAMED(cases, argc > 1 ? argv[1] : nullptr);
}
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)
// NOLINTEND(cert-err58-cpp)
