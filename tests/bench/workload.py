"""Publishing a number of events to a sender, and checking and timing what reaches the receiver."""

import statistics
import subprocess
import time
from collections import Counter
from dataclasses import dataclass

import signatures
from api import message_body
from servers import Meter


@dataclass(frozen=True)
class Workload:
    applications: int = 100
    endpoints: int = 1  # of each application
    payload_size: int = 1024
    connections: int = 64
    rate: int = 0  # requests a second; 0 is as fast as they are answered
    target: str = "hook"  # the path at the receiver
    own_origins: bool = False  # each application's endpoints have a host name to themselves


@dataclass
class Figures:
    """A row leaves out those that it does not measure."""

    rate: float | None = None  # deliveries a second, from the first request to the last arrival
    cpu: float | None = None  # microseconds a delivery
    store_cpu: float | None = None  # of those, in a store that is a process of its own
    memory: float | None = None  # MiB at the peak
    settled: float | None = None  # MiB, some seconds after a start
    p50: float | None = None  # milliseconds from a request to its delivery's arrival
    p99: float | None = None
    ready: float | None = None  # milliseconds from the start of the process


def payload_of(size):
    return b'{"text":"' + b"x" * (size - 11) + b'"}'


def batch_body(apps, payload, **fields):
    """A message for each of the applications."""
    entries = (message_body(payload, app=app, **fields) for app in apps)
    return b'{"messages":[' + b",".join(entries) + b"]}"


def post(bench, api, paths, body, count, connections=64, rate=0):
    """POSTs `count` times. Returns a line for each id in the replies, with its request's time."""
    numbers = map(str, (connections, count, rate))
    return subprocess.run(
        [bench.load, api.url.removeprefix("http://"), *numbers, *(f"/api/v1{it}" for it in paths)],
        input=body.decode(),
        env={"TOKEN": api.token},
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    ).stdout


class Producer:
    """It publishes one event a request."""

    def __init__(self, bench, sender, workload):
        """Creates the applications. The first one's deliveries are the sample."""
        self._bench, self._sender, self._workload = bench, sender, workload
        self._secret = signatures.new_secret()
        self._payload = payload_of(workload.payload_size)
        self._endpoints = []
        self._apps = (
            ["none"] if sender.relays else list(map(self._create, range(workload.applications)))
        )

    def publish(self, count):
        return self._measure(count, lambda: self._send(count))

    def _measure(self, count, act):
        """`act` makes `count` events arrive, and returns what _send() gave for them."""
        meter, store_meter = Meter(self._sender.pids), Meter(self._sender.pids[1:])
        receipt = act()
        arrivals = self._bench.sink.arrivals(count * self._workload.endpoints)
        cpu_seconds, peak_bytes = meter.cpu_seconds(), meter.peak_bytes()
        store_seconds = store_meter.cpu_seconds()

        sent = self._times_sent(receipt)
        assert len(sent) == count, "an id was acknowledged twice"
        expected = dict.fromkeys(sent, self._workload.endpoints)
        assert Counter(name for name, _ in arrivals) == expected, "events were lost or repeated"
        if not self._sender.relays:
            self._verify(self._bench.sink.samples())

        seconds = max(at for _, at in arrivals) - min(sent.values())
        latencies = statistics.quantiles([1000 * (at - sent[name]) for name, at in arrivals], n=100)
        return Figures(
            rate=len(arrivals) / seconds,
            cpu=1e6 * cpu_seconds / len(arrivals) if self._sender.pids else None,
            store_cpu=1e6 * store_seconds / len(arrivals) if self._sender.pids[1:] else None,
            memory=peak_bytes / 2**20 if self._sender.pids else None,
            p50=latencies[49],
            p99=latencies[98],
        )

    def _create(self, number):
        app, sink = self._sender.api.app(), self._bench.sink
        origin = sink.origin(number) if self._workload.own_origins else sink.address
        url = f"https://{origin}/{self._workload.target if number else 'sample'}"
        for _ in range(self._workload.endpoints):
            self._endpoints.append(f"{app.path}/endpoint/{app.endpoint(url, secret=self._secret)}")
        return app.id

    def _send(self, count):
        paths = [f"/app/{app}/msg?with_content=false" for app in self._apps]
        return self._post(paths, message_body(self._payload), count)

    def _post(self, paths, body, count):
        load = self._workload
        return post(self._bench, self._sender.api, paths, body, count, load.connections, load.rate)

    def _times_sent(self, receipt):
        """Unix times by message id, from what _send() returned."""
        return {name: int(at) / 1000 for name, at in map(str.split, receipt.splitlines())}

    def _verify(self, samples):
        assert samples, "nothing reached the sample"
        for request in samples:
            assert request.body == self._payload, "a payload was altered"
            assert signatures.verifies("standard", self._secret, request), "a signature is wrong"


class BatchProducer(Producer):
    """A request has one event for each application, so the count is rounded up."""

    def publish(self, count):
        return super().publish(count + -count % len(self._apps))

    def _send(self, count):
        body = batch_body(self._apps, self._payload)
        return self._post(["/batch"], body, count // len(self._apps))


class BacklogProducer(BatchProducer):
    """It publishes while the endpoints are paused. The clock starts when they are resumed."""

    def _measure(self, count, act):
        self._pause(True)
        receipt = act()

        def resume():
            self._resumed_at = time.time()
            self._pause(False)
            return receipt

        return super()._measure(count, resume)

    def _times_sent(self, receipt):
        return dict.fromkeys(super()._times_sent(receipt), self._resumed_at)

    def _pause(self, paused):
        for path in self._endpoints:
            self._sender.api.call("PATCH", path, {"paused": paused}, expect=200)
