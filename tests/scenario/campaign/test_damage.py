"""A queue file with a backlog is damaged in one place after another, and started."""

import contextlib
import random
import re
from collections import Counter

import wait
from gateway import delays

PAGE = 4096


def zeros(data, chance):
    at = chance.randrange(0, len(data), PAGE)
    data[at : at + PAGE] = bytes(PAGE)


def noise(data, chance):
    at = chance.randrange(0, len(data), PAGE)
    data[at : at + PAGE] = chance.randbytes(PAGE)


def a_cut(data, chance):
    del data[chance.randrange(2, len(data)) :]


def a_flipped_bit_in_a_payload(data, chance):
    digit = chance.choice(list(re.finditer(rb'(?<="amount":)\d', data)))
    data[digit.start()] ^= 1


def test_damage(serve, file_queue, receive, seed, size, result):
    """Nothing altered is ever sent, and nothing goes missing in silence."""
    receiver, path = receive(identity=None), file_queue["queue"]["path"]
    settings = {"egress.allow_http": True, "log.level": "info", **delays("1ms")}
    gateway, chance = serve(file_queue, settings=settings), random.Random(seed)
    app = gateway.api.app(webhookUrl=receiver.url)
    endpoint = f"{app.path}/endpoint/default"
    gateway.api.call("PATCH", endpoint, {"paused": True}, expect=200)
    payloads = [b'{"amount":%d,"filler":"%s"}' % (each, b"x" * each**2) for each in range(100)]
    published = {app.publish(payload): payload for payload in payloads}
    gateway.stop()
    whole = path.read_bytes()

    def arrived():
        return {request.header("webhook-id") for request in receiver.requests}

    def outcome(damage):
        for file in path.parent.glob("queue.db*"):
            file.unlink()
        data = bytearray(whole)
        damage(data, chance)
        path.write_bytes(data)
        receiver.requests.clear()

        process = gateway.launch()
        with contextlib.suppress(AssertionError):
            gateway.adopt(process)
        if not process.running:
            gateway.process = None
            assert process.finish() == 1
            assert str(path) in process.output
            return "refused at the start"

        gateway.api.request("PATCH", endpoint, {"paused": False})
        wait.until(
            lambda: arrived() == published.keys() or " error: " in process.output,
            "every delivery, or an error",
        )
        gateway.kill()
        wait.until(lambda: receiver.open_connections == 0, "the last requests")
        for request in receiver.requests:
            assert published[request.header("webhook-id")] == request.body
        return "logged an error" if " error: " in process.output else "delivered everything"

    damages = [zeros, noise, zeros, noise, a_cut, a_flipped_bit_in_a_payload] * size(1, 50)
    outcomes = Counter(map(outcome, damages))
    result(f"{len(damages)} files: {', '.join(f'{n} {what}' for what, n in outcomes.items())}")
