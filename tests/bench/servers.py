"""Starting other people's servers on loopback, and reading what any process has used."""

import contextlib
import os
import shutil
import signal
from pathlib import Path

import wait
from program import Process, memory_of

NGINX = """
load_module /usr/lib/nginx/modules/ngx_http_echo_module.so;
daemon off;
master_process off;
pid nginx.pid;
events {{ worker_connections 16384; }}
http {{
    access_log off;
    keepalive_requests 1000000000;
    keepalive_timeout 1h;
    client_body_buffer_size 1m;
    proxy_http_version 1.1;
    client_body_temp_path temp;
    fastcgi_temp_path temp;
    proxy_temp_path temp;
    scgi_temp_path temp;
    uwsgi_temp_path temp;
    {http}
}}
"""


def tool(name):
    found = shutil.which(name) or shutil.which(name, path="/usr/sbin")
    if not found:
        raise SystemExit(f"{name} is missing: run scripts/install-packages bench")
    return found


@contextlib.contextmanager
def running(command, folder, environment=None):
    process = Process(command, folder, environment)
    try:
        yield process
    finally:
        process.signal(signal.SIGTERM)
        process.finish()


@contextlib.contextmanager
def nginx(folder, http):
    """One process, with `http` in its http block."""
    folder.mkdir()
    (folder / "nginx.conf").write_text(NGINX.format(http=http))
    with running([tool("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"], folder) as it:
        # It writes this file once it listens.
        wait.until(lambda: (folder / "nginx.pid").exists() or not it.running, "nginx")
        assert it.running, it.output
        yield it


class Meter:
    """What some processes and their children use from now on."""

    def __init__(self, pids):
        self._roots = set(pids)
        self._ticks_before = sum(self._ticks().values())
        for pid in self._ticks():
            Path(f"/proc/{pid}/clear_refs").write_text("5")  # resets the peak

    def cpu_seconds(self):
        return (sum(self._ticks().values()) - self._ticks_before) / os.sysconf("SC_CLK_TCK")

    def peak_bytes(self):
        """A sum of peaks, so memory that the processes share counts in each."""
        return sum(memory_of(pid, "VmHWM") for pid in self._ticks())

    def _ticks(self):
        """User and system time by process, with that of its children which have ended."""
        ticks = {}
        for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
                if self._roots & {pid, int(fields[1])} and fields[0] != "Z":
                    ticks[pid] = sum(map(int, fields[11:15]))
        return ticks
