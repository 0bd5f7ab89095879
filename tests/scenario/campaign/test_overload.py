"""Far more is offered than the disk can take, by thousands of clients, under a memory cap."""

import contextlib
import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import wait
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


def flood(api, app, ended, acknowledged, refusals):
    """Notes each id that is acknowledged, and the seconds that each refusal took."""
    request = api.encode("POST", f"{app.path}/msg", message_body(BURDEN))
    while not ended.is_set():
        began = time.monotonic()
        with contextlib.suppress(ConnectionError), api.connect() as connection:
            connection.send(request)
            if (reply := connection.reply()) and reply.status == 202:
                acknowledged.append(reply.json["id"])
            elif reply:
                assert (reply.status, reply.header("retry-after")) == (503, "1")
                refusals.append(time.monotonic() - began)
                ended.wait(1)


def test_overload(serve, file_queue, machine, receive, seed, size, result):
    loiterers = min(size(1500, 6000), allow_many_descriptors() // 2)
    confined = {"environment": machine.environment, "under": ["prlimit", f"--data={CAP}"]}
    gateway = serve(file_queue, settings=SETTINGS, **confined)
    traffic, app = Traffic([gateway], receive, seed, apps=1), gateway.api.app()
    seconds, ended, arrivals = size(2, 80), threading.Event(), traffic.ledger.arrivals
    acknowledged, refusals, peaks = [], [], []

    def throttle(rate):
        traffic.client.insist("PATCH", "/app/shop-0", {"throttleRate": rate})

    throttle(20)  # so that this backlog lasts through the flood
    traffic.publish_batch(traffic.client, size(200, 1000))

    with ThreadPoolExecutor(FLOODERS) as pool, contextlib.ExitStack() as stack:
        loiter(stack, gateway.api, app, loiterers)
        stack.enter_context(traffic.flowing(rate=20))
        stack.enter_context(machine.having(sync_ms=300))
        stack.callback(ended.set)
        arguments = gateway.api, app, ended, acknowledged, refusals
        floods = [pool.submit(flood, *arguments) for _ in range(FLOODERS)]
        wait.until(lambda: refusals, "a refusal")
        before = len(arrivals)
        for _ in range(2):
            time.sleep(seconds / 2)
            peaks.append(gateway.process.memory("VmHWM") // MIB)
        delivered = wait.until(lambda: len(arrivals) - before, "a delivery meanwhile")
    for each in floods:
        each.result()
    throttle(None)

    result(
        f"{seconds} s beside {loiterers} idle or slow connections: {len(acknowledged)} taken, "
        f"{len(refusals)} refused in a median of {1000 * statistics.median(refusals):.0f} ms, "
        f"{delivered} requests delivered meanwhile; a peak of {peaks[0]} MiB halfway and of "
        f"{peaks[1]} MiB at the end; {traffic.verify()}"
    )
    stored = {message["id"] for message in traffic.client.list(f"{app.path}/msg")}
    assert stored >= set(acknowledged)
    assert peaks[1] <= size(CAP // MIB, peaks[0] + 16)
