"""What each shipped profile promises, seen from a receiver."""

import re
import time
import uuid

import pytest

import signatures
from api import PAYLOAD, unix_time
from gateway import FILES, delays
from receiver import Gate, hang, reply

each_profile = pytest.mark.parametrize("profile", FILES)
PLAIN_HEADERS = {"host", "accept", "content-length", "content-type", "user-agent"}
STANDARD_HEADERS = {"webhook-id", "webhook-timestamp", "webhook-signature"}


@pytest.fixture
def app_of(serve, file_queue):
    """An application on a gateway that has read the profile's file alone."""

    def start(profile, waits=(), **fields):
        settings = delays(*waits, profile=profile) if waits else {}
        queue = {"queue.path": file_queue["queue"]["path"]}
        return serve(queue, FILES[profile], settings=settings).api.app(**fields)

    return start


def stamp_of(request):
    return int(request.header("webhook-timestamp") or request.header("X-Webhook-Timestamp"))


@pytest.mark.parametrize(
    ("profile", "user_agent", "signature_headers"),
    [
        ("standard", r"hookgate/\d+\.\d+\.\d+", STANDARD_HEADERS),
        ("chargefy", r"chargefy\.com webhooks", STANDARD_HEADERS),
        ("a55", r"hookgate/\d+\.\d+\.\d+", {"x-webhook-timestamp", "x-webhook-signature"}),
    ],
)
def test_a_delivery_is_a_signed_post(app_of, receive, profile, user_agent, signature_headers):
    receiver = receive()
    app = app_of(profile, webhookUrl=receiver.url)
    before = int(time.time())
    message = app.publish()

    [request] = receiver.received()
    assert app.api.get(app.path)["profile"] == profile
    assert request.line == "POST /hook HTTP/1.1"
    assert request.header("content-type") == "application/json"
    assert re.fullmatch(user_agent, request.header("user-agent"))
    assert {name.lower() for name, _ in request.headers} - PLAIN_HEADERS == signature_headers
    assert before <= stamp_of(request) <= time.time()
    assert request.header("webhook-id") == (None if profile == "a55" else message)
    assert signatures.verifies(profile, app.secret(), request)
    assert not signatures.verifies(profile, signatures.new_secret(), request)


@pytest.mark.parametrize("secret", [signatures.new_secret, lambda: "ação " + uuid.uuid4().hex])
def test_a55_keys_with_the_whole_secret_and_never_decodes_it(app_of, receive, secret):
    receiver, chosen = receive(), secret()
    app_of("a55", webhookUrl=receiver.url, secret=chosen).publish()
    assert signatures.verifies("a55", chosen, receiver.received()[0])


@pytest.mark.parametrize(
    ("profile", "shape"),
    [
        ("standard", "DATA"),
        ("chargefy", '{"type":"charge.paid","id":"ID","timestamp":"CREATED","data":DATA}'),
        ("a55", '{"id":"ID","type":"charge.paid","timestamp":"CREATED","data":DATA}'),
    ],
)
def test_the_body_has_the_profiles_envelope(app_of, receive, profile, shape):
    receiver = receive()
    app = app_of(profile, webhookUrl=receiver.url)
    payload = '{ "total": 10.50, "n": 9007199254740993 }'
    message = app.publish(payload.encode())

    created = app.api.get(f"{app.path}/msg/{message}")["timestamp"]
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z", created)
    assert uuid.UUID(message).version == 7
    expected = shape.replace("ID", message).replace("CREATED", created).replace("DATA", payload)
    assert receiver.received()[0].body == expected.encode()


@each_profile
def test_a_retry_has_the_same_body_and_a_new_signature(app_of, receive, profile):
    receiver = receive(500, 200)
    app = app_of(profile, ["1200ms"], webhookUrl=receiver.url)
    app.publish()

    first, second = receiver.received(2)
    assert second.body == first.body
    assert second.header("webhook-id") == first.header("webhook-id")
    assert stamp_of(second) > stamp_of(first)
    assert signatures.verifies(profile, app.secret(), second)


