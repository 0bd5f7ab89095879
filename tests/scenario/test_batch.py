"""Publishing beyond the plain case: batches, subjects, and an application made on the way."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from api import message_body, unix_time


def entry(app, payload=b"{}", **fields):
    return message_body(payload, app=app, **fields)


def batch(api, *entries, key=None):
    body = b'{"messages":[' + b",".join(entries) + b"]}"
    return api.request("POST", "/batch", body, {"Idempotency-Key": key})


def statuses(reply):
    return [result["status"] for result in reply.json["results"]]


def test_a_batch_is_stored_in_order_and_sent_byte_for_byte(api, receive):
    receiver = receive()
    one, other = api.app(uid="one", webhookUrl=receiver.url), api.app()
    payload = b'{ "n":9007199254740993,"n":10.50 }'

    reply = batch(api, entry("one", payload), *[entry(other.id)] * 999)
    ids = [result["id"] for result in reply.json["results"]]

    assert (reply.status, statuses(reply)) == (202, [202] * 1000)
    assert receiver.received()[0].body == payload
    assert [message["id"] for message in one.messages() + other.messages()[::-1]] == ids


def test_a_refused_entry_disturbs_no_other(api):
    app = api.app()
    reply = batch(
        api,
        entry(app.id, eventId="e"),
        entry("nobody"),
        entry(app.id, webhook_url="https://example.com"),
        entry(app.id, eventId="e"),
        message_body(),
        b"7",
        entry(app.id, b'{"a":"' + b"x" * 2**20 + b'"}'),
        entry(app.id),
    )

    assert (reply.status, statuses(reply)) == (207, [202, 404, 422, 409, 422, 422, 413, 202])
    assert reply.json["results"][2]["detail"][0]["loc"] == ["body", "webhook_url"]
    assert len(app.messages()) == 2


@pytest.mark.parametrize("count", [0, 1001])
def test_a_batch_of_a_size_out_of_range_stores_nothing(serve, memory_queue, count):
    api = serve(memory_queue).api
    app = api.app()
    reply = batch(api, *[entry(app.id)] * count)

    assert reply.status == 422
    assert "from 1 to 1000" in reply.json["detail"][0]["msg"]
    assert app.messages() == []


def test_a_repeated_batch_stores_only_what_the_first_did_not(api):
    app = api.app()
    entries = entry(app.id, eventId="e"), entry("late"), entry(app.id)
    first = batch(api, *entries, key="k")
    late = api.app(uid="late")
    second = batch(api, *entries, key="k")

    assert (statuses(first), second.status) == ([202, 404, 202], 202)
    assert first.json["results"][::2] == second.json["results"][::2]
    assert batch(api, *entries, key="k").json == second.json
    assert batch(api, *entries, entry(app.id), key="k").status == 409
    assert (len(app.messages()), len(late.messages())) == (2, 1)


def test_batches_that_race_changes_to_their_application_lose_and_repeat_nothing(api):
    app = api.app()

    def send(number):
        api.call("PATCH", app.path, {"name": f"Name {number}"}, expect=200)
        return batch(api, *[entry(app.id)] * 5, key=f"k{number // 2}")

    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(send, range(30)))
    assert {reply.status for reply in replies} == {202}
    ids = {result["id"] for reply in replies for result in reply.json["results"]}
    assert sorted(ids) == sorted(message["id"] for message in app.messages())
    assert len(ids) == 75


def test_a_subject_takes_later_messages_to_the_url_that_it_came_with(api, receive):
    usual, first, second = receive(), receive(), receive()
    app, other = api.app(webhookUrl=usual.url), api.app(webhookUrl=usual.url)

    def goes_to(receiver, sender=app, **fields):
        message = sender.publish(**fields)
        assert [attempt["url"] for attempt in sender.attempts(message)] == [receiver.url]
        return message

    goes_to(usual, subject="ch_1")
    goes_to(first, subject="ch_1", webhookUrl=first.url)
    followed = goes_to(first, transformationsParams={"subject": "ch_1"})
    goes_to(usual, subject="ch_2")
    goes_to(usual, other, subject="ch_1")
    goes_to(second, subject="ch_1", webhookUrl=second.url)
    goes_to(second, subject="ch_1")

    app.resend(followed)
    assert [attempt["url"] for attempt in app.attempts(followed, 2)] == [first.url] * 2
    assert api.get(f"{app.path}/msg/{followed}")["subject"] == "ch_1"


def test_subjects_hold_within_a_batch_in_its_order(api, receive):
    old, new = receive().url, receive().url
    app = api.app()
    app.publish(subject="a", webhookUrl=old)

    follows = [entry(app.id, subject=subject) for subject in "ab"]
    binds = [entry(app.id, subject=subject, webhookUrl=new) for subject in "ab"]
    assert batch(api, *follows, *binds, *follows).status == 202
    urls = [message["webhookUrl"] for message in app.messages()[::-1]]
    assert urls == [old, old, None, new, new, new, new]


def test_a_message_creates_its_application_once_however_many_race(api, receive):
    receiver = receive()
    fields = {"name": "Loja", "uid": "loja", "webhookUrl": receiver.url}
    body = message_body(application=fields)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda _: api.call("POST", "/app/loja/msg", body, expect=202), range(6)))
    founding = entry("b", application={**fields, "uid": "b"})
    assert statuses(batch(api, founding, entry("b"), founding, entry("c"))) == [202, 202, 202, 404]
    assert [app["uid"] for app in api.list("/app")] == ["loja", "b"]
    assert len(receiver.received(9)) == 9


def test_a_refused_message_creates_no_application(api):
    def fault(**fields):
        return api.call("POST", "/app/loja/msg", message_body(**fields), expect=422)["detail"][0]

    assert fault(application={"name": "L"})["type"] == "application_uid_missing"
    assert fault(application={"name": "L", "uid": "x"})["type"] == "application_uid_mismatch"
    assert fault(application={"uid": "loja"})["loc"] == ["body", "application", "name"]
    assert fault(application={"name": "L", "uid": "loja"}, eventType="")["loc"][1] == "eventType"
    assert api.list("/app") == []


def test_a_message_can_shorten_its_retention_and_not_lengthen_it(serve, memory_queue):
    api = serve(memory_queue).api
    app = api.app()

    def hours_kept(**fields):
        path = f"{app.path}/msg/{app.publish(**fields)}"
        ends, began = api.get(f"{path}/content")["expiresAt"], api.get(path)["timestamp"]
        return round((unix_time(ends) - unix_time(began)) / 3600)

    assert hours_kept(payloadRetentionPeriod=2) == 48
    assert hours_kept(payloadRetentionPeriod=90, payloadRetentionHours=3) == 3
    assert hours_kept(payloadRetentionPeriod=365) == hours_kept() == 90 * 24


def test_the_feed_gives_each_message_once_while_others_publish(api):
    app = api.app()
    client = app.portal(readOnly=True)
    seen, iterator = [], ""

    with ThreadPoolExecutor(3) as pool:
        publishers = [pool.submit(app.publish_many, 100) for _ in range(3)]
        while True:
            ended = all(publisher.done() for publisher in publishers)
            page = client.get(f"{app.path}/feed?limit=40&iterator={iterator}")
            seen += [message["id"] for message in page["data"]]
            iterator = page["iterator"]
            if ended and page["done"]:
                break
    assert sorted(seen) == sorted(sent for publisher in publishers for sent in publisher.result())

    path = f"{app.path}/feed?iterator={iterator}"
    assert client.get(path) == {"data": [], "iterator": iterator, "done": True}
    app.publish(b'{"amount":10.50}', eventType="pix.received")
    assert b'"payload":{"amount":10.50}' in client.request("GET", path).body
    assert len(client.list(f"{app.path}/feed?event_types=pix.received")) == 1
    client.call("GET", f"{app.path}/feed?iterator=x", expect=422)
