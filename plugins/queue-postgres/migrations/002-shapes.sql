-- What travels between the plugin and the functions, and the small pieces that the functions share.
--
-- These types follow the structures of <hookgate/queue.h>, and shapes.c lists the same members in
-- the same order. `place` is that of the group, fetch or key to which a row belongs, from 1. In a
-- write, a null `sequence` stands for the group's own message.

CREATE TYPE message AS (
    place integer, application text, id uuid, sequence bigint, created_ms bigint, event_type text,
    labels text[], attributes bytea, payload bytea, payload_expires_ms bigint,
    history_expires_ms bigint
);
CREATE TYPE delivery AS (
    place integer, application text, sequence bigint, endpoint text, lane text, envelope text,
    status integer, next_ms bigint
);
CREATE TYPE job AS (
    place integer, application text, lane text, sequence bigint, resend bigint, endpoint text,
    revision integer, attempts integer, due_ms bigint
);
CREATE TYPE attempt AS (
    place integer, application text, id uuid, sequence bigint, endpoint text, started_ms bigint,
    duration_ms integer, outcome integer, status integer, manual boolean, url text, note bytea,
    response bytea
);
CREATE TYPE catalog_record AS (
    place integer, application text, scope text, name text, document bytea
);
CREATE TYPE unique_key AS (
    place integer, application text, hash uuid, value bytea, expires_ms bigint, action integer
);
CREATE TYPE erasure AS (
    place integer, application text, extent integer, sequence bigint, attempt uuid
);
CREATE TYPE lane_summary AS (
    place integer, application text, lane text, endpoint text, due_ms bigint
);
CREATE TYPE intake_event AS (
    place integer, application text, number bigint, message_id uuid, created_ms bigint,
    document bytea, rejection bytea
);
CREATE TYPE intake_move AS (
    place integer, application text, action integer, number bigint, rejection bytea
);
CREATE TYPE premise AS (place integer, application text, catalog_version bigint, lease bigint);
CREATE TYPE mention AS (place integer, application text, sequence bigint);

-- Groups of which none depends on another, so that all can be judged, and then all stored.
CREATE TYPE round AS (
    premises premise[],
    mentions mention[], -- messages that must exist, unless a replaced job shows that they do
    messages message[],
    first_deliveries delivery[], -- of those messages
    later_deliveries delivery[],
    replaced_jobs job[],
    written_jobs job[], -- new ones, and replacements that are not removals
    attempts attempt[],
    records catalog_record[],
    keys unique_key[],
    erasures erasure[],
    intake_moves intake_move[]
);

CREATE TYPE job_name AS (sequence bigint, resend bigint);
CREATE TYPE lane_request AS (
    lane text, in_order boolean, held job_name[], max_jobs bigint, max_bytes bigint
);

CREATE TYPE history_query AS (
    place integer, application text, subject integer, descending boolean, row_limit bigint,
    with_payloads boolean, with_responses boolean, message_id uuid, after_sequence bigint,
    before_sequence bigint, event_types text[], labels text[], since_ms bigint, until_ms bigint,
    endpoint text, delivery_statuses integer, attempt_id uuid, after_attempt uuid,
    before_attempt uuid, outcomes integer, status_classes integer
);

-- The planner inlines all the functions that follow, but the last.

CREATE FUNCTION never() RETURNS bigint IMMUTABLE
RETURN 9223372036854775807;

CREATE FUNCTION epoch_ms(moment timestamptz) RETURNS bigint STABLE
RETURN floor(extract(epoch FROM moment) * 1000);

CREATE FUNCTION as_message(m messages, place integer, with_payload boolean) RETURNS message
IMMUTABLE
RETURN ROW(place, m.application, m.id, m.sequence, m.created_ms, m.event_type, m.labels,
           m.attributes, CASE WHEN with_payload THEN m.payload END, m.payload_expires_ms,
           m.history_expires_ms)::message;

