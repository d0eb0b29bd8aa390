# The wording of findings, their causes, and baselines.

check_PROGRAMS += tests/unit/findings
tests_unit_findings_LDADD = libreport.la $(LDADD)
