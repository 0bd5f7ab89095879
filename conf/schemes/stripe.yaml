# Signatures in Stripe's style, which its libraries verify.
#   hookgate serve -c schemes/stripe.yaml

api:
  token: ${HOOKGATE_TOKEN}  # to make one: export HOOKGATE_TOKEN=$(openssl rand -hex 32)

default_profile: stripe
profiles:
  stripe:
    signer:
      plugin: hmac
      sign: "{timestamp}.{body}"
      separator: ",v1="  # during a rotation, every live secret signs
      headers:
        Stripe-Signature: "t={timestamp},v1={signature}"
    retry:
      plugin: exponential
      jitter: 10%
