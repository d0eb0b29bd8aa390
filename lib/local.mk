# What the library and the command share: options, the record format and system calls.
noinst_LTLIBRARIES += libcommon.la
libcommon_la_CFLAGS = $(PRELOAD_CFLAGS)
libcommon_la_SOURCES = \
	lib/arch/x86_64/order.h \
	lib/arch/x86_64/page.h \
	lib/base/base.h \
	lib/base/sigset.h \
	lib/record/answer.h \
	lib/finding/kind.c lib/finding/kind.h \
	lib/finding/usage.h \
	lib/arch/x86_64/machine.h \
	lib/options/options.c lib/options/options.h \
	lib/options/select.c lib/options/select.h \
	lib/options/system.c lib/options/system.h \
	lib/options/table.c lib/options/table.h \
	lib/os/file.h \
	lib/os/lock.c lib/os/lock.h \
	lib/os/memory.c lib/os/memory.h \
	lib/base/ranges.c lib/base/ranges.h \
	lib/os/say.c lib/os/say.h \
	lib/os/signals.h \
	lib/glibc/startup.c lib/glibc/startup.h \
	lib/base/text.c lib/base/text.h \
	lib/exec/image.c lib/exec/image.h \
	lib/exec/preload.c lib/exec/preload.h \
	lib/exec/program.c lib/exec/program.h \
	lib/record/events.c lib/record/events.h \
	lib/record/fields.h \
	lib/record/format.c lib/record/format.h \
	lib/record/store.c lib/record/store.h

