-- The tables. Times are milliseconds since the Unix epoch, and 9223372036854775807 is "never".
--
-- Plans must not depend on statistics, which are always stale for a queue. So an index that could
-- be mistaken for another is partial, on a column not being null: that is true of every row, but
-- the planner can prove it only of a query that names the column.

-- Where names would make an index wide and slow, it holds their hashes. A query compares both.
CREATE FUNCTION hash_of(name text) RETURNS bigint IMMUTABLE
RETURN hashtextextended(name COLLATE "C", 0);

-- A summary holds shorter hashes, which only suggest where to look.
CREATE FUNCTION term_of(name text) RETURNS integer IMMUTABLE
RETURN hashtext(name COLLATE "C");

CREATE FUNCTION same(indexed text, wanted text) RETURNS boolean IMMUTABLE
RETURN hash_of(indexed) = hash_of(wanted) AND indexed = wanted;

-- One sequence numbers the messages of all applications.
CREATE SEQUENCE message_numbers;

CREATE TABLE messages (
    id uuid NOT NULL,
    sequence bigint NOT NULL,
    created_ms bigint NOT NULL,
    payload_expires_ms bigint NOT NULL,
    history_expires_ms bigint NOT NULL,
    sweep_ms bigint, -- when the sweep should next look at it
    application text COLLATE "C" NOT NULL,
    event_type text COLLATE "C" NOT NULL,
    labels text[],
    attributes bytea,
    payload bytea
) WITH (toast_tuple_target = 4080);
ALTER TABLE messages ALTER payload SET STORAGE EXTERNAL, REPLICA IDENTITY FULL;
-- With its last column, a list skips rows without visiting them.
CREATE INDEX messages_by_application
    ON messages (hash_of(application), sequence, hash_of(event_type))
    WHERE application IS NOT NULL;
CREATE INDEX messages_by_id ON messages (id) WHERE id IS NOT NULL;
CREATE INDEX messages_to_sweep ON messages (sweep_ms) WHERE sweep_ms IS NOT NULL;

-- No index holds `status`, and pages keep room, so that a success updates no index.
CREATE TABLE deliveries (
    sequence bigint NOT NULL,
    created_ms bigint NOT NULL, -- of the message
    next_ms bigint NOT NULL,
    type_term integer NOT NULL, -- term_of() its event type
    status integer NOT NULL, -- 0 pending, 1 retrying, 2 succeeded, 3 failed, 4 canceled
    troubled boolean NOT NULL, -- neither pending nor succeeded
    application text COLLATE "C" NOT NULL,
    endpoint text COLLATE "C" NOT NULL,
    lane text COLLATE "C" NOT NULL,
    envelope text NOT NULL,
    PRIMARY KEY (sequence, endpoint)
) WITH (fillfactor = 50);
CREATE INDEX deliveries_by_application
    ON deliveries (hash_of(application), sequence, hash_of(endpoint))
    WHERE application IS NOT NULL;
CREATE INDEX deliveries_troubled ON deliveries (hash_of(application), sequence, hash_of(endpoint))
    WHERE application IS NOT NULL AND troubled;

CREATE TABLE attempts (
    id uuid NOT NULL,
    sequence bigint NOT NULL,
    started_ms bigint NOT NULL,
    duration_ms integer NOT NULL,
    outcome integer NOT NULL, -- 0 is success
    status integer NOT NULL,
    manual boolean NOT NULL,
    application text COLLATE "C" NOT NULL,
    endpoint text COLLATE "C" NOT NULL,
    url text NOT NULL,
    note bytea NOT NULL, -- may quote a receiver, so its encoding must not be able to fail a commit
    response bytea,
    PRIMARY KEY (sequence, id)
);
CREATE INDEX attempts_by_application ON attempts (hash_of(application), id, hash_of(endpoint))
    WHERE application IS NOT NULL;
CREATE INDEX attempts_failed
    ON attempts (hash_of(application), id, hash_of(endpoint), (status / 100))
    WHERE application IS NOT NULL AND (outcome <> 0 OR status / 100 <> 2);

