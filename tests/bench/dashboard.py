"""
Stores a million messages as lists.py does, and then times the dashboard's pages in Chromium while
events flow: from a click, and from a reload, to the first frame that has the page's data. CPU is
what all of the browser's processes used for the reload.
"""

import contextlib
import statistics

import lists
import ports
from bench import Bench
from browser import chromium

MESSAGES = 1_000_000
TARGET_MS = 300

# The names are those of lists.py.
PAGES = """
/
/app
/app?search=merchant
/event-type
/profiles
/search?q={MIDDLE}
{A}/endpoints
{A}/deliveries
{A}/deliveries?status=fail
{A}/deliveries?type=rare
{A}/deliveries?period=custom&before={EARLY}
{A}/messages
{A}/msg/{MIDDLE}
{A}/endpoint/busy/deliveries
{A}/endpoint/down/deliveries
{A}/endpoint/busy/signing
{A}/endpoint/busy/settings
{SMALL}/endpoints
{SMALL}/deliveries
"""

# opened() gives the time of the first frame after a page has been put in place.
WATCH = """
let shown = Promise.withResolvers();
new MutationObserver(() => {
  const { resolve } = shown;
  if (document.querySelector('main[aria-busy=false] h1'))
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
}).observe(document, { subtree: true, attributeFilter: ['aria-busy'] });

window.opened = () => shown.promise;
window.timeClick = async (address) => {
  const began = performance.now();
  shown = Promise.withResolvers();
  location.hash = address;
  return (await shown.promise) - began;
};
"""


def cpu_ms(inspector):
    processes = inspector.send("SystemInfo.getProcessInfo")["processInfo"]
    return 1000 * sum(process["cpuTime"] for process in processes)


def time_page(page, inspector, address):
    """Milliseconds for a click, for a reload, and of CPU."""
    page.evaluate("timeClick('#/plugins')")
    click = page.evaluate("(address) => timeClick(address)", f"#{address}")
    cpu_before = cpu_ms(inspector)
    page.reload(wait_until="commit")
    reload = page.evaluate("opened()")
    cpu = cpu_ms(inspector) - cpu_before
    assert page.locator("h1.unseen").count() == 0, f"{address}: {page.title()}"
    return click, reload, cpu


def measure(queue, bench, browser):
    with lists.gateway_on(queue, bench) as (api, _):
        urls = f"https://{bench.sink.address}/hook", f"https://127.0.0.1:{ports.reserve()}"
        names, large = lists.fill(api, *urls, bench.options.scale * MESSAGES / lists.MESSAGES)

        with lists.flowing(large), browser.new_page() as page:
            page.add_init_script(WATCH)
            page.goto(f"{api.url}/#key={api.token}", wait_until="commit")
            print(f"\nThe first visit, with nothing cached: {page.evaluate('opened()'):.0f} ms")
            print(f"{queue + ', median ms':<50}{'click':>10}{'reload':>10}{'CPU':>10}")
            inspector, misses = browser.new_browser_cdp_session(), 0
            for name in PAGES.split():
                address = name.format(**names)
                runs = [time_page(page, inspector, address) for _ in range(bench.options.runs)]
                click, reload, cpu = map(statistics.median, zip(*runs, strict=True))
                is_over = max(click, reload) > TARGET_MS
                misses += is_over
                mark = "  over" if is_over else ""
                print(f"{name:<50}{click:>10.0f}{reload:>10.0f}{cpu:>10.0f}{mark}", flush=True)
        print(f"{misses} of {len(PAGES.split())} pages took over {TARGET_MS} ms.")


def main():
    options = lists.parse_options(__doc__)
    with contextlib.ExitStack() as stack:
        bench, browser = Bench(options, stack), stack.enter_context(chromium())
        for queue in options.queue:
            measure(queue, bench, browser)


if __name__ == "__main__":
    main()
