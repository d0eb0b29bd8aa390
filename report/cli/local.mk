# The fencepost command's entry point and shell completion.
bin_PROGRAMS += fencepost
fencepost_SOURCES = report/cli/main.c
fencepost_CFLAGS = $(REPORT_CFLAGS)
fencepost_LDADD = libreport.la

completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = report/cli/completion/fencepost
nodist_completion_DATA = report/cli/completion/fencepost-valgrind
CLEANFILES += report/cli/completion/fencepost-valgrind

# Bash loads a completion by the name of the command.
report/cli/completion/fencepost-valgrind: report/cli/completion/fencepost
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cp -f $< $@
