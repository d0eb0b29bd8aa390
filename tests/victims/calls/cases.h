/* A victim's cases, chosen by its first argument. A second argument, "bug", plants the case's bug.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int bug;

#define CHECK(condition) \
	((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))

struct named_case {
	const char *name;
	void (*run)(void);
};

#define CASE(name)          \
	{                   \
#name, name \
	}
#define MAIN(...)                                                       \
	int main(int argc, char **argv)                                 \
	{                                                               \
		static const struct named_case all[] = { __VA_ARGS__ }; \
		bug = argc > 2;                                         \
		setvbuf(stdout, NULL, _IONBF, 0);                       \
		for (size_t i = 0; i < sizeof(all) / sizeof(*all); i++) \
			if (strcmp(argv[1], all[i].name) == 0)          \
				return all[i].run(), puts("done"), 0;   \
		return 2;                                               \
	}
