# What the library and the command share: options, the record format and system calls.
noinst_LTLIBRARIES += libcommon.la
libcommon_la_CFLAGS = $(PRELOAD_CFLAGS)
libcommon_la_SOURCES =

# The rest of lib/, without interposition, so that unit tests can link it.
noinst_LTLIBRARIES += libcore.la
libcore_la_CFLAGS = $(PRELOAD_CFLAGS)
libcore_la_LIBADD = libcommon.la
libcore_la_SOURCES =

include lib/api/local.mk
include lib/arch/local.mk
include lib/arch/x86_64/code/local.mk
include lib/base/local.mk
include lib/container/local.mk
include lib/control/local.mk
include lib/cxx/local.mk
include lib/detect/local.mk
include lib/detect/access/local.mk
include lib/elf/local.mk
include lib/embed/local.mk
include lib/exec/local.mk
include lib/finding/local.mk
include lib/glibc/local.mk
include lib/heap/local.mk
include lib/interop/local.mk
include lib/leak/local.mk
include lib/malloc/local.mk
include lib/options/local.mk
include lib/os/local.mk
include lib/pages/local.mk
include lib/process/local.mk
include lib/procfs/local.mk
include lib/profile/local.mk
include lib/record/local.mk
include lib/signal/local.mk
include lib/stack/local.mk
include lib/translate/local.mk
