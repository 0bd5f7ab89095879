"""Events from a queue of the real pgmq, through the shipped overlays."""

import functools
import json

import pytest

import wait
from api import unix_time

QUEUE = "webhook_delivery"


def entry(app, **fields):
    return json.dumps({"app": app, "eventType": "charge.paid", "payload": {}, **fields})


def send(message, more=""):
    return f"SELECT pgmq.send('{QUEUE}', '{message}'{more})"


@pytest.fixture
def database(postgres):
    return postgres.new_database(pgmq=QUEUE, alone=True)


@pytest.fixture
def sql(postgres, database):
    return functools.partial(postgres.sql, database)


@pytest.fixture
def gateway(serve, postgres, database):
    environment = {
        "HOOKGATE_DATABASE_URL": postgres.url(database),
        "HOOKGATE_ENCRYPTION_KEY": "k" * 32,
    }
    return serve({}, "hookgate", "postgres", "pgmq", environment=environment)


def await_left(sql, count):
    left = f"SELECT count(*) FROM pgmq.q_{QUEUE}"
    wait.until(lambda: sql(left) == str(count), f"{count} messages to be left")


def test_a_payload_is_its_rendering_and_a_raw_one_its_exact_bytes(gateway, sql, receive):
    receiver = receive()
    app = gateway.api.app()
    app.endpoint(receiver.url, ordered=True)
    raw = '{"bb":10.50,  "a":9007199254740993}'
    sql(send(f'{{"app": "{app.id}", "eventType": "t", "payload": {raw}}}'))
    sql(send(entry(app.id, transformationsParams={"rawPayload": raw})))
    rendered, exact = (request.body.decode() for request in receiver.received(2))
    assert (rendered, exact) == ('{"a": 9007199254740993, "bb": 10.50}', raw)
    await_left(sql, 0)


def test_an_event_has_the_time_of_its_sending(gateway, sql):
    app = gateway.api.app()
    gateway.stop()
    sql(send(entry(app.id)))
    earlier = f"""UPDATE pgmq.q_{QUEUE} SET enqueued_at = enqueued_at - interval '1 hour'
                  RETURNING extract(epoch FROM enqueued_at)"""
    enqueued = float(sql(earlier))
    gateway.start()
    await_left(sql, 0)
    assert unix_time(app.messages()[0]["timestamp"]) == pytest.approx(enqueued, abs=0.002)


def test_a_message_is_deleted_only_by_the_commit_that_stores_it(gateway, sql):
    app = gateway.api.app()
    sql("ALTER TABLE hookgate.messages ADD CONSTRAINT broken CHECK (false)")
    sql(send(entry(app.id)))
    gateway.process.says("broken")
    assert sql(f"SELECT count(*) FROM pgmq.q_{QUEUE}") == "1"
    sql("ALTER TABLE hookgate.messages DROP CONSTRAINT broken")
    await_left(sql, 0)
    assert len(app.messages()) == 1


def test_only_what_is_committed_and_due_is_taken(gateway, sql, postgres, database):
    app = gateway.api.app()
    sql(f"BEGIN; {send(entry(app.id, eventId='undone'))}; ROLLBACK")
    sql(send(entry(app.id, eventId="delayed"), ", delay => 3600"))
    with postgres.transaction(database, send(entry(app.id, eventId="late"))):
        sql(send(entry(app.id, eventId="early")))
        await_left(sql, 1)
    await_left(sql, 1)
    assert [message["eventId"] for message in app.messages()] == ["late", "early"]


def test_a_large_batch_keeps_its_order_wherever_its_rows_lie(gateway, sql):
    app = gateway.api.app()
    gateway.stop()
    sql(f"""SELECT count(*) FROM pgmq.send_batch('{QUEUE}', ARRAY(
                SELECT jsonb_set('{entry(app.id)}', '{{payload,n}}', to_jsonb(n))
                FROM generate_series(0, 2499) n));
            CREATE INDEX backwards ON pgmq.q_{QUEUE} (msg_id DESC);
            CLUSTER pgmq.q_{QUEUE} USING backwards""")
    gateway.start()
    await_left(sql, 0)
    assert [message["payload"]["n"] for message in reversed(app.messages())] == list(range(2500))


def test_a_bad_message_is_kept_as_rejected_and_can_be_retried(gateway, sql, receive):
    api, receiver = gateway.api, receive()
    app = api.app()
    bad = {
        "[1]": "must be a JSON object",
        "null": "must be a JSON object",
        entry(app.id, webhook_url="https://shop.example"): "webhookUrl",
        entry("new", application={"name": "N", "uid": "new"}): 'cannot create "new" from SQL',
        entry("later"): 'there is no application "later"',
    }
    sql(";".join(send(message) for message in [*bad, entry(app.id)]))
    await_left(sql, 0)
    assert len(app.messages()) == 1
    rejected = api.list("/rejected?order=ascending")
    for event, (message, reason) in zip(rejected, bad.items(), strict=True):
        assert (event["event"], event["msgId"]) == (json.loads(message), None)
        assert reason in event["reason"]

    api.app(uid="later", webhookUrl=receiver.url)
    api.call("POST", f"/rejected/{rejected[-1]['id']}/retry", expect=202)
    assert receiver.received()[0].body == b"{}"


def test_a_missing_queue_stops_the_start(gateway, sql):
    gateway.stop()
    sql(f"SELECT pgmq.drop_queue('{QUEUE}')")
    process = gateway.launch()
    assert process.finish() == 1
    assert f'there is no pgmq queue "{QUEUE}"' in process.output
