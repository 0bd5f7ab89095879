"""Producers that publish as fast as they are answered, and remember what was acknowledged."""

import contextlib
import functools
import itertools
import time
from concurrent.futures import ThreadPoolExecutor

import wait
from api import message_body

PRODUCERS = 8
MOST_EACH = 20_000


@contextlib.contextmanager
def publishing(app, at_least):
    """
    Publishes until the gateway goes away. Enters once `at_least` are acknowledged. Gives their
    payloads by id, whole on leaving.
    """
    acknowledged = {}

    def produce(producer):
        with contextlib.suppress(ConnectionError), app.api.connect() as connection:
            for number in range(MOST_EACH):
                payload = b'{"producer":%d,"number":%d}' % (producer, number)
                connection.send(app.api.encode("POST", f"{app.path}/msg", message_body(payload)))
                reply = connection.reply()
                if not reply or reply.status == 503:
                    return
                assert reply.status == 202, reply.body
                acknowledged[reply.json["id"]] = payload

    with ThreadPoolExecutor(PRODUCERS) as pool:
        endings = pool.map(produce, range(PRODUCERS))
        wait.until(lambda: len(acknowledged) >= at_least, f"{at_least} acknowledgements")
        yield acknowledged
        list(endings)  # raises what a producer raised


class Steady:
    """
    Publishes for as long as it is entered, or up to `most` events, to applications in turn. As an
    SDK behind a balancer would, it repeats what fails at the next node, with the same key.
    """

    def __init__(self, nodes, apps, most=PRODUCERS * MOST_EACH):
        self.acknowledged = {}  # payloads by id
        self.waits = []  # for each acknowledgement, in seconds
        self._nodes, self._apps, self._most = nodes, apps, most
        self._numbers = itertools.count()
        self._pool = ThreadPoolExecutor(PRODUCERS)

    def __enter__(self):
        self._producers = [self._pool.submit(self._produce, each) for each in range(PRODUCERS)]
        return self

    def __exit__(self, *_):
        self._most = 0
        self._pool.shutdown()
        for producer in self._producers:
            producer.result()

    def await_more(self, count):
        """Waits for as long as they keep coming."""
        goal = min(len(self.acknowledged) + count, self._most)
        while (seen := len(self.acknowledged)) < goal:
            wait.until(lambda: len(self.acknowledged) > seen, "an acknowledgement")

    def await_end(self):
        self.await_more(self._most)

    def _produce(self, first_node):
        turns = itertools.islice(itertools.cycle(self._nodes), first_node, None)
        connection = None

        def publish(number, payload):
            nonlocal connection
            app, key = self._apps[number % len(self._apps)], {"Idempotency-Key": number}
            with contextlib.suppress(ConnectionError):
                connection = connection or next(turns).api.connect()
                connection.send(
                    app.api.encode("POST", f"{app.path}/msg", message_body(payload), key)
                )
                if (reply := connection.reply()) and reply.status != 503:
                    assert reply.status == 202, reply.body
                    return reply.json["id"]
            connection = connection and connection.close()
            return None

        while (number := next(self._numbers)) < self._most:
            payload, began = b'{"number":%d}' % number, time.monotonic()
            message = wait.until(functools.partial(publish, number, payload), "any node")
            self.acknowledged[message] = payload
            self.waits.append(time.monotonic() - began)
        if connection:
            connection.close()
