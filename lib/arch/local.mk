libcommon_la_SOURCES += \
	lib/arch/x86_64/machine.h \
	lib/arch/x86_64/order.h \
	lib/arch/x86_64/page.h

libcore_la_SOURCES += \
	lib/arch/x86_64/caller.h \
	lib/arch/x86_64/fault.c lib/arch/x86_64/fault.h \
	lib/arch/x86_64/fault_codes.c \
	lib/arch/x86_64/forward.h \
	lib/arch/x86_64/frame.h \
	lib/arch/x86_64/interrupted.c lib/arch/x86_64/interrupted.h \
	lib/arch/x86_64/kernel_action.c lib/arch/x86_64/kernel_action.h \
	lib/arch/x86_64/peek.c lib/arch/x86_64/peek.h \
	lib/arch/x86_64/registers.h \
	lib/arch/x86_64/scrub.h \
	lib/arch/x86_64/shadow_layout.h \
	lib/arch/x86_64/stub.h \
	lib/arch/x86_64/switch.c lib/arch/x86_64/switch.h \
	lib/arch/x86_64/syscall.h \
	lib/arch/x86_64/ticks.h \
	lib/arch/x86_64/tls.h \
	lib/arch/x86_64/variadic.h \
	lib/arch/x86_64/zero.h
