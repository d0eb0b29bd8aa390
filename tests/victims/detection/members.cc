/* members.cc - what C++ constructors and new leave unset. */
// NOLINTBEGIN(clang-analyzer-core.*,clang-analyzer-optin.cplusplus.UninitializedObject)
#include "tests/victims/detection/case.h"

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

/* So that the compiler cannot tell what the constructor left out. */
template <typename T> static T *escaped(T *object)
{
	return static_cast<T *>(hidden(object));
}

class Parser
{
      public:
	explicit Parser(const char *text) : input(text)
	{
		if (!bug) {
			strict = false;
			depth = 0;
			tolerance = 0;
		}
	}

	[[nodiscard]] bool is_strict() const
	{
		return strict;
	}

	void enter() const
	{
		if (depth >= 64) /* @member_in_method */
			use(depth);
	}

	void round() const
	{
		if (tolerance < 1e-9) /* @double_member */
			use(1);
	}

      private:
	std::string input;
	bool strict;
	int depth;
	double tolerance;
};

CASE(member_left_out_of_constructor, "uninitialized", DEFAULT)
{
	struct Retry {
		int attempts;
	};
	auto *retry = escaped(bug ? new Retry : new Retry());

	puts(retry->attempts == 0 ? "first" : "again"); /* @member_left_out_of_constructor */
	delete retry;
}

CASE(bool_member_by_getter, "uninitialized", DEFAULT)
{
	auto parser = std::make_unique<Parser>("{}");

	if (escaped(parser.get())->is_strict()) /* @bool_member_by_getter */
		use(1);
}

CASE(member_in_method, "uninitialized", DEFAULT)
{
	auto parser = std::make_shared<Parser>("{}");

	escaped(parser.get())->enter();
}

CASE(double_member, "uninitialized", DEFAULT)
{
	std::vector<Parser> parsers;

	parsers.emplace_back("1.5");
	escaped(parsers.data())->round();
}

CASE(member_moved_by_vector, "uninitialized", DEFAULT)
{
	struct Job {
		explicit Job(int number) : id(number)
		{
			cleared(&priority, sizeof(priority));
		}
		int id, priority;
	};
	std::vector<Job> jobs;

	jobs.emplace_back(1);
	jobs.emplace_back(2);
	if (escaped(jobs.data())->priority > 0) /* @member_moved_by_vector */
		use(1);
}

CASE(array_without_braces, "uninitialized", DEFAULT)
{
	std::unique_ptr<short[]> owners(bug ? new short[12] : new short[12]());
	short *first = escaped(owners.get());

	use(std::find(first, first + 12, 7) - first); /* @array_without_braces */
}

CASE(reserved_not_resized, "uninitialized", DEFAULT)
{
	std::vector<long> totals;

	totals.reserve(8);
	totals.resize(bug ? 0 : 8);
	if (escaped(totals.data())[3] != 0) /* @reserved_not_resized */
		use(1);
}
// NOLINTEND(clang-analyzer-core.*,clang-analyzer-optin.cplusplus.UninitializedObject)