CREATE TABLE jobs (
    sequence bigint NOT NULL,
    resend bigint NOT NULL,
    due_ms bigint NOT NULL,
    revision integer NOT NULL,
    attempts integer NOT NULL,
    lane text COLLATE "C" NOT NULL
);
ALTER TABLE jobs REPLICA IDENTITY FULL;
CREATE UNIQUE INDEX jobs_by_name ON jobs (hash_of(lane), sequence, resend);
CREATE INDEX jobs_by_due_time ON jobs (hash_of(lane), due_ms, sequence, resend)
    WHERE due_ms IS NOT NULL;

-- Every job has its lane here, and lies at or above the lane's two floors. Searches start from a
-- floor, so they do not wade through finished jobs that a snapshot keeps from being vacuumed.
CREATE TABLE lanes (
    due_floor bigint NOT NULL,
    sequence_floor bigint NOT NULL,
    name text COLLATE "C" PRIMARY KEY,
    application text COLLATE "C" NOT NULL,
    endpoint text COLLATE "C" NOT NULL
) WITH (fillfactor = 50);
CREATE INDEX lanes_by_application ON lanes (application) WHERE application IS NOT NULL;

-- A deleted record stays, with no document, so that other nodes learn of it.
CREATE TABLE records (
    version bigint NOT NULL,
    scope text COLLATE "C" NOT NULL,
    name text COLLATE "C" NOT NULL,
    document bytea,
    PRIMARY KEY (scope, name)
);
CREATE INDEX records_by_version ON records (version) WHERE version IS NOT NULL;
CREATE INDEX records_by_scope ON records (scope, version) WHERE scope IS NOT NULL;

CREATE TABLE keys (
    hash uuid PRIMARY KEY,
    expires_ms bigint NOT NULL,
    value bytea
);
CREATE INDEX keys_to_sweep ON keys (expires_ms) WHERE expires_ms IS NOT NULL;

CREATE TABLE nodes (
    id uuid PRIMARY KEY,
    expires_at timestamptz NOT NULL,
    polled bigint NOT NULL, -- it has read the wake-ups up to this one
    leaving boolean NOT NULL
);

CREATE SEQUENCE lease_tokens;

CREATE TABLE slots (
    slot integer PRIMARY KEY,
    node uuid,
    token bigint NOT NULL DEFAULT 0
);
INSERT INTO slots (slot) SELECT generate_series(0, 63);

-- Lanes that were given a job by a node that does not hold their slot.
CREATE TABLE wakeups (
    number bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    due_ms bigint NOT NULL,
    slot integer NOT NULL,
    lane text NOT NULL,
    application text NOT NULL,
    endpoint text NOT NULL
);

-- Even numbers; the odd ones name the messages of a pgmq queue.
CREATE SEQUENCE intake_numbers START 2 INCREMENT 2;

CREATE TABLE outbox (
    number bigint PRIMARY KEY DEFAULT nextval('intake_numbers'),
    created_ms bigint NOT NULL,
    message_id uuid,
    document bytea NOT NULL
) WITH (toast_tuple_target = 4080);
ALTER TABLE outbox ALTER document SET STORAGE EXTERNAL;

CREATE TABLE rejections (
    number bigint PRIMARY KEY,
    created_ms bigint NOT NULL,
    message_id uuid,
    document bytea NOT NULL,
    reason bytea NOT NULL
);

-- Where searches start in the other tables that are emptied from the front. See raise_floor().
CREATE TABLE floors (
    source text PRIMARY KEY,
    floor bigint NOT NULL DEFAULT 0,
    mark bigint NOT NULL DEFAULT 0,
    writers text[] NOT NULL DEFAULT '{}'
);
INSERT INTO floors (source) VALUES ('wakeups'), ('outbox'), ('pgmq');

-- These are vacuumed by how much has died, whatever their size, and never truncated, since that
-- takes a lock which stops commits and producers.
DO $$
DECLARE
    churning text;
BEGIN
    FOREACH churning IN ARRAY ARRAY['jobs', 'lanes', 'wakeups', 'outbox'] LOOP
        EXECUTE format('ALTER TABLE %I SET (autovacuum_vacuum_threshold = 1000,
                                            autovacuum_vacuum_scale_factor = 0.01,
                                            vacuum_truncate = off)', churning);
    END LOOP;
END $$;
