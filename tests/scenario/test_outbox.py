"""hookgate.publish(), from a producer's transaction to the receiver; and what is rejected."""

import contextlib
import functools
import json
import subprocess
import time

import pytest

import wait
from api import unix_time
from postgres import PRODUCER, Postgres, find_program

ODD_PAYLOAD = '{ "b":10.50,"b" :9007199254740993,\n"\\u0000":"São \\"Paulo\\"" }'


def publish(app, payload="{}", more=""):
    return f"SELECT hookgate.publish('{app}', 'charge.paid', '{payload}'{more})"


def publish_numbers(app, first, last):
    return f"""SELECT count(hookgate.publish('{app}', 'n', json_build_object('n', n)))
               FROM generate_series({first}, {last}) n"""


def stored_numbers(app):
    return [message["payload"]["n"] for message in reversed(app.messages())]


def await_rejected(api, count):
    """Returns them, oldest first."""
    wait.until(lambda: len(api.list("/rejected")) >= count, f"{count} rejected events")
    return api.list("/rejected?order=ascending")


@pytest.fixture
def sql(postgres, database):
    return functools.partial(postgres.sql, database)


@pytest.fixture
def api(serve, postgres_queue):
    return serve(postgres_queue).api


def await_empty_outbox(sql):
    wait.until(lambda: sql("SELECT count(*) FROM hookgate.outbox") == "0", "an empty outbox")


def test_an_event_arrives_with_its_exact_bytes_and_the_id_returned(api, sql, receive):
    receiver = receive()
    app = api.app(uid="shop", webhookUrl=receiver.url)
    message = sql(publish("shop", ODD_PAYLOAD))
    [request] = receiver.received()
    assert (request.header("webhook-id"), request.body) == (message, ODD_PAYLOAD.encode())
    assert app.settled(message) == {"default": "success"}
    assert abs(unix_time(app.messages()[0]["timestamp"]) - time.time()) < 600


def test_the_optional_arguments_route_as_over_http(api, sql, receive):
    red, blue, own = receive(), receive(), receive()
    app = api.app()
    endpoint = app.endpoint(red.url, channels=["red"])
    app.endpoint(blue.url, channels=["blue"])
    by_channel = sql(publish(app.id, more=", event_id => 'e1', channels => '{red}'"))
    by_url = sql(publish(app.id, more=f", webhook_url => '{own.url}'"))
    await_empty_outbox(sql)
    assert api.get(f"{app.path}/msg/e1")["id"] == by_channel
    assert app.settled(by_channel) == {endpoint: "success"}
    assert app.settled(by_url) == {"default": "success"}
    assert [len(each.requests) for each in (red, blue, own)] == [1, 0, 1]


def test_events_follow_their_subject_within_a_transaction_and_after_it(api, sql, receive):
    default, own = receive(), receive()
    app = api.app(webhookUrl=default.url)
    follow = publish(app.id, more=", subject => 'ch_1'")
    bind = publish(app.id, more=f", subject => 'ch_1', webhook_url => '{own.url}'")
    sql(f"BEGIN; {follow}; {bind}; {follow}; COMMIT")
    own.received(2)
    sql(follow)
    assert (len(own.received(3)), len(default.received())) == (3, 1)


@pytest.mark.parametrize("between", ["", "COMMIT; SELECT pg_sleep(0.1); BEGIN;"])
def test_a_repeated_event_that_is_rejected_takes_no_other_to_its_url(api, sql, receive, between):
    right, wrong = receive(), receive()
    app = api.app()
    first, repeat = (
        publish(app.id, more=f", 'once', subject => 'ch_1', webhook_url => '{each.url}'")
        for each in (right, wrong)
    )
    follow = publish(app.id, more=", subject => 'ch_1'")
    follower = sql(f"BEGIN; {first}; {between} {repeat}; {follow}; COMMIT").split()[-1]
    await_empty_outbox(sql)
    assert app.settled(follower) == {"default": "success"}
    assert (len(wrong.requests), len(api.list("/rejected"))) == (0, 1)


