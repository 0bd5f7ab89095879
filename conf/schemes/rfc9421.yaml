# HTTP Message Signatures (RFC 9421), with a key pair for each endpoint.
#   hookgate serve -c schemes/rfc9421.yaml

api:
  token: ${HOOKGATE_TOKEN}  # to make one: export HOOKGATE_TOKEN=$(openssl rand -hex 32)

default_profile: rfc9421
profiles:
  rfc9421:
    signer:
      plugin: rfc9421
      key_type: ed25519
    retry:
      plugin: exponential
      jitter: 10%
