"""`hookgate send`, `tail` and `replay`, the clients of the API."""

import json
import re
import signal
import ssl

import pytest

import wait
from gateway import delays
from receiver import Gate


@pytest.fixture
def api(serve, memory_queue):
    return serve(memory_queue, settings={"profiles.standard.breaker": False, **delays()}).api


@pytest.fixture
def start(install, tmp_path):
    def start_command(command, app, *arguments, **variables):
        environment = {"HOOKGATE_URL": app.api.url, **variables}
        return install.start([command, "--app", app.id, *arguments], tmp_path, environment)

    return start_command


@pytest.fixture
def run(start):
    def run_command(*arguments, expect=0, **variables):
        process = start(*arguments, **variables)
        assert process.finish() == expect, process.output
        return process.output

    return run_command


def test_send_publishes_a_files_own_bytes(api, receive, run, tmp_path):
    receiver = receive()
    app = api.app(webhookUrl=receiver.url)
    payload = '{\r\n "total": 10.50, "n": 9007199254740993, "city": "São Paulo"}'.encode()
    (tmp_path / "event.json").write_bytes(b"\xef\xbb\xbf" + payload + b"\r\n")
    options = ["--type", "charge.paid", "--file", "event.json", "--event-id", "e1"]
    message = run("send", app, *options, "--tag", "a", "--tag", "b").strip()

    assert receiver.received()[0].body == payload
    assert api.get(f"{app.path}/msg/e1").items() >= {"id": message, "tags": ["a", "b"]}.items()
    assert f"{message} already has the eventId" in run("send", app, *options, expect=1)


def test_send_can_wait_for_each_endpoint(api, receive, run):
    options = ["--type", "charge.paid", "--data", "{}", "--wait"]
    app = api.app()
    assert "matches no endpoint" in run("send", app, *options, expect=1)
    app.endpoint(receive().url)
    assert re.search(r"success 200 +\d+ ms .* charge.paid", run("send", app, *options))
    app.endpoint(receive(listening=False).url)
    output = run("send", app, *options, expect=1)
    assert "refused" in output
    assert "1 of 2 attempts failed" in output


def test_send_does_not_wait_for_a_paused_endpoint(api, receive, run):
    app = api.app(webhookUrl=receive().url)
    paused = app.endpoint(receive().url, paused=True)
    output = run("send", app, "--type", "t", "--data", "{}", "--wait", expect=1)
    assert "success 200" in output
    assert f"{paused} is paused" in output


def test_mistakes_are_explained(api, receive, run):
    app = api.app()
    send = ["send", app, "--type", "t", "--data"]
    assert "not valid JSON" in run(*send, '{}, "webhookUrl": "https://x.test"', expect=1)
    assert "must be a JSON object" in run(*send, "[]", expect=1)
    assert "does not accept the token" in run(*send, "{}", expect=1, HOOKGATE_TOKEN="wrong")
    assert "set HOOKGATE_TOKEN" in run(*send, "{}", expect=1, HOOKGATE_TOKEN=None)
    assert "cannot reach" in run(*send, "{}", "--url", receive(listening=False).url, expect=1)
    assert 'no application "a/b"' in run("tail", app, "--app", "a/b", expect=1)
    assert "--app is required" in run("tail", app, "--app", "", expect=2)
    assert "--type is required" in run("send", app, expect=2)
    assert "--since must be" in run("replay", app, "--since", "yesterday", expect=2)
    assert app.messages() == []


def test_the_configuration_can_name_the_gateway(serve, memory_queue, authority, install, run):
    settings = {"api.tls.cert": authority.loopback.cert, "api.tls.key": authority.loopback.key}
    api = serve(memory_queue, settings=settings).api
    api.tls = ssl.create_default_context(cafile=authority.cert)
    app = api.app()
    settings["api.listen"] = api.url.removeprefix("https://")
    send = ["send", app, "--type", "t", "--data", "{}"]
    send += install.configuration(["hookgate"], settings)
    assert "certificate" in run(*send, expect=1, HOOKGATE_URL=None)
    message = run(*send, "--ca-file", authority.cert, HOOKGATE_URL=None).strip()
    assert [each["id"] for each in app.messages()] == [message]


def test_tail_prints_each_attempt_once_even_a_slow_one(api, receive, start, run):
    gate = Gate(500)
    receiver = receive(200, 200, gate, 200)
    app = api.app(webhookUrl=receiver.url)
    old = [app.publish(), app.publish()]
    for message in old:
        app.settled(message)
    tail = start("tail", app, "--lines", "1", "--json")
    try:
        tail.says(old[1])
        slow = app.publish()
        receiver.received(3)
        quick = app.publish()
        tail.says(quick)
        gate.open()
        tail.says(slow)
        flood = app.publish_many(300)
        wait.until(lambda: tail.output.count("\n") >= 303, "the flood")
        last = app.publish()
        tail.says(last + ".*\n")
    finally:
        tail.signal(signal.SIGTERM)
        tail.finish()

    printed = [json.loads(line)["msgId"] for line in tail.output.splitlines()]
    assert printed[:3] == [old[1], quick, slow]
    assert sorted(printed[3:]) == sorted([*flood, last])
    [failure] = run("tail", app, "--once", "--failed", "--endpoint", "default").splitlines()
    assert re.search(rf"fail +500 +\d+ ms  {slow}  charge.paid  {receiver.url}", failure)


def test_replay_shows_progress_and_sums_up(api, receive, start, run):
    receiver = receive(500)
    app = api.app(webhookUrl=receiver.url)
    messages = app.publish_many(32)
    for message in messages:
        app.settled(message)
    receiver.script = [200]
    api.call("PATCH", f"{app.path}/endpoint/default", {"paused": True}, expect=200)

    replay = start("replay", app, "--since", "1h")
    replay.says("50%, 16 queued")
    api.call("PATCH", f"{app.path}/endpoint/default", {"paused": False}, expect=200)
    assert replay.finish() == 0
    assert replay.output.endswith("32 queued, 0 skipped\n")
    receiver.received(64)

    assert run("replay", app, "--message", messages[0]) == "1 queued\n"
    assert receiver.received(65)[-1].header("webhook-id") == messages[0]
    new = app.endpoint(receiver.url)
    assert "32 queued" in run("replay", app, "--endpoint", new, "--since", "1h", "--missing")
