"""Nodes on a database that restarts, drops its clients, is pooled, or has others at work in it."""

import contextlib
import time

import pytest

import wait
from api import message_body
from load import Steady
from nodes import Nodes, await_all, through, times_sent
from postgres import PgBouncer
from receiver import Gate

PLAIN = {"egress.allow_http": True}


@pytest.fixture
def pool(postgres):
    """Name it before `serve`, so that it outlives the gateways."""
    with contextlib.closing(PgBouncer(postgres)) as server:
        yield server


def await_health(node, status):
    wait.until(lambda: node.api.request("GET", "/health").status == status, f"health {status}")


def test_a_restart_of_the_database_costs_no_event_and_no_attempt(own_server, serve, receive):
    gate = Gate()
    receiver = receive(gate)
    [node] = Nodes(serve, own_server, own_server.new_database()).start(1)
    app = node.api.app(webhookUrl=receiver.url)
    published = app.publish_many(100)
    receiver.received()

    own_server.stop()
    gate.open()
    for _ in range(200):
        refused = node.api.request("POST", f"{app.path}/msg", message_body())
        assert (refused.status, bool(refused.header("retry-after"))) == (503, True)
    await_health(node, 503)
    node.api.call("GET", "/health/ping", expect=204)

    own_server.start()
    await_health(node, 200)
    for message in published:
        assert [each["outcome"] for each in app.attempts(message)] == ["success"]
    assert times_sent(receiver) == dict.fromkeys(published, 1)
    assert len(node.process.output.splitlines()) < 20, node.process.output


def test_a_database_that_refuses_is_not_hammered(nodes, postgres, database):
    [node] = nodes.start(1)
    app = node.api.app()
    began = time.monotonic()
    nodes.sql(f"""ALTER DATABASE {database} CONNECTION LIMIT 0;
                  SELECT pg_terminate_backend(pid, 30000) FROM pg_stat_activity
                  WHERE datname = '{database}' AND application_name = 'hookgate'""")
    for _ in range(300):
        node.api.call("POST", f"{app.path}/msg", message_body(), expect=503)
    tries = postgres.log.count(f'too many connections for database "{database}"')
    seconds = time.monotonic() - began
    postgres.sql("postgres", f"ALTER DATABASE {database} CONNECTION LIMIT -1")

    assert 0 < tries <= 3 * (6 + seconds)  # each session pauses, soon for a second
    await_health(node, 200)


def test_connections_that_break_under_load_lose_nothing_and_repeat_nothing(nodes, receive):
    receiver = receive(identity=None)
    both = nodes.start(2, PLAIN)
    apps = [both[0].api.app(webhookUrl=receiver.url) for _ in range(8)]
    with Steady(both, apps) as load:
        for _ in range(8):
            load.await_more(100)
            nodes.sql("""SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                         WHERE datname = current_database() AND application_name = 'hookgate'""")
        load.await_more(100)
    nodes.await_idle()
    assert times_sent(receiver) == dict.fromkeys(load.acknowledged, 1)


def test_nodes_work_through_pgbouncer_in_transaction_mode(pool, serve, postgres, database, receive):
    receiver = receive(500, 200, identity=None)
    nodes = Nodes(serve, postgres, database, pool)
    both = nodes.start(2, {**PLAIN, "profiles.standard.retry.delays": ["1ms"]})
    apps = [both[0].api.app(webhookUrl=receiver.url) for _ in range(8)]
    with Steady(both, apps) as load:
        load.await_more(500)
    both[0].stop()
    nodes.await_idle()

    assert times_sent(receiver).keys() == load.acknowledged.keys()
    assert len(receiver.requests) == len(load.acknowledged) + 1
    assert sum(len(through(both[1], app).messages()) for app in apps) == len(load.acknowledged)


def test_a_node_starts_and_works_beside_a_producers_open_transaction(nodes, receive):
    receiver = receive()
    [first] = nodes.start(1)
    app = first.api.app(webhookUrl=receiver.url)
    with nodes.transaction(f"SELECT hookgate.publish('{app.id}', 'charge.paid', '{{}}')"):
        [second] = nodes.start(1)
        assert app.settled(through(second, app).publish()) == {"default": "success"}


@pytest.mark.long
@pytest.mark.sized
def test_three_nodes_lose_nothing_when_one_is_killed_and_the_database_crashes(
    own_server, serve, receive, size
):
    events = size(2000, 100_000)
    receiver = receive(identity=None)
    nodes = Nodes(serve, own_server, own_server.new_database())
    three = nodes.start(3, PLAIN)
    apps = [three[0].api.app(webhookUrl=receiver.url) for _ in range(30)]

    with Steady(three, apps, most=events) as load:
        load.await_more(events // 4)
        three[0].kill()
        load.await_more(events // 4)
        own_server.crash()
        own_server.start()
        load.await_end()
    await_all(receiver, load.acknowledged)
    nodes.await_idle()

    arrived = {each.header("webhook-id"): each.body for each in receiver.requests}
    assert arrived == load.acknowledged
    assert len(arrived) == events
    assert nodes.sql("SELECT status, count(*) FROM deliveries GROUP BY 1") == f"2|{events}"
    print(f"{events} events, of which {len(receiver.requests) - events} were sent twice")
