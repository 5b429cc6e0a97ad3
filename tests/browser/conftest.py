"""One Chromium for all the tests. Any error in a page, or breach of its policy, fails the test that opened it."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

import pytest
from playwright.sync_api import Browser, Page, expect, sync_playwright

sys.path.append(str(Path(__file__).parents[2] / "benchmarks"))
expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def binary() -> str:
    return os.environ["PARETUNE"]


@pytest.fixture(scope="session")
def browser() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path="/usr/bin/chromium")


@pytest.fixture
def page(browser: Browser) -> Iterator[Page]:
    page = browser.new_page(viewport={"width": 1280, "height": 900})
    page.set_default_timeout(60_000)
    complaints: list[str] = []
    page.on("pageerror", lambda error: complaints.append(error.stack or error.message))
    page.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda line: "status of 404" in line.text or complaints.append(line.text))
    yield page
    page.close()
    assert complaints == []