@pytest.mark.parametrize(
    ("profile", "seconds", "jitter"), [("standard", 5, 0.1), ("chargefy", 60, 0.1), ("a55", 60, 0)]
)
def test_the_first_wait_is_the_schedules(app_of, receive, profile, seconds, jitter):
    api, url = app_of(profile).api, receive(500).url
    waits = []
    for _ in range(20):
        app = api.app(webhookUrl=url)  # a lane each, so that no breaker trips
        message = app.publish()
        [attempt] = app.attempts(message)
        [delivery] = app.deliveries(message)
        assert (delivery["status"], delivery["statusText"]) == (3, "sending")
        ended = unix_time(attempt["timestamp"]) + attempt["responseDurationMs"] / 1000
        waits.append(unix_time(delivery["nextAttempt"]) - ended)

    assert waits == pytest.approx([seconds] * 20, abs=seconds * jitter + 0.25)
    # Twenty draws fall within a quarter of their range once in 10^10 runs.
    assert max(waits) - min(waits) >= seconds * jitter / 2


@pytest.mark.parametrize(("asked", "waited"), [(600, 600), (10**9, 3600)])
def test_standard_honours_retry_after_up_to_a_cap(app_of, receive, asked, waited):
    app = app_of("standard", webhookUrl=receive(reply(429, headers={"Retry-After": asked})).url)
    message = app.publish()
    began = unix_time(app.attempts(message)[0]["timestamp"])
    assert waited <= unix_time(app.deliveries(message)[0]["nextAttempt"]) - began < 1.2 * waited


@pytest.mark.parametrize("profile", ["chargefy", "a55"])
def test_no_breaker_delays_the_providers_schedules(app_of, receive, profile):
    receiver = receive(503)
    app_of(profile, ["10ms"], webhookUrl=receiver.url).publish_many(100)
    assert len(receiver.received(200)) == 200


@pytest.mark.parametrize("profile", ["chargefy", "a55"])
def test_retry_after_is_ignored(app_of, receive, profile):
    receiver = receive(reply(503, headers={"Retry-After": 3600}), 200)
    app = app_of(profile, ["10ms"], webhookUrl=receiver.url)
    assert app.settled(app.publish()) == {"default": "success"}


@pytest.mark.parametrize(
    ("profile", "retried", "final"),
    [
        ("standard", [301, 400, 401, 404, 408, 429, 500, 503], []),
        ("chargefy", [301, 400, 401, 404, 408, 410, 429, 500, 503], []),
        ("a55", [301, 500, 503], [400, 401, 404, 408, 410, 429, 499]),
    ],
)
def test_the_status_decides_whether_to_retry(app_of, receive, profile, retried, final):
    app = app_of(profile, ["10ms"])
    expected = {
        **{status: ("success", [status]) for status in [200, 201, 202, 204, 299]},
        **{status: ("success", [status, 200]) for status in retried},
        **{status: ("fail", [status]) for status in final},
    }
    messages = {status: app.publish(webhookUrl=receive(status, 200).url) for status in expected}

    def history(message):
        ending = app.settled(message)["default"]
        return ending, [attempt["responseStatusCode"] for attempt in app.attempts(message)]

    assert {status: history(message) for status, message in messages.items()} == expected


@pytest.mark.parametrize(("profile", "disabled"), [("standard", 1), ("chargefy", 0), ("a55", 0)])
def test_410_disables_an_endpoint_only_under_standard(app_of, receive, profile, disabled):
    app = app_of(profile, ["10ms"])
    endpoint = app.endpoint(receive(410).url)
    assert app.settled(app.publish()) == {endpoint: "fail"}
    assert app.api.get(f"{app.path}/endpoint/{endpoint}")["disabled"] == bool(disabled)
    assert len(app.deliveries(app.publish())) == 1 - disabled


@each_profile
def test_a_delivery_out_of_attempts_is_failed_and_can_be_resent(app_of, receive, profile):
    receiver = receive(500, 500, 500, 200)
    app = app_of(profile, ["10ms", "10ms"], webhookUrl=receiver.url)
    message = app.publish()
    assert app.settled(message) == {"default": "fail"}
    assert app.deliveries(message)[0].get("nextAttempt") is None
    assert len(receiver.requests) == 3

    app.resend(message)
    attempts = [(each["status"], each["triggerType"]) for each in app.attempts(message, 4)]
    assert attempts == [(2, 0), (2, 0), (2, 0), (0, 1)]
    assert app.settled(message) == {"default": "success"}
    assert len({request.body for request in receiver.requests}) == 1


