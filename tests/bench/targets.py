"""What hookgate is meant to reach. A target is judged if the rows that it names were run."""

# A row's rate is at least so many times another's.
RATES = [
    ("file", 5, "bullmq"),
    ("file", 1 / 3, "relay"),
    ("memory", 6, "bullmq"),
    ("postgres", 4, "pgmq"),
    ("outbox", 4, "pgmq"),
    ("batch", 7, "bullmq"),
    ("fan-out", 7, "bullmq"),
    ("origins", 0.7, "file"),
    ("slow", 0.7, "file"),
    ("memory-16k", 0.5, "relay-16k"),
    ("memory-256k", 0.5, "relay-256k"),
    ("file-16k", 0.6, "sqlite-16k"),
    ("file-256k", 0.6, "sqlite-256k"),
    ("file-prefilled", 0.7, "file"),
    ("backlog", 0.7, "file"),
]

# A row's figure is at most this.
LIMITS = [
    ("file-steady", "p99", 5),
    ("postgres-steady", "p99", 15),
    ("idle", "memory", 25),
    ("file", "memory", 100),
    ("backlog", "memory", 100),
    ("start", "memory", 100 + 100_000 / 1024),
    ("start", "settled", 25 + 100_000 / 1024),
    ("start", "ready", 2000),
]


def judge(medians):
    """Yields, for each target, whether it was met and the figures in words."""
    for name, least, other in RATES:
        if name in medians and other in medians:
            ratio = medians[name].rate / medians[other].rate
            yield ratio >= least, f"{name}: {ratio:.2f} x {other}, for at least {least:.2g}"
    for name, figure, most in LIMITS:
        if name in medians:
            value = getattr(medians[name], figure)
            yield value <= most, f"{name}: {figure} {value:,.0f}, for at most {most:,.0f}"
