/* Uses of new and delete. Also built as a plugin, and with other operators and runtimes. */
// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks)
// NOLINTBEGIN(clang-analyzer-unix.Malloc)
// NOLINTBEGIN(clang-analyzer-unix.MismatchedDeallocator)
// NOLINTBEGIN(clang-diagnostic-mismatched-new-delete)
#include "cases.h"

#include <new>

static const std::align_val_t wide{ 256 };
static volatile size_t too_much = size_t(1) << 62;

static void *aligned(void *block)
{
	CHECK(reinterpret_cast<size_t>(block) % size_t(wide) == 0);
	return block;
}

static void every_form()
{
	operator delete(operator new(8));
	operator delete(operator new(0), size_t(0));
	operator delete(operator new(8, std::nothrow), std::nothrow);
	operator delete(aligned(operator new(8, wide)), wide);
	operator delete(aligned(operator new(8, wide)), 8, wide);
	operator delete(aligned(operator new(8, wide, std::nothrow)), wide, std::nothrow);
	operator delete[](operator new[](8));
	operator delete[](operator new[](8), 8);
	operator delete[](operator new[](8, std::nothrow), std::nothrow);
	operator delete[](aligned(operator new[](8, wide)), wide);
	operator delete[](aligned(operator new[](8, wide)), 8, wide);
	operator delete[](aligned(operator new[](8, wide, std::nothrow)), wide, std::nothrow);
	operator delete(nullptr);
}

static int attempts;

template <class Request> static bool throws(Request request)
{
	try {
		request();
	} catch (const std::bad_alloc &) {
		return true;
	}
	return false;
}

static void exhaustion()
{
	CHECK(throws([] { return new char[too_much]; }));
	CHECK(throws([] { return operator new(too_much, wide); }));
	CHECK(!new (std::nothrow) char[too_much]);

	std::set_new_handler([] {
		if (++attempts == 3)
			std::set_new_handler(nullptr);
	});
	CHECK(throws([] { return operator new(too_much); }) && attempts == 3);

	std::set_new_handler([] { attempts++, throw std::bad_alloc(); });
	CHECK(!new (std::nothrow) char[too_much] && attempts == 4);
	CHECK(!operator new(too_much, wide, std::nothrow) && attempts == 5);
}

static void failing()
{
	int *number = new (std::nothrow) int;

	puts(number ? "allocated" : "null");
	delete number;
	puts(throws([] { delete new int; }) ? "thrown" : "allocated");
}

struct Own {
	static void *operator new(size_t size)
	{
		return malloc(size);
	}
	static void operator delete(void *block)
	{
		free(block);
	}
};

static void placement()
{
	delete new Own;
	free(new (malloc(sizeof(int))) int);
}

static void array_as_one()
{
	int *block = new int[4];

	bug ? delete block : delete[] block; /* @array_as_one */
}

static void freed()
{
	int *block = new int;

	bug ? free(block) : delete block; /* @freed */
}

static void deleted()
{
	char *text = strdup("text");

	bug ? delete[] text : free(text); /* @deleted */
}

struct Base {
	int first;
};
struct Derived : Base {
	long second;
};

static void sliced()
{
	Derived *object = new Derived;

	bug ? delete static_cast<Base *>(object) : delete object; /* @sliced */
}

static void misaligned()
{
	void *block = operator new(8, wide);

	bug ? operator delete(block) : operator delete(block, wide); /* @misaligned */
}

extern "C" __attribute__((weak)) int *make_number();
extern "C" __attribute__((weak)) void drop_number(int *number);

/* With a library that has operators of its own. */
static void exchange()
{
	delete make_number();
	drop_number(new int);
}

MAIN(CASE(every_form), CASE(exhaustion), CASE(failing), CASE(placement), CASE(array_as_one),
     CASE(freed), CASE(deleted), CASE(sliced), CASE(misaligned), CASE(exchange))
// NOLINTEND(clang-diagnostic-mismatched-new-delete)
// NOLINTEND(clang-analyzer-unix.MismatchedDeallocator)
// NOLINTEND(clang-analyzer-unix.Malloc)
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)
