"""SIGHUP changes the whole configuration or none of it, and loses nothing that is under way."""

import json
import shutil
import ssl
import threading

import pytest

import signatures
import wait
from api import message_body
from certificates import Authority
from program import compile_library
from receiver import Gate

RELOADED = "reloaded the configuration"
REFUSED = "cannot reload, so nothing has changed"

PROFILE = {
    "signer": {"plugin": "standard-webhooks"},
    "retry": {"plugin": "schedule", "delays": ["1ms"]},
}

POLICY = """
#include <hookgate/retry.h>
static void *start(const struct hg_host *host) { return (void *)host; }
static void stop(void *policy) {}
static void decide(void *policy, const struct hg_failure *failure, struct hg_decision *decision)
{
    decision->verdict = failure->attempt < ATTEMPTS ? HG_VERDICT_RETRY : HG_VERDICT_GIVE_UP;
}
static const struct hg_retry_operations operations = {decide};
static const struct hg_plugin plugin = {
    HG_PLUGIN_HEADER, HG_PLUGIN_RETRY, "own", "", 0, start, stop, &operations, sizeof operations};
const struct hg_plugin *hg_plugin(void) { return &plugin; }
"""


@pytest.fixture
def overlay(tmp_path):
    """overlay(**keys) writes the file that is laid over hookgate.yaml, and returns its path."""

    def write(**keys):
        path = tmp_path / "overlay.yaml"
        path.write_text(json.dumps(keys, default=str))
        return path

    return write


def test_an_attempt_under_way_ends_and_its_retry_takes_the_new_profile(
    serve, memory_queue, receive, overlay
):
    gate = Gate(500)
    receiver = receive(gate, 200)
    gateway = serve(memory_queue, "hookgate", overlay())
    app = gateway.api.app(webhookUrl=receiver.url)
    message = app.publish()
    receiver.received()

    overlay(profiles={"standard": {"user_agent": "new", "retry": {"delays": ["1ms"]}}})
    assert RELOADED in gateway.reload()
    later = app.publish()
    assert app.settled(later) == {"default": "success"}
    gate.open()

    assert app.settled(message) == {"default": "success"}
    requests = receiver.received(3)
    assert [request.header("user-agent") == "new" for request in requests] == [False, True, True]
    assert all(signatures.verifies("standard", app.secret(), request) for request in requests)


def test_reloads_during_traffic_lose_and_repeat_nothing(serve, queue, receive):
    receiver = receive()
    gateway = serve(queue)
    app = gateway.api.app(webhookUrl=receiver.url)
    published, done = [], threading.Event()

    def publish():
        while not done.is_set():
            published.extend(app.publish_many(20))
            receiver.received(len(published) - 20)

    publisher = threading.Thread(target=publish)
    publisher.start()
    try:
        for _ in range(8):
            receiver.received(len(receiver.requests) + 1)
            assert RELOADED in gateway.reload()
    finally:
        done.set()
        publisher.join()

    receiver.received(len(published))
    gateway.stop()
    assert sorted(each.header("webhook-id") for each in receiver.requests) == sorted(published)


def test_the_token_changes_and_a_request_already_admitted_is_served(serve, memory_queue, overlay):
    gateway = serve(memory_queue, "hookgate", overlay())
    api = gateway.api
    app = api.app()
    request = api.encode("POST", f"{app.path}/msg", message_body())
    with api.connect() as connection:
        connection.send(request[:-1])
        api.get(app.path)  # by now the head of the other has been read
        overlay(api={"token": "the-token-after-the-reload"})
        assert RELOADED in gateway.reload()
        connection.send(request[-1:])
        assert connection.reply().status == 202

    assert api.request("GET", "/app").status == 401
    api.token = "the-token-after-the-reload"
    api.secrets.add(api.token)
    assert len(app.messages()) == 1


