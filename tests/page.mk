# The HTML page, in a browser.

check_PROGRAMS += tests/e2e/page
EXTRA_DIST += tests/formats/browser.py tests/formats/page.py
victims: tests/victims/formats/scenes tests/victims/formats/scenes-stripped
tests/victims/formats/scenes-stripped: tests/victims/formats/scenes.c
	$(BUILD_VICTIM) -s
