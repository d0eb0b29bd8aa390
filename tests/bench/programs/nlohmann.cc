/* nlohmann.cc - parses, regroups and prints JSON with nlohmann-json: a block for every value. */
#include "tests/bench/programs/records.h"

#include <nlohmann/json.hpp>

int main(int argc, char **argv) // NOLINT(bugprone-exception-escape)
{
	const auto records = nlohmann::json::parse(json_records(size_argument(argc, argv)));
	nlohmann::json groups;

	for (const auto &record : records)
		groups[record["tags"][0].get<std::string>()].push_back(record);

	const std::string text = groups.dump(1);

	printf("%zu groups, %zx\n", groups.size(), std::hash<std::string>()(text));
}
