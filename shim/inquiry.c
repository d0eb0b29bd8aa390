/* inquiry.c - questions from programs and debuggers that do not know <fencepost.h>.
 *
 * mallopt() and malloc_trim() stay glibc's: on its idle heap they are harmless.
 */
#include "lib/api/describe.h"
#include "lib/api/stats.h"
#include "shim/shim.h"

#include <limits.h>
#include <pthread.h>

/* For gdb: call fencepost_describe(p) */
FP_EXPORT int fencepost_describe(const void *address);

int fencepost_describe(const void *address)
{
	return fp_describe(address);
}

FP_EXPORT struct mallinfo2 mallinfo2(void)
{
	return fp_stats_mallinfo();
}

static int saturate(size_t value)
{
	return (int)FP_MIN(value, INT_MAX);
}

FP_EXPORT struct mallinfo mallinfo(void)
{
	struct mallinfo2 info = fp_stats_mallinfo();

	return (struct mallinfo){ .arena = saturate(info.arena),
				  .ordblks = saturate(info.ordblks),
				  .usmblks = saturate(info.usmblks),
				  .uordblks = saturate(info.uordblks),
				  .fordblks = saturate(info.fordblks) };
}

FP_EXPORT void malloc_stats(void)
{
	int state;

	/* glibc's is no cancellation point, though it writes. */
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
	fp_stats_print(stderr);
	pthread_setcancelstate(state, NULL);
}
