"""A disk and a clock for one gateway, which fail when they are told to. machine.c does the work."""

import contextlib
import ctypes
import mmap
import os
from pathlib import Path

from program import compile_library

BLOCK = 4096
FILES = ["queue.db", "queue.db-wal", "queue.db-journal"]
DIRTY_MAP = len(FILES) << 20


class State(ctypes.Structure):
    _fields_ = tuple(
        (name, ctypes.c_int64)
        for name in [
            "clock_offset_s",
            "write_error",  # an errno, as are the next three
            "growth_error",
            "sync_error",
            "database_sync_error",
            "sync_ms",
            "skips_syncs",
            "faults",
            "syncs",
        ]
    )


def build_machine(folder):
    source = Path(__file__).with_suffix(".c").read_text()
    return compile_library(source, folder / "machine.so", "-D_GNU_SOURCE", "-O1")


class Machine:
    def __init__(self, library, folder):
        """Pass `environment` to a gateway whose queue, if it is a file, is queue.db in `folder`."""
        self._folder = folder
        with open(folder / "machine", "w+b") as file:
            file.truncate(ctypes.sizeof(State) + DIRTY_MAP)
            self._shared = mmap.mmap(file.fileno(), 0)
        self.state = State.from_buffer(self._shared)
        self.environment = {
            "LD_PRELOAD": library,
            "MACHINE_STATE": folder / "machine",
            "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
        }

    @contextlib.contextmanager
    def having(self, **state):
        before = {name: getattr(self.state, name) for name in state}
        try:
            for name, value in state.items():
                setattr(self.state, name, value)
            yield
        finally:
            for name, value in before.items():
                setattr(self.state, name, value)

    def lose_power(self, survives=lambda: False):
        """Once the gateway is dead. Each block that was not synced is lost, unless survives()."""
        for name in FILES:
            cached, image = self._folder / name, self._folder / f"{name}.synced"
            if cached.exists():
                image.touch()
                self._revert(cached, image, survives)
        (self._folder / "queue.db-shm").unlink(missing_ok=True)
        self._shared[-DIRTY_MAP:] = bytes(DIRTY_MAP)

    @staticmethod
    def _revert(cached, image, survives):
        with open(cached, "r+b", 0) as cache, open(image, "r+b", 0) as disk:
            both = cache.fileno(), disk.fileno()
            size = (cached if survives() else image).stat().st_size
            for file in both:
                os.ftruncate(file, size)
            for at in range(0, size, BLOCK):
                new, old = (os.pread(file, BLOCK, at) for file in both)
                if new != old:
                    os.pwrite(*((both[1], new) if survives() else (both[0], old)), at)
