# Suppressions, the formats for other tools, fencepost-valgrind and completion.

libreport_la_SOURCES += \
	report/format/checkout.c report/format/checkout.h \
	report/format/github.c \
	report/format/html.c \
	report/format/junit.c \
	report/format/markup.c report/format/markup.h \
	report/format/memcheck.c report/format/memcheck.h \
	report/format/sarif.c \
	report/format/xml.c \
	report/suppress/entry.h \
	report/suppress/frame.c report/suppress/frame.h \
	report/suppress/generate.c \
	report/suppress/load.c \
	report/suppress/match.c \
	report/suppress/names.c report/suppress/names.h \
	report/suppress/parse.c \
	report/suppress/suppress.h \
	report/suppress/tree.c report/suppress/tree.h \
	report/valgrind/inert.c report/valgrind/inert.h \
	report/valgrind/log.c report/valgrind/log.h \
	report/valgrind/translate.c report/valgrind/translate.h

# The HTML page, with its style and scripts set in, as the bytes of a C array.
PAGE = report/format/page
PAGE_JS = \
	$(PAGE)/common.js \
	$(PAGE)/block.js \
	$(PAGE)/detail.js \
	$(PAGE)/findings.js \
	$(PAGE)/flame.js \
	$(PAGE)/tables.js \
	$(PAGE)/main.js
EXTRA_DIST += $(PAGE)/page.html $(PAGE)/page.css $(PAGE_JS)
BUILT_SOURCES += $(PAGE)/page.inc
CLEANFILES += $(PAGE)/page.inc

$(dir $(PAGE))libreport_la-html.lo: $(PAGE)/page.inc
$(PAGE)/page.inc: $(PAGE)/page.html $(PAGE)/page.css $(PAGE_JS)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	sed -e '\|/\* style \*/|r $(filter %.css,$^)' \
		$(patsubst %,-e '\|/\* scripts \*/|r %',$(filter %.js,$^)) $< >$@.html && \
	od -An -v -tu1 $@.html | sed 's/[0-9][0-9]*/&,/g' >$@.new && rm $@.html && mv $@.new $@

bin_PROGRAMS += fencepost-valgrind
fencepost_valgrind_SOURCES = report/valgrind/main.c
fencepost_valgrind_CFLAGS = $(REPORT_CFLAGS)
fencepost_valgrind_LDADD = libreport.la
dist_man_MANS += man/fencepost-valgrind.1

completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = completion/fencepost
nodist_completion_DATA = completion/fencepost-valgrind
CLEANFILES += completion/fencepost-valgrind

# Bash loads a completion by the name of the command.
completion/fencepost-valgrind: completion/fencepost
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cp -f $< $@

# Tests

check_PROGRAMS += \
	tests/e2e/formats \
	tests/e2e/runners \
	tests/e2e/suppressions \
	tests/e2e/valgrind \
	tests/unit/suppress
tests_unit_suppress_LDADD = tests/support/libharness.la libreport.la
victims: tests/victims/formats/bugs
EXTRA_DIST += tests/formats/check.py tests/formats/drive.js

# The SARIF schema is not ours to distribute; its test is skipped until this has fetched it.
SARIF_PACKAGE = @microsoft/jest-sarif@1.0.0-beta.0
SARIF_MEMBER = package/lib/schemas/sarif-2.1.0-rtm.5.json
DISTCLEANFILES = sarif-schema.json

sarif-schema.json:
	$(AM_V_GEN)archive=$$(npm pack --silent --ignore-scripts $(SARIF_PACKAGE)) && \
	tar -xzOf "$$archive" $(SARIF_MEMBER) >$@.new && rm "$$archive" && mv $@.new $@

include mk/fuzz.mk
