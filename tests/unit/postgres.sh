#!/bin/sh
# Run from the build folder.
exec python3 -B "$(dirname "$0")/../scenario/postgres.py" tests/unit/test-postgres \
    tests/unit/test-postgres-model tests/unit/test-postgres-opening tests/unit/test-postgres-outbox
