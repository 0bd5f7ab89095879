"""Gateways that share one database. Each has a name, and sends it as its user-agent."""

import itertools
from collections import Counter

import wait
from api import Application

SLOTS = 64


def sender(request):
    return request.header("user-agent")


def through(node, app):
    """The same application, by way of this node's API."""
    return Application(node.api, app.id)


def times_sent(receiver):
    """By message id."""
    return Counter(request.header("webhook-id") for request in list(receiver.requests))


def await_all(receiver, ids, seconds=wait.PATIENCE):
    wait.until(lambda: len(receiver.requests) >= len(ids), "enough requests", seconds)
    wait.until(lambda: times_sent(receiver).keys() >= set(ids), "every message", seconds)


class Nodes:
    def __init__(self, serve, postgres, database, pool=None):
        """With a `pool`, the nodes connect through that."""
        self._serve, self._postgres, self._database = serve, postgres, database
        self._queue = (pool or postgres).queue(database)
        self._names = (f"node-{number}" for number in itertools.count(1))
        self._all = []

    def sql(self, text):
        return self._postgres.sql(self._database, f"SET search_path = hookgate; {text}")

    def transaction(self, query):
        return self._postgres.transaction(self._database, query)

    def new(self, settings=None, **options):
        """A node that has not been started."""
        name = next(self._names)
        settings = {"profiles.standard.user_agent": name, "log.level": "info", **(settings or {})}
        node = self._serve(self._queue, settings=settings, started=False, **options)
        node.name = name
        self._all.append(node)
        return node

    def start(self, count, settings=None, **options):
        """Starts them at the same moment, and returns them once the slots are shared out."""
        nodes = [self.new(settings, **options) for _ in range(count)]
        for node, process in [(node, node.launch()) for node in nodes]:
            node.adopt(process)
        self.await_balance()
        return nodes

    def await_balance(self):
        count = sum(node.process is not None for node in self._all)
        balanced = f"""SELECT count(*) = {count} AND sum(held) = {SLOTS}
                              AND max(held) = ceil({SLOTS}.0 / {count})
                       FROM (SELECT count(*) AS held FROM slots JOIN nodes ON id = node
                             GROUP BY node) shares"""
        self.await_true(balanced, "the slots to be shared out")

    def await_true(self, query, what, seconds=wait.PATIENCE):
        """The server does most of the looking, which costs less than a psql for each look."""
        looks = f"""DO $$ BEGIN FOR i IN 1..50 LOOP
                        EXIT WHEN ({query}); PERFORM pg_sleep(0.02);
                    END LOOP; END $$; {query}"""
        wait.until(lambda: self.sql(looks) == "t", what, seconds)

    def await_idle(self, seconds=wait.PATIENCE):
        self.await_true("SELECT NOT EXISTS (TABLE jobs)", "every job to be done", seconds)

    def app_of(self, node, probe, **fields):
        """A new application that this node sends for, as shown by a message to `probe`."""
        for _ in range(100):
            app = node.api.app(**fields)
            app.settled(app.publish(webhookUrl=probe.url))
            if sender(probe.requests[-1]) == node.name:
                return app
        raise AssertionError(f"{node.name} sends for no application")
