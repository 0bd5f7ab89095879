"""A tab, which fails its test on a console error, a breach of policy or a stray request."""

import pytest

pytest.register_assert_rewrite("tab")

from browser import chromium  # noqa: E402
from tab import Tab  # noqa: E402


# Playwright keeps an event loop running in this thread, so it must not outlast these modules.
@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def open_tab(browser, serve):
    """open_tab(url, **options). It depends on `serve` in order to close before the gateways do."""
    tabs = []

    def start(url, **options):
        tabs.append(Tab(browser, url, **options))
        return tabs[-1]

    yield start
    for tab in tabs:
        tab.close()
