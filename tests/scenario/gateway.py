"""
A running `hookgate serve`. It learns of names only from a hosts file and a resolver that belong to
the test, so it can find nothing but loopback.
"""

import logging
import re
import signal

import wait
from api import Api

# The shipped file of each profile.
FILES = {"standard": "hookgate", "chargefy": "chargefy", "a55": "a55"}


def delays(*waits, profile="standard"):
    """Settings that replace a profile's waits between attempts, and nothing else of it."""
    return {f"profiles.{profile}.retry.delays": waits}


class Gateway:
    def __init__(self, install, folder, resolver, files, settings, **options):
        """`options` are those of Install.start()."""
        hosts = folder / "hosts"
        hosts.touch()
        confinement = {
            "api.listen": "127.0.0.1:0",
            "egress.hosts_file": hosts,
            "egress.resolvers": [resolver.address],
        }
        arguments = ["serve", *install.configuration(files, {**settings, **confinement})]
        self._launch = lambda: install.start(arguments, folder, **options)
        self._logs = []
        self.api = Api(None, install.token)
        self.process = None

    def launch(self):
        """Starts the process, and does not wait. For a start that is meant to fail."""
        return self._launch()

    def start(self):
        """After stop() or kill() too: `api` and its applications then follow the new port."""
        self.adopt(self.launch())

    def adopt(self, process):
        """Waits for what launch() returned to be ready."""
        self.process = process
        self.api.url = self.process.says(r'ready on ([^\s"]+).*\n')[1]

    def stop(self):
        self.process.stop()
        self._ended()

    def kill(self):
        self.process.kill()
        self._ended()

    def restart(self):
        self.stop()
        self.start()

    def reload(self):
        """Sends SIGHUP, and returns what it logs, up to its verdict."""
        start = len(self.process.output)
        self.process.signal(signal.SIGHUP)
        verdict = re.compile(r"(?s).*(reloaded the|cannot reload).*\n")
        return wait.until(lambda: verdict.match(self.process.output[start:]), "a reload")[0]

    def close(self):
        """Whatever the test did, the gateway must stop cleanly and must have logged no secret."""
        if self.process:
            self.stop()
        log = "".join(self._logs)
        # A short one is a test's bad input, and could be there by chance.
        leaked = [secret for secret in self.api.secrets if len(secret) >= 12 and secret in log]
        assert not leaked, log

    def _ended(self):
        self._logs.append(self.process.output)
        logging.info("%s", self._logs[-1][-3000:])  # pytest shows it if the test fails
        self.process = None
