# An overlay for development: it lets deliveries reach this machine, over plain HTTP too.
#   hookgate serve -c hookgate.yaml -c dev.yaml
# Not for production: whoever can set a URL could then reach your local services.

egress:
  allow_networks: [127.0.0.0/8, "::1/128"]
  allow_http: true
