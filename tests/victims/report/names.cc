// One leak under inlined, nested and local functions, for each compiler to describe in its own way.
#include <cstdlib>

void *volatile sink;

namespace shop
{
struct Cart {
	__attribute__((always_inline)) static void add(int size)
	{
		sink = std::malloc(size); /* @add */
	}
};

__attribute__((noinline)) void fill(int size)
{
	Cart::add(size); /* @fill */
	sink = nullptr;
}
} // namespace shop

#ifdef WITH_UNUSED
#define TIMES_8(x) x x x x x x x x

// Long enough that, once discarded and moved to address 0, its lines lie over the real code's.
void unused()
{
	TIMES_8(TIMES_8(TIMES_8(sink = std::malloc(1);)))
}
#endif

int main(int argc, char ** /* argv */)
{
	shop::fill(argc * 24); /* @main */
	return sink != nullptr;
}
