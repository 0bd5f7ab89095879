# Signatures in Shopify's style. No time is signed.
#   hookgate serve -c schemes/shopify.yaml

api:
  token: ${HOOKGATE_TOKEN}  # to make one: export HOOKGATE_TOKEN=$(openssl rand -hex 32)

default_profile: shopify
profiles:
  shopify:
    signer:
      plugin: hmac
      sign: "{body}"
      encoding: base64
      headers:
        X-Shopify-Hmac-Sha256: "{signature}"
        # Shopify's own verifier wants these four too.
        X-Shopify-Webhook-Id: "{id}"
        X-Shopify-Topic: "{type}"
        X-Shopify-Shop-Domain: "{application}"
        X-Shopify-API-Version: "2025-01"
    retry:
      plugin: exponential
      jitter: 10%
