"""What all tests share: the `exhaustive` marker, and a browser."""

import gc
import os
import sys

import pytest
from browser_kit import Recorder, launch_browser
from worker_kit import fork_workers_from, new_address

from coursetools.sandbox.warm import ONE_THREAD


def pytest_configure(config):
    config.addinivalue_line(
        "markers", "exhaustive: `make test` has a sample of this kind; .ci/run runs the rest"
    )
    # Each core has a test to run, and NumPy's and scikit-learn's idle threads would spin on it.
    os.environ.update(ONE_THREAD)
    # The same two savings as in `coursetools.cli.main`, which gives the reasons.
    gc.set_threshold(200_000)
    sys.modules.setdefault("rfc3987_syntax", None)
    if sys.platform == "linux":
        fork_workers_from(new_address())


# Playwright keeps an event loop running, which must not outlive the module that needs it.
@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, launch_browser(playwright) as launched:
        yield launched


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        context.set_default_timeout(90_000)
        yield context.new_page()


@pytest.fixture
def recorder(page):
    """The outside requests and console errors of `page`, its frames and the pages it opens."""
    return Recorder().watch(page.context)
