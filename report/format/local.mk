# The formats in which a report is written.
libreport_la_SOURCES += \
	report/format/causes.c report/format/causes.h \
	report/format/checkout.c report/format/checkout.h \
	report/format/coverage.c report/format/coverage.h \
	report/format/describe.c report/format/describe.h \
	report/format/format.h \
	report/format/frames.c report/format/frames.h \
	report/format/github.c \
	report/format/html.c \
	report/format/json.c \
	report/format/junit.c \
	report/format/markup.c report/format/markup.h \
	report/format/massif.c \
	report/format/memcheck.c report/format/memcheck.h \
	report/format/profile.c report/format/profile.h \
	report/format/sarif.c \
	report/format/summary.c \
	report/format/table.c \
	report/format/text.c \
	report/format/xml.c

# The HTML page, with its style and scripts set in, as the bytes of a C array.
PAGE = report/format/page
PAGE_JS = \
	$(PAGE)/common.js \
	$(PAGE)/address.js \
	$(PAGE)/tables.js \
	$(PAGE)/stack.js \
	$(PAGE)/block.js \
	$(PAGE)/detail.js \
	$(PAGE)/flame.js \
	$(PAGE)/leaks.js \
	$(PAGE)/filter.js \
	$(PAGE)/findings.js \
	$(PAGE)/profile.js \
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
