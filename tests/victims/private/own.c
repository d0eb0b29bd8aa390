/* A program's own build of a library that fencepost uses, or once used. */
#include <stdlib.h>

int own_copy(void)
{
	return 1;
}

/* Another version's functions would not understand fencepost's calls. */
#define INCOMPATIBLE(name) \
	void name(void)    \
	{                  \
		abort();   \
	}

INCOMPATIBLE(ZydisDecoderInit)
INCOMPATIBLE(ZydisDecoderDecodeFull)
INCOMPATIBLE(ZydisDecoderDecodeInstruction)
INCOMPATIBLE(_Ux86_64_step)
INCOMPATIBLE(_Ux86_64_get_accessors)
