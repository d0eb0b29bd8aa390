// Fails the one GoogleTest case that leaks. Without fencepost, all three pass.
//
//   c++ -g gtest_leaks.cc $(pkg-config --cflags --libs fencepost gtest)
//   fencepost ./a.out
#include <fencepost.h>
#include <gtest/gtest.h>

#include <memory>
#include <string>

// Covers every case of the program, fixtures included.
class LeakListener : public testing::EmptyTestEventListener
{
	void OnTestStart(const testing::TestInfo & /*test*/) override
	{
		mark = fencepost_mark();
	}

	void OnTestEnd(const testing::TestInfo & /*test*/) override
	{
		size_t leaked_blocks = fencepost_leaks_since(mark);
		EXPECT_EQ(leaked_blocks, 0U);
	}

	fencepost_mark_t mark = 0;
};

TEST(Names, AreCopied)
{
	auto name = std::make_unique<std::string>("fencepost");
	EXPECT_EQ(*name, "fencepost");
}

TEST(Names, AreForgotten)
{
	auto *name = new std::string("gatepost");
	EXPECT_EQ(*name, "gatepost");
}

TEST(Names, MayBeEmpty)
{
	EXPECT_TRUE(std::make_unique<std::string>()->empty());
}

int main(int argc, char **argv)
{
	testing::InitGoogleTest(&argc, argv);
	// Appended last, it sees the end of a case before the result is printed.
	testing::UnitTest::GetInstance()->listeners().Append(new LeakListener);
	return RUN_ALL_TESTS();
}
