"""Client certificates, private authorities, and what keeps any credential to its endpoint."""

import base64
import ssl
import subprocess

import pytest
from cryptography.hazmat.primitives import serialization

import wait
from certificates import PEM, Authority, Identity
from credentials import (
    Issuer,
    app_with,
    attempt_of,
    certificate,
    change,
    oauth,
)
from gateway import delays
from receiver import Receiver, reply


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
