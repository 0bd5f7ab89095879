"""The shipped schemes and key pairs, through the API, a delivery and `hookgate listen`."""

import base64

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

PRIVATE = (
    "whsk_6Xb/dCcHpPea21PS1N9VY/NZW723CEc77N4rJCubMbfVKIDij2HKpMKkioLlX0dRqSKJp4AJ6p9lMicMFs6Kvg=="
)
PUBLIC = "whpk_1SiA4o9hyqTCpIqC5V9HUakiiaeACeqfZTInDBbOir4="


@pytest.mark.parametrize("given", [PRIVATE, None], ids=["given", "made"])
def test_a_private_key_signs_v1a_and_only_its_public_half_is_shown(
    serve, memory_queue, receive, given
):
    receiver = receive()
    settings = {"profiles.standard.signer.key_type": None if given else "ed25519"}
    app = serve(memory_queue, settings=settings).api.app(webhookUrl=receiver.url, secret=given)
    app.publish()
    [request] = receiver.received()

    prefix, _, public = app.secret().partition("_")
    assert prefix == "whpk"
    assert (app.secret() == PUBLIC) == bool(given)
    version, _, signature = request.header("webhook-signature").partition(",")
    assert version == "v1a"
    signed = f"{request.header('webhook-id')}.{request.header('webhook-timestamp')}.".encode()
    key = Ed25519PublicKey.from_public_bytes(base64.b64decode(public))
    key.verify(base64.b64decode(signature), signed + request.body)


def test_a_public_key_is_refused_as_a_secret(serve, memory_queue):
    reply = serve(memory_queue).api.request("POST", "/app", {"name": "n", "secret": PUBLIC})
    assert reply.status == 422
    assert b"whsk_" in reply.body


@pytest.mark.parametrize("scheme", ["github", "rfc9421", "shopify", "slack", "stripe"])
def test_listen_verifies_a_shipped_scheme_with_the_key_that_the_api_shows(
    serve, install, memory_queue, tmp_path, scheme
):
    file = f"schemes/{scheme}"
    api = serve(memory_queue, file, "dev").api
    app, stranger = api.app(), api.app()
    arguments = [*install.configuration([file]), "--listen=127.0.0.1:0", "--secret", app.secret()]
    listener = install.start(["listen", *arguments], tmp_path)
    try:
        url = listener.says(r"listening on (\S+)\n")[1] + "/ação?a=1#fragment"
        for sender, status in [(app, 200), (stranger, 401)]:
            [attempt] = sender.attempts(sender.publish(webhookUrl=url))
            assert attempt["responseStatusCode"] == status, listener.output
    finally:
        listener.stop()
