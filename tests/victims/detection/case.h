/* case.h - a buggy program and its clean twin, from one source.
 *
 *   CASE(name, "kind", NEEDS) { ... }
 *
 * The body has the bug if `bug` is true. The finding must be of that kind, and its error stack
 * must start on the line whose comment holds @name: the access, the call or the decision. For a
 * leak, and for what only --thorough finds, the allocation stack must.
 *
 * The bug must survive -O2, and the clean twin must be able to run any number of times.
 */
#ifndef DETECTION_CASE_H
#define DETECTION_CASE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The options that a case needs. */
#define DEFAULT ""
#define THOROUGH "--thorough"
#define UNSEEN "unseen"

/* More blocks than --guard=auto guards. */
enum { BUSY = 50000 };

struct bug_case {
	const char *name, *kind, *needs;
	void (*run)(void);
	struct bug_case *next;
};

extern bool bug, warming_up;
void add_case(struct bug_case *entry);
/* Keeps the compiler from dropping a read. */
void use(long value);
/* Return their argument, which the compiler cannot know. hidden() also keeps stores to the block.
 */
long opaque(long value);
void *hidden(void *block);
/* The length of a long loop, which need not be long while the whole case is being repeated. */
int many(int count);
/* Stands for the initialisation that the buggy twin forgets. Returns block. */
void *cleared(void *block, size_t size);

#define CASE(name, kind, needs)                                                    \
	static void name(void);                                                    \
	__attribute__((constructor)) static void add_##name(void)                  \
	{                                                                          \
		static struct bug_case entry = { #name, kind, needs, name, NULL }; \
		add_case(&entry);                                                  \
	}                                                                          \
	static void name(void)

struct node {
	struct node *next;
	long key;
};

/* Pushes keys 0 to count - 1. */
struct node *make_list(int count);
void free_list(struct node *list);
/* Runs function in another thread, and waits for it. */
void in_thread(void *(*function)(void *), void *argument);
/* A descriptor from which text can be read. */
int pipe_holding(const char *text);

#endif
