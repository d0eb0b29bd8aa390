# Which findings are listed, which gate, and the verdict.
libreport_la_SOURCES += \
	report/verdict/cause.c report/verdict/cause.h \
	report/verdict/judge.c report/verdict/judge.h
