/* rapidjson.cc - parses, edits and prints JSON with RapidJSON: byte loops over pooled memory. */
#include "tests/bench/programs/records.h"

#include <rapidjson/document.h>
#include <rapidjson/prettywriter.h>

int main(int argc, char **argv)
{
	const int rounds = size_argument(argc, argv);
	std::string text = json_records(20000);

	for (int round = 0; round < rounds; round++) {
		rapidjson::Document records;
		rapidjson::StringBuffer output;
		rapidjson::PrettyWriter<rapidjson::StringBuffer> writer(output);

		if (records.Parse(text.c_str()).HasParseError())
			return EXIT_FAILURE;
		for (auto &record : records.GetArray())
			record["price"] = record["price"].GetDouble() + record["tags"].Size();
		writer.SetIndent(' ', 1);
		records.Accept(writer);
		text = output.GetString();
	}
	printf("%zu bytes, %zx\n", text.size(), std::hash<std::string>()(text));
}
