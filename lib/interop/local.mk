libcore_la_SOURCES += \
	lib/arch/x86_64/client_request.h \
	lib/arch/x86_64/detour.h \
	lib/interop/allocators/allocators.h \
	lib/interop/allocators/calls.c lib/interop/allocators/calls.h \
	lib/interop/allocators/redirect.c \
	lib/interop/allocators/table.h \
	lib/interop/interop.c lib/interop/interop.h \
	lib/interop/runtimes/python.c \
	lib/interop/runtimes/runtimes.h \
	lib/interop/runtimes/variables.c \
	lib/interop/sanitizer/asan.c lib/interop/sanitizer/asan.h \
	lib/interop/sanitizer/lsan.c lib/interop/sanitizer/lsan.h \
	lib/interop/symbols.c lib/interop/symbols.h \
	lib/interop/valgrind/codes.h \
	lib/interop/valgrind/memory.c \
	lib/interop/valgrind/pools.c \
	lib/interop/valgrind/request.c lib/interop/valgrind/request.h
