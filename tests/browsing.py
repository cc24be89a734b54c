"""Real Chromium on the dashboard. A test's module supplies `served`, which is its link and its store."""

import os
import shutil
from urllib.parse import urlencode, urljoin

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
UI = ("ui", "--no-browser")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM and not os.environ.get("CI_HAS_EVERYTHING"):
        pytest.skip("needs Chromium")
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=["--disable-background-networking"])


@pytest.fixture
def visit(browser, served, memory):
    """Opens a page on the test's workspace. A script error, or a request to anywhere else, fails the test."""
    page, problems, site = browser.new_page(), [], urljoin(served[0], "/")
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda request: request.url.startswith(site) or problems.append(request.url))
    page.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
    page.on("dialog", lambda dialog: (problems.append(dialog), dialog.dismiss()))

    def visit(name, **place):
        page.goto(f"{served[0]}&{urlencode({'page': name.lower(), 'workspace': memory.workspace} | place)}")
        expect(page.locator("nav [aria-current]")).to_have_text(name)
        expect(page.locator("main:not([aria-busy]) h1")).to_be_visible()
        return page

    yield visit
    page.close()
    assert problems == []


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def expect_to_be_told(page, text):
    expect(page.get_by_role("status")).to_contain_text(text)
