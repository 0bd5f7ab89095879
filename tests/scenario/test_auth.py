"""How the gateway proves itself to a receiver, and whom it trusts there."""

import base64
import json
import signal
import ssl
import subprocess
import threading
import time
from urllib.parse import parse_qs

import pytest
from cryptography.hazmat.primitives import serialization

import wait
from api import unix_time
from certificates import PEM, Authority, Identity
from gateway import delays
from receiver import Gate, Receiver, hang, reply
from signatures import verifies

SECRET = "s3cret/with+odd:characters %41"
TOKEN = "an-access-token"


class Issuer:
    """A token server's step. Its `check` is a receiver's step, which takes only the last token."""

    def __init__(self, padding=0, **fields):
        self.issued = []
        self.valid = None
        self._padding, self._fields = "x" * padding, fields

    def __call__(self, peer, _request):
        self.valid = f"{TOKEN}-{len(self.issued)}{self._padding}"
        self.issued.append(self.valid)
        peer.sendall(reply(200, json.dumps({"access_token": self.valid, **self._fields}).encode()))

    def check(self, peer, request):
        peer.sendall(reply(200 if bearer(request) == self.valid else 401))


def bearer(request):
    return request.header("Authorization").removeprefix("Bearer ")


def oauth(api, server, **fields):
    api.secrets |= {SECRET, TOKEN}
    return {
        "oauth2": {"tokenUrl": server.url, "clientId": "shop", "clientSecret": SECRET, **fields}
    }


def certificate(identity):
    pem = {"certificate": identity.cert.read_text(), "privateKey": identity.key.read_text()}
    return {"clientCertificate": pem}


def change(app, endpoint="default", expect=200, **fields):
    return app.api.call("PATCH", f"{app.path}/endpoint/{endpoint}", fields, expect=expect)


def app_with(api, receiver, auth):
    app = api.app(webhookUrl=receiver.url)
    change(app, auth=auth)
    return app


def attempt_of(app, **fields):
    return app.attempts(app.publish(**fields))[0]


def asking_for(authority, mode=ssl.CERT_REQUIRED):
    """A kind of receiver that asks its clients for a certificate."""

    class Asking(Receiver):
        def _context(self, identity):
            context = super()._context(identity)
            context.verify_mode = mode
            context.load_verify_locations(authority.cert)
            return context

    return Asking


class Witness:
    """A step that notes each request's connection, its certificate, and whether it was resumed."""

    def __init__(self):
        self.peers, self.certificates, self.resumed = [], [], []

    def __call__(self, peer, _request):
        self.peers.append(peer.getpeername())
        self.certificates.append(peer.getpeercert(binary_form=True))
        self.resumed.append(peer.session_reused)
        peer.sendall(reply(200))


def der(identity):
    return ssl.PEM_cert_to_DER_cert(identity.cert.read_text())


@pytest.fixture
def api(serve, memory_queue):
    """None of this but its storage depends on the queue. Under a55, a 401 is final."""
    return serve(memory_queue, "a55").api


def test_the_token_request_follows_the_rfc_in_both_methods(api, receive):
    issuer = Issuer(padding=9000)
    server, receiver = receive(issuer), receive(issuer.check)
    app = app_with(api, receiver, oauth(api, server, scope="a b", audience="https://shop/?a&b"))
    assert attempt_of(app)["outcome"] == "success"
    change(app, auth=oauth(api, server, authMethod="client_secret_post"))
    assert attempt_of(app)["outcome"] == "success"

    basic, post = server.requests
    grant = {"grant_type": ["client_credentials"]}
    assert basic.header("Content-Type") == "application/x-www-form-urlencoded"
    assert base64.b64decode(basic.header("Authorization").removeprefix("Basic ")) == (
        b"shop:s3cret%2Fwith%2Bodd%3Acharacters%20%2541"
    )
    assert parse_qs(basic.body.decode()) == grant | {
        "scope": ["a b"],
        "audience": ["https://shop/?a&b"],
    }
    assert post.header("Authorization") is None
    assert parse_qs(post.body.decode()) == grant | {
        "client_id": ["shop"],
        "client_secret": [SECRET],
    }
    assert len(receiver.requests) == 2


def test_one_token_serves_every_delivery_and_outlasts_other_edits(api, receive):
    issuer = Issuer(expires_in=3600)
    server, receiver = receive(issuer), receive(issuer.check)
    app = api.app(webhookUrl=receiver.url)
    change(app, auth=oauth(api, server), paused=True)
    app.publish_many(50)
    shown = change(app, paused=False)
    receiver.received(50)
    app.api.call("PUT", f"{app.path}/endpoint/default", shown | {"description": "d"}, expect=200)

    assert attempt_of(app)["outcome"] == "success"
    assert (len(server.requests), len(receiver.requests)) == (1, 51)