# The rest of lib/, without interposition, so that unit tests can link it.
noinst_LTLIBRARIES += libcore.la
libcore_la_CFLAGS = $(PRELOAD_CFLAGS) $(UNWIND_CFLAGS)
libcore_la_LIBADD = libcommon.la $(UNWIND_LIBS:-lunwind=)
libcore_la_SOURCES = \
	lib/api/crt.c lib/api/crt.h \
	lib/api/crt_hook.c lib/api/crt_hook.h \
	lib/api/crt_report.c lib/api/crt_report.h \
	lib/api/describe.c lib/api/describe.h \
	lib/api/ignore.c lib/api/ignore.h \
	lib/api/inventory.c lib/api/inventory.h \
	lib/api/label.c lib/api/label.h \
	lib/api/lock.c lib/api/lock.h \
	lib/api/marks.c lib/api/marks.h \
	lib/api/pool.c lib/api/pool.h \
	lib/api/runtime.c lib/api/runtime.h \
	lib/api/stats.c lib/api/stats.h \
	lib/api/table.c lib/api/table.h \
	lib/call/call.c lib/call/call.h \
	lib/call/copy.c lib/call/copy.h \
	lib/call/format.c lib/call/format.h \
	lib/call/line.c lib/call/line.h \
	lib/call/print.c \
	lib/call/scan.c lib/call/scan.h \
	lib/call/string.c lib/call/string.h \
	lib/call/transfer.c lib/call/transfer.h \
	lib/arch/x86_64/borrow.c lib/arch/x86_64/borrow.h \
	lib/arch/x86_64/caller.h \
	lib/arch/x86_64/fault.c lib/arch/x86_64/fault.h \
	lib/arch/x86_64/forward.h \
	lib/arch/x86_64/frame.h \
	lib/arch/x86_64/interrupted.c lib/arch/x86_64/interrupted.h \
	lib/arch/x86_64/peek.c lib/arch/x86_64/peek.h \
	lib/arch/x86_64/registers.h \
	lib/arch/x86_64/relocation.h \
	lib/arch/x86_64/scrub.h \
	lib/arch/x86_64/stub.h \
	lib/arch/x86_64/switch.c lib/arch/x86_64/switch.h \
	lib/arch/x86_64/syscall.h \
	lib/arch/x86_64/variadic.h \
	lib/arch/x86_64/zero.h \
	lib/cxx/operators.c lib/cxx/operators.h \
	lib/guard/backend.c lib/guard/backend.h \
	lib/guard/breach.c lib/guard/breach.h \
	lib/guard/budget.c lib/guard/budget.h \
	lib/guard/fault.c \
	lib/guard/focus.c lib/guard/focus.h \
	lib/guard/freed.c lib/guard/freed.h \
	lib/guard/guard.c lib/guard/guard.h \
	lib/guard/limits.c lib/guard/limits.h \
	lib/guard/policy.c lib/guard/policy.h \
	lib/guard/ready.c lib/guard/ready.h \
	lib/heap/access.c lib/heap/access.h \
	lib/heap/alloc.c lib/heap/alloc.h \
	lib/heap/arena.c lib/heap/arena.h \
	lib/heap/block.h \
	lib/heap/bypass.c lib/heap/bypass.h \
	lib/heap/cache.c lib/heap/cache.h \
	lib/heap/class.h \
	lib/heap/damage.c lib/heap/damage.h \
	lib/heap/describe.c lib/heap/describe.h \
	lib/heap/fast.c \
	lib/heap/fine.h \
	lib/heap/free.c lib/heap/free.h \
	lib/heap/heap.c lib/heap/heap.h \
	lib/heap/inspect.h \
	lib/heap/layout.c lib/heap/layout.h \
	lib/heap/lone.c lib/heap/lone.h \
	lib/heap/misuse.c lib/heap/misuse.h \
	lib/heap/realloc.c lib/heap/realloc.h \
	lib/heap/recent.c lib/heap/recent.h \
	lib/heap/request.c lib/heap/request.h \
	lib/heap/shield.c lib/heap/shield.h \
	lib/heap/slab.c lib/heap/slab.h \
	lib/heap/thread.c lib/heap/thread.h \
	lib/heap/usage.c \
	lib/leak/census.c \
	lib/leak/groups.c \
	lib/leak/growth.c \
	lib/leak/interior.c \
	lib/leak/leak.h \
	lib/leak/lifetime.c \
	lib/leak/live.c lib/leak/live.h \
	lib/leak/lost.c \
	lib/leak/mark.c \
	lib/leak/origins.c lib/leak/origins.h \
	lib/record/snapshot.h \
	lib/leak/roots.c \
	lib/leak/scan.c lib/leak/scan.h \
	lib/leak/snapshot.c lib/leak/snapshot.h \
	lib/leak/threads.c lib/leak/threads.h \
	lib/limit/locked.c lib/limit/locked.h \
	lib/limit/share.c lib/limit/share.h \
	lib/limit/space.c lib/limit/space.h \
	lib/procfs/cookies.c lib/procfs/cookies.h \
	lib/procfs/maps.c lib/procfs/maps.h \
	lib/glibc/nptl.c lib/glibc/nptl.h \
	lib/elf/object.c lib/elf/object.h \
	lib/procfs/proc.c lib/procfs/proc.h \
	lib/os/scratch.c lib/os/scratch.h \
	lib/procfs/touched.c lib/procfs/touched.h \
	lib/container/vector.c lib/container/vector.h \
	lib/os/sigstack.c lib/os/sigstack.h \
	lib/process/standalone.c lib/process/standalone.h \
	lib/process/child.c lib/process/child.h \
	lib/process/ending.c lib/process/ending.h \
	lib/process/plain.c lib/process/plain.h \
	lib/process/stderr.c lib/process/stderr.h \
	lib/process/variables.c lib/process/variables.h \
	lib/record/encode.c lib/record/encode.h \
	lib/record/record.c lib/record/record.h \
	lib/record/session.c lib/record/session.h \
	lib/signal/action.c lib/signal/action.h \
	lib/signal/handler.c lib/signal/handler.h \
	lib/signal/mask.c lib/signal/mask.h \
	lib/stack/capture.c lib/stack/capture.h \
	lib/stack/debug_frame.c lib/stack/debug_frame.h \
	lib/stack/depot.c lib/stack/depot.h \
	lib/stack/file.c lib/stack/file.h \
	lib/stack/memo.c lib/stack/memo.h \
	lib/stack/module.c lib/stack/module.h \
	lib/stack/rule.c lib/stack/rule.h \
	lib/stack/location.c lib/stack/location.h \
	lib/stack/stack.h \
	lib/stack/table.c lib/stack/table.h \
	lib/stack/unwind.c \
	lib/stack/unwinder.c lib/stack/unwinder.h \
	lib/stack/walk.c lib/stack/walk.h \
	lib/trial/board.h \
	lib/trial/output.c lib/trial/output.h \
	lib/trial/trial.c lib/trial/trial.h
