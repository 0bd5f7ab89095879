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
    """
    What some processes and their children use from now on. Any of them may end at any moment, as a
    Postgres backend does some time after its client has gone.
    """

    def __init__(self, pids):
        self._roots = set(pids)
        self._ticks_before = sum(self._ask_each(_ticks))
        self._ask_each(_reset_peak)

    def cpu_seconds(self):
        return (sum(self._ask_each(_ticks)) - self._ticks_before) / os.sysconf("SC_CLK_TCK")

    def peak_bytes(self):
        """A sum of peaks, so memory that the processes share counts in each."""
        return sum(self._ask_each(lambda pid: memory_of(pid, "VmHWM")))

    def _ask_each(self, question):
        answers = []
        for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                if self._roots & {pid, int(_statistics(pid)[1])}:
                    answers.append(question(pid))
        return answers


def _statistics(pid):
    """The fields that follow its name: its state, its parent, and so on."""
    return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()


def _ticks(pid):
    """Its user and system time, with that of its children which have ended."""
    return sum(map(int, _statistics(pid)[11:15]))


def _reset_peak(pid):
    try:
        Path(f"/proc/{pid}/clear_refs").write_text("5")
    except PermissionError:
        memory_of(pid, "VmHWM")  # raises if it is ending, which is when its files pass to root
        raise