def test_what_is_rolled_back_is_never_published(api, sql):
    app = api.app()
    sql(f"BEGIN; {publish(app.id)}; ROLLBACK")
    lines = sql(f"BEGIN; {publish(app.id)}; SAVEPOINT s; {publish(app.id)}; ROLLBACK TO s; COMMIT")
    await_empty_outbox(sql)
    assert [message["id"] for message in app.messages()] == lines.split()[:1]


@pytest.mark.long
def test_a_late_commit_holds_up_nothing_and_is_delivered(api, sql, postgres, database, receive):
    receiver = receive()
    app = api.app(webhookUrl=receiver.url)
    with postgres.transaction(database, publish(app.id)) as late:
        early = sql(publish(app.id))
        assert [request.header("webhook-id") for request in receiver.received()] == [early]

        # Stay open until the gateway has noted this transaction, and moved its mark beyond it.
        noted = "SELECT writers <> '{}' AND mark > 2 FROM hookgate.floors WHERE source = 'outbox'"
        wait.until(lambda: sql(noted) == "t", "the mark to pass the open transaction")
    assert receiver.received(2)[1].header("webhook-id") == late


def test_a_role_that_can_read_no_table_can_publish(api, sql):
    app = api.app()
    sql(f"""GRANT USAGE ON SCHEMA hookgate TO {PRODUCER};
            GRANT EXECUTE ON FUNCTION hookgate.publish TO {PRODUCER}""")
    readable = """SELECT count(*) FROM pg_class WHERE relnamespace = 'hookgate'::regnamespace
                  AND relkind = 'r' AND has_table_privilege(oid, 'SELECT, INSERT, DELETE')"""
    assert sql(readable, role=PRODUCER) == "0"
    message = sql(publish(app.id), role=PRODUCER)
    await_empty_outbox(sql)
    assert [each["id"] for each in app.messages()] == [message]


def test_transactions_keep_their_order_to_an_ordered_endpoint(api, sql, receive):
    receiver = receive()
    app = api.app()
    app.endpoint(receiver.url, ordered=True)
    sql(";".join(publish_numbers(app.id, n, n + 1) for n in range(0, 100, 2)))
    assert [request.json["n"] for request in receiver.received(100)] == list(range(100))


@pytest.mark.long
def test_order_holds_as_the_catalogue_changes_and_the_taking_node_stops(serve, postgres_queue, sql):
    first = serve(postgres_queue)
    app = first.api.app()
    taken = "SELECT count(*) FROM hookgate.messages"
    sql(publish_numbers(app.id, 0, 0))
    await_empty_outbox(sql)
    app.api = serve(postgres_queue).api

    sql(publish_numbers(app.id, 1, 5999))
    for number in range(10):
        app.api.call("PATCH", app.path, {"name": f"Shop {number}"}, expect=200)
    first.stop()
    wait.until(lambda: int(sql(taken)) >= 6000, "all to be taken")
    assert stored_numbers(app) == list(range(6000))


def test_a_commit_that_fails_is_repeated_in_order(api, sql):
    app = api.app()
    sql(f"""CREATE SEQUENCE public.tries;
            CREATE FUNCTION fail_once() RETURNS trigger LANGUAGE plpgsql AS $$
            BEGIN PERFORM 1 / (nextval('public.tries') - 1); RETURN NULL; END $$;
            CREATE TRIGGER once AFTER INSERT ON hookgate.messages
            FOR EACH ROW EXECUTE FUNCTION fail_once();
            {publish_numbers(app.id, 0, 1499)}""")
    await_empty_outbox(sql)
    assert sql("SELECT last_value FROM public.tries") == "1501"
    assert stored_numbers(app) == list(range(1500))


@pytest.mark.long
def test_200_producers_are_all_inside_their_commits_at_once(serve):
    """A commit that waits for a standby keeps its locks, so one that all took would let in one."""

    def await_standby(name):
        change = f"ALTER SYSTEM SET synchronous_standby_names = '{name}'; SELECT pg_reload_conf()"
        server.sql(database, change, role="postgres")

    with contextlib.closing(Postgres(max_connections=220, fsync="off")) as server:
        database = server.new_database()
        gateway = serve(server.queue(database))
        app = gateway.api.app()
        gateway.stop()

        await_standby("absent")
        committing = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
        command = [find_program("pgbench"), "-n", "-c200", "-t1", "-f-", server.url(database)]
        with subprocess.Popen(command, stdin=subprocess.PIPE, text=True) as producers:
            try:
                with producers.stdin as script:
                    script.write(publish(app.id))
                wait.until(lambda: server.sql(database, committing) == "200", "200 commits", 120)
            finally:
                await_standby("")
        assert producers.returncode == 0

        gateway.start()
        wait.until(lambda: len(app.messages()) == 200, "all to be taken")
        gateway.stop()


