"""Headless Chromium, for pages that the tests write."""

import os
import shutil
from pathlib import Path

import pytest

from harness import DEADLINE_S, need

FLAGS = (
    "headless disable-gpu disable-quic no-first-run disable-background-networking "
    "disable-component-update disable-sync window-size=1400,1000"
).split()


class Browser:
    def __init__(self):
        need("chromium", "chromedriver")
        webdriver = pytest.importorskip("selenium.webdriver")
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        for flag in FLAGS + ["no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(f"--{flag}")
        service = webdriver.chrome.service.Service(shutil.which("chromedriver"))
        self.driver = webdriver.Chrome(service=service, options=options)
        self.actions = lambda: webdriver.ActionChains(self.driver)

    def open(self, path, fragment=""):
        self.driver.get("about:blank")
        self.driver.get(Path(path).absolute().as_uri() + fragment)
        self.driver.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def find_all(self, selector):
        return self.driver.find_elements("css selector", selector)

    def text_once_it_has(self, wanted):
        from selenium.webdriver.support.ui import WebDriverWait

        WebDriverWait(self.driver, DEADLINE_S, 0.05).until(
            lambda _: wanted in self.find("body").text
        )
        return self.find("body").text

    def errors(self):
        return [entry["message"] for entry in self.driver.get_log("browser")]
