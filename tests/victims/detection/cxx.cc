/* cxx.cc - the bugs of C++ programs. */
// NOLINTBEGIN(clang-analyzer-cplusplus.NewDelete)
// NOLINTBEGIN(clang-analyzer-unix.MismatchedDeallocator)
// NOLINTBEGIN(clang-diagnostic-dangling-gsl)
// NOLINTBEGIN(clang-diagnostic-mismatched-new-delete)
#include "tests/victims/detection/case.h"

#include <deque>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

static const char *const long_text = "too long for the string's own small buffer";

CASE(vector_index, "overflow", DEFAULT)
{
	std::vector<int> scores(8);

	scores[scores.size() - !bug] = 1; /* @vector_index */
}

CASE(copy_into_short_vector, "overflow", DEFAULT)
{
	std::vector<long> source(20);
	std::vector<long> target(bug ? 10 : 20);

	std::copy(source.begin(), source.end(), target.begin()); /* @copy_into_short_vector */
}

CASE(parentheses_for_brackets, "overflow", DEFAULT)
{
	int *values = bug ? new int(10) : new int[10];

	values[9] = 1; /* @parentheses_for_brackets */
	if (bug)
		delete values;
	else
		delete[] values;
}

CASE(wrong_downcast, "overflow", DEFAULT)
{
	struct Shape {
		virtual ~Shape() = default;
		long id = 0;
	};
	struct Circle : Shape {
		long radius = 1;
	};
	Shape *shape = bug ? new Shape : new Circle;

	use(static_cast<Circle *>(shape)->radius); /* @wrong_downcast */
	delete shape;
}

CASE(end_dereferenced, "overflow", DEFAULT)
{
	std::vector<int> values(3);

	use(*(values.end() - !bug)); /* @end_dereferenced */
}

CASE(overaligned_element, "overflow", DEFAULT)
{
	struct alignas(64) Counter {
		long hits = 0;
	};
	std::vector<Counter> per_thread(4);

	use(per_thread[3 + bug].hits); /* @overaligned_element */
}

CASE(mask_too_short, "overflow", DEFAULT)
{
	std::vector<bool> visited(bug ? 64 : 65);

	use(*(visited.begin() + opaque(64))); /* @mask_too_short */
}

CASE(back_of_empty, "underflow", DEFAULT)
{
	std::vector<long> stack(2);

	stack.resize(!bug);
	use(stack.back()); /* @back_of_empty */
}

CASE(reference_after_push_back, "use-after-free", DEFAULT)
{
	std::vector<int> values(1);

	values.reserve(bug ? 1 : 2);
	int &first = values[0];

	values.push_back(2);
	use(first); /* @reference_after_push_back */
}

CASE(iterator_after_insert, "use-after-free", DEFAULT)
{
	std::vector<long> queue = { 1, 2, 3 };

	queue.reserve(bug ? 3 : 4);
	auto first = queue.begin();

	queue.insert(queue.end(), opaque(4));
	use(*first); /* @iterator_after_insert */
}

CASE(appended_while_iterating, "use-after-free", DEFAULT)
{
	std::vector<int> work = { 1, 2, 3, 4 };

	work.reserve(bug ? 4 : 8);
	for (const int &item : work)
		if (opaque(item) == 1) /* @appended_while_iterating */
			work.push_back(5);
}

CASE(reference_after_pop_front, "use-after-free", DEFAULT)
{
	std::deque<long> window(200);
	const long &oldest = bug ? window.front() : window.back();

	window.erase(window.begin(), window.begin() + opaque(100));
	use(oldest); /* @reference_after_pop_front */
}

CASE(erased_while_iterating, "use-after-free", DEFAULT)
{
	std::list<int> jobs = { 1, 2 };
	auto job = jobs.begin();
	auto next = jobs.erase(job);

	use(*(bug ? job : next)); /* @erased_while_iterating */
}

CASE(erased_map_value, "use-after-free", DEFAULT)
{
	std::map<int, long> ages;
	long &age = ages[1];

	ages.erase(bug ? 1 : 2);
	age++; /* @erased_map_value */
}

CASE(c_str_of_temporary, "use-after-free", DEFAULT)
{
	const char *text = bug ? std::string(long_text).c_str() : long_text;

	use(static_cast<long>(strlen(text))); /* @c_str_of_temporary */
}

CASE(view_after_append, "use-after-free", DEFAULT)
{
	std::string text = long_text;
	std::string_view view = text;

	text += long_text;
	use((bug ? view : text)[0]); /* @view_after_append */
}

