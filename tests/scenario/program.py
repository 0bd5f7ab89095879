"""Runs the `hookgate` of an installed tree, with an environment that the test alone decides."""

import json
import os
import re
import resource
import secrets
import shlex
import signal
import subprocess
import tempfile
from pathlib import Path

import wait

SANITIZER_REPORT = re.compile(r"Sanitizer|runtime error:")


class Install:
    def __init__(self, prefix):
        self.prefix = Path(prefix).resolve()
        self.program = self.prefix / "bin/hookgate"
        self.plugins = self.prefix / "lib/hookgate"
        self.token = secrets.token_hex(16)
        assert self.program.exists(), f"{self.program} is missing: run `make stage`"

    def configuration(self, files, settings=None):
        """Arguments that read `files`, each a path or a shipped file's name, then `settings`."""
        arguments = []
        for file in files:
            shipped = self.prefix / f"etc/hookgate/{file}.yaml"
            arguments += ["-c", file if isinstance(file, Path) else shipped]
        # A staged tree is not where the program was built to look for its plugins.
        for key, value in {"plugin_dirs": [self.plugins], **(settings or {})}.items():
            arguments += ["--set", f"{key}={json.dumps(value, default=str)}"]
        return arguments

    def start(self, arguments, folder, environment=None, under=()):
        """A variable whose value is None is left unset. `under` is a command such as prlimit."""
        sanitizers = {name: value for name, value in os.environ.items() if "SAN_" in name}
        variables = {**sanitizers, "HOOKGATE_TOKEN": self.token, **(environment or {})}
        variables = {name: value for name, value in variables.items() if value is not None}
        return Process([*under, self.program, *arguments], folder, variables)


class Process:
    """A child whose output and errors go to one file, so that it never blocks on a pipe."""

    def __init__(self, command, folder, environment=None):
        with tempfile.NamedTemporaryFile(dir=folder, suffix=".log", delete=False) as log:
            self._log = Path(log.name)
            self._child = subprocess.Popen(
                command,
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        self.pid = self._child.pid

    @property
    def output(self):
        return self._log.read_text(errors="replace")

    @property
    def running(self):
        return self._child.poll() is None

    def says(self, pattern):
        """Waits for output that matches, and returns the match."""

        def said():
            running = self.running
            match = re.search(pattern, self.output)
            assert match or running, f"it ended without saying {pattern!r}:\n{self.output}"
            return match

        return wait.until(said, f"{pattern!r} in {self._log}")

    def signal(self, number):
        self._child.send_signal(number)

    def freeze(self):
        """Returns once every thread has stopped. SIGCONT thaws it."""
        self.signal(signal.SIGSTOP)
        os.waitid(os.P_PID, self.pid, os.WSTOPPED)

    def finish(self):
        """Waits for its end, and returns the exit status."""
        try:
            wait.until(lambda: not self.running, f"the end of the writer of {self._log}")
        finally:
            self._child.kill()
        assert not SANITIZER_REPORT.search(self.output), self.output
        return self._child.returncode

    def stop(self):
        self.signal(signal.SIGTERM)
        assert self.finish() == 0, self.output[-4000:]

    def kill(self):
        self.signal(signal.SIGKILL)
        assert self.finish() == -signal.SIGKILL, self.output[-4000:]

    @property
    def descriptors(self):
        return len(os.listdir(f"/proc/{self.pid}/fd"))

    def memory(self, field="VmRSS"):
        return memory_of(self.pid, field)


def compile_library(source, path, *options):
    compiler = [*shlex.split(os.environ.get("CC", "cc")), "-shared", "-fPIC", "-x", "c", "-"]
    subprocess.run([*compiler, *options, "-o", path], input=source, text=True, check=True)
    return path


def allow_many_descriptors():
    """For this process. Returns how many."""
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    return most


def memory_of(pid, field):
    """In bytes. VmRSS is what it holds now, and VmHWM its peak."""
    found = re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    if not found:
        raise ProcessLookupError(f"process {pid} is ending, and has given up its memory")
    return 1024 * int(found[1])