def test_bad_events_are_kept_with_their_reasons_and_block_nothing(api, sql):
    app = api.app()
    bad = {
        publish("nobody"): 'there is no application "nobody"',
        publish(app.id, "[1]"): "payload must be",
        publish(app.id, '{"a":' + "[" * 300 + "]" * 300 + "}"): "256 levels",
        publish(app.id, json.dumps({"a": "x" * (1 << 20)})): "api.max_payload",
        publish(app.id, more=", webhook_url => 'ftp://shop.example'"): "webhookUrl",
        "SELECT hookgate.publish(NULL, 't', '{}')": "app is required",
        f"SELECT hookgate.publish('{app.id}', 'a b', '{{}}')": "eventType",
        publish(app.id, more=", 'once'"): "already has the eventId once",
    }
    script = ["BEGIN", publish(app.id, more=", 'once'"), *bad, publish(app.id), "COMMIT"]
    first, *promised, last = sql(";".join(script)).split()

    rejected = await_rejected(api, len(bad))
    assert [event["msgId"] for event in rejected] == promised
    for event, reason in zip(rejected, bad.values(), strict=True):
        assert reason in event["reason"]
    assert rejected[0]["event"] == {"app": "nobody", "eventType": "charge.paid", "payload": {}}
    assert [message["id"] for message in app.messages()] == [last, first]
    counted = b"\nhookgate_rejected_events %d\n" % len(bad)
    wait.until(lambda: counted in api.request("GET", "/metrics").body, "them to be counted")


def test_a_rejected_event_can_be_retried_or_discarded(api, sql, receive):
    receiver = receive()
    message = sql(publish("later", ODD_PAYLOAD))
    sql(publish("never"))
    later, never = await_rejected(api, 2)
    assert api.get(f"/rejected/{later['id']}") == later
    assert ODD_PAYLOAD.encode() in api.request("GET", f"/rejected/{later['id']}").body

    api.app(uid="later", webhookUrl=receiver.url)
    for event in later, never:
        api.call("POST", f"/rejected/{event['id']}/retry", expect=202)
    [request] = receiver.received()
    assert (request.header("webhook-id"), request.body) == (message, ODD_PAYLOAD.encode())

    [again] = await_rejected(api, 1)
    assert again["msgId"] == never["msgId"]
    api.call("POST", f"/rejected/{later['id']}/retry", expect=404)
    api.call("DELETE", f"/rejected/{again['id']}", expect=204)
    api.call("DELETE", f"/rejected/{again['id']}", expect=404)
    assert api.list("/rejected") == []


def test_rejected_events_are_paged_both_ways(api, sql):
    sql(publish_numbers("nobody", 1, 5))
    await_rejected(api, 5)

    def page(iterator=None):
        got = api.get("/rejected?limit=2" + (f"&iterator={iterator}" if iterator else ""))
        return got, [event["event"]["payload"]["n"] for event in got["data"]], got["done"]

    one, two = page(), page(page()[0]["iterator"])
    three = page(two[0]["iterator"])
    assert [each[1:] for each in (one, two, three)] == [
        ([5, 4], False),
        ([3, 2], False),
        ([1], True),
    ]
    assert page(three[0]["prevIterator"])[1] == [3, 2]
    api.call("GET", "/rejected?iterator=7", expect=422)
    api.call("GET", "/rejected/rej_" + "9" * 30, expect=404)


def test_a_queue_with_no_intake_has_no_rejected_events(serve, file_queue):
    api = serve(file_queue).api
    assert api.list("/rejected") == []
    api.call("POST", "/rejected/rej_2/retry", expect=404)
    assert api.request("GET", "/rejected", headers={"Authorization": None}).status == 401
