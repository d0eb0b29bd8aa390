# The report in memory, and when two findings are the same bug.
libreport_la_SOURCES += \
	report/model/blame.c \
	report/model/fingerprint.c report/model/fingerprint.h \
	report/model/fold.c report/model/fold.h \
	report/model/model.c report/model/model.h \
	report/model/profile.c report/model/profile.h