@pytest.mark.parametrize("limited", ["/endpoint/default", ""])
def test_requests_that_waited_for_a_token_or_repeat_one_keep_the_rate(api, receive, limited):
    """Each carries the second in which it was sent, and at this rate no two may share one."""
    issuer = Issuer()

    def slowly(peer, request):
        time.sleep(0 if issuer.issued else 1.1)
        issuer(peer, request)

    receiver = receive(401, 200)
    app = app_with(api, receiver, oauth(api, receive(slowly)))
    api.call("PATCH", app.path + limited, {"throttleRate": 1}, expect=200)
    app.publish_many(2)
    assert len({each.header("X-Webhook-Timestamp") for each in receiver.received(3)}) == 3


def test_a_pause_holds_a_request_that_was_waiting_for_its_token(api, receive):
    issuer, paused = Issuer(), threading.Event()

    def after_the_pause(peer, request):
        paused.wait(wait.PATIENCE)
        issuer(peer, request)

    server, receiver = receive(after_the_pause), receive()
    app = app_with(api, receiver, oauth(api, server))
    message = app.publish()
    server.received()
    change(app, paused=True)
    api.app(webhookUrl=(other := receive()).url).publish()
    other.received()  # so the delivery loop has heard of the pause
    paused.set()
    assert app.attempts(message)[0]["outcome"] == "internal"
    assert not receiver.requests

    change(app, paused=False)
    assert app.settled(message) == {"default": "success"}


@pytest.mark.parametrize("expires_in", [1, "1"])
def test_a_token_is_replaced_before_it_expires(api, receive, expires_in):
    issuer = Issuer(expires_in=expires_in)
    receiver = receive()
    app = app_with(api, receiver, oauth(api, receive(issuer)))
    attempt_of(app)
    time.sleep(0.9)  # the token's life is passing
    attempt_of(app)
    assert [bearer(each) for each in receiver.requests] == issuer.issued


def test_a_token_is_used_to_its_end_if_its_renewal_fails(api, receive):
    server, receiver = receive(Issuer(expires_in=3), 500), receive()
    app = app_with(api, receiver, oauth(api, server))
    attempts = []

    def failed():
        attempts.append((attempt_of(app), len(server.requests)))
        return attempts[-1][0]["outcome"] != "success"

    wait.until(failed, "the token to run out")
    (first, _), *_, (last, asked) = attempts
    ended = unix_time(last["timestamp"]) + last["responseDurationMs"] / 1000
    assert ended - unix_time(first["timestamp"]) >= 2.69  # renewal began at 2.4
    assert asked <= 3


def test_a_revoked_token_costs_no_attempt_even_where_401_is_final(serve, queue, receive):
    api = serve(queue, "a55").api
    issuer = Issuer()
    server, receiver = receive(issuer), receive(issuer.check)
    app = app_with(api, receiver, oauth(api, server))
    attempt_of(app)
    issuer.valid = None

    for message in app.publish_many(20):
        assert app.settled(message) == {"default": "success"}
        assert len(app.attempts(message)) == 1
    assert len(server.requests) == 2
    secret = app.secret()
    assert all(verifies("a55", secret, each) and each.json["data"] for each in receiver.requests)


def test_a_401_for_a_new_token_is_the_verdict_and_the_token_is_masked_in_it(api, receive):
    def quote(peer, request):
        token = bearer(request).encode()
        peer.sendall(reply(401, token + b"." * (4096 - 2 * len(token) + 2) + token))

    server, receiver = receive(Issuer()), receive(quote)
    app = app_with(api, receiver, oauth(api, server))
    message = app.publish()

    assert app.settled(message) == {"default": "fail"}
    [attempt] = app.attempts(message)
    assert attempt["responseStatusCode"] == 401
    assert set(attempt["response"]) == {"*", "."}
    assert (len(server.requests), len(receiver.requests)) == (2, 2)


