"""Producers that call hookgate.publish(), a transaction for each event. They are pgbench's."""

import subprocess

from postgres import find_program
from workload import Producer

SCRIPT = r"""
\set turn :turn + 1
\set app (:client_id + :turn) % {count} + 1
SELECT hookgate.publish(('{{{apps}}}'::text[])[:app], 'charge.paid', '{payload}');
"""


class OutboxProducer(Producer):
    def publish(self, count):
        """Each connection publishes as many as any other, so the count is rounded up."""
        return super().publish(count + -count % self._workload.connections)

    def _send(self, count):
        clients = self._workload.connections
        script = SCRIPT.format(
            count=len(self._apps), apps=",".join(self._apps), payload=self._payload.decode()
        )
        options = [f"--client={clients}", f"--transactions={count // clients}", "--define=turn=-1"]
        self._run(
            "pgbench", "--no-vacuum", "--protocol=prepared", "--file=-", *options, text=script
        )
        return count

    def _times_sent(self, receipt):
        """pgbench keeps no results, so these are the newest messages that were stored."""
        query = f"""SELECT id || ' ' || created_ms FROM hookgate.messages
                    ORDER BY sequence DESC LIMIT {receipt}"""
        return super()._times_sent(self._run("psql", "-XqAt", text=query))

    def _run(self, program, *options, text):
        command = [find_program(program), *options, self._sender.database]
        return subprocess.check_output(command, input=text, text=True)
