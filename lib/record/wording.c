#include "lib/record/wording.h"

#include "lib/base/text.h"

static const char *plural(size_t count)
{
	return count == 1 ? "" : "s";
}

/* Eight, eleven, eighteen, eighty, eight hundred, and so many thousands or millions. */
const char *fp_word_article(size_t number)
{
	while (number >= 1000)
		number /= 1000;

	bool vowel = number == 8 || number == 11 || number == 18 || number / 10 == 8 ||
		     number / 100 == 8;

	return vowel ? "an" : "a";
}

void fp_word_block(char *text, size_t size, size_t block_size, bool freed)
{
	fp_text_append(text, size, "%s %zu-byte block",
		       freed ? "a freed" : fp_word_article(block_size), block_size);
}

static bool is_apart(int64_t offset, size_t block_size)
{
	return offset < 0 || (size_t)offset > block_size;
}

void fp_word_position(char *text, size_t size, int64_t offset, size_t block_size, bool freed)
{
	size_t distance = offset < 0 ? -(size_t)offset : (size_t)offset - block_size;

	if (is_apart(offset, block_size))
		fp_text_append(text, size, "%zu byte%s %s ", distance, plural(distance),
			       offset < 0 ? "before the start of" : "past the end of");
	else if (distance == 0)
		fp_text_append(text, size, "just past the end of ");
	else
		fp_text_append(text, size, "at offset %zu of ", (size_t)offset);
	fp_word_block(text, size, block_size, freed);
}

void fp_word_access(char *text, size_t size, const struct fp_finding *finding)
{
	size_t length = finding->access_size;
	int64_t start = (int64_t)(finding->address - finding->in_bounds - finding->block.address);

	if (finding->intact)
		fp_text_append(text, size, "%zu of ",
			       length - (size_t)__builtin_popcountll(finding->intact));
	/* Damage shows which bytes changed, but not how many writes it took. */
	if (finding->detected == FP_DETECTED_FREE || finding->detected == FP_DETECTED_SCAN)
		fp_text_append(text, size, "%zu byte%s overwritten", length, plural(length));
	else if (length)
		fp_text_append(text, size, "%s of %zu byte%s", fp_access_names[finding->access],
			       length, plural(length));
	else
		fp_text_append(text, size, "%s", fp_access_names[finding->access]);
	if (!finding->block.address) {
		fp_text_append(text, size, " in heap memory that belongs to no block");
		return;
	}
	fp_text_append(text, size, is_apart(start, finding->block.size) ? ", starting " : " ");
	fp_word_position(text, size, start, finding->block.size,
			 finding->kind == FP_KIND_USE_AFTER_FREE);
	if (finding->in_bounds && finding->kind == FP_KIND_OVERFLOW)
		fp_text_append(text, size, ", running %zu byte%s past its end",
			       length - finding->in_bounds, plural(length - finding->in_bounds));
}

void fp_word_unset(char *text, size_t size, const struct fp_finding *finding)
{
	static const char *const subjects[FP_USE_COUNT] = {
		[FP_USE_NONE] = "the program's result",
		[FP_USE_BRANCH] = "a branch",
		[FP_USE_ADDRESS] = "an address",
		[FP_USE_CALL] = "the result of a call",
		[FP_USE_OUTPUT] = "output",
	};
	size_t length = finding->access_size;

	fp_text_append(text, size, "%s ", subjects[finding->use]);
	if (finding->use == FP_USE_OUTPUT)
		fp_text_append(text, size, finding->uncertain ? "may hold " : "holds ");
	else
		fp_text_append(text, size, finding->uncertain ? "may depend on " : "depends on ");
	if (length)
		fp_text_append(text, size, "%zu byte%s that %s never written", length,
			       plural(length), length == 1 ? "was" : "were");
	else
		fp_text_append(text, size, "heap memory that was never written");
	if (finding->block.address) {
		fp_text_append(text, size, ", ");
		fp_word_position(text, size, (int64_t)(finding->address - finding->block.address),
				 finding->block.size, false);
	}
}
