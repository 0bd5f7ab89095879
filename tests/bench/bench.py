"""
Measures hookgate beside other senders, all on this machine, and prints the medians. CPU and memory
are the sender's and its store's, without the producer's or the receiver's. But for the steady rows,
the producer publishes as fast as it is answered, so the latencies are of a sender at its limit.
"""

import argparse
import contextlib
import resource
import statistics
import tempfile
from pathlib import Path

import rows
import sink
import targets
from certificates import Authority, Identity
from program import Install
from workload import Figures

COLUMNS = {
    "rate": "deliveries/s",
    "cpu": "CPU µs each",
    "store_cpu": "the store's",
    "memory": "peak MiB",
    "settled": "settled MiB",
    "p50": "p50 ms",
    "p99": "p99 ms",
    "ready": "ready ms",
}


class Bench:
    """What all rows share."""

    def __init__(self, options, stack, certificate=None):
        # For nginx, which inherits the limit and holds thousands of connections.
        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
        self.options = options
        self.install = Install(options.build / "stage")
        self.load = options.build / "tests/bench/load"
        # Not under /tmp, which may be in memory, where a sync costs nothing.
        self.work = options.build / "bench-work"
        self.work.mkdir(exist_ok=True)
        folder = stack.enter_context(self.folder())
        if certificate:
            identity = Identity(*certificate)
            self.trusted = identity.cert
        else:
            authority = Authority(folder)
            identity, self.trusted = authority.loopback, authority.cert
        self.identity = identity
        self.sink = stack.enter_context(sink.start(folder / "sink", identity))

    @contextlib.contextmanager
    def folder(self):
        with tempfile.TemporaryDirectory(dir=self.work) as name:
            yield Path(name)

    def scaled(self, count):
        return max(round(count * self.options.scale), 2)


def parse_options(known):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join(known))
    parser.add_argument("--build", type=Path, required=True, help="where `make bench` was run")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--scale", type=float, default=1, help="of every row's numbers of events")
    server = parser.add_argument_group("the row `server`, with its token in SERVER_TOKEN")
    server.add_argument("--server", metavar="URL", help="on loopback, with the same API")
    server.add_argument("--pids", type=int, nargs="+", default=[], help="its own, then its store's")
    server.add_argument(
        "--certificate",
        type=lambda name: Path(name).resolve(),
        nargs=2,
        metavar=("CERT", "KEY"),
        help="for the receiver: self-signed, for 127.0.0.1, and trusted by the server",
    )
    options = parser.parse_args()
    for name in set(options.rows) - known.keys():
        parser.error(f"there is no row {name}; there are {', '.join(known)}")
    return options


def median_of(runs):
    columns = {key: [getattr(run, key) for run in runs] for key in COLUMNS}
    return Figures(**{key: statistics.median(it) for key, it in columns.items() if None not in it})


def print_line(name, cells):
    print(f"{name:<19}" + "".join(f"{cell:>13}" for cell in cells), flush=True)


def main():
    known = rows.ROWS | rows.MORE_ROWS
    options = parse_options(known)
    medians = {}
    print_line(f"median of {options.runs}", [*COLUMNS.values(), "slowest run", "fastest run"])
    with contextlib.ExitStack() as stack:
        bench = Bench(options, stack, options.certificate)
        for name in options.rows or rows.ROWS:
            runs = rows.measure(bench, known[name])
            medians[name] = median_of(runs)
            rates = [run.rate for run in runs if run.rate]
            cells = [getattr(medians[name], key) for key in COLUMNS]
            cells += [min(rates, default=None), max(rates, default=None)]
            print_line(name, ["" if cell is None else f"{cell:,.0f}" for cell in cells])
    print()
    for met, words in targets.judge(medians):
        print(f"{'met' if met else 'MISSED':<8}{words}")


if __name__ == "__main__":
    main()
