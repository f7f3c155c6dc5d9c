"""Headless Chromium and Firefox, for pages that the tests write."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest

from harness import DEADLINE_S, need

# A browser outlasts the test that starts it, whose TMPDIR is also too long for a socket.
TEMPORARY = tempfile.gettempdir()
WINDOW = 1400, 1000
FLAGS = (
    "headless disable-gpu disable-quic no-first-run disable-background-networking "
    "disable-component-update disable-sync"
).split()


def environment():
    return {**os.environ, "TMPDIR": TEMPORARY}


class Browser:
    def __init__(self):
        self.webdriver = pytest.importorskip("selenium.webdriver")
        self.driver = self.start()
        self.driver.set_window_size(*WINDOW)

    def actions(self):
        return self.webdriver.ActionChains(self.driver, duration=0)

    def open(self, path, fragment=""):
        self.driver.get("about:blank")
        self.driver.get(Path(path).absolute().as_uri() + fragment)
        self.settle()

    def settle(self):
        self.driver.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def find_all(self, selector):
        return self.driver.find_elements("css selector", selector)

    def wait_until(self, condition):
        from selenium.webdriver.support.ui import WebDriverWait

        WebDriverWait(self.driver, DEADLINE_S, 0.05).until(lambda _: condition())

    def text_once_it_has(self, wanted):
        self.wait_until(lambda: wanted in self.find("body").text)
        return self.find("body").text

    def quit(self):
        self.driver.quit()


class Chromium(Browser):
    def start(self):
        need("chromium", "chromedriver")
        options = self.webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        for flag in FLAGS + ["no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(f"--{flag}")
        service = self.webdriver.chrome.service.Service(
            shutil.which("chromedriver"), env=environment()
        )
        return self.webdriver.Chrome(service=service, options=options)

    def errors(self):
        """Those of scripts, since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser")]


class Firefox(Browser):
    def start(self):
        need("firefox-esr")
        installed = f"{os.environ.get('INSTALLED_CACHE')}/geckodriver/bin"
        driver = shutil.which("geckodriver") or shutil.which("geckodriver", path=installed)
        if not driver:
            pytest.skip("geckodriver is not installed")
        options = self.webdriver.FirefoxOptions()
        options.binary_location = shutil.which("firefox-esr")
        options.add_argument("-headless")
        # With this, Firefox asks no server for anything: it looks up no names.
        options.set_preference("network.dns.disabled", True)
        self.log = tempfile.NamedTemporaryFile("r", errors="replace")
        service = self.webdriver.firefox.service.Service(
            driver, log_path=self.log.name, env=environment()
        )
        return self.webdriver.Firefox(service=service, options=options)

    def errors(self):
        return [line for line in self.log.readlines() if line.startswith("JavaScript error: file:")]

    def quit(self):
        super().quit()
        self.log.close()
