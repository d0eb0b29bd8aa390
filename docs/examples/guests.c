/* guests.c - prints the right answer, and has two heap bugs. `./bootstrap run` checks it. */
// NOLINTBEGIN(clang-analyzer-security.insecureAPI.strcpy)
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct guest {
	char *name;
	struct guest *next;
};

static struct guest *invite(const char *name, struct guest *others)
{
	struct guest *guest = malloc(sizeof(*guest));

	guest->name = malloc(strlen(name));
	strcpy(guest->name, name);
	guest->next = others;
	return guest;
}

int main(void)
{
	struct guest *guests = invite("the neighbours", NULL);

	while (guests) {
		struct guest *leaving = guests;

		guests = leaving->next;
		printf("Goodbye.\n");
		free(leaving);
	}
	return 0;
}
// NOLINTEND(clang-analyzer-security.insecureAPI.strcpy)