def test_a_failing_token_server_is_a_readable_attempt_that_is_retried(serve, queue, receive):
    def answer(status, **fields):
        return reply(status, json.dumps(fields).encode())

    unusable = "the token server answered 200, but not with JSON that has a usable access_token"
    failures = [
        (answer(401, error="invalid_client", detail=SECRET), "answered 401 (invalid_client)"),
        (answer(410, error=SECRET), "the token server answered 410"),
        (reply(302, headers={"Location": f"/?{TOKEN}"}), "the token server answered 302"),
        (reply(200, b"<html>"), unusable),
        (answer(200, access_token=f"{TOKEN}\r\nX-Evil: 1"), unusable),
        (answer(200, access_token="x" * 200_000), unusable),
    ]
    api = serve(queue, "a55", settings=delays(*["1ms"] * 6, profile="a55")).api
    issuer = Issuer()
    server, receiver = receive(*[step for step, _ in failures], issuer), receive(issuer.check)
    app = app_with(api, receiver, oauth(api, server))

    *failed, last = app.attempts(app.publish(), 7)
    assert last["outcome"] == "success"
    assert len(receiver.requests) == 1
    for attempt, (_, words) in zip(failed, failures, strict=True):
        assert attempt["note"].startswith("no OAuth2 token: ")
        assert attempt["note"].endswith(words)
        assert (attempt["outcome"], attempt["responseStatusCode"]) == ("protocol", 0)
        assert "s3cret" not in str(attempt)


def test_a_silent_token_server_times_out(serve, memory_queue, receive):
    api = serve(memory_queue, settings={"profiles.standard.timeout": "200ms"}).api
    attempt = attempt_of(app_with(api, receive(), oauth(api, receive(hang))))
    assert attempt["outcome"] == "timeout"
    assert attempt["note"].startswith("no OAuth2 token: timed out")


def test_a_stop_waits_for_a_token_request_and_loses_nothing(serve, durable_queue, receive):
    gate, issuer = Gate(), Issuer()
    server, receiver = receive(gate, issuer), receive(issuer.check)
    gateway = serve(durable_queue, settings=delays("1ms"))
    app = app_with(gateway.api, receiver, oauth(gateway.api, server))
    message = app.publish()
    server.received()
    gateway.process.signal(signal.SIGTERM)
    gateway.process.says("waiting for 1 attempt")
    gate.open()
    assert gateway.process.finish() == 0
    gateway.start()
    assert app.settled(message) == {"default": "success"}


def test_the_token_url_is_under_the_guard(serve, memory_queue, receive, resolver):
    api = serve(memory_queue, settings={"egress.allow_networks": ["127.0.0.1/32"]}).api
    server, receiver = receive(Issuer(), address="127.0.0.2"), receive()
    app = api.app(webhookUrl=receiver.url)
    [refusal] = change(app, auth=oauth(api, server), expect=422)["detail"]
    assert refusal["loc"] == ["body", "auth", "oauth2", "tokenUrl"]

    resolver.point("token.hooks.test", "127.0.0.2")
    change(app, auth=oauth(api, server, tokenUrl=server.at("token.hooks.test")))
    assert attempt_of(app)["outcome"] == "blocked"
    assert (server.connections, receiver.connections) == (0, 0)


def test_a_token_is_one_endpoints_and_ends_with_a_change(api, receive):
    issuer = Issuer()
    server, receiver = receive(issuer), receive()
    first, second = (app_with(api, receiver, oauth(api, server)) for _ in range(2))
    attempt_of(first)
    attempt_of(second)
    change(first, auth=oauth(api, server, clientSecret="another"))
    change(first, auth=oauth(api, server))
    attempt_of(first)
    assert [bearer(each) for each in receiver.requests] == issuer.issued


def test_a_client_certificate_goes_to_the_receiver_and_its_token_server(api, receive, tmp_path):
    clients, issuer = Authority(tmp_path), Issuer()
    server = receive(issuer, kind=asking_for(clients))
    receiver = receive(issuer.check, kind=asking_for(clients))
    app = app_with(api, receiver, oauth(api, server))
    assert attempt_of(app)["outcome"] in {"tls", "connection"}  # the alert may be lost in a reset

    change(app, auth=certificate(clients.issue()))
    assert attempt_of(app)["outcome"] == "success"


def test_no_connection_or_session_crosses_credentials(api, receive, authority):
    witness, one, other = Witness(), authority.issue(), authority.issue()
    receiver = receive(witness, kind=asking_for(authority, ssl.CERT_OPTIONAL))
    certified = app_with(api, receiver, certificate(one))
    with_headers = [api.app(), api.app()]
    for app, key in zip(with_headers, "ab", strict=True):
        app.endpoint(receiver.url, headers={"X-Key": key})
    apps = [certified, app_with(api, receiver, certificate(other)), *with_headers]
    apps += [api.app(webhookUrl=receiver.at(f"{each}127.0.0.1")) for each in ["u:a@", "u:b@", ""]]

    for app in apps * 2:
        attempt_of(app)
    assert witness.peers[:7] == witness.peers[7:]
    assert len(set(witness.peers)) == 7
    assert witness.certificates[:7] == [der(one), der(other), *[None] * 5]

    change(certified, auth=certificate(other))
    attempt_of(certified)
    change(certified, auth=None)
    attempt_of(certified)
    assert witness.certificates[-2:] == [der(other), None]
    assert not any(witness.resumed)


