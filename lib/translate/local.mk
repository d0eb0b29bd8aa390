libcore_la_SOURCES += \
	lib/translate/addresses.c \
	lib/translate/arm.c \
	lib/translate/code.c \
	lib/translate/code.h \
	lib/translate/context.c \
	lib/translate/context.h \
	lib/translate/emit.c \
	lib/translate/facts.c \
	lib/translate/facts.h \
	lib/translate/function.c \
	lib/translate/function.h \
	lib/translate/graph.c \
	lib/translate/graph.h \
	lib/translate/groups.c \
	lib/translate/groups.h \
	lib/translate/install.c \
	lib/translate/liveness.c \
	lib/translate/loops.c \
	lib/translate/loops.h \
	lib/translate/native.c \
	lib/translate/plan.c \
	lib/translate/plan.h \
	lib/translate/translate.c \
	lib/translate/translate.h
