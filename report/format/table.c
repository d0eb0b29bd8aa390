/* table.c - which option sends which format where. */
#include "report/format/format.h"

#define PATHS(member)                                                          \
	static struct fp_list member##_paths(const struct fp_options *options) \
	{                                                                      \
		return options->member;                                        \
	}

PATHS(json)
PATHS(sarif)
PATHS(junit)
PATHS(xml)
PATHS(html)
PATHS(massif)

static struct fp_list github_paths(const struct fp_options *options)
{
	static const char *standard_output = "-";

	return (struct fp_list){ &standard_output, options->github ? 1 : 0 };
}

const struct fp_format fp_formats[] = {
	{ fp_write_json, json_paths },	   { fp_write_sarif, sarif_paths },
	{ fp_write_junit, junit_paths },   { fp_write_xml, xml_paths },
	{ fp_write_html, html_paths },	   { fp_write_massif, massif_paths },
	{ fp_write_github, github_paths }, { NULL, NULL },
};
