"""The dashboard as a person uses it: by the names of what is on the screen."""

import contextlib
import re
from urllib.parse import urlsplit

from playwright.sync_api import expect

import wait

MARKUP = """<img src=x onerror="alert(1)"><script>alert(2)</script><b>&amp;'"""
REFUSAL = re.compile(r"Failed to load resource: (?:.* status of (\d+)|net::(\w+))")

expect.set_options(timeout=1000 * wait.PATIENCE)


def signed_in(api):
    return f"{api.url}/#key={api.token}"


class Tab:
    def __init__(self, browser, url, **options):
        self._origin = "{0.scheme}://{0.netloc}/".format(urlsplit(url))
        self._key = url.partition("#key=")[2]
        self._faults = []
        self.expected_refusals = set()  # which the browser itself writes to the console
        self.context = browser.new_context(
            **{"locale": "en-US", "reduced_motion": "reduce", **options}
        )
        self.context.set_default_timeout(1000 * wait.PATIENCE)
        self.context.on("console", self._on_console)
        self.context.on("weberror", lambda error: self._faults.append(str(error.error)))
        self.context.on("dialog", lambda alert: self._faults.append(alert.message))
        self.context.on("request", self._on_request)
        self.page = self.context.new_page()
        self.page.goto(url)
        self.settle()

    def close(self):
        self.context.close()
        assert not self._faults

    def settle(self):
        """Waits for the page, on which nothing that a user wrote may have become an element."""
        expect(self.page.locator("main")).to_have_attribute("aria-busy", "false")
        assert self.page.locator("body script, body b, img[src=x]").count() == 0

    def visit(self, address):
        with self._moving():
            self.page.evaluate("(address) => { location.hash = address; }", address)

    def front(self):
        """The open dialog, or else the page."""
        return self.page.locator("dialog, body:not(:has(dialog))")

    def button(self, name):
        return self.front().get_by_role("button", name=name, exact=True)

    def press(self, name):
        self.settle()  # or the button could be that of a page which is about to be replaced
        self.button(name).first.click()

    def follow(self, name, within="main"):
        with self._moving():
            self.page.locator(within).get_by_role("link", name=name).first.click()

    def field(self, label):
        return self.front().get_by_label(label, exact=True)

    def fill(self, values):
        self.settle()
        for label, value in values.items():
            self.field(label).fill(value)

    def shows(self, text, within="main"):
        expect(self.page.locator(within).filter(has_text=text).first).to_be_visible()

    def says(self, text):
        expect(self.page.get_by_role("status")).to_have_text(text)

    def has_rows(self, *texts):
        expect(self.page.locator("tbody tr")).to_have_count(len(texts))
        expect(self.page.locator("tbody tr")).to_contain_text(list(texts))

    @contextlib.contextmanager
    def _moving(self):
        """The address changes some time before the page hears of it, and only then is it busy."""
        self.page.evaluate(
            """() => {
                const { dataset } = document.documentElement;
                dataset.moved = 'no';
                addEventListener('hashchange', () => { dataset.moved = 'yes'; }, { once: true });
            }"""
        )
        yield
        expect(self.page.locator("html")).to_have_attribute("data-moved", "yes")
        self.settle()

    def _on_console(self, message):
        """A breach of the Content-Security-Policy is among these."""
        refusal = REFUSAL.match(message.text)
        is_expected = refusal and (refusal[1] or refusal[2]) in self.expected_refusals
        if message.type in ("error", "warning") and not is_expected:
            self._faults.append(f"{message.text} at {message.location['url']}")

    def _on_request(self, request):
        url = request.url.partition("#")[0]
        if not url.startswith(self._origin) or (self._key and self._key in url):
            self._faults.append(f"a request to {url}")
