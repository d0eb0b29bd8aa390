libcore_la_SOURCES += \
	lib/signal/action.c lib/signal/action.h \
	lib/signal/handler.c lib/signal/handler.h \
	lib/signal/mask.c lib/signal/mask.h
