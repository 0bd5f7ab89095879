# Signatures in GitHub's style, which its libraries verify. No time is signed.
#   hookgate serve -c schemes/github.yaml

api:
  token: ${HOOKGATE_TOKEN}  # to make one: export HOOKGATE_TOKEN=$(openssl rand -hex 32)

default_profile: github
profiles:
  github:
    signer:
      plugin: hmac
      sign: "{body}"
      headers:
        X-Hub-Signature-256: "sha256={signature}"
        X-GitHub-Delivery: "{id}"
        X-GitHub-Event: "{type}"
    retry:
      plugin: exponential
      jitter: 10%
