# Text that is safe to show, counted nouns, and the progress line.
libreport_la_SOURCES += \
	report/text/file.c report/text/file.h \
	report/text/progress.c report/text/progress.h \
	report/text/safe.c report/text/safe.h \
	report/text/words.c report/text/words.h
