# The default configuration: Standard Webhooks, on the file queue.
# `hookgate check` shows what it means, and docs/configuration.md has every key.

api:
  listen: 127.0.0.1:8071
  token: ${HOOKGATE_TOKEN}  # to make one: export HOOKGATE_TOKEN=$(openssl rand -hex 32)

default_profile: standard
profiles:
  standard:
    signer:
      plugin: standard-webhooks
    retry:
      plugin: schedule
      delays: [5s, 5m, 30m, 2h, 5h, 10h, 14h, 20h, 24h]
      jitter: 10%
      disable_on: [410]  # Gone: the receiver wants no more
      retry_after: 1h    # honour Retry-After, up to this long
    timeout: 30s
    breaker: true      # suspend and probe a destination that keeps failing
    disable_after: 5d
    retention: {payload: 90d}
