# Signatures in Slack's style, which its libraries verify.
#   hookgate serve -c schemes/slack.yaml

api:
  token: ${HOOKGATE_TOKEN}  # to make one: export HOOKGATE_TOKEN=$(openssl rand -hex 32)

default_profile: slack
profiles:
  slack:
    signer:
      plugin: hmac
      sign: "v0:{timestamp}:{body}"
      headers:
        X-Slack-Signature: "v0={signature}"
        X-Slack-Request-Timestamp: "{timestamp}"
    retry:
      plugin: exponential
      jitter: 10%
