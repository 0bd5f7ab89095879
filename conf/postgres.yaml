# An overlay that keeps everything in Postgres, where several nodes may share it.
#   hookgate serve -c hookgate.yaml -c postgres.yaml

queue:
  plugin: postgres
  url: ${HOOKGATE_DATABASE_URL} # postgres://user:password@host/database

# Encrypts the secrets that are stored. Keep a copy: without it, the database cannot be used.
encryption_key: ${HOOKGATE_ENCRYPTION_KEY} # to make one: openssl rand -hex 32
