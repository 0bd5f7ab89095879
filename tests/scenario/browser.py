"""The distribution's Chromium under Playwright. It resolves no name, and so stays on loopback."""

import contextlib
import shutil

from playwright.sync_api import sync_playwright

CONFINEMENT = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-gpu",
]


@contextlib.contextmanager
def chromium():
    program = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    assert program, "chromium is missing: run `scripts/install-packages test`"
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=CONFINEMENT) as browser,
    ):
        yield browser
