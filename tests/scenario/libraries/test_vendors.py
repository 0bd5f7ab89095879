"""The libraries of the senders whose schemes are shipped accept deliveries, and only unaltered."""

import base64
import hashlib
import json
import subprocess
import sys
from types import SimpleNamespace

import http_message_signatures as rfc9421
import pytest
import stripe
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from slack_sdk.signature import SignatureVerifier

PAYLOAD = '{"city": "São Paulo", "total": 10.50}'.encode()

OCTOKIT = """
import { verify } from "@octokit/webhooks-methods";
console.log(await verify(...process.argv.slice(1)));
"""


def by_stripe(secret, request, body):
    try:
        header = request.header("Stripe-Signature")
        return stripe.WebhookSignature.verify_header(body.decode(), header, secret, tolerance=300)
    except stripe.SignatureVerificationError:
        return False


def by_slack(secret, request, body):
    return SignatureVerifier(secret).is_valid_request(body, dict(request.headers))


def by_github(secret, request, body):
    signature = request.header("X-Hub-Signature-256")
    command = ["node", "--input-type=module", "--eval", OCTOKIT, secret, body, signature]
    return json.loads(subprocess.check_output(command, cwd=sys.prefix))


@pytest.mark.parametrize("accepts", [by_stripe, by_slack, by_github])
def test_a_vendors_library_verifies_its_scheme(serve, memory_queue, receive, accepts):
    receiver = receive()
    scheme = accepts.__name__.removeprefix("by_")
    app = serve(memory_queue, f"schemes/{scheme}").api.app(webhookUrl=receiver.url)
    app.publish(PAYLOAD)
    [request] = receiver.received()

    assert accepts(app.secret(), request, request.body)
    assert not accepts(app.secret(), request, request.body.replace(b"10.50", b"10.5"))


EVERY_COMPONENT = [
    *["@method", "@target-uri", "@scheme", "@authority", "@path", "@query"],
    *["content-digest", "content-type", "content-length", "webhook-id"],
]


@pytest.mark.parametrize("key_type", ["hmac", "ed25519"])
@pytest.mark.parametrize(
    ("components", "target"),
    [(None, "/hook"), (EVERY_COMPONENT, ""), (EVERY_COMPONENT, "/ação/../x?a=%20&b#fragment")],
)
def test_an_rfc_9421_library_verifies_a_delivery(
    serve, memory_queue, receive, key_type, components, target
):
    receiver = receive()
    signer = {"key_type": key_type, "components": components}
    gateway = serve(memory_queue, "schemes/rfc9421", settings={"profiles.rfc9421.signer": signer})
    app = gateway.api.app(webhookUrl=receiver.at("127.0.0.1", target))
    app.publish(PAYLOAD)
    [request] = receiver.received()

    text = app.secret().partition("_")[2]
    key, algorithm = base64.b64decode(text), rfc9421.algorithms.HMAC_SHA256
    if key_type == "ed25519":
        key, algorithm = Ed25519PublicKey.from_public_bytes(key), rfc9421.algorithms.ED25519
    keys = {hashlib.sha256(text.encode()).hexdigest()[:16]: key}
    verifier = rfc9421.HTTPMessageVerifier(
        signature_algorithm=algorithm,
        key_resolver=rfc9421.MappingKeyResolver(public_keys=keys, private_keys={}),
    )
    url = f"https://{request.header('Host')}{request.target}"
    message = SimpleNamespace(method="POST", url=url, headers=dict(request.headers))

    [result] = verifier.verify(message, expect_tag="webhook", body=request.body)
    assert result.body == PAYLOAD
    with pytest.raises(rfc9421.InvalidSignature):
        verifier.verify(message, body=PAYLOAD.replace(b"10.50", b"10.5"))
    message.headers["webhook-id"] = "another"
    with pytest.raises(rfc9421.InvalidSignature):
        verifier.verify(message)
