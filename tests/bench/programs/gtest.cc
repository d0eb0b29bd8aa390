/* gtest.cc - a GoogleTest binary that ends at once, so that nearly all its code runs cold. */
#include "tests/bench/programs/input.h"

#include <algorithm>
#include <gtest/gtest.h>
#include <map>
#include <sstream>

static int word_count;

class Words : public testing::TestWithParam<int>
{
      public:
	std::vector<std::string> words{ static_cast<size_t>(word_count) };

	void SetUp() override
	{
		std::generate(words.begin(), words.end(), random_word);
	}
};

// NOLINTBEGIN(cert-err58-cpp)
TEST_P(Words, SurviveAStream)
{
	std::stringstream stream;
	std::vector<std::string> read;

	for (const auto &word : words)
		stream << word << ' ';
	for (std::string word; stream >> word;)
		read.push_back(word);
	EXPECT_EQ(read, words);
}

TEST_P(Words, AreCountedOnceEach)
{
	std::map<std::string, int> counts;

	for (const auto &word : words)
		counts[word]++;
	std::sort(words.begin(), words.end());
	words.erase(std::unique(words.begin(), words.end()), words.end());
	EXPECT_EQ(counts.size(), words.size()) << testing::PrintToString(counts);
}

TEST_P(Words, EndWhereTheySay)
{
	SCOPED_TRACE(GetParam());
	EXPECT_THROW(words.at(words.size() + GetParam()).clear(), std::out_of_range);
}

INSTANTIATE_TEST_SUITE_P(Random, Words, testing::Range(0, 30));
// NOLINTEND(cert-err58-cpp)

int main(int argc, char **argv)
{
	GTEST_FLAG_SET(print_time, false);
	testing::InitGoogleTest(&argc, argv);
	word_count = size_argument(argc, argv);
	return RUN_ALL_TESTS();
}
