libcore_la_SOURCES += \
	lib/embed/embed.c lib/embed/embed.h
nodist_libcore_la_SOURCES = lib/embed/images.s

EXTRA_DIST += lib/embed/image.awk
CLEANFILES += lib/embed/images.s
embed_image = $(READELF) -W --segments --dyn-syms $(2) >$@.elf && \
	$(AWK) -v name=$(1) -v file=$(2) -f $< $@.elf

lib/embed/images.s: lib/embed/image.awk $(UNWIND_FILE) $(ZYDIS_FILE)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && export LC_ALL=C && \
	$(call embed_image,libunwind,$(UNWIND_FILE)) >$@.new && \
	$(call embed_image,zydis,$(ZYDIS_FILE)) >>$@.new && rm $@.elf && mv $@.new $@