@pytest.mark.parametrize(
    ("key", "refusal"),
    [("rsa:2048", None), ("ed25519", None), ("rsa:512", "too small")],
)
def test_other_kinds_of_client_key(api, receive, tmp_path, key, refusal):
    identity = Identity(tmp_path / "cert.pem", tmp_path / "key.pem")
    command = ["openssl", "req", "-x509", "-nodes", "-subj", "/CN=shop", "-newkey", key]
    subprocess.run([*command, "-out", identity.cert, "-keyout", identity.key], check=True)
    if refusal:
        assert refusal in str(change(api.app(), auth=certificate(identity), expect=422))
    else:
        app = app_with(api, receive(kind=asking_for(identity)), certificate(identity))
        assert attempt_of(app)["outcome"] == "success"


def test_a_private_authority_is_trusted_for_its_endpoint_alone(api, receive, authority, tmp_path):
    private, issuer = Authority(tmp_path), Issuer()
    receiver = receive(identity=private.loopback)
    trust = {"caCertificates": "\ufeff" + private.cert.read_text().replace("\n", "\r\n")}
    # The token server's authority is the one that every endpoint trusts.
    app = app_with(api, receiver, trust | oauth(api, receive(issuer)))
    assert attempt_of(app)["outcome"] == "success"

    assert attempt_of(api.app(webhookUrl=receiver.url))["outcome"] == "tls"
    assert attempt_of(app, webhookUrl=receiver.url)["outcome"] == "tls"
    for identity, note in [
        (private.issue(["other.test"]), "certificate is for another name"),
        (authority.issue(["other.test"]), "certificate is for another name"),
        (private.issue(days=-1), "certificate expired"),
        (Authority(tmp_path).loopback, "certificate not signed by a trusted authority"),
    ]:
        assert attempt_of(app_with(api, receive(identity=identity), trust))["note"].startswith(note)
    change(app, auth={"caCertificates": None})
    assert attempt_of(app)["outcome"] == "tls"


def test_a_messages_own_url_gets_none_of_it(api, receive, authority):
    witness, server = Witness(), receive(Issuer())
    receiver = receive(witness, kind=asking_for(authority, ssl.CERT_OPTIONAL))
    app = app_with(api, receiver, oauth(api, server) | certificate(authority.loopback))
    attempt_of(app)
    attempt_of(app, webhookUrl=receiver.url)
    assert witness.certificates == [der(authority.loopback), None]
    assert receiver.requests[1].header("Authorization") is None


def test_credentials_are_write_only_and_survive_a_round_trip(serve, queue, receive, authority):
    api, issuer = serve(queue).api, Issuer()
    server, receiver = receive(issuer), receive(issuer.check, kind=asking_for(authority))
    app, identity = api.app(), authority.issue()
    endpoint = app.endpoint(receiver.url, auth=oauth(api, server) | certificate(identity))
    path = f"{app.path}/endpoint/{endpoint}"

    shown = api.get(path)
    assert shown["auth"] == {
        "oauth2": {
            "tokenUrl": server.url,
            "clientId": "shop",
            "authMethod": "client_secret_basic",
            "scope": None,
            "audience": None,
        },
        "clientCertificate": {
            "certificate": identity.cert.read_text(),
            "expiresAt": shown["auth"]["clientCertificate"]["expiresAt"],
        },
        "caCertificates": None,
    }
    for body in [shown, {"url": receiver.url}]:
        assert api.call("PUT", path, body, expect=200)["auth"] == shown["auth"]
    assert attempt_of(app)["outcome"] == "success"
    assert "s3cret" in base64.b64decode(server.requests[0].header("Authorization")[6:]).decode()

    assert change(app, endpoint, auth={"oauth2": None})["auth"] == shown["auth"] | {"oauth2": None}
    assert change(app, endpoint, auth={"clientCertificate": None})["auth"] is None
    change(app, endpoint, auth=oauth(api, server))
    assert api.call("PUT", path, {"url": receiver.url, "auth": None}, expect=200)["auth"] is None


