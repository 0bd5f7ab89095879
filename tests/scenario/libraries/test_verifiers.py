"""Receivers' own libraries accept our signatures, and would notice a change."""

import pytest
import standardwebhooks
import svix.webhooks

from gateway import FILES


@pytest.mark.parametrize("library", [standardwebhooks, svix.webhooks], ids=["standard", "svix"])
@pytest.mark.parametrize("profile", ["chargefy", "standard"])
def test_a_library_verifies_a_delivery(serve, queue, receive, profile, library):
    receiver = receive()
    app = serve(queue, FILES[profile]).api.app(webhookUrl=receiver.url)
    app.publish('{"city": "São Paulo", "total": 10.50}'.encode())
    [request] = receiver.received()

    webhook = library.Webhook(app.secret())
    webhook.verify(request.body, dict(request.headers))
    with pytest.raises(library.WebhookVerificationError):
        webhook.verify(request.body.replace(b"10.50", b"10.5"), dict(request.headers))
