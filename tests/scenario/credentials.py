"""Giving an endpoint credentials, and a token server to take them."""

import json

from receiver import reply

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
