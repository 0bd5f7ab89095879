# Webhooks as A55 sends them, on the file queue: hookgate serve -c a55.yaml

api:
  token: ${HOOKGATE_TOKEN}  # to make one: export HOOKGATE_TOKEN=$(openssl rand -hex 32)

default_profile: a55
profiles:
  a55:
    signer:
      # HMAC-SHA256, keyed with the whole secret as text. One secret signs: the oldest live one.
      plugin: hmac
      sign: "{timestamp}.{body}"
      encoding: hex
      headers:
        X-Webhook-Signature: "sha256={signature}"
        X-Webhook-Timestamp: "{timestamp}"
    retry:
      plugin: schedule
      delays: [1m, 5m, 30m, 2h, 6h, 24h]
      give_up_on: [4xx]  # 408 and 429 too
    timeout: 30s
    envelope: [id, type, timestamp, data]  # A55 documents only `id`
    retention: {payload: 90d}

# The names are A55's. The examples, which test events carry, are only illustrations: put your own
# payloads in their place.
event_types:
  charge.authorized:
    description: A card charge was authorized, and awaits capture.
    example: '{"id": "ch_test", "amount": 149.90, "currency": "BRL", "status": "authorized"}'
  charge.captured:
    description: A charge was captured.
    example: '{"id": "ch_test", "amount": 149.90, "currency": "BRL", "status": "captured"}'
  charge.failed:
    description: A charge was declined, or could not be made.
    example: '{"id": "ch_test", "amount": 149.90, "currency": "BRL", "reason": "declined"}'
  charge.refunded:
    description: A charge was refunded, in whole or in part.
    example: '{"id": "ch_test", "amount": 149.90, "currency": "BRL", "refunded": 50.00}'
  charge.cancelled:
    description: A charge was cancelled before capture.
    example: '{"id": "ch_test", "amount": 149.90, "currency": "BRL", "status": "cancelled"}'
  charge.chargeback:
    description: The cardholder disputed a charge.
    example: '{"id": "ch_test", "amount": 149.90, "currency": "BRL", "reason": "fraud"}'
  pix.received:
    description: A Pix payment arrived.
    example: '{"id": "pix_test", "amount": 149.90, "currency": "BRL", "status": "received"}'
  pix.expired:
    description: A Pix code expired unpaid.
    example: '{"id": "pix_test", "amount": 149.90, "currency": "BRL", "status": "expired"}'
  pix.refunded:
    description: A Pix payment was returned.
    example: '{"id": "pix_test", "amount": 149.90, "currency": "BRL", "refunded": 149.90}'
  boleto.paid:
    description: A boleto was paid.
    example: '{"id": "bol_test", "amount": 149.90, "currency": "BRL", "status": "paid"}'
  boleto.expired:
    description: A boleto passed its due date unpaid.
    example: '{"id": "bol_test", "amount": 149.90, "currency": "BRL", "status": "expired"}'
  boleto.cancelled:
    description: A boleto was cancelled.
    example: '{"id": "bol_test", "amount": 149.90, "currency": "BRL", "status": "cancelled"}'
  subscription.created:
    description: A subscription began.
    example: '{"id": "sub_test", "amount": 149.90, "currency": "BRL", "interval": "month"}'
  subscription.renewed:
    description: A subscription was charged for another period.
    example: '{"id": "sub_test", "amount": 149.90, "currency": "BRL", "cycle": 2}'
  subscription.failed:
    description: A subscription's renewal could not be charged.
    example: '{"id": "sub_test", "amount": 149.90, "currency": "BRL", "reason": "declined"}'
  subscription.cancelled:
    description: A subscription ended.
    example: '{"id": "sub_test", "amount": 149.90, "currency": "BRL", "status": "cancelled"}'
