"""The rows of the table. Each kind of row yields the figures of one run after another."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, replace

import bare
import senders
import starting
from outbox import OutboxProducer
from workload import BacklogProducer, BatchProducer, Producer, Workload

LONGEST_WARM_UP = 150_000

MAIN = Workload()
STEADY = Workload(rate=1000)
BATCHES = Workload(connections=4)
LARGE = Workload(payload_size=16 * 1024)
HUGE = Workload(payload_size=256 * 1024)


@dataclass(frozen=True)
class Sending:
    """
    Each run has a new sender, which has first done the same work unmeasured: its connections are
    then made, its code is compiled, and a bounded queue has claimed its memory.
    """

    sender: Callable
    events: int  # in a run: enough to last some seconds
    workload: Workload = MAIN
    producer: type = Producer

    def runs(self, bench):
        events = bench.scaled(self.events)
        while True:
            with bench.folder() as folder, self.sender(bench, folder) as sender:
                producer = self.producer(bench, sender, self.workload)
                producer.publish(min(events, bench.scaled(LONGEST_WARM_UP)))
                figures = producer.publish(events)
            yield figures


@dataclass(frozen=True)
class Prefilled:
    """The runs share one sender, which has first delivered `stored` events."""

    sender: Callable
    events: int
    stored: int

    def runs(self, bench):
        step = bench.scaled(self.stored // 10)
        with bench.folder() as folder, self.sender(bench, folder) as sender:
            producer = Producer(bench, sender, MAIN)
            for _ in range(10):
                producer.publish(step)
            while True:
                yield producer.publish(bench.scaled(self.events))


@dataclass(frozen=True)
class Inserting:
    events: int
    workload: Workload

    def runs(self, bench):
        while True:
            with bench.folder() as folder:
                figures = bare.insert(folder, self.workload, bench.scaled(self.events))
            yield figures


@dataclass(frozen=True)
class Starting:
    endpoints: int = 0
    pending: int = 0

    def runs(self, bench):
        with bench.folder() as folder, senders.file(bench, folder) as sender:
            if self.endpoints:
                sizes = bench.scaled(self.endpoints), bench.scaled(self.pending)
                starting.fill(bench, sender.api, *sizes)
            while True:
                yield starting.restart(sender.gateway)


def measure(bench, row):
    with contextlib.closing(row.runs(bench)) as runs:
        return [next(runs) for _ in range(bench.options.runs)]


ROWS = {
    "relay": Sending(senders.relay, 200_000),
    "bullmq": Sending(senders.bullmq, 30_000),
    "pgmq": Sending(senders.pgmq, 25_000),
    "memory": Sending(senders.memory, 150_000),
    "file": Sending(senders.file, 150_000),
    "postgres": Sending(senders.postgres, 80_000),
    "outbox": Sending(senders.postgres, 50_000, producer=OutboxProducer),
    "batch": Sending(senders.file, 150_000, BATCHES, BatchProducer),
    "fan-out": Sending(senders.file, 20_000, replace(MAIN, endpoints=10)),
    "file-steady": Sending(senders.file, 5000, STEADY),
    "postgres-steady": Sending(senders.postgres, 5000, STEADY),
    "origins": Sending(senders.file, 150_000, Workload(applications=2000, own_origins=True)),
    "slow": Sending(senders.file, 150_000, Workload(applications=1000, target="slow")),
    "relay-16k": Sending(senders.relay, 60_000, LARGE),
    "memory-16k": Sending(senders.memory, 60_000, LARGE),
    "sqlite-16k": Inserting(30_000, LARGE),
    "file-16k": Sending(senders.file, 30_000, LARGE),
    "relay-256k": Sending(senders.relay, 8000, HUGE),
    "memory-256k": Sending(senders.memory, 4000, HUGE),
    "sqlite-256k": Inserting(3000, HUGE),
    "file-256k": Sending(senders.file, 3000, HUGE),
    "file-prefilled": Prefilled(senders.file, 150_000, stored=5_000_000),
    "backlog": Sending(senders.file, 1_000_000, BATCHES, BacklogProducer),
    "idle": Starting(),
    "start": Starting(endpoints=100_000, pending=1_000_000),
}

# These are run only when they are named.
MORE_ROWS = {
    "graphile": Sending(senders.graphile, 10_000),
    "postgres-prefilled": Prefilled(senders.postgres, 80_000, stored=1_000_000),
    "server": Sending(senders.server, 5000),
}
