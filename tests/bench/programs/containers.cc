/* containers.cc - an order book in Boost's containers: hashed, ordered, flat and circular. */
#include "tests/bench/programs/input.h"

#include <boost/circular_buffer.hpp>
#include <boost/container/flat_map.hpp>
#include <boost/multi_index/hashed_index.hpp>
#include <boost/multi_index/member.hpp>
#include <boost/multi_index/ordered_index.hpp>
#include <boost/multi_index_container.hpp>
#include <numeric>
#include <string>

namespace indices = boost::multi_index;

struct Order {
	unsigned id, price;
	std::string owner;
};

using ById = indices::hashed_unique<indices::member<Order, unsigned, &Order::id>>;
using ByPrice = indices::ordered_non_unique<indices::member<Order, unsigned, &Order::price>>;
using ByOwner = indices::ordered_non_unique<indices::member<Order, std::string, &Order::owner>>;
using Book = boost::multi_index_container<Order, indices::indexed_by<ById, ByPrice, ByOwner>>;

int main(int argc, char **argv) // NOLINT(bugprone-exception-escape)
{
	Book book;
	boost::container::flat_map<unsigned, unsigned> trades_by_price;
	boost::circular_buffer<unsigned> recent(64);
	unsigned long sum = 0;

	for (int steps = size_argument(argc, argv); steps > 0; steps--) {
		const unsigned id = random_below(100000);
		const unsigned price = random_below(5000);

		if (book.erase(id) == 0)
			book.insert({ id, price, random_word() });

		const auto match = book.get<1>().lower_bound(price);

		if (steps % 4 == 0 && match != book.get<1>().end()) {
			trades_by_price[match->price]++;
			recent.push_back(match->price);
			sum += std::accumulate(recent.begin(), recent.end(), match->owner.size());
			book.get<1>().erase(match);
		}
	}
	printf("%zu orders, %zu prices, %lu\n", book.size(), trades_by_price.size(), sum);
}
