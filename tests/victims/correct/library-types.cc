/* library-types.cc - correct C++ whose standard types hold unset heap bytes. */
#include "tests/victims/correct/hidden.h"

#include <algorithm>
#include <any>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <sstream>
#include <string>
#include <variant>
#include <vector>

/* The constructor is the program's own, so that nothing zeroes the object first. */
struct Options {
	explicit Options(int number) : id(number)
	{
	}
	int id;
	std::optional<bool> verbose;
	std::optional<char> separator;
	std::optional<int> width;
	std::optional<long> limit;
	std::optional<double> ratio;
	std::optional<const char *> title;
	std::optional<std::string> name;
};

APART int count_chosen(const Options &options, int wanted)
{
	int chosen = 0;

	if (options.verbose && *options.verbose)
		chosen += HIDDEN(1);
	if (options.separator == ',')
		chosen += HIDDEN(1);
	if (options.width && *options.width > wanted)
		chosen += HIDDEN(1);
	if (options.limit.value_or(0) > wanted)
		chosen += HIDDEN(1);
	if (options.ratio >= 0.5)
		chosen += HIDDEN(1);
	if (options.title.value_or(nullptr))
		chosen += HIDDEN(1);
	if (options.name == "name")
		chosen += HIDDEN(1);
	return chosen;
}

APART bool is_small(std::optional<int> width, std::optional<long> limit)
{
	return (width && *width < 10) || (limit && *limit == 3);
}

APART bool same(const Options &left, const Options &right)
{
	return left.width == right.width && left.limit == right.limit &&
	       !(left.ratio < right.ratio);
}

APART void optionals()
{
	std::vector<Options> all;

	for (int id = 0; id < HIDDEN(20); id++)
		all.emplace_back(id); // NOLINT(performance-inefficient-vector-operation)
	all[3].width = 12;
	std::sort(all.begin(), all.end(), [](const Options &left, const Options &right) {
		return std::tie(left.width, right.id) < std::tie(right.width, left.id);
	});
	for (const Options &options : all) {
		EXPECT(count_chosen(options, HIDDEN(5)) == (options.id == 3));
		EXPECT(!is_small(options.width, options.limit));
		EXPECT(same(options, all[0]) == (options.id != 3));
	}
}

using Value = std::variant<std::monostate, bool, char, int, double, std::string>;

APART void variants()
{
	std::vector<Value> values;

	for (int i = 0; i < HIDDEN(5); i++) {
		values.emplace_back(std::monostate());
		values.emplace_back(true);
		values.emplace_back('c');
		values.emplace_back(i);
		values.emplace_back(std::string("short"));
	}

	std::vector<Value> sorted = values;

	std::sort(sorted.begin(), sorted.end());
	EXPECT(std::count(sorted.begin(), sorted.end(), Value(3)) == 1 && sorted != values);
	for (const Value &value : values) {
		const double *real = std::get_if<double>(&value);

		EXPECT(!(real && *real > 1));
	}
}

APART void small_buffers()
{
	std::map<std::string, std::function<int()>> actions;
	std::vector<std::any> things;
	auto stream = std::make_unique<std::stringstream>();
	std::string word;

	for (char letter = 'a'; letter < 'h'; letter++) {
		actions[std::string(letter - 'a', letter)] = [letter] { return letter; };
		things.emplace_back(letter);
		*stream << letter << 1.5 << ' ';
	}

	auto copies = actions;

	EXPECT(copies["cc"]() == 'c' && std::any_cast<char>(things[1]) == 'b');
	EXPECT(*stream >> word && word == "a1.5");
}

/* push_back() sets one bit of a word that is otherwise unset. */
APART void bit_vectors()
{
	std::vector<bool> bits;

	for (int i = 0; i < HIDDEN(150); i++) {
		bits.push_back(i % 3 == 0);
		EXPECT(HIDDEN(&bits)->back() == (i % 3 == 0));
	}

	std::vector<bool> copy = bits;

	copy.insert(copy.begin() + 5, true);
	EXPECT(std::count(copy.begin(), copy.end(), true) == 51 && copy != bits);
}

struct Padded {
	char tag;
	int value;
};

APART void padded_pairs()
{
	std::unique_ptr<Padded[]> items(new Padded[30]);

	for (int i = 0; i < 30; i++) {
		items[i].tag = static_cast<char>('z' - i);
		items[i].value = i;
	}
	std::stable_sort(HIDDEN(items.get()), items.get() + 30,
			 [](Padded left, Padded right) { return left.tag < right.tag; });
	EXPECT(items[0].value == 29);
}

/* These bytes are stored by libstdc++, not by the program. */
APART void fill_as_text()
{
	std::string text(HIDDEN(100), '\xcd');
	std::istringstream stream(text + text);
	std::unique_ptr<char[]> read(new char[200]);

	text.append(50, '\xcd').push_back('\xcd');
	for (int i = 0; i < 200; i++)
		stream.get(read[i]);
	for (size_t i = 0; i < text.size(); i++)
		EXPECT(HIDDEN(text.data())[i] == '\xcd' && read[i] == '\xcd');
}

/* Both members of each copy are loaded, so the optimiser may test the value before the flag. */
APART long tests_out_of_order(const std::vector<std::optional<int>> &numbers)
{
	long sum = 0;

	for (auto number : numbers)
		if (number && *number > 5)
			sum += *number;
	for (auto number : numbers)
		if (number == 7)
			sum += puts("");
	for (auto number : numbers)
		if (number && *number >= 0 && *number < 5 && *number != 2)
			return 0;
	return sum;
}

int main() // NOLINT(bugprone-exception-escape)
{
	optionals();
	variants();
	small_buffers();
	bit_vectors();
	padded_pairs();
	EXPECT(tests_out_of_order(std::vector<std::optional<int>>(HIDDEN(9))) == 0);
	fill_as_text();
}
