libcore_la_SOURCES += \
	lib/detect/annotated.c lib/detect/annotated.h \
	lib/detect/call/call.c lib/detect/call/call.h \
	lib/detect/call/copy.c lib/detect/call/copy.h \
	lib/detect/call/decide.c lib/detect/call/decide.h \
	lib/detect/call/format.c lib/detect/call/format.h \
	lib/detect/call/kernel.c lib/detect/call/kernel.h \
	lib/detect/call/object.c lib/detect/call/object.h \
	lib/detect/call/print.c \
	lib/detect/call/quick.h \
	lib/detect/call/range.c lib/detect/call/range.h \
	lib/detect/call/scan.c lib/detect/call/scan.h \
	lib/detect/call/signatures.c \
	lib/detect/call/stored.c lib/detect/call/stored.h \
	lib/detect/call/string.c lib/detect/call/string.h \
	lib/detect/call/transfer.c lib/detect/call/transfer.h \
	lib/detect/describe.c lib/detect/describe.h \
	lib/detect/fence/check.c lib/detect/fence/check.h \
	lib/detect/fence/damage.c lib/detect/fence/damage.h \
	lib/detect/focus_id.c lib/detect/focus_id.h \
	lib/detect/guard/fault.c lib/detect/guard/fault.h \
	lib/detect/guard/opened.c lib/detect/guard/opened.h \
	lib/detect/nearest.c lib/detect/nearest.h \
	lib/detect/misuse/misuse.c lib/detect/misuse/misuse.h \
	lib/detect/unset.c lib/detect/unset.h
