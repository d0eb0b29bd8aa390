# Which findings are listed, which gate, and the verdict.
libreport_la_SOURCES += \
	report/verdict/judge.c report/verdict/judge.h
