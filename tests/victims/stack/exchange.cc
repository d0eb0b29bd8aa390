// Passes C++ objects to and from an RTLD_DEEPBIND plugin.
#include <dlfcn.h>
#include <string>

template <typename T> static T *exchange(void *plugin, const char *name, T *ours)
{
	return reinterpret_cast<T *(*)(T *)>(dlsym(plugin, name))(ours);
}

int main()
{
	auto *early = new std::string(100, 'h');
	void *plugin = dlopen("objects.so", RTLD_NOW | RTLD_DEEPBIND);

	delete exchange(plugin, "exchange_string", early);
	delete[] exchange(plugin, "exchange_array", new int[3]);
}
