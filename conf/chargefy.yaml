# Webhooks as Chargefy sends them, on the file queue: hookgate serve -c chargefy.yaml

api:
  token: ${HOOKGATE_TOKEN}  # to make one: export HOOKGATE_TOKEN=$(openssl rand -hex 32)

default_profile: chargefy
profiles:
  chargefy:
    signer:
      plugin: standard-webhooks
    retry:
      # Every failure is retried, 4xx included. Chargefy says of the last four waits only that
      # they grow, so those are our choice.
      plugin: schedule
      delays: [1m, 5m, 30m, 2h, 8h, 12h, 24h, 36h, 48h]
      jitter: 10%
    timeout: 20s
    envelope: [type, id, timestamp, data]
    user_agent: chargefy.com webhooks
    retention: {payload: 30d}