def test_a_resend_that_fails_is_not_retried(serve, queue, receive):
    receiver = receive(200, 500)
    app = serve(queue).api.app(webhookUrl=receiver.url)
    message = app.publish()
    app.attempts(message)
    app.resend(message)
    assert app.attempts(message, 2)[1]["responseStatusCode"] == 500
    assert app.deliveries(message)[0].get("nextAttempt") is None


@each_profile
def test_plain_http_is_refused(app_of, receive, profile):
    app = app_of(profile)
    body = {"url": receive(identity=None).url}
    [problem] = app.api.call("POST", f"{app.path}/endpoint", body, expect=422)["detail"]
    assert problem["loc"] == ["body", "url"]
    assert "https" in problem["msg"].lower()


@pytest.mark.long
def test_an_attempt_is_given_up_at_its_profiles_timeout(serve, memory_queue, receive):
    timeouts = {"chargefy": 20_000, "standard": 30_000, "a55": 30_000}
    api = serve(memory_queue, *FILES.values()).api
    apps = {name: api.app(profile=name, webhookUrl=receive(hang).url) for name in timeouts}
    messages = {name: app.publish() for name, app in apps.items()}

    for name, timeout in timeouts.items():
        attempt = apps[name].attempts(messages[name], seconds=60)[0]
        assert attempt["outcome"] == "timeout"
        assert timeout - 100 <= attempt["responseDurationMs"] < timeout + 5000


def test_the_timeout_does_not_run_while_waiting_for_a_slot(serve, memory_queue, receive):
    settings = {"profiles.standard.timeout": "500ms", "profiles.standard.concurrency": 1}
    receiver = receive(hang, hang, 200)
    app = serve(memory_queue, settings=settings).api.app(webhookUrl=receiver.url)
    messages = [app.publish() for _ in range(3)]
    outcomes = sorted(app.attempts(message)[0]["outcome"] for message in messages)
    assert outcomes == ["success", "timeout", "timeout"]


def test_an_endpoints_profile_overrides_its_applications(serve, queue, receive):
    inherits, overrides = receive(), receive()
    app = serve(queue, "a55", "chargefy").api.app()
    first, second = app.endpoint(inherits.url), app.endpoint(overrides.url, profile="a55")
    app.publish()
    assert signatures.verifies("chargefy", app.secret(first), inherits.received()[0])
    assert signatures.verifies("a55", app.secret(second), overrides.received()[0])


def test_an_application_keeps_its_profile_when_the_default_changes(serve, durable_queue, receive):
    receiver = receive()
    before = serve(durable_queue, "chargefy", "a55")
    app = before.api.app(webhookUrl=receiver.url)
    before.stop()

    app.api = serve(durable_queue, "a55", "chargefy").api
    app.publish()
    assert signatures.verifies("a55", app.secret(), receiver.received()[0])
    assert app.api.get(app.api.app().path)["profile"] == "chargefy"


def test_a_profile_that_cannot_use_the_secret_is_refused(serve, queue, receive):
    app = serve(queue, "chargefy", "a55").api.app()
    endpoint = app.endpoint(receive().url, secret="not base64, and fine for a55")
    path = f"{app.path}/endpoint/{endpoint}"
    before = app.api.get(path)
    [problem] = app.api.call("PATCH", path, {"profile": "chargefy"}, expect=422)["detail"]
    assert "secret" in problem["msg"]
    assert app.api.get(path) == before


def test_a_delivery_keeps_its_envelope_when_the_profile_changes(serve, queue, receive):
    gate = Gate(500)
    receiver = receive(gate, 200)
    settings = {**delays("10ms"), **delays("10ms", profile="chargefy")}
    app = serve(queue, "chargefy", "hookgate", settings=settings).api.app()
    endpoint = app.endpoint(receiver.url)
    app.publish()
    receiver.received()

    app.api.call("PATCH", f"{app.path}/endpoint/{endpoint}", {"profile": "chargefy"}, expect=200)
    gate.open()
    assert receiver.received(2)[1].body == PAYLOAD
    app.publish()
    assert receiver.received(3)[2].json["type"] == "charge.paid"
