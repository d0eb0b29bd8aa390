# The wording of findings, their causes, and baselines.

check_PROGRAMS += tests/unit/findings
tests_unit_findings_LDADD = libreport.la $(LDADD)

check_PROGRAMS += tests/e2e/causes tests/e2e/legacy
victims: tests/victims/report/legacy tests/victims/report/stray
EXTRA_DIST += $(addprefix tests/data/legacy/,late.json late.supp guard.json guard.supp \
	stray.json stray.supp)
