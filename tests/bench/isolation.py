"""
Measures what other applications' trouble costs a healthy endpoint, on the file queue, and prints
each figure beside its target. Times run from a request to publish to its delivery's arrival.
"""

import argparse
import contextlib
import os
import statistics
import threading
import time
from pathlib import Path

import ports
import senders
import servers
from api import message_body
from bench import Bench
from workload import Workload, payload_of, post

BODY = message_body(payload_of(Workload.payload_size))
PROBES_A_SECOND = 200

# Each request after the first waits a minute longer than the one before it.
HANGING = """
limit_req_zone $server_port zone=one:1m rate=1r/m;
server {{
    listen 127.0.0.1:{port} ssl backlog=8192;
    ssl_certificate {identity.cert};
    ssl_certificate_key {identity.key};
    location / {{ limit_req zone=one burst=1000000; error_log /dev/null; }}
}}
"""


class Trial:
    """A new gateway, with one application whose endpoint is healthy."""

    def __init__(self, bench, stack):
        self.bench = bench
        sender = stack.enter_context(senders.file(bench, stack.enter_context(bench.folder())))
        self.api, [self.pid] = sender.api, sender.pids
        self.url = f"https://{bench.sink.address}/hook"
        self.healthy = self.api.app(webhookUrl=self.url)

    def probe(self, count, other_arrivals=0):
        """Publishes at a steady pace, and returns each event's milliseconds to arrive."""
        request = self.api.encode("POST", f"{self.healthy.path}/msg", BODY)
        sent, start = {}, time.time()
        with self.api.connect() as connection:
            for number in range(count):
                # If the gateway holds the producer up, that counts against each event that waits.
                due = start + number / PROBES_A_SECOND
                time.sleep(max(due - time.time(), 0))
                connection.send(request)
                sent[connection.reply().json["id"]] = due
        arrived = dict(self.bench.sink.arrivals(count + other_arrivals))
        assert len(arrived) == count + other_arrivals, "events were lost or repeated"
        return [1000 * (arrived[name] - at) for name, at in sent.items()]

    def p99(self, seconds):
        return statistics.quantiles(self.probe(seconds * PROBES_A_SECOND), n=100)[98]

    def fill(self, apps, count):
        post(
            self.bench,
            self.api,
            [f"{app.path}/msg?with_content=false" for app in apps],
            BODY,
            count,
        )


@contextlib.contextmanager
def counting_descriptors(pid):
    """Gives a list, to which it adds how many the process holds, once a second."""

    def count():
        return len(os.listdir(f"/proc/{pid}/fd"))

    def watch():
        while not ended.wait(1):
            counts.append(count())

    counts, ended = [count()], threading.Event()
    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield counts
    finally:
        ended.set()
        watcher.join()


def report(what, value, unit, target=None):
    verdict = "" if target is None else f"{target:>9,.0f}  {'met' if value <= target else 'MISSED'}"
    print(f"{what:<58}{value:>9,.1f} {unit:<4}{verdict}", flush=True)


def beside_hanging_endpoints(bench, stack):
    options, port = bench.options, ports.reserve()
    http = HANGING.format(port=port, identity=bench.identity)
    trial = Trial(bench, stack)
    stack.enter_context(servers.nginx(stack.enter_context(bench.folder()) / "hanging", http))
    trial.p99(1)
    idle = trial.p99(options.seconds)
    report("p99, idle", idle, "ms")

    meter, counts = servers.Meter([trial.pid]), stack.enter_context(counting_descriptors(trial.pid))
    url = f"https://127.0.0.1:{port}/hook"
    trial.fill([trial.api.app(webhookUrl=url) for _ in range(options.hanging)], options.waiting)
    what = f"p99, {options.hanging:,} hanging and {options.waiting:,} waiting"
    report(what, trial.p99(options.seconds), "ms", max(2 * idle, 10))

    # The memory allowed under any backlog: 100 MiB, 1 KiB an endpoint and 100 KiB a connection.
    connections = max(counts) - counts[0]
    allowed = 100 + (options.hanging + 100 * connections) / 1024
    report(f"peak memory, {connections:,} connections", meter.peak_bytes() / 2**20, "MiB", allowed)


def behind_a_backlog(bench, stack):
    trial, count = Trial(bench, stack), bench.options.waiting
    flooded = trial.api.app(webhookUrl=trial.url)
    endpoint = f"{flooded.path}/endpoint/default"
    trial.api.call("PATCH", endpoint, {"paused": True}, expect=200)
    trial.fill([flooded], count)
    trial.api.call("PATCH", endpoint, {"paused": False}, expect=200)
    left = count - len(bench.sink.arrivals(1))
    [took] = trial.probe(1, left)
    report(f"one event, as another application's {left:,} are sent", took, "ms", 1000)


def after_a_quiet_time(bench, stack):
    trial = Trial(bench, stack)
    trial.probe(1)
    time.sleep(bench.options.quiet)
    report(f"one event, after {bench.options.quiet} quiet seconds", *trial.probe(1), "ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="where `make` was run")
    parser.add_argument("--hanging", type=int, default=1000, help="applications, one endpoint each")
    parser.add_argument("--waiting", type=int, default=1_000_000, help="deliveries in a backlog")
    parser.add_argument("--seconds", type=int, default=40, help="for a p99; timeouts come at 30")
    parser.add_argument("--quiet", type=int, default=65, help="seconds; an idle lane goes at 60")
    options = parser.parse_args()

    print(f"{'target':>81}")
    with contextlib.ExitStack() as shared:
        bench = Bench(options, shared)
        for measure in [beside_hanging_endpoints, behind_a_backlog, after_a_quiet_time]:
            with contextlib.ExitStack() as stack:
                measure(bench, stack)


if __name__ == "__main__":
    main()