CREATE FUNCTION as_delivery(d deliveries) RETURNS delivery IMMUTABLE
RETURN ROW(NULL, NULL, d.sequence, d.endpoint, d.lane, d.envelope, d.status, d.next_ms)::delivery;

CREATE FUNCTION as_job(j jobs, endpoint text) RETURNS job IMMUTABLE
RETURN ROW(NULL, NULL, j.lane, j.sequence, j.resend, endpoint, j.revision, j.attempts,
           j.due_ms)::job;

CREATE FUNCTION as_attempt(a attempts, with_response boolean) RETURNS attempt IMMUTABLE
RETURN ROW(NULL, NULL, a.id, a.sequence, a.endpoint, a.started_ms, a.duration_ms, a.outcome,
           a.status, a.manual, a.url, a.note,
           CASE WHEN with_response THEN a.response END)::attempt;

CREATE FUNCTION as_key(k keys, place integer) RETURNS unique_key IMMUTABLE
RETURN ROW(place, NULL, k.hash, k.value, k.expires_ms, 0)::unique_key;

-- A join with one of these is always one probe of an index for each row, because of the LIMIT.

CREATE FUNCTION message_at(text, bigint) RETURNS SETOF messages STABLE LANGUAGE sql AS $$
    SELECT * FROM messages WHERE same(application, $1) AND sequence = $2 LIMIT 1
$$;

CREATE FUNCTION delivery_at(bigint, text) RETURNS SETOF deliveries STABLE LANGUAGE sql AS $$
    SELECT * FROM deliveries WHERE sequence = $1 AND endpoint = $2 LIMIT 1
$$;

CREATE FUNCTION key_at(uuid) RETURNS SETOF keys STABLE LANGUAGE sql AS $$
    SELECT * FROM keys WHERE hash = $1 LIMIT 1
$$;

CREATE FUNCTION earliest_job(l lanes) RETURNS SETOF jobs STABLE LANGUAGE sql AS $$
    SELECT * FROM jobs WHERE same(lane, l.name) AND due_ms >= l.due_floor ORDER BY due_ms LIMIT 1
$$;

CREATE FUNCTION catalog_version() RETURNS SETOF bigint STABLE LANGUAGE sql AS $$
    SELECT coalesce((SELECT version FROM records WHERE version > 0 ORDER BY version DESC LIMIT 1), 0)
$$;

-- The holder of slot 0 does what only one node need do.
CREATE FUNCTION leader() RETURNS SETOF uuid STABLE LANGUAGE sql AS $$
    SELECT node FROM slots WHERE slot = 0
$$;

-- Writers take turns, and keep the turn until their commit is visible. So sequences, versions and
-- wake-ups are numbered in commit order, nothing changes between a check and its write, and there
-- is no deadlock. Finer locks would win little: two batches nearly always share an application.
-- Producers and readers never take a turn.
--
-- But two kinds of write touch nothing in common, and run side by side. Turn 1 is for adding: it
-- changes no stored message, delivery, job or attempt. Turn 2 is for finishing jobs and tallying
-- them: it numbers nothing, and changes no lane, key or record. Turn 3 is both, for anything else.
CREATE FUNCTION take_turn(timeout_ms bigint, durable boolean, turn integer DEFAULT 3) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF current_setting('transaction_isolation') <> 'read committed' THEN
        RAISE 'hookgate needs: ALTER ROLE % SET default_transaction_isolation = ''read committed''',
            quote_ident(session_user);
    END IF;
    PERFORM set_config('lock_timeout', least(greatest(timeout_ms, 1), 2147483647)::text, true),
            set_config('synchronous_commit',
                       CASE WHEN NOT durable THEN 'off'
                            ELSE replace(current_setting('synchronous_commit'), 'off', 'on') END,
                       true),
            -- In ASCII, "hookgate" and "hookdone".
            CASE WHEN turn <> 2 THEN pg_advisory_xact_lock(x'686f6f6b67617465'::bigint) END,
            CASE WHEN turn <> 1 THEN pg_advisory_xact_lock(x'686f6f6b646f6e65'::bigint) END;
END $$;
