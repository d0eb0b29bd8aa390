libcore_la_SOURCES += \
	lib/arch/x86_64/code/assembler.c \
	lib/arch/x86_64/code/assembler.h \
	lib/arch/x86_64/code/callout.c \
	lib/arch/x86_64/code/callout.h \
	lib/arch/x86_64/code/check.c \
	lib/arch/x86_64/code/check.h \
	lib/arch/x86_64/code/decode.c \
	lib/arch/x86_64/code/execute.c \
	lib/arch/x86_64/code/instruction.h \
	lib/arch/x86_64/code/lanes.c \
	lib/arch/x86_64/code/lanes.h \
	lib/arch/x86_64/code/lookahead.c \
	lib/arch/x86_64/code/lookahead.h \
	lib/arch/x86_64/code/model.c \
	lib/arch/x86_64/code/model.h \
	lib/arch/x86_64/code/moot.c \
	lib/arch/x86_64/code/moot.h \
	lib/arch/x86_64/code/move.c \
	lib/arch/x86_64/code/move.h \
	lib/arch/x86_64/code/patch.c \
	lib/arch/x86_64/code/patch.h \
	lib/arch/x86_64/code/zydis.h