def test_an_applications_own_token_may_set_them(api, receive):
    issuer = Issuer()
    app = api.app(webhookUrl=receive(issuer.check).url)
    body = {"auth": oauth(api, receive(issuer))}
    app.portal().call("PATCH", f"{app.path}/endpoint/default", body, expect=200)
    assert attempt_of(app)["outcome"] == "success"


def test_bad_credentials_are_refused_when_they_are_saved(api, receive, authority):
    server, identity = receive(), authority.issue()
    cert, key = identity.cert.read_text(), identity.key.read_text()
    locked = serialization.load_pem_private_key(key.encode(), None).private_bytes(
        PEM, serialization.PrivateFormat.PKCS8, serialization.BestAvailableEncryption(b"pass")
    )
    app = app_with(api, server, oauth(api, server))

    def client(text, secret):
        return {"clientCertificate": {"certificate": text, "privateKey": secret}}

    for auth, field, words in [
        (client(cert, None), "privateKey", "is required"),
        (client(cert, authority.loopback.key.read_text()), "privateKey", "is not the key"),
        (client(cert, locked.decode()), "privateKey", "unencrypted"),
        (client(cert + key, key), "certificate", "holds a private key"),
        (client(cert + cert[:200], key), "certificate", "PEM"),
        (certificate(authority.issue(days=-1)), "certificate", "expired at"),
        ({"caCertificates": "ca.pem"}, "caCertificates", "PEM"),
        (oauth(api, server, authMethod="basic"), "authMethod", "client_secret_post"),
        (oauth(api, server, scopes="a"), "scopes", '"scope"'),
        (oauth(api, server, tokenUrl=server.at("a:b@127.0.0.1")), "tokenUrl", "no user name"),
        (oauth(api, receive(), clientSecret=None), "clientSecret", "a new tokenUrl"),
    ]:
        [refusal] = change(app, auth=auth, expect=422)["detail"]
        assert refusal["loc"][-1] == field, refusal
        assert words in refusal["msg"], refusal

    change(app, url=server.at("a:b@127.0.0.1"), expect=422)
    headers = {"headers": {"Authorization": "x"}}
    api.call("PUT", f"{app.path}/endpoint/default/headers", headers, expect=422)


def test_mended_credentials_end_a_suspension(serve, memory_queue, receive):
    settings = {"profiles.standard.breaker_wait": "1h", **delays(*["1ms"] * 30)}
    api, receiver = serve(memory_queue, settings=settings).api, receive()
    app = app_with(api, receiver, oauth(api, receive(401)))
    app.publish_many(20)
    path = f"{app.path}/endpoint/default"
    wait.until(lambda: api.get(path)["lane"]["state"] == "suspended", "the breaker")
    assert api.get(path)["lane"]["reason"] == "no OAuth2 token: the token server answered 401"

    change(app, auth=oauth(api, receive(Issuer())))
    receiver.received(15)


@pytest.mark.parametrize("credentials", ["shop:the-secret-itself", "the-secret-itself:"])
def test_credentials_in_a_url_are_write_only_and_survive_a_round_trip(
    serve, memory_queue, receive, credentials
):
    settings = {"profiles.standard.headers": {"Authorization": "for everyone else"}}
    api, receiver = serve(memory_queue, settings=settings).api, receive()
    url = receiver.at(f"{credentials}@127.0.0.1")
    app = api.app(webhookUrl=url)
    seen = []
    for path in [app.path, f"{app.path}/endpoint/default"]:
        seen.append(api.call("PUT", path, api.get(path), expect=200))
    for fields in [{}, {"webhookUrl": url}, {"transformationsParams": {"webhookUrl": url}}]:
        message = app.publish(**fields)
        seen += [app.attempts(message), app.deliveries(message), app.messages()]

    assert "the-secret-itself" not in str(seen)
    expected = "Basic " + base64.b64encode(credentials.encode()).decode()
    assert [each.header("Authorization") for each in receiver.requests] == [expected] * 3


def test_sensitive_headers_survive_a_round_trip(api, receive):
    receiver, app = receive(), api.app()
    headers = {"X-Api-Key": "kept", "X-Token": "dropped", "X-Shop": "7"}
    path = f"{app.path}/endpoint/{app.endpoint(receiver.url, headers=headers)}/headers"
    shown = api.get(path)
    shown["sensitive"].remove("X-Token")
    api.call("PUT", path, shown, expect=204)

    attempt_of(app)
    assert [receiver.requests[0].header(name) for name in headers] == ["kept", None, "7"]
