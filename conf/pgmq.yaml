# An overlay, after postgres.yaml, that also takes events from a pgmq queue in the same database.
#   hookgate serve -c hookgate.yaml -c postgres.yaml -c pgmq.yaml

queue:
  plugin: postgres
  pgmq: webhook_delivery
