# An overlay that keeps everything in Postgres, where several nodes may share it.
#   hookgate serve -c hookgate.yaml -c postgres.yaml

queue:
  plugin: postgres
  url: ${HOOKGATE_DATABASE_URL} # postgres://user:password@host/database
