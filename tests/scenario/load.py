"""Producers that publish until the gateway goes away, and remember what it acknowledged."""

import contextlib
from concurrent.futures import ThreadPoolExecutor

import wait
from api import message_body

PRODUCERS = 8
MOST_EACH = 20_000


@contextlib.contextmanager
def publishing(app, at_least):
    """Enters once `at_least` are acknowledged. Gives their payloads by id, whole on leaving."""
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
