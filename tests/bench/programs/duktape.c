/* duktape.c - runs JavaScript in the Duktape interpreter: objects, strings, closures, sorting. */
#include "tests/bench/programs/input.h"

#include <duktape.h>

static const char script[] =
	"(function (size, word) {"
	"  function insert(tree, key) {"
	"    if (!tree) return { key: key, count: 1, left: null, right: null };"
	"    if (key < tree.key) tree.left = insert(tree.left, key);"
	"    else if (key > tree.key) tree.right = insert(tree.right, key);"
	"    else tree.count++;"
	"    return tree;"
	"  }"
	"  function walk(tree, visit) {"
	"    if (tree) { walk(tree.left, visit); visit(tree); walk(tree.right, visit); }"
	"  }"
	"  var tree = null, rows = [], hash = 0;"
	"  for (var i = 0; i < size; i++) tree = insert(tree, word().replace(/[aeiou]+/g, '-'));"
	"  walk(tree, function (node) { rows.push([node.count, node.key.toUpperCase()]); });"
	"  rows.sort(function (a, b) { return b[0] - a[0] || (a[1] < b[1] ? -1 : 1); });"
	"  var text = JSON.stringify(rows);"
	"  for (i = 0; i < text.length; i++) hash = (hash * 31 + text.charCodeAt(i)) | 0;"
	"  return JSON.parse(text).length + ' words, ' + hash;"
	"})";

static duk_ret_t push_word(duk_context *context)
{
	duk_push_string(context, random_word());
	return 1;
}

int main(int argc, char **argv)
{
	duk_context *context = duk_create_heap_default();

	duk_eval_string(context, script);
	duk_push_int(context, size_argument(argc, argv));
	duk_push_c_function(context, push_word, 0);
	duk_call(context, 2);
	puts(duk_get_string(context, -1));
	duk_destroy_heap(context);
}
