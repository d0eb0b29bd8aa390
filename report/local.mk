# report/, as a library for the programs and their unit tests.
REPORT_CFLAGS = $(AM_CFLAGS) $(WARNINGS) $(GLIB_CFLAGS) $(JANSSON_CFLAGS) $(DW_CFLAGS)
REPORT_LIBS = $(GLIB_LIBS) $(JANSSON_LIBS) $(DW_LIBS) $(IBERTY_LIBS)

noinst_LTLIBRARIES += libreport.la
libreport_la_CFLAGS = $(REPORT_CFLAGS)
libreport_la_LIBADD = libcommon.la $(REPORT_LIBS)
libreport_la_SOURCES = \
	report/baseline.c report/baseline.h \
	report/fingerprint.c report/fingerprint.h \
	report/fold.c report/fold.h \
	report/judge.c report/judge.h \
	report/model.c report/model.h \
	report/output.c report/output.h \
	report/progress.c report/progress.h \
	report/share.c report/share.h \
	report/snapshot.c report/snapshot.h \
	report/symbols.c report/symbols.h \
	report/format/checkout.c report/format/checkout.h \
	report/format/describe.c report/format/describe.h \
	report/format/format.h \
	report/format/frames.c report/format/frames.h \
	report/format/github.c \
	report/format/html.c \
	report/format/json.c \
	report/format/junit.c \
	report/format/markup.c report/format/markup.h \
	report/format/memcheck.c report/format/memcheck.h \
	report/format/safe.c report/format/safe.h \
	report/format/sarif.c \
	report/format/summary.c \
	report/format/table.c \
	report/format/text.c \
	report/format/words.c report/format/words.h \
	report/format/xml.c \
	report/json/cursor.c report/json/cursor.h \
	report/json/emit.c report/json/emit.h \
	report/json/fields.c report/json/fields.h \
	report/json/process.c report/json/process.h \
	report/json/read.c report/json/read.h \
	report/records/decode.c report/records/decode.h \
	report/records/paths.c report/records/paths.h \
	report/records/read.c report/records/read.h \
	report/records/walk.c report/records/walk.h \
	report/rerun/checks.h \
	report/rerun/evidence.c report/rerun/evidence.h \
	report/rerun/failures.c \
	report/rerun/fills.c \
	report/rerun/input.c report/rerun/input.h \
	report/rerun/rerun.c report/rerun/rerun.h \
	report/rerun/series.c \
	report/rerun/thorough.c \
	report/run/deputy.c report/run/deputy.h \
	report/run/environment.c report/run/environment.h \
	report/run/inquiry.c report/run/inquiry.h \
	report/run/launch.c report/run/launch.h \
	report/run/run.c report/run/run.h \
	report/run/signals.c report/run/signals.h \
	report/run/tree.c report/run/tree.h \
	report/suppress/entry.h \
	report/suppress/frame.c report/suppress/frame.h \
	report/suppress/generate.c \
	report/suppress/load.c \
	report/suppress/match.c \
	report/suppress/names.c report/suppress/names.h \
	report/suppress/parse.c \
	report/suppress/suppress.h \
	report/suppress/tree.c report/suppress/tree.h \
	report/symbols/debuginfo.c report/symbols/debuginfo.h \
	report/symbols/names.c report/symbols/names.h \
	report/symbols/object.c report/symbols/object.h \
	report/symbols/source.c report/symbols/source.h \
	report/symbols/spans.c report/symbols/spans.h \
	report/valgrind/inert.c report/valgrind/inert.h \
	report/valgrind/log.c report/valgrind/log.h \
	report/valgrind/translate.c report/valgrind/translate.h

dist_pkgdata_DATA = report/json/fencepost-report.schema.json

bin_PROGRAMS = fencepost
fencepost_SOURCES = report/main.c
fencepost_CFLAGS = $(REPORT_CFLAGS)
fencepost_LDADD = libreport.la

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

completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = report/completion/fencepost
nodist_completion_DATA = report/completion/fencepost-valgrind
CLEANFILES += report/completion/fencepost-valgrind

# Bash loads a completion by the name of the command.
report/completion/fencepost-valgrind: report/completion/fencepost
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cp -f $< $@
