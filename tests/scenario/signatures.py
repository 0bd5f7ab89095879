"""The two signature schemes, written from their descriptions, with no code of the gateway's."""

import base64
import hmac
import os


def new_secret():
    return "whsec_" + base64.b64encode(os.urandom(24)).decode()


def standard_headers(secret, message_id, timestamp, body):
    key = base64.b64decode(secret.removeprefix("whsec_"), validate=True)
    mac = hmac.digest(key, f"{message_id}.{timestamp}.".encode() + body, "sha256")
    return {
        "webhook-id": message_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": "v1," + base64.b64encode(mac).decode(),
    }


def a55_headers(secret, timestamp, body):
    mac = hmac.digest(secret.encode(), f"{timestamp}.".encode() + body, "sha256")
    return {"X-Webhook-Timestamp": timestamp, "X-Webhook-Signature": "sha256=" + mac.hex()}


def verifies(profile, secret, request):
    if profile == "a55":
        expected = a55_headers(secret, request.header("X-Webhook-Timestamp"), request.body)
    else:
        stamp = request.header("webhook-timestamp")
        expected = standard_headers(secret, request.header("webhook-id"), stamp, request.body)
    return all(request.header(name) == value for name, value in expected.items())
