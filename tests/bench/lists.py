"""
Stores two million messages and 100,000 endpoints, and then times the API's lists, filters and
stats while events flow. One application holds nine messages in ten, and most calls go to it. CPU
is all that the gateway and its store used meanwhile, so it includes the flow.
"""

import argparse
import contextlib
import json
import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

import ports
import senders
import wait
from bench import Bench
from gateway import delays
from servers import Meter

MESSAGES, ENDPOINTS = 2_000_000, 100_000
ENDPOINTS_EACH = 100
BATCH = 1000
QUEUES = ["file", "postgres"]
TARGET_MS = 50
SETTINGS = {"profiles.standard.breaker": False, **delays()}

# A is the large application. Of its endpoints, BUSY has had 95% of the messages, DOWN 5%, all of
# which failed, RARE only the first message, and IDLE none.
CALLS = """
/app
/app?order=descending&limit=250
/app?search=none
/app?exclude_apps_with_disabled_endpoints=true
/msg/{MIDDLE}
/overview/traffic
/overview/trouble
/background-task
/metrics
{A}/endpoint?limit=250
{A}/feed
{A}/msg
{A}/msg?limit=250
{A}/msg?iterator={MIDDLE}
{A}/msg?event_types=rare
{A}/msg?event_types=none
{A}/msg?event_types=none,rare
{A}/msg?channel=common
{A}/msg?channel=none
{A}/msg?tag=rare
{A}/msg?channel=common&event_types=none
{A}/msg?before={EARLY}
{A}/msg?after={FUTURE}
{A}/msg?after={EARLY}&before={HALFWAY}
{A}/msg/{MIDDLE}
{A}/msg/first
{A}/msg/{MIDDLE}/endpoint
{A}/endpoint/busy/msg
{A}/endpoint/busy/msg?status=1
{A}/endpoint/busy/msg?status=2
{A}/endpoint/busy/msg?event_types=none
{A}/endpoint/busy/msg?tag=rare
{A}/endpoint/busy/msg?before={EARLY}
{A}/endpoint/down/msg?status=0
{A}/endpoint/down/msg?status=3
{A}/endpoint/rare/msg
{A}/endpoint/idle/msg?status=1
{A}/endpoint/busy/stats
{A}/endpoint/busy/stats?since={EARLY}&until={HALFWAY}
{A}/endpoint/down/stats
{A}/endpoint/idle/stats
{A}/delivery
{A}/delivery?status=1
{A}/delivery?status=2&event_types=busy
{A}/attempt
{A}/attempt?status=2
{A}/attempt/msg/{MIDDLE}
{A}/attempt/endpoint/busy
{A}/attempt/endpoint/busy?status=2
{A}/attempt/endpoint/busy?status_code_class=400
{A}/attempt/endpoint/busy?event_types=none
{A}/attempt/endpoint/busy?tag=rare
{A}/attempt/endpoint/busy?before={EARLY}
{A}/attempt/endpoint/busy?after={FUTURE}
{A}/attempt/endpoint/down?status=0
{A}/attempt/endpoint/down?status_code_class=500
{A}/attempt/endpoint/rare
{A}/attempt/endpoint/idle
{SMALL}/msg
{SMALL}/attempt
{SMALL}/endpoint/e1/msg
{SMALL}/endpoint/e1/stats
"""


def now():
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


@contextlib.contextmanager
def gateway_on(queue, bench):
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(bench.folder())
        if queue == "file":
            settings = {"queue.path": folder / "queue.db"}
        else:
            server, name = stack.enter_context(senders.database())
            settings = server.queue(name)
        start = senders.hookgate(lambda _: {**settings, **SETTINGS})
        sender = stack.enter_context(start(bench, folder))
        yield sender.api, sender.pids + ([] if queue == "file" else [server.pid])


def create_small(api, url):
    app = api.app()
    for number in range(ENDPOINTS_EACH):
        app.endpoint(url, uid=f"e{number}", eventTypes=[f"type{number}"])
    return app


