-- A commit costs what its distinct dirty pages cost. So all that a commit writes is ordered by a
-- growing number or time, and lands on the last page of its table; only jobs are ordered by lane.
-- Whatever is ordered by application or by hash is filled later, in batches.
--
-- There are no foreign keys, checks or triggers: with those SQLite journals every statement.

CREATE TABLE state (
    last_sequence   INTEGER, -- one sequence serves all applications
    last_attempt    INTEGER,
    last_key        INTEGER,
    catalog_version INTEGER,
    jobs            INTEGER, -- how many rows that table has
    moves           INTEGER, -- the same
    filed_sequence  INTEGER, -- the history indexes cover messages and deliveries up to this
    filed_attempt   INTEGER,
    key_merges      INTEGER, -- how many batches have gone into key_index
    last_spared     INTEGER  -- no later message has a NULL sweep_ms
) STRICT;
INSERT INTO state VALUES (0, 0, 0, 0, 0, 0, 0, 0, 0, 0);

-- Names, numbered at first sight and never removed.

CREATE TABLE lanes (
    number      INTEGER PRIMARY KEY,
    application TEXT,
    endpoint    TEXT,
    name        TEXT UNIQUE
) STRICT;
CREATE INDEX lanes_by_owner ON lanes (application, endpoint);

-- One event type of one application, toward one endpoint; a message's stream has the endpoint ''.
CREATE TABLE streams (
    number      INTEGER PRIMARY KEY,
    application TEXT,
    endpoint    TEXT,
    event_type  TEXT,
    UNIQUE (application, endpoint, event_type)
) STRICT;

-- What a commit writes.

CREATE TABLE messages (
    sequence           INTEGER PRIMARY KEY,
    id                 BLOB,
    stream             INTEGER,
    created_ms         INTEGER,
    payload_expires_ms INTEGER,
    history_expires_ms INTEGER,
    sweep_ms           INTEGER, -- when to look at it next; NULL while it is spared for a job
    labels             TEXT,    -- each followed by a line feed
    attributes         BLOB
) STRICT;
CREATE INDEX messages_by_id ON messages (id);
CREATE INDEX messages_by_sweep ON messages (sweep_ms) WHERE sweep_ms < 9223372036854775807;

CREATE TABLE payloads (
    sequence INTEGER PRIMARY KEY,
    checksum INTEGER, -- see integrity.h
    content  BLOB     -- NULL from its erasure until the row is reclaimed
) STRICT;
CREATE INDEX payloads_erased ON payloads (sequence) WHERE content IS NULL;

CREATE TABLE deliveries (
    sequence INTEGER,
    endpoint TEXT,
    stream   INTEGER,
    lane     INTEGER,
    status   INTEGER,
    next_ms  INTEGER,
    envelope TEXT,
    PRIMARY KEY (sequence, endpoint)
) STRICT, WITHOUT ROWID;

CREATE TABLE jobs (
    lane     INTEGER,
    sequence INTEGER,
    resend   INTEGER,
    revision INTEGER,
    attempts INTEGER,
    due_ms   INTEGER,
    PRIMARY KEY (lane, sequence, resend)
) STRICT, WITHOUT ROWID;
CREATE INDEX jobs_by_due ON jobs (lane, due_ms, sequence, resend);

CREATE TABLE attempts (
    number       INTEGER PRIMARY KEY,
    id           BLOB,
    sequence     INTEGER,
    stream       INTEGER NOT NULL,
    started_ms   INTEGER,
    duration_ms  INTEGER,
    outcome      INTEGER,
    status       INTEGER,
    manual       INTEGER,
    has_response INTEGER, -- an empty one has no row in responses
    url          TEXT,
    note         TEXT,
    UNIQUE (sequence, id)
) STRICT;

CREATE TABLE responses (
    attempt INTEGER PRIMARY KEY,
    content BLOB -- likewise
) STRICT;
CREATE INDEX responses_erased ON responses (attempt) WHERE content IS NULL;

CREATE TABLE records (
    scope    TEXT,
    name     TEXT,
    version  INTEGER,
    document BLOB, -- NULL once deleted
    UNIQUE (scope, name)
) STRICT;
CREATE INDEX records_by_version ON records (version);
CREATE INDEX records_by_scope ON records (scope, version);

CREATE TABLE keys (
    number     INTEGER PRIMARY KEY,
    hash       BLOB,
    expires_ms INTEGER,
    value      BLOB
) STRICT;
CREATE INDEX keys_by_expiry ON keys (expires_ms);

-- Deliveries that were added, changed or removed after they were filed.
CREATE TABLE moves (
    sequence     INTEGER,
    stream       INTEGER,
    endpoint     TEXT,
    filed_status INTEGER, -- NULL if delivery_index does not hold it
    PRIMARY KEY (sequence, stream)
) STRICT, WITHOUT ROWID;

-- What is filled in batches: see keys.c for the first, and filing.c for the rest.

CREATE TABLE key_index (
    prefix INTEGER, -- the hash's first 32 bits
    key    INTEGER, -- may since have been removed
    PRIMARY KEY (prefix, key)
) STRICT, WITHOUT ROWID;

CREATE TABLE message_index (
    stream   INTEGER,
    sequence INTEGER,
    PRIMARY KEY (stream, sequence)
) STRICT, WITHOUT ROWID;

CREATE TABLE label_index (
    application TEXT,
    label       TEXT,
    sequence    INTEGER,
    PRIMARY KEY (application, label, sequence)
) STRICT, WITHOUT ROWID;

CREATE TABLE delivery_index (
    stream   INTEGER,
    status   INTEGER,
    sequence INTEGER,
    PRIMARY KEY (stream, status, sequence)
) STRICT, WITHOUT ROWID;

CREATE TABLE attempt_index (
    stream       INTEGER,
    outcome      INTEGER,
    status_class INTEGER,
    id           BLOB,
    attempt      INTEGER,
    PRIMARY KEY (stream, outcome, status_class, id, attempt)
) STRICT, WITHOUT ROWID;

-- The prefixes that occur in attempt_index.
CREATE TABLE attempt_kinds (
    stream       INTEGER,
    outcome      INTEGER,
    status_class INTEGER,
    PRIMARY KEY (stream, outcome, status_class)
) STRICT, WITHOUT ROWID;

-- A span is the messages that were filed together. Spans turn a range of time into one of
-- sequences, which holds even where times are out of order.
CREATE TABLE message_spans (
    last_sequence  INTEGER PRIMARY KEY,
    first_sequence INTEGER,
    earliest_ms    INTEGER,
    latest_ms      INTEGER
) STRICT;

CREATE TABLE attempt_spans (
    lowest_id   BLOB,
    highest_id  BLOB,
    earliest_ms INTEGER,
    latest_ms   INTEGER
) STRICT;

-- How many entries delivery_index has for each span.
CREATE TABLE tallies (
    stream     INTEGER,
    status     INTEGER,
    span       INTEGER, -- its last_sequence
    deliveries INTEGER,
    PRIMARY KEY (stream, status, span)
) STRICT, WITHOUT ROWID;
