"""A headless Chromium for the tests of the HTML page, and the reports to open in it."""

import functools
import os
import shutil
import subprocess
import unittest
from pathlib import Path
from typing import Callable

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.wait import WebDriverWait

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --disable-smooth-scrolling""".split()


@functools.cache
def browser() -> webdriver.Chrome:
    options = webdriver.ChromeOptions()
    for flag in [*FLAGS, f"--user-data-dir={Path.cwd()}/profile"]:
        options.add_argument(flag)
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
    unittest.addModuleCleanup(driver.quit)
    return driver


@functools.cache
def report(arguments: str) -> str:
    """The address of the page of a run. arguments is shell text."""
    page = Path(f"{report.cache_info().currsize}.html").resolve()
    subprocess.run(f"fencepost --html='{page}' --log-file=log {arguments} >out", shell=True)
    return page.as_uri()


class PageTest(unittest.TestCase):
    def setUp(self) -> None:
        self.browser = browser()
        self.resize(1200, 700)

    def tearDown(self) -> None:
        self.assertEqual(self.browser.get_log("browser"), [])

    def open(self, address: str) -> None:
        self.browser.get("about:blank")
        self.browser.get(address)

    def resize(self, width: int, height: int) -> None:
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)

    def find(self, selector: str) -> WebElement:
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def click(self, selector: str, text: str = "") -> None:
        """Clicks the first match whose text starts so."""
        matches = self.browser.find_elements(By.CSS_SELECTOR, selector)
        next(match for match in matches if match.text.startswith(text)).click()

    def press(self, *keys: str) -> None:
        webdriver.ActionChains(self.browser).send_keys(*keys).perform()

    def texts(self, selector: str) -> list[str]:
        """Of the matches that are rendered."""
        return self.browser.execute_script(
            """return [...document.querySelectorAll(arguments[0])]
                .filter((match) => match.checkVisibility()).map((match) => match.textContent)""",
            selector,
        )

    def text(self, selector: str) -> str:
        return "|".join(self.texts(selector))

    def wait_for(self, condition: Callable[[], bool]) -> None:
        """For what the browser does in its own time, such as going back."""
        WebDriverWait(self.browser, 20, poll_frequency=0.02).until(lambda _: condition())

    def rows_in_sight(self) -> int:
        """How many rows of the list a click would reach."""
        return self.browser.execute_script(
            """return [...document.querySelectorAll(".row")].filter((row) => {
                const { x, y, height } = row.getBoundingClientRect();
                return row.contains(document.elementFromPoint(x + 9, y + height / 2));
            }).length"""
        )
