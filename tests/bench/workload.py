"""Publishing a number of events to a sender, and checking and timing what reaches the receiver."""

import statistics
import subprocess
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


@dataclass
class Figures:
    rate: float  # deliveries a second, from the first request to the last arrival
    cpu: float  # microseconds a delivery
    store_cpu: float  # of those, in a store that is a process of its own
    memory: float  # MiB at the peak
    p50: float  # milliseconds from a request to its delivery's arrival
    p99: float


class Producer:
    def __init__(self, bench, sender, workload):
        """Creates the applications. The first one's deliveries are the sample."""
        self._bench, self._sender, self._workload = bench, sender, workload
        self._secret = signatures.new_secret()
        self._payload = b'{"text":"' + b"x" * (workload.payload_size - 11) + b'"}'
        targets = ["sample"] + ["hook"] * (workload.applications - 1)
        self._apps = ["none"] if sender.relays else list(map(self._create, targets))

    def publish(self, count):
        meter, store_meter = Meter(self._sender.pids), Meter(self._sender.pids[1:])
        receipt = self._send(count)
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
            cpu=1e6 * cpu_seconds / len(arrivals),
            store_cpu=1e6 * store_seconds / len(arrivals),
            memory=peak_bytes / 2**20,
            p50=latencies[49],
            p99=latencies[98],
        )

    def _create(self, target):
        app = self._sender.api.app()
        for _ in range(self._workload.endpoints):
            app.endpoint(f"https://{self._bench.sink.address}/{target}", secret=self._secret)
        return app.id

    def _send(self, count):
        api = self._sender.api
        sizes = [str(self._workload.connections), str(count)]
        paths = [f"/api/v1/app/{app}/msg?with_content=false" for app in self._apps]
        return subprocess.run(
            [self._bench.load, api.url.removeprefix("http://"), *sizes, *paths],
            input=message_body(self._payload).decode(),
            env={"TOKEN": api.token},
            stdout=subprocess.PIPE,
            text=True,
            check=True,
        ).stdout

    def _times_sent(self, receipt):
        """Unix times by message id, from what _send() returned."""
        return {name: int(at) / 1000 for name, at in map(str.split, receipt.splitlines())}

    def _verify(self, samples):
        assert samples, "nothing reached the sample"
        for request in samples:
            assert request.body == self._payload, "a payload was altered"
            assert signatures.verifies("standard", self._secret, request), "a signature is wrong"
