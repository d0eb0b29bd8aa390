// A C++ plugin.
#include <cstdio>
#include <pthread.h>
#include <string>

extern "C" std::string *exchange_string(std::string *theirs)
{
	delete theirs;
	return new std::string(100, 'p');
}

extern "C" int *exchange_array(const int *theirs)
{
	delete[] theirs;
	return new int[5];
}

struct Witness {
	~Witness()
	{
		std::puts("destroyed");
	}
};

static void *end_early(void * /* unused */)
{
	Witness witness;

	pthread_exit(nullptr);
}

extern "C" void end_a_thread()
{
	pthread_t thread;

	pthread_create(&thread, nullptr, end_early, nullptr);
	pthread_join(thread, nullptr);
}
