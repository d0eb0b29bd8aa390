libcore_la_SOURCES += \
	lib/cpu/forward.h \
	lib/cpu/registers.h \
	lib/os/object.c lib/os/object.h \
	lib/stack/capture.c lib/stack/capture.h \
	lib/stack/debug_frame.c lib/stack/debug_frame.h \
	lib/stack/depot.c lib/stack/depot.h \
	lib/stack/file.c lib/stack/file.h \
	lib/stack/memo.c lib/stack/memo.h \
	lib/stack/module.c lib/stack/module.h \
	lib/stack/rule.c lib/stack/rule.h \
	lib/stack/site.c lib/stack/site.h \
	lib/stack/stack.h \
	lib/stack/table.c lib/stack/table.h \
	lib/stack/unwind.c \
	lib/stack/unwinder.c lib/stack/unwinder.h \
	lib/stack/walk.c lib/stack/walk.h

libfencepost_la_SOURCES += shim/loader.c

# libunwind-generic brings in libunwind.so.8, whose _Unwind_* functions would displace libgcc's in
# a C program, and make pthread_exit skip C++ destructors. ld.so searches breadth first, so naming
# libgcc_s here, and libunwind.so.8 not at all, puts them in the right order. libtool would reorder
# these flags, or drop -lgcc_s, if they were apart.
libcore_la_LIBADD += $(UNWIND_LIBS:-lunwind=)
libfencepost_la_LDFLAGS += -Wl,--push-state,--no-as-needed,-lgcc_s,--pop-state

check_PROGRAMS += \
	tests/e2e/stacks \
	tests/unit/depot \
	tests/unit/stack
tests_unit_depot_SOURCES = tests/unit/depot.c tests/unit/paths.c tests/unit/paths.h
tests_unit_stack_SOURCES = tests/unit/stack.c tests/unit/paths.c tests/unit/paths.h
tests_unit_stack_LDADD = $(LDADD) $(UNWIND_LIBS)

victims: \
	tests/victims/stack/compare.so \
	tests/victims/stack/exchange \
	tests/victims/stack/host \
	tests/victims/stack/host-debug-frame \
	tests/victims/stack/linked \
	tests/victims/stack/plugin.so \
	tests/victims/stack/second.so
tests/victims/stack/compare.so: libcore.la
tests/victims/stack/compare.so: private VICTIM_FLAGS = -O2 .libs/libcore.a $(UNWIND_LIBS)
tests/victims/stack/exchange tests/victims/stack/host: private VICTIM_FLAGS = -rdynamic $(VICTIM_RPATH)
tests/victims/stack/host-debug-frame: tests/victims/stack/host.c
	$(BUILD_VICTIM) $(VICTIM_RPATH) -fomit-frame-pointer -fno-asynchronous-unwind-tables
tests/victims/stack/linked: tests/victims/stack/objects.so
tests/victims/stack/plugin.so: private VICTIM_FLAGS = -fomit-frame-pointer
tests/victims/stack/second.so: tests/victims/stack/plugin.c
	$(BUILD_VICTIM) $(VICTIM_SHARED) -fomit-frame-pointer -DMAKE=make_second -DFRAME=512
