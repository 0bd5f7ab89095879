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