CASE(callback_outlives_owner, "use-after-free", DEFAULT)
{
	auto clicks = std::make_unique<int>(0);
	std::function<void()> callback = [count = clicks.get()] {
		++*count; /* @callback_outlives_owner */
	};

	if (bug)
		clicks.reset();
	callback();
}

CASE(virtual_call_after_delete, "use-after-free", DEFAULT)
{
	std::exception *error = new std::runtime_error("gone");

	delete error;
	if (bug)
		use(*error->what()); /* @virtual_call_after_delete */
}

CASE(rule_of_three, "double-free", DEFAULT)
{
	struct Buffer {
		~Buffer()
		{
			delete[] bytes; /* @rule_of_three */
		}
		char *bytes = new char[32];
	};
	Buffer first;
	Buffer second = bug ? first : Buffer();
}

CASE(two_owners, "double-free", DEFAULT)
{
	long *value = new long;
	std::shared_ptr<long> first(value);
	std::shared_ptr<long> second = bug ? std::shared_ptr<long>(value) : first;

	first.reset();
	second.reset(); /* @two_owners */
}

CASE(owner_of_local, "invalid-free", DEFAULT)
{
	long local = 0;
	std::unique_ptr<long> owner(bug ? &local : new long);

	owner.reset(); /* @owner_of_local */
}

CASE(array_with_cookie, "invalid-free", DEFAULT)
{
	auto *names = new std::string[3];

	if (bug)
		delete names; /* @array_with_cookie */
	else
		delete[] names;
}

CASE(array_by_delete, "mismatched-free", DEFAULT)
{
	std::unique_ptr<char> owner(bug ? new char[100] : new char);

	owner.reset(); /* @array_by_delete */
}

CASE(object_by_array_delete, "mismatched-free", DEFAULT)
{
	delete[](bug ? new int : new int[1]); /* @object_by_array_delete */
}

CASE(strdup_by_delete, "mismatched-free", DEFAULT)
{
	delete[](bug ? strdup("name") : new char[5]); /* @strdup_by_delete */
}

CASE(new_by_free, "mismatched-free", DEFAULT)
{
	free(bug ? new node : malloc(sizeof(node))); /* @new_by_free */
}

CASE(new_by_realloc, "mismatched-free", DEFAULT)
{
	free(realloc(bug ? new char[8] : malloc(8), 16)); /* @new_by_realloc */
}

CASE(no_virtual_destructor, "size-mismatch", DEFAULT)
{
	struct Base {
		int id;
	};
	struct Derived : Base {
		double weights[4];
	};
	auto *object = static_cast<Derived *>(hidden(new Derived));

	if (bug)
		delete static_cast<Base *>(object); /* @no_virtual_destructor */
	else
		delete object;
}

CASE(deallocate_wrong_count, "size-mismatch", DEFAULT)
{
	std::allocator<long> allocator;

	allocator.deallocate(allocator.allocate(16), bug ? 10 : 16); /* @deallocate_wrong_count */
}

CASE(alignment_forgotten, "size-mismatch", DEFAULT)
{
	void *line = operator new(64, std::align_val_t(64));

	if (bug)
		operator delete(line); /* @alignment_forgotten */
	else
		operator delete(line, std::align_val_t(64));
}

CASE(thrown_past_delete, "leak", DEFAULT)
{
	try {
		char *buffer = new char[256]; /* @thrown_past_delete */
		std::unique_ptr<char[]> guard(bug ? nullptr : buffer);

		throw std::runtime_error("bad input");
	} catch (const std::exception &) {
	}
}

CASE(shared_cycle, "leak", DEFAULT)
{
	struct Peer {
		std::shared_ptr<Peer> strong;
		std::weak_ptr<Peer> weak;
	};
	auto peer = std::make_shared<Peer>(); /* @shared_cycle */

	if (bug)
		peer->strong = peer;
	else
		peer->weak = peer;
}

CASE(cleared_pointers, "leak", DEFAULT)
{
	std::vector<std::string *> lines(5);

	for (auto &line : lines)
		line = new std::string(long_text); /* @cleared_pointers */
	for (auto *line : lines)
		delete (bug ? nullptr : line);
}

CASE(placement_without_destructor, "leak", DEFAULT)
{
	alignas(std::string) char storage[sizeof(std::string)];
	auto *text = new (storage) std::string(long_text); /* @placement_without_destructor */

	if (!bug)
		std::destroy_at(text);
}
// NOLINTEND(clang-diagnostic-mismatched-new-delete)
// NOLINTEND(clang-diagnostic-dangling-gsl)
// NOLINTEND(clang-analyzer-unix.MismatchedDeallocator)
// NOLINTEND(clang-analyzer-cplusplus.NewDelete)
