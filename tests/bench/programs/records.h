/* records.h - a JSON document for the C++ parsers. */
#ifndef BENCH_RECORDS_H
#define BENCH_RECORDS_H

#include "tests/bench/programs/input.h"

#include <string>

inline std::string json_records(int count)
{
	std::string text = "[";

	for (int id = 0; id < count; id++) {
		text.append(id ? "," : "").append(R"({"id":)").append(std::to_string(id));
		text.append(R"(,"name":")").append(random_word()).append(" ");
		text.append(random_word()).append(R"(\n","price":)");
		text.append(std::to_string(random_below(1000))).append(R"(.25,"tags":[)");
		for (unsigned tags = 1 + random_below(5); tags > 0; tags--)
			text.append("\"").append(random_word()).append(tags > 1 ? "\"," : "\"");
		text.append(R"(],"stock":{"sold":false,"note":null}})");
	}
	return text + "]";
}

#endif
