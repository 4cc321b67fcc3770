"""A real Chromium. A test fails when a page throws or logs an error."""

import os
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.needs import lacking

# The headless shell comes first: it draws no window, and so takes a third less processor time.
NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "chrome")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
PATIENCE_MS = 20_000


@pytest.fixture(scope="module")
def browser():
    # One for each module: while Playwright runs, its event loop keeps other tests from starting theirs.
    program = os.environ.get("INTERLOCK_CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
    if not program:
        lacking("Chromium on PATH or in INTERLOCK_CHROMIUM")
    expect.set_options(timeout=PATIENCE_MS)
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        browser = playwright.chromium.launch(executable_path=program, args=QUIET)
        yield browser
        browser.close()


class Pages:
    def __init__(self, browser):
        self.browser = browser
        self.contexts = []
        self.errors = []
        self.expected = []

    def __call__(self, site, role=None, path=None, **options):
        """A page signed in as the role, or a stranger's. Options go to Playwright's `new_context`."""
        options = {"viewport": {"width": 1440, "height": 900}, "locale": "en-GB", **options}
        context = self.browser.new_context(base_url=site.url, **options)
        self.contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda event: self.errors.append(event.error.stack or event.error.message))
        context.on("console", self._logged)
        if role:
            context.add_cookies(
                [{"name": "sessionid", "value": site.accounts[role]["session"], "url": site.url}]
            )
        page = context.new_page()
        if path:
            page.goto(path)
        return page

    def allow(self, *patterns):
        """Errors that this test causes on purpose, as regular expressions."""
        self.expected += patterns

    def close(self):
        for context in self.contexts:
            context.close()
        unexpected = [error for error in self.errors if not any(re.search(p, error) for p in self.expected)]
        assert not unexpected

    def _logged(self, message):
        if message.type == "error":
            self.errors.append(f"{message.text} ({message.location['url']})")


@pytest.fixture
def open_page(browser):
    """`open_page(server, "operator", "/monitor/")`"""
    pages = Pages(browser)
    yield pages
    pages.close()
