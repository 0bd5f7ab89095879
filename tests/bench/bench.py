"""
Measures hookgate beside other senders, all on this machine, and prints the medians. CPU and memory
are the sender's and its store's, without the producer's or the receiver's. The producer publishes
as fast as it is answered, so the latencies are those of a sender at its limit.
"""

import argparse
import contextlib
import dataclasses
import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path

import senders
import sink
from certificates import Authority
from outbox import OutboxProducer
from program import Install
from workload import Producer, Workload

MAIN = Workload()


@dataclasses.dataclass(frozen=True)
class Row:
    sender: Callable
    events: int  # in a run: enough to last some seconds
    workload: Workload = MAIN
    producer: type = Producer
    prefilled: bool = False
    by_default: bool = True


ROWS = {
    "relay": Row(senders.relay, 300_000),
    "bullmq": Row(senders.bullmq, 40_000),
    "pgmq": Row(senders.pgmq, 30_000),
    "graphile": Row(senders.graphile, 10_000, by_default=False),
    "memory": Row(senders.memory, 200_000),
    "memory-prefilled": Row(senders.memory, 200_000, prefilled=True),
    "file": Row(senders.file, 200_000),
    "file-prefilled": Row(senders.file, 200_000, prefilled=True),
    "postgres": Row(senders.postgres, 100_000),
    "postgres-prefilled": Row(senders.postgres, 100_000, prefilled=True, by_default=False),
    "outbox": Row(senders.postgres, 50_000, producer=OutboxProducer),
}

COLUMNS = {
    "rate": "deliveries/s",
    "cpu": "CPU µs each",
    "store_cpu": "the store's",
    "memory": "peak MiB",
    "p50": "p50 ms",
    "p99": "p99 ms",
}


class Bench:
    """What all rows share."""

    def __init__(self, options, stack):
        self.options = options
        self.install = Install(options.build / "stage")
        self.load = options.build / "tests/bench/load"
        # Not under /tmp, which may be in memory, where a sync costs nothing.
        self.work = options.build / "bench-work"
        self.work.mkdir(exist_ok=True)
        folder = self.folder(stack)
        self.authority = Authority(folder)
        self.sink = stack.enter_context(sink.start(folder / "sink", self.authority.loopback))

    def measure(self, row):
        """Each run has a new, warmed-up sender, but those of a prefilled row share theirs."""
        runs, events = self.options.runs, self.options.events or row.events
        sittings, before = ([runs], self.options.prefill) if row.prefilled else ([1] * runs, 0)
        results = []
        for runs_in_it in sittings:
            with contextlib.ExitStack() as stack:
                sender = stack.enter_context(row.sender(self, self.folder(stack)))
                producer = row.producer(self, sender, row.workload)
                producer.publish(max(before, events // 10, 2))
                results += [producer.publish(events) for _ in range(runs_in_it)]
        return results

    def folder(self, stack):
        return Path(stack.enter_context(tempfile.TemporaryDirectory(dir=self.work)))


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join(ROWS))
    parser.add_argument("--build", type=Path, required=True, help="where `make bench` was run")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--events", type=int, help="in each run (default: the row's own)")
    parser.add_argument("--prefill", type=int, default=1_000_000, help="messages stored first")
    options = parser.parse_args()
    for name in set(options.rows) - ROWS.keys():
        parser.error(f"there is no row {name}; there are {', '.join(ROWS)}")
    return options


def print_line(name, cells):
    print(f"{name:<19}" + "".join(f"{cell:>14}" for cell in cells), flush=True)


def main():
    options = parse_options()
    print_line(f"median of {options.runs}", [*COLUMNS.values(), "slowest run", "fastest run"])
    with contextlib.ExitStack() as stack:
        bench = Bench(options, stack)
        for name in options.rows or [name for name, row in ROWS.items() if row.by_default]:
            runs = bench.measure(ROWS[name])
            medians = [statistics.median(getattr(run, key) for run in runs) for key in COLUMNS]
            rates = [run.rate for run in runs]
            print_line(name, [f"{value:,.0f}" for value in [*medians, min(rates), max(rates)]])


if __name__ == "__main__":
    main()
