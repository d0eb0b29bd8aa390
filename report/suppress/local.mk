# Suppression files: reading, matching and generating them.
libreport_la_SOURCES += \
	report/suppress/entry.h \
	report/suppress/frame.c report/suppress/frame.h \
	report/suppress/generate.c \
	report/suppress/load.c \
	report/suppress/match.c \
	report/suppress/names.c report/suppress/names.h \
	report/suppress/parse.c \
	report/suppress/suppress.h \
	report/suppress/trie.c report/suppress/trie.h