def entry(number, large, small):
    payload = {"number": number, "text": "x" * 200}
    if number % 10 == 0:
        app = small[number // 10 % len(small)]
        kind = f"type{number // 10 // len(small) % ENDPOINTS_EACH}"
        return {"app": app.id, "eventType": kind, "payload": payload}
    kind = "down" if number % 20 == 1 else "busy"
    return {"app": large.id, "eventType": kind, "payload": payload, "channels": ["common"]}


def backlog(api):
    return api.get("/overview/traffic")["total"]["backlog"]


def fill(api, url, closed_url, scale):
    """Returns what the names in CALLS stand for, and an application to publish to."""
    with ThreadPoolExecutor(16) as pool:
        count = max(1, round(scale * ENDPOINTS / ENDPOINTS_EACH))
        small = list(pool.map(lambda _: create_small(api, url), range(count)))
    large = api.app()
    for name in "busy", "down", "rare", "idle":
        large.endpoint(closed_url if name == "down" else url, uid=name, eventTypes=[name])
    large.publish(eventType="rare", eventId="first", tags=["rare"])

    names = {"A": large.path, "SMALL": small[0].path, "FUTURE": "2100-01-01T00:00:00Z"}
    batches = max(2, round(scale * MESSAGES / BATCH))
    for batch in range(batches):
        entries = [entry(batch * BATCH + number, large, small) for number in range(BATCH)]
        reply = api.request("POST", "/batch", json.dumps({"messages": entries}).encode())
        assert reply.status == 202, reply.body[:500]
        names.setdefault("EARLY", now())
        if batch == batches // 2:
            names |= {"HALFWAY": now(), "MIDDLE": large.publish(eventType="busy")}
        wait.until(lambda: backlog(api) < 20 * BATCH, "the deliveries to keep up", 600)
    large.settled(large.publish(eventType="busy"))
    wait.until(lambda: backlog(api) == 0, "the deliveries", 600)
    return names, large


@contextlib.contextmanager
def flowing(app):
    """Publishes up to 100 events a second. Gives the times of their requests, by id."""
    sent, stopped = {}, threading.Event()

    def publish():
        while not stopped.wait(0.01):
            began = time.time()
            sent[app.publish(eventType="busy")] = began

    with ThreadPoolExecutor(1) as pool:
        ending = pool.submit(publish)
        try:
            wait.until(lambda: len(sent) > 2 or ending.done(), "the first events")
            yield sent
        finally:
            stopped.set()
        ending.result()


def milliseconds(api, path):
    began = time.perf_counter()
    reply = api.request("GET", path)
    took = 1000 * (time.perf_counter() - began)
    assert reply.status in (200, 503), f"{path}: {reply.status} {reply.body[:500]}"
    return took if reply.status == 200 else float("inf")


def measure(queue, bench):
    with gateway_on(queue, bench) as (api, pids):
        urls = f"https://{bench.sink.address}/hook", f"https://127.0.0.1:{ports.reserve()}"
        names, large = fill(api, *urls, bench.options.scale)
        bench.sink.skip()

        print(f"\n{queue:<62}{'median ms':>10}{'first':>10}{'CPU ms':>10}")
        misses = 0
        with flowing(large) as sent:
            for call in CALLS.split():
                path = call.format(**names)
                meter = Meter(pids)
                times = [milliseconds(api, path) for _ in range(bench.options.runs)]
                median = statistics.median(times)
                cpu = 1000 * meter.cpu_seconds() / len(times)
                misses += median > TARGET_MS
                mark = "  over" if median > TARGET_MS else ""
                print(f"{call:<62}{median:>10.1f}{times[0]:>10.1f}{cpu:>10.0f}{mark}", flush=True)

        arrived = {}
        while not sent.keys() <= arrived.keys():
            arrived.update(bench.sink.arrivals(1))
        lags = sorted(1000 * (arrived[name] - at) for name, at in sent.items())
        print(
            f"{misses} of {len(CALLS.split())} calls took over {TARGET_MS} ms, or timed out (inf)."
        )
        print(
            f"Meanwhile {len(lags)} events were delivered: from request to arrival, "
            f"{statistics.median(lags):.0f} ms at the median and {lags[-1]:.0f} ms at most."
        )


def parse_options(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--build", type=Path, required=True, help="where make was run")
    parser.add_argument("--queue", nargs=1, choices=QUEUES, default=QUEUES, help="(default: both)")
    parser.add_argument("--scale", type=float, default=1, help="the part of the full size to store")
    parser.add_argument("--runs", type=int, default=5, help="of each")
    return parser.parse_args()


def main():
    options = parse_options(__doc__)
    with contextlib.ExitStack() as stack:
        bench = Bench(options, stack)
        for queue in options.queue:
            measure(queue, bench)


if __name__ == "__main__":
    main()
