"""What SQLite does with payloads and nothing else: the limit for large ones on the file queue."""

import contextlib
import sqlite3
import time

from workload import Figures, payload_of


def insert(folder, workload, count):
    """Each synced commit holds a payload from every connection, as a group commit could."""
    rows = [(payload_of(workload.payload_size),)] * workload.connections
    commits = -(-count // len(rows))
    with contextlib.closing(sqlite3.connect(folder / "bare.db")) as database:
        database.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE payloads (content)"
        )
        begun = time.monotonic()
        for _ in range(commits):
            with database:
                database.executemany("INSERT INTO payloads VALUES (?)", rows)
        return Figures(rate=commits * len(rows) / (time.monotonic() - begun))
