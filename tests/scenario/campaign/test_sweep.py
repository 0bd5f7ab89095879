"""With faulty-queue.c: the checker catches what is planted, and no failed call costs anything."""

import contextlib
import itertools
from pathlib import Path

import pytest

import signatures
from gateway import delays
from ledger import Arrival, Event, Ledger, Recorded
from program import compile_library
from traffic import SETTINGS, STALL, Traffic

# How far to go with each. Those called on a timer would never run out of calls.
OPERATIONS = dict.fromkeys(["commit", "finish", "fetch"], 100)
OPERATIONS |= dict.fromkeys(["read_records", "read_keys", "page_keys"], 100)
OPERATIONS |= dict.fromkeys(["scan", "list", "count", "totals", "sweep", "maintain"], 3)
OPERATIONS |= {"lease": 3, "poll": 10, "read_intake": 3}


@pytest.fixture(scope="session")
def faulty_plugin(install, tmp_path_factory):
    source = Path(__file__).with_name("faulty-queue.c").read_text()
    path = tmp_path_factory.mktemp("plugin") / "queue-faulty.so"
    return compile_library(source, path, f"-I{install.prefix}/include")


@pytest.fixture
def faulty(serve, install, faulty_plugin):
    def start(queue, fault, settings=None):
        """A fault at the start must stop it with the cause; it then starts with none."""
        real = install.plugins / f"queue-{queue['queue']['plugin']}.so"
        environment = {"FAULTY_QUEUE": real, "FAULT": fault}
        queue = {"queue": {**queue["queue"], "plugin": faulty_plugin}}
        settings = {**SETTINGS, **(settings or {})}
        gateway = serve(queue, settings=settings, environment=environment, started=False)
        gateway.first = gateway.launch()
        with contextlib.suppress(AssertionError):
            gateway.adopt(gateway.first)
        if not gateway.first.running:
            assert gateway.first.finish() == 1
            assert "a planted failure" in gateway.first.output
            environment["FAULT"] = "none 0"
            gateway.start()
        return gateway

    return start


def backlog(traffic, count):
    """Publishes to paused endpoints, and resumes them."""
    endpoints = [traffic.path(f"shop-0/{name}") for name in ("plain", "ordered")]
    for endpoint in endpoints:
        traffic.client.insist("PATCH", endpoint, {"paused": True})
    for _ in range(count):
        traffic.publish(traffic.client)
    for endpoint in endpoints:
        traffic.client.insist("PATCH", endpoint, {"paused": False})


@pytest.mark.parametrize(
    ("fault", "verdict"),
    [
        ("none 0", set()),
        ("lose 5", {"lost"}),
        ("alter 5", {"altered"}),
        ("reorder 1", {"reordered"}),
        ("repeat 5", {"duplicated"}),
    ],
)
def test_the_checker_catches_a_false_queue(faulty, file_queue, receive, fault, verdict):
    gateway = faulty(file_queue, fault)
    traffic = Traffic([gateway], receive, seed=1, apps=1)
    backlog(traffic, 30)
    if fault.startswith("reorder"):
        gateway.process.says("the fault has struck")
        traffic.audit(stall=0.5)
        traffic.publish_batch(traffic.client)  # wakes the lane, which has forgotten its head
    assert traffic.audit(stall=3 if "lost" in verdict else STALL).keys() == verdict


def test_the_checker_catches_a_wrong_key_and_a_wrong_schedule(faulty, file_queue, receive):
    gateway = faulty(file_queue, "none 0", delays(*["1ms"] * 5))
    traffic = Traffic([gateway], receive, seed=1, apps=1)
    traffic.secrets["shop-0/plain"] = [signatures.new_secret()]
    traffic.publish_batch(traffic.client, 200)
    assert traffic.audit().keys() == {"missigned", "unscheduled"}


def test_the_checker_catches_a_failure_that_no_receiver_caused():
    key = "shop/plain", "m"
    ledger = Ledger([], [Event(0, [key[0]], b"", 0, 1, key[1])], statuses={key: "fail"})
    ledger.history[key].append(Recorded(2, 4, succeeded=False, manual=False))
    assert ledger.check().keys() == {"lost"}
    ledger.arrivals.append(
        Arrival(*key, b"", signed=True, attempt=1, sent=2, arrived=3, answer=500)
    )
    assert not ledger.check()


def story(traffic):
    client = traffic.client
    [first] = traffic.publish(client)
    traffic.publish_batch(client, 3)
    backlog(traffic, 2)
    traffic.resend(client, first.endpoints[0], first.id)
    client.insist("GET", traffic.path("shop-0/plain") + "/stats")


@pytest.mark.parametrize("when", ["before", "after"])
@pytest.mark.parametrize("kind", ["file", "postgres"])
def test_sweep(faulty, receive, request, tmp_path, seed, size, result, kind, when):
    """Fails call 1 of an operation, then call 2, and so on until a run meets no fault."""
    runs = itertools.count()

    def new_queue():
        if kind == "file":
            return {"queue": {"plugin": "file", "path": tmp_path / f"{next(runs)}.db"}}
        postgres = request.getfixturevalue("postgres")
        return postgres.queue(postgres.new_database(alone=True))

    def meets(fault):
        print(fault)
        gateway = faulty(new_queue(), fault)
        traffic = Traffic([gateway], receive, seed, apps=1)
        story(traffic)
        traffic.verify()
        gateway.stop()
        traffic.receiver.close()
        return "the fault has struck" in gateway.first.output

    def faults_of(operation, most):
        numbers = size([most // 16], range(1, most + 1))
        return itertools.takewhile(meets, (f"{operation} {each} {when}" for each in numbers))

    chosen = size({"commit": 100, "finish": 16, "fetch": 16}, OPERATIONS)
    met = [fault for each in chosen.items() for fault in faults_of(*each)]
    assert met
    result(f"{len(met)} calls failed, one in each run")
