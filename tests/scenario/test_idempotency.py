"""A producer that repeats itself makes one message."""

import contextlib

import wait
from api import message_body

KEY = {"Idempotency-Key": "auto_0b8f3c1e"}


def publish(app, body=None):
    return app.api.request("POST", f"{app.path}/msg", body or message_body(), KEY)


def all_at_once(app, body, headers):
    """Each request is whole but for its last byte before any is finished."""
    request = app.api.encode("POST", f"{app.path}/msg", body, headers)
    with contextlib.ExitStack() as stack:
        connections = [stack.enter_context(app.api.connect()) for _ in range(20)]
        for part in [request[:-1], request[-1:]]:
            for connection in connections:
                connection.send(part)
        return [connection.reply() for connection in connections]


def test_a_repeated_key_gets_the_first_reply(api, receive):
    receiver = receive()
    app = api.app(webhookUrl=receiver.url)
    first, second = publish(app), publish(app)
    assert (first.status, second.status) == (202, 202)
    assert second.json == first.json
    assert len(app.messages()) == 1
    app.settled(first.json["id"])
    assert len(receiver.requests) == 1


def test_the_same_key_with_another_body_is_a_conflict(api):
    app = api.app()
    publish(app)
    refused = publish(app, message_body(b'{"amount":1051}'))
    assert (refused.status, refused.json["code"]) == (409, "conflict")
    assert len(app.messages()) == 1


def test_a_refused_request_leaves_its_key_free(api):
    app = api.app()
    assert publish(app, message_body(eventType="not a name")).status == 422
    assert publish(app).status == 202


def test_a_key_holds_for_one_route(api):
    assert publish(api.app()).json["id"] != publish(api.app()).json["id"]


def test_a_key_holds_for_creating_applications_and_endpoints(api, receive):
    endpoints = f"{api.app().path}/endpoint"
    for path, body in [("/app", {"name": "Once"}), (endpoints, {"url": receive().url})]:
        before = len(api.list(path))
        first, second = (api.request("POST", path, body, KEY) for _ in range(2))
        assert (first.status, second.status) == (201, 201)
        assert second.json == first.json
        assert len(api.list(path)) == before + 1


def test_concurrent_repeats_of_a_key_all_get_one_message(api):
    app = api.app()
    replies = all_at_once(app, message_body(), KEY)
    [stored] = app.messages()
    assert {(reply.status, reply.json.get("id")) for reply in replies} == {(202, stored["id"])}


def test_a_repeat_after_hanging_up_finds_the_first_message(api):
    app = api.app()
    with api.connect() as connection:
        connection.send(api.encode("POST", f"{app.path}/msg", message_body(), KEY))
    repeated = publish(app)
    assert [message["id"] for message in app.messages()] == [repeated.json["id"]]


def test_a_repeat_after_a_reply_that_was_never_read_finds_the_first_message(api):
    app = api.app()
    with api.connect() as connection:
        connection.send(api.encode("POST", f"{app.path}/msg", message_body(), KEY))
        [stored] = wait.until(app.messages, "the message")
    assert publish(app).json["id"] == stored["id"]


def test_keys_and_event_ids_survive_a_crash(serve, durable_queue):
    gateway = serve(durable_queue)
    app = gateway.api.app()
    first = publish(app)
    app.publish(eventId="order-1")
    gateway.kill()
    gateway.start()

    assert publish(app).json == first.json
    app.api.call("POST", f"{app.path}/msg", message_body(eventId="order-1"), expect=409)
    assert len(app.messages()) == 2


def test_an_event_id_names_one_message_of_an_application(api):
    app = api.app()
    message = app.publish(eventId="order-1")
    refusal = api.call("POST", f"{app.path}/msg", message_body(eventId="order-1"), expect=409)
    assert refusal["code"] == "conflict"
    assert api.get(f"{app.path}/msg/order-1")["id"] == message
    assert len(app.messages()) == 1
    assert api.app().publish(eventId="order-1") != message


def test_concurrent_repeats_of_an_event_id_have_one_winner(api):
    app = api.app()
    replies = all_at_once(app, message_body(eventId="order-1"), {})
    assert sorted(reply.status for reply in replies) == [202] + [409] * 19
    assert len(app.messages()) == 1


def test_a_repeated_key_is_not_taken_for_a_repeated_event_id(api):
    app, body = api.app(), message_body(eventId="order-1")
    assert publish(app, body).json["id"] == publish(app, body).json["id"]
