"""Far more is offered than the disk can take, by thousands of clients, under a memory cap."""

import contextlib
import statistics
import time
from concurrent.futures import ThreadPoolExecutor

from api import message_body
from program import allow_many_descriptors
from traffic import SETTINGS, Traffic

MIB = 1 << 20
CAP = 384 * MIB
FLOODERS, BURDEN = 300, b'{"filler":"%s"}' % (b"x" * 500_000)


def loiter(stack, api, app, count):
    """Opens connections that say nothing, stop in a head, stop before a body, or never read."""
    listing = api.encode("GET", "/app")
    head = app.portal().encode("POST", f"{app.path}/endpoint", headers={"Content-Length": 60_000})
    openings = [b"", listing[:-2] + b"X: " + b"x" * 8000, head, listing * 3]
    for number in range(count):
        connection = stack.enter_context(api.connect())
        with contextlib.suppress(ConnectionError):
            connection.send(openings[number % len(openings)])


def flood(api, app, until):
    """Returns the ids acknowledged, and for each refusal the seconds that it took."""
    request = api.encode("POST", f"{app.path}/msg", message_body(BURDEN))
    ids, refusals = [], []
    while time.monotonic() < until:
        began = time.monotonic()
        with contextlib.suppress(ConnectionError), api.connect() as connection:
            connection.send(request)
            if (reply := connection.reply()) and reply.status == 202:
                ids.append(reply.json["id"])
            elif reply:
                assert (reply.status, reply.header("retry-after")) == (503, "1")
                refusals.append(time.monotonic() - began)
                time.sleep(1)
    return ids, refusals


def test_overload(serve, file_queue, machine, receive, seed, size, result):
    most = allow_many_descriptors()
    gateway = serve(
        file_queue,
        settings=SETTINGS,
        environment=machine.environment,
        under=["prlimit", f"--data={CAP}"],
    )
    traffic, app = Traffic([gateway], receive, seed, apps=2), gateway.api.app()
    seconds, loiterers, memory = size(4, 40), min(size(1500, 6000), most // 2), []

    with contextlib.ExitStack() as stack, ThreadPoolExecutor(FLOODERS) as pool:
        loiter(stack, gateway.api, app, loiterers)
        stack.enter_context(traffic.flowing(rate=20))
        stack.enter_context(machine.having(sync_ms=1000))
        until = time.monotonic() + seconds
        floods = [pool.submit(flood, gateway.api, app, until) for _ in range(FLOODERS)]
        while time.monotonic() < until:
            time.sleep(0.1)
            memory.append(gateway.process.memory() / MIB)
        delivered = len(traffic.ledger.arrivals)
        machine.state.sync_ms = 0

    acknowledged = [message for each in floods for message in each.result()[0]]
    refusals = [seconds for each in floods for seconds in each.result()[1]]
    stored = {message["id"] for message in traffic.client.list(f"{app.path}/msg")}
    halves = memory[: len(memory) // 2], memory[len(memory) // 2 :]
    result(
        f"{seconds} s beside {loiterers} idle or slow connections: {len(acknowledged)} taken, "
        f"{len(refusals)} refused in a median of {1000 * statistics.median(refusals):.0f} ms, "
        f"{delivered} requests delivered meanwhile; peaks of {max(halves[0]):.0f} MiB in the "
        f"first half and {max(halves[1]):.0f} MiB in the second; {traffic.verify()}"
    )
    assert stored >= set(acknowledged)
    assert delivered > 0
    assert max(halves[1]) <= max(halves[0]) + size(64, 16)
