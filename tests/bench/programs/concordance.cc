/* concordance.cc - indexes a text with the standard library's strings, streams and maps. */
#include "tests/bench/programs/input.h"

#include <algorithm>
#include <iostream>
#include <map>
#include <sstream>
#include <string>
#include <unordered_map>
#include <vector>

int main(int argc, char **argv)
{
	std::stringstream text;
	std::unordered_map<std::string, std::vector<std::string>> contexts;

	for (int words = size_argument(argc, argv); words > 0; words--)
		text << random_word() << (words % 12 ? ' ' : '\n');
	for (std::string line; std::getline(text, line);) {
		std::istringstream words(line);
		std::string before = "(start of line)";

		for (std::string word; words >> word; before = word)
			contexts[word].push_back(std::string(before).append(" [").append(word) +
						 "]");
	}

	std::multimap<size_t, std::string> by_count;

	for (auto &[word, uses] : contexts) {
		std::sort(uses.begin(), uses.end());
		uses.erase(std::unique(uses.begin(), uses.end()), uses.end());
		by_count.emplace(uses.size(), word + ": " + uses.front());
	}
	for (const auto &[count, entry] : by_count)
		std::cout << count << ' ' << entry << '\n';
}