def test_a_renewed_certificate_is_served_and_half_of_one_is_not(
    serve, memory_queue, authority, tmp_path
):
    old, new = authority.issue(), authority.issue()
    cert, key = shutil.copy(old.cert, tmp_path / "cert"), shutil.copy(old.key, tmp_path / "key")
    gateway = serve(memory_queue, settings={"api.tls": {"cert": cert, "key": key}})
    gateway.api.tls = ssl.create_default_context(cafile=authority.cert)

    def served():
        with gateway.api.connect() as connection:
            return ssl.DER_cert_to_PEM_cert(connection.socket.getpeercert(binary_form=True))

    with gateway.api.connect() as earlier:
        shutil.copy(new.cert, cert)
        assert REFUSED in gateway.reload()
        assert served() == old.cert.read_text()
        shutil.copy(new.key, key)
        assert RELOADED in gateway.reload()
        assert served() == new.cert.read_text()
        earlier.send(gateway.api.encode("GET", "/app"))
        assert earlier.reply().status == 200


def test_an_added_authority_is_trusted(serve, memory_queue, authority, receive, tmp_path):
    other = Authority(tmp_path)
    roots = shutil.copy(authority.cert, tmp_path / "roots")
    gateway = serve(memory_queue, settings={"egress.ca_file": roots})
    app = gateway.api.app(webhookUrl=receive(identity=other.loopback).url)
    assert app.attempts(app.publish())[0]["responseStatusCode"] == 0

    shutil.copy(other.cert, roots)
    assert RELOADED in gateway.reload()
    assert app.attempts(app.publish())[0]["responseStatusCode"] == 200


def test_a_plugin_can_be_installed_and_then_upgraded(
    serve, install, memory_queue, receive, overlay, tmp_path
):
    settings = {"plugin_dirs": [tmp_path, install.plugins]}
    gateway = serve(memory_queue, "hookgate", overlay(), settings=settings)
    app = gateway.api.app(webhookUrl=receive(500).url)
    overlay(profiles={"standard": {"retry": {"plugin": "own"}, "breaker": False}})
    assert "there is no retry-own.so" in gateway.reload()

    built = tmp_path / "new"
    for attempts in [2, 3, 1]:
        compile_library(POLICY, built, f"-I{install.prefix}/include", f"-DATTEMPTS={attempts}")
        built.rename(tmp_path / "retry-own.so")
        assert RELOADED in gateway.reload()
        message = app.publish()
        assert app.settled(message) == {"default": "fail"}
        assert len(app.attempts(message)) == attempts

    built.write_text("This is no shared object. " * 10)
    built.rename(tmp_path / "retry-own.so")
    assert f"retry.plugin: {tmp_path}/retry-own.so: invalid ELF header" in gateway.reload()


def test_a_bad_file_changes_nothing_and_says_why(serve, memory_queue, receive, overlay):
    receiver = receive()
    gateway = serve(memory_queue, "hookgate", overlay())
    app = gateway.api.app(webhookUrl=receiver.url)
    overlay(api={"token": "unused"}, profiles={"standard": {"user_agent": "new", "timout": "1s"}})
    said = gateway.reload()
    assert REFUSED in said
    assert "overlay.yaml:1: profiles.standard.timout" in said
    app.publish()
    assert receiver.received()[0].header("user-agent") != "new"


@pytest.mark.parametrize("user", ["application", "endpoint", "application alone"])
def test_a_profile_in_use_cannot_be_removed(serve, file_queue, receive, overlay, user):
    gateway = serve(file_queue, "hookgate", overlay())
    overlay(profiles={"extra": PROFILE})
    assert RELOADED in gateway.reload()
    receiver = receive()
    if user == "endpoint":
        app = gateway.api.app()
        app.endpoint(receiver.url, profile="extra")
    else:
        app = gateway.api.app(profile="extra", webhookUrl=receiver.url)
    if user == "application alone":
        path = f"{app.path}/endpoint/default"
        gateway.api.call("PATCH", path, {"profile": "standard"}, expect=200)

    overlay()
    said = gateway.reload()
    assert REFUSED in said
    assert app.id in said
    assert 'no profile "extra"' in said
    assert list(app.settled(app.publish()).values()) == ["success"]

    gateway.stop()
    start = gateway.launch()
    assert start.finish() == 1
    assert 'no profile "extra"' in start.output

    overlay(profiles={"extra": PROFILE})
    gateway.start()
    gateway.api.call("DELETE", app.path, expect=204)
    overlay()
    assert RELOADED in gateway.reload()
    assert gateway.api.request("POST", "/app", {"name": "n", "profile": "extra"}).status == 422


