/* templates.cc - megabytes of C++ debug information, and leaks with long, inlined stacks. */
#include <map>
#include <regex>
#include <string>
#include <utility>
#include <vector>

template <int Id> struct Item {
	std::string name;
	std::vector<int> values;
};

template <int Id> __attribute__((noinline)) static void leak_table()
{
	auto *table = new std::map<std::string, std::vector<Item<Id>>>;

	(*table)[std::regex_replace("a-b", std::regex("-"), "+")].push_back({ "item", { Id } });
}

template <int... Ids> static void leak_tables(std::integer_sequence<int, Ids...> /*ids*/)
{
	(leak_table<Ids>(), ...);
}

int main()
{
	leak_tables(std::make_integer_sequence<int, 100>());
}
