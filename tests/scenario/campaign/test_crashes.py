"""The file queue under load, while its daemon is killed and its machine loses power."""

import errno
import time

import pytest

import wait
from api import message_body
from ledger import Fault, now
from traffic import SETTINGS, Traffic


def erasing(traffic):
    """A chore that keeps checkpoints, and the rewriting of pages around erased rows, going on."""
    path = "/app/" + traffic.client.insist("POST", "/app", {"name": "Forgetful"})["id"]

    def erase(client):
        message = client.insist("POST", f"{path}/msg", message_body())["id"]
        client.insist("DELETE", f"{path}/msg/{message}/content")
        return 0.1

    return erase


def test_sigkills(serve, file_queue, receive, seed, size, result):
    gateway, kills = serve(file_queue, settings=SETTINGS), size(15, 500)
    traffic = Traffic([gateway], receive, seed)
    chance = traffic.random("kills")

    def die_while_starting():
        if chance.random() < 0.1:
            process = gateway.launch()
            time.sleep(chance.uniform(0, 0.05))
            process.kill()

    with traffic.flowing(rate=150, chores=[erasing(traffic)]):
        for _ in range(kills):
            time.sleep(chance.expovariate(1 / 0.4))
            traffic.crash(gateway, die_while_starting)
    result(f"{kills} kills: {traffic.verify()}")


def test_power_cuts(gateway, machine, receive, seed, size, result):
    """Some come soon after a plain crash, which leaves unsynced writes for the next process."""
    traffic, cuts = Traffic([gateway], receive, seed), size(8, 200)
    chance = traffic.random("cuts")

    def lose_power():
        odds = chance.choice([0, 0, 0.5, 0.95])
        blocks = traffic.random("blocks", chance.random())
        machine.lose_power(lambda: blocks.random() < odds)

    with machine.having(sync_ms=2), traffic.flowing(rate=100, chores=[erasing(traffic)]):
        for _ in range(cuts):
            if chance.random() < 0.3:
                traffic.crash(gateway)
            time.sleep(chance.expovariate(1 / 0.6))
            traffic.crash(gateway, lose_power)
    result(f"{cuts} power cuts: {traffic.verify()}")


def test_a_queue_that_does_not_sync_is_caught(gateway, machine, receive, seed):
    """It survives SIGKILL, so only a power cut shows it."""
    traffic = Traffic([gateway], receive, seed, apps=1)
    machine.state.skips_syncs = True

    for meanwhile, lost in [(lambda: None, False), (machine.lose_power, True)]:
        for _ in range(20):
            traffic.publish(traffic.client)
        traffic.crash(gateway, meanwhile)
        assert ("lost" in traffic.audit()) == lost


@pytest.mark.parametrize(
    ("trouble", "error"),
    [("growth_error", errno.ENOSPC), ("write_error", errno.EROFS), ("sync_error", errno.EIO)],
    ids=["full", "read-only", "failing"],
)
def test_a_bad_disk(gateway, machine, receive, seed, size, result, trouble, error):
    """It recovers with no restart and repeats nothing; then a power cut shows what it synced."""
    traffic, spells = Traffic([gateway], receive, seed), size(2, 30)
    chance = traffic.random("spells")

    def has_recovered():
        if gateway.process.running:
            return traffic.client.offer("PATCH", "/app/shop-0", {"name": str(time.time())})
        # Only a failed sync during a checkpoint may end it.
        assert trouble == "sync_error"
        assert (gateway.process.finish(), "cannot sync" in gateway.process.output) == (1, True)
        traffic.ledger.faults.append(Fault(began, now()))
        gateway.api.url = None
        gateway.start()
        return False

    with traffic.flowing(rate=100):
        for _ in range(spells):
            time.sleep(chance.uniform(0, 1))
            faults, began = machine.state.faults, now()
            with machine.having(**{trouble: error}):
                wait.until(lambda seen=faults: machine.state.faults > seen, "a failed write")
                time.sleep(chance.uniform(0, 1))
            wait.until(has_recovered, "a write to succeed")
    traffic.verify()
    traffic.crash(gateway, machine.lose_power)
    result(f"{spells} spells: {traffic.verify()}")