def test_a_write_that_outlasts_its_profile_loses_nothing_and_can_be_mended(
    serve, postgres, database, postgres_queue, receive, overlay
):
    receiver = receive()
    gateway = serve(postgres_queue, "hookgate", overlay(profiles={"extra": PROFILE}))
    api = gateway.api
    app = api.app()
    endpoint = app.endpoint(receiver.url, paused=True)
    message = app.publish()

    path = f"{app.path}/endpoint/{endpoint}"
    held_up = "SELECT count(*) FROM pg_locks WHERE relation = 'hookgate.records'::regclass"
    with api.connect() as connection:
        with postgres.transaction(database, "LOCK hookgate.records IN SHARE MODE; SELECT 1"):
            connection.send(api.encode("PATCH", path, {"profile": "extra", "paused": False}))
            wait.until(lambda: postgres.sql(database, f"{held_up} AND NOT granted") == "1", "it")
            overlay()
            assert RELOADED in gateway.reload()
        assert connection.reply().status == 200

    wait.until(lambda: "not configured" in (api.get(path)["lane"]["reason"] or ""), "a reason")
    assert api.request("POST", f"{app.path}/msg", message_body()).status == 503
    gateway.stop()
    start = gateway.launch()
    assert start.finish() == 1
    assert 'no profile "extra"' in start.output

    overlay(profiles={"extra": PROFILE})
    gateway.start()
    assert app.settled(message) == {endpoint: "success"}
    assert len(receiver.requests) == 1


def test_a_signer_that_cannot_use_a_live_secret_is_refused(serve, memory_queue, overlay):
    gateway = serve(memory_queue, "a55", overlay())
    gateway.api.app(secret="plain text, not base64")
    overlay(profiles={"a55": PROFILE})
    assert "cannot use its secret" in gateway.reload()


def test_what_needs_a_restart_is_named_and_the_rest_takes_effect(
    serve, memory_queue, authority, receive, overlay
):
    gateway = serve(memory_queue, "hookgate", overlay())
    assert "restart" not in gateway.reload()
    overlay(
        egress={"allow_http": True},
        api={"max_payload": 2, "tls": vars(authority.loopback)},
    )
    said = gateway.reload()
    assert RELOADED in said
    assert "egress.allow_http needs a restart" in said
    assert "api.tls on or off needs a restart" in said
    assert said.count("needs a restart") == 2

    plain = {"name": "n", "webhookUrl": receive(identity=None).url}
    assert gateway.api.request("POST", "/app", plain).status == 422
    assert (
        gateway.api.request("POST", f"{gateway.api.app().path}/msg", message_body()).status == 413
    )


def test_the_queue_that_is_listed_is_the_one_in_use(serve, overlay):
    gateway = serve({}, "hookgate", overlay(queue={"plugin": "memory"}))
    overlay(queue={"plugin": "file", "path": "queue.db"})
    assert "queue needs a restart" in gateway.reload()
    plugins = gateway.api.list("/plugin")
    assert [plugin["name"] for plugin in plugins if plugin["kind"] == "queue"] == ["memory"]


def test_a_file_that_was_left_empty_is_named(serve, memory_queue, overlay):
    path = overlay(profiles={"standard": {"user_agent": "new"}})
    gateway = serve(memory_queue, "hookgate", path)
    path.write_text("")
    assert "overlay.yaml is empty" in gateway.reload()
