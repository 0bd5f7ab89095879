"""A payload is bytes: what the producer wrote is what the receiver and the API give back."""

import base64
import json
from pathlib import Path

import signatures
from api import message_body
from gateway import delays

UNTIDY = b'{"z":1, "a":2,"a":3}'
PAYLOADS = [
    UNTIDY,
    b"{}",
    b'{\r\n\t"a" : [ ]\n}',
    b'{"n":[9007199254740993,1.10,10.50,-0,1e400,' + b"7" * 400 + b"]}",
    rb'{"nul\u0000key":"cut\u0000short"}',
    rb'{"lone":"\ud800","slash":"\/","markup":"<&>","percent":"%s%n"}',
    '{"emoji":"💳","cyrillic":"платёж"}'.encode(),
    b'{"payload":{"eventType":"other"},"webhookUrl":"none"}',
]


def test_payloads_arrive_and_read_back_as_written(api, receive):
    receiver = receive()
    app = api.app(webhookUrl=receiver.url)
    for count, payload in enumerate(PAYLOADS, 1):
        message = app.publish(payload)
        request = receiver.received(count)[-1]
        assert request.body == payload
        assert signatures.verifies("standard", app.secret(), request)
        assert payload in api.request("GET", f"{app.path}/msg/{message}").body

    listed = api.request("GET", f"{app.path}/msg")
    assert len(listed.json["data"]) == len(PAYLOADS)
    assert all(payload in listed.body for payload in PAYLOADS)


def test_without_content_the_payload_is_left_out(api):
    app = api.app()
    assert api.get(f"{app.path}/msg/{app.publish()}?with_content=false")["payload"] == {}


def test_the_largest_payload_arrives_whole_with_no_expect_header(serve, queue, receive):
    receiver, payload = receive(), b'{"a":"' + b"x" * ((1 << 20) - 8) + b'"}'
    serve(queue, "chargefy").api.app(webhookUrl=receiver.url).publish(payload)
    [request] = receiver.received()
    assert request.body.endswith(b'"data":' + payload + b"}")
    assert request.header("Expect") is None


def test_the_bytes_are_the_same_on_a_retry_and_a_resend(serve, queue, receive):
    receiver = receive(500, 200)
    app = serve(queue, settings=delays("10ms")).api.app(webhookUrl=receiver.url)
    message = app.publish(UNTIDY)
    app.settled(message)
    app.resend(message)
    assert [request.body for request in receiver.received(3)] == [UNTIDY] * 3


def test_the_bytes_are_the_same_after_a_restart(serve, durable_queue, receive):
    receiver = receive(500, 200)
    gateway = serve(durable_queue, settings=delays("1h"))
    app = gateway.api.app(webhookUrl=receiver.url)
    message = app.publish(UNTIDY)
    app.attempts(message)
    gateway.restart()

    app.resend(message)
    assert [request.body for request in receiver.received(2)] == [UNTIDY] * 2
    assert UNTIDY in app.api.request("GET", f"{app.path}/msg/{message}").body


def test_valid_json_arrives_unchanged_and_the_rest_is_refused(api, receive, pytestconfig):
    receiver = receive()
    app = api.app(webhookUrl=receiver.url)
    lines = Path(pytestconfig.getoption("json_corpus")).read_bytes().splitlines()
    accepted, misjudged = {}, []
    for case in map(json.loads, lines):
        text = base64.b64decode(case["base64"]) if "base64" in case else case["text"].encode()
        payload = b'{"value":' + text + b"}"
        reply = api.request("POST", f"{app.path}/msg", message_body(payload))
        if reply.status != {"accept": 202, "reject": 422}[case["expect"]]:
            misjudged.append((case["name"], reply.status))
        elif reply.status == 202:
            accepted[reply.json["id"]] = payload

    assert misjudged == []
    assert 0 < len(accepted) < len(lines)
    arrived = receiver.received(len(accepted))
    assert {request.header("webhook-id"): request.body for request in arrived} == accepted
    assert len(app.messages()) == len(accepted)
