# Options, records, the life of a checked process, and the fencepost command.

libcommon_la_SOURCES += \
	lib/cpu/machine.h \
	lib/options/options.c lib/options/options.h \
	lib/options/select.c lib/options/select.h \
	lib/options/system.c lib/options/system.h \
	lib/options/table.c lib/options/table.h \
	lib/os/file.h \
	lib/os/say.c lib/os/say.h \
	lib/os/signals.h \
	lib/os/startup.c lib/os/startup.h \
	lib/process/image.c lib/process/image.h \
	lib/process/preload.c lib/process/preload.h \
	lib/process/program.c lib/process/program.h \
	lib/record/events.c lib/record/events.h \
	lib/record/fields.h \
	lib/record/format.c lib/record/format.h \
	lib/record/store.c lib/record/store.h

libcore_la_SOURCES += \
	lib/process/alone.c lib/process/alone.h \
	lib/process/child.c lib/process/child.h \
	lib/process/ending.c lib/process/ending.h \
	lib/process/plain.c lib/process/plain.h \
	lib/process/stderr.c lib/process/stderr.h \
	lib/process/variables.c lib/process/variables.h \
	lib/record/encode.c lib/record/encode.h \
	lib/record/record.c lib/record/record.h \
	lib/record/session.c lib/record/session.h

libfencepost_la_SOURCES += \
	shim/exec.c \
	shim/exit.c \
	shim/fork.c \
	shim/process.h \
	shim/start.c
libfencepost_la_LDFLAGS += -Wl,-z,initfirst

# The command and the library find each other by relative paths, so that a prefix can be moved.
relative_path = $(shell realpath -ms --relative-to='$(1)' '$(2)')
lib/process/%.lo: private AM_CPPFLAGS += \
	-DFP_LIBDIR_TO_BINDIR='"$(call relative_path,$(libdir),$(bindir))"'
report/run/%.lo: private AM_CPPFLAGS += \
	-DFP_BINDIR_TO_LIBDIR='"$(call relative_path,$(bindir),$(libdir))"'

libreport_la_SOURCES += \
	report/progress.c report/progress.h \
	report/records/decode.c report/records/decode.h \
	report/records/paths.c report/records/paths.h \
	report/records/read.c report/records/read.h \
	report/records/walk.c report/records/walk.h \
	report/run/deputy.c report/run/deputy.h \
	report/run/environment.c report/run/environment.h \
	report/run/inquiry.c report/run/inquiry.h \
	report/run/launch.c report/run/launch.h \
	report/run/run.c report/run/run.h \
	report/run/signals.c report/run/signals.h \
	report/run/tree.c report/run/tree.h \
	report/snapshot.c report/snapshot.h

bin_PROGRAMS += fencepost
fencepost_SOURCES = report/main.c
fencepost_CFLAGS = $(REPORT_CFLAGS)
fencepost_LDADD = libreport.la
dist_man_MANS += man/fencepost.1

check_PROGRAMS += \
	tests/e2e/command \
	tests/e2e/tree \
	tests/unit/options \
	tests/unit/records
tests_unit_options_LDADD = libreport.la tests/support/libharness.la
tests_unit_records_LDADD = libreport.la $(LDADD)

victims: \
	tests/victims/process/tree \
	tests/victims/process/tree-early \
	tests/victims/process/tree-fixed \
	tests/victims/process/tree-own-malloc
tests/victims/process/tree-early: tests/victims/process/tree.c tests/victims/process/early.so
	$(BUILD_VICTIM) -Wl,--no-as-needed $(filter %.so,$^)
tests/victims/process/tree-fixed: tests/victims/process/tree.c
	$(BUILD_VICTIM) -fno-pie -no-pie
tests/victims/process/tree-own-malloc: tests/victims/process/tree.c tests/victims/process/own-malloc.c
	$(BUILD_VICTIM)
