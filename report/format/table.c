#include "report/format/format.h"

static struct fp_list json_paths(const struct fp_options *options)
{
	return options->json;
}

const struct fp_format fp_formats[] = {
	{ fp_write_json, json_paths },
	{ NULL, NULL },
};
