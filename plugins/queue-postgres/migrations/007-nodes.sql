-- Nodes, and the housekeeping that they do: leases, wake-ups, the sweep and the floors.

-- A slot is held for as long as its node's row is unexpired. It keeps its token until another node
-- takes it, so a node that comes back in time can still record its results. Gives the number of
-- nodes, and then this node's token for each slot.
CREATE FUNCTION lease(this_node uuid, timeout_ms bigint, last_polled bigint, duration_ms bigint,
                      released bigint, wanted integer, is_leaving boolean)
RETURNS TABLE (numbers bigint[]) LANGUAGE plpgsql AS $$
BEGIN
    PERFORM take_turn(timeout_ms, durable => true);
    DELETE FROM nodes WHERE expires_at <= clock_timestamp();
    INSERT INTO nodes
    VALUES (this_node, clock_timestamp() + duration_ms * interval '1 ms', last_polled, is_leaving)
    ON CONFLICT (id) DO UPDATE
    SET expires_at = excluded.expires_at, polled = excluded.polled, leaving = excluded.leaving;

    UPDATE slots SET node = NULL, token = 0 WHERE node = this_node AND (released >> slot) & 1 = 1;
    UPDATE slots SET node = this_node, token = nextval('lease_tokens')
    WHERE slot IN (
        SELECT slot FROM slots
        WHERE (released >> slot) & 1 = 0 AND (node IS NULL OR node NOT IN (SELECT id FROM nodes))
        ORDER BY node IS NOT NULL, slot
        LIMIT greatest(wanted - (SELECT count(*) FROM slots WHERE node = this_node), 0));

    RETURN QUERY
    SELECT (SELECT count(*) FROM nodes WHERE NOT leaving)
           || array_agg(CASE WHEN node = this_node THEN token ELSE 0 END ORDER BY slot)
    FROM slots;
END $$;

-- Writes nothing: a node remembers how far it has read. Gives the lanes, and then the catalogue's
-- version, the clock, whether events are waiting, and the last wake-up read.
CREATE FUNCTION poll(this_node uuid, pgmq text, last_polled bigint)
RETURNS TABLE (lane lane_summary, numbers bigint[]) STABLE LANGUAGE plpgsql AS $$
DECLARE
    catalog bigint;
    waiting boolean;
    newest bigint;
BEGIN
    SELECT greatest(last_polled, floor), (SELECT * FROM catalog_version()),
           this_node = (SELECT * FROM leader()) AND
               (EXISTS (SELECT FROM outbox_events(1)) OR
                pgmq IS NOT NULL AND EXISTS (SELECT FROM pgmq_events(pgmq, 1, 1))),
           (SELECT number FROM wakeups WHERE number > greatest(last_polled, floor)
            ORDER BY number DESC LIMIT 1)
    INTO last_polled, catalog, waiting, newest FROM floors WHERE source = 'wakeups';

    IF newest IS NOT NULL THEN
        RETURN QUERY
        SELECT ROW(NULL, application, w.lane, endpoint, min(due_ms))::lane_summary, NULL::bigint[]
        FROM wakeups w
        WHERE number > last_polled
          AND slot = ANY (ARRAY(SELECT slot FROM slots WHERE node = this_node))
        GROUP BY application, w.lane, endpoint;
    END IF;
    numbers := ARRAY[catalog, epoch_ms(clock_timestamp()), (waiting IS TRUE)::integer,
                     coalesce(newest, last_polled)];
    RETURN NEXT;
END $$;

-- Nothing that expired before `floor_ms` is looked for. Gives whether there is more to do, and the
-- floor for the next step.
CREATE FUNCTION sweep(now_ms bigint, timeout_ms bigint, row_limit bigint, floor_ms bigint)
RETURNS TABLE (numbers bigint[]) LANGUAGE plpgsql AS $$
DECLARE
    first_key bigint;
    first_message bigint;
    swept_keys bigint := 0;
    swept_messages bigint := 0;
    erasures erasure[];
BEGIN
    -- Whatever dead rows must be passed are passed before the turn is taken.
    SELECT expires_ms INTO first_key FROM keys
    WHERE expires_ms BETWEEN floor_ms AND now_ms ORDER BY expires_ms LIMIT 1;
    SELECT sweep_ms INTO first_message FROM messages
    WHERE sweep_ms BETWEEN floor_ms AND now_ms ORDER BY sweep_ms LIMIT 1;

    IF coalesce(first_key, first_message) IS NOT NULL THEN
        PERFORM take_turn(timeout_ms, durable => false);
        DELETE FROM keys WHERE ctid = ANY (ARRAY(
            SELECT ctid FROM keys WHERE expires_ms BETWEEN first_key AND now_ms
            ORDER BY expires_ms LIMIT row_limit));
        GET DIAGNOSTICS swept_keys = ROW_COUNT;

        -- A message that has a job is looked at again after as long as it is overdue, up to an hour.
        WITH expired AS (
            SELECT ctid AS location, application, sequence, history_expires_ms,
                   least(payload_expires_ms, history_expires_ms) AS expires_ms,
                   (SELECT true FROM deliveries d,
                        LATERAL (SELECT FROM jobs WHERE same(lane, d.lane) AND sequence = d.sequence
                                 LIMIT 1) j
                    WHERE d.sequence = m.sequence LIMIT 1) IS NOT NULL AS spared
            FROM messages m WHERE sweep_ms BETWEEN first_message AND now_ms
            ORDER BY sweep_ms LIMIT row_limit),
        kept AS (
            UPDATE messages m
            SET payload = CASE WHEN spared THEN payload END,
                sweep_ms = CASE WHEN spared THEN now_ms + least(now_ms - expires_ms + 1000, 3600000)
                                ELSE nullif(e.history_expires_ms, never()) END
            FROM expired e WHERE m.ctid = location AND (spared OR e.history_expires_ms > now_ms))
        SELECT count(*),
               array_agg(ROW(NULL, application, 1 + (history_expires_ms <= now_ms)::integer,
                             sequence, NULL)::erasure) FILTER (WHERE NOT spared)
        INTO swept_messages, erasures FROM expired;
        PERFORM erase(erasures);
    END IF;

    -- The floor trails the clock, for what is being committed now with an expiry just past.
    numbers := ARRAY[(greatest(swept_keys, swept_messages) >= row_limit)::integer,
                     least(first_key, first_message, now_ms - 5000)];
    RETURN NEXT;
END $$;

-- Raises the floors of the lanes that follow `after`, and removes those that have no job. Gives the
-- last of them, if there may be more.
CREATE FUNCTION tidy_lanes(this_node uuid, timeout_ms bigint, after text)
RETURNS TABLE (lane lane_summary, numbers bigint[]) LANGUAGE plpgsql AS $$
BEGIN
    IF this_node IS DISTINCT FROM (SELECT * FROM leader()) THEN
        RETURN;
    END IF;
    PERFORM take_turn(timeout_ms, durable => false, turn => 1);
    RETURN QUERY
    WITH page AS (
        SELECT l.ctid AS location, l.name, (SELECT due_ms FROM earliest_job(l)) AS due_ms,
               (SELECT sequence FROM jobs j
                WHERE same(j.lane, l.name) AND sequence >= l.sequence_floor
                ORDER BY sequence LIMIT 1) AS sequence
        FROM lanes l WHERE l.name > after ORDER BY l.name LIMIT 25),
    removed AS (
        DELETE FROM lanes WHERE ctid = ANY (ARRAY(SELECT location FROM page WHERE due_ms IS NULL))),
    raised AS (
        UPDATE lanes l SET due_floor = due_ms, sequence_floor = sequence FROM page
        WHERE l.ctid = location AND (due_floor < due_ms OR sequence_floor < sequence))
    SELECT ROW(NULL, NULL, max(name), NULL, NULL)::lane_summary, NULL::bigint[]
    FROM page HAVING count(*) = 25;
END $$;

-- Removes the wake-ups that every node has read, and raises the floors of the intake.
CREATE FUNCTION tidy_floors(this_node uuid, pgmq text, thorough boolean) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    read_by_all bigint := (SELECT min(polled) FROM nodes);
BEGIN
    IF this_node IS DISTINCT FROM (SELECT * FROM leader()) THEN
        RETURN;
    END IF;
    DELETE FROM wakeups
    WHERE number > (SELECT floor FROM floors WHERE source = 'wakeups') AND number <= read_by_all;
    UPDATE floors SET floor = read_by_all WHERE source = 'wakeups' AND floor < read_by_all;

    PERFORM raise_floor('outbox', 'outbox', (SELECT last_value FROM intake_numbers),
                        'SELECT number FROM outbox WHERE number >= $1 ORDER BY number LIMIT 1',
                        thorough);
    -- A position in pgmq is a time, which its sender reads shortly before it locks the table.
    IF pgmq IS NOT NULL THEN
        PERFORM raise_floor('pgmq', format('pgmq.%I', pgmq)::regclass, epoch_ms(now()) - 5000,
                            format('SELECT epoch_ms(vt) FROM pgmq.%I
                                    WHERE vt BETWEEN to_timestamp($1 / 1000) AND now()
                                    ORDER BY vt LIMIT 1', pgmq),
                            thorough);
    END IF;
END $$;

-- Fails, and says why, unless a node can work here. Gives the number of jobs.
CREATE FUNCTION check_ready(pgmq text, timeout_ms bigint) RETURNS TABLE (numbers bigint[])
LANGUAGE plpgsql AS $$
DECLARE
    queue regclass := to_regclass('pgmq.' || quote_ident(pgmq));
BEGIN
    IF pgmq IS NOT NULL AND queue IS NULL THEN
        RAISE 'there is no pgmq queue "%" in this database; SELECT pgmq.create(%) makes it',
            substr(pgmq, 3), quote_literal(substr(pgmq, 3));
    END IF;
    IF NOT (has_table_privilege(queue, 'SELECT') AND has_table_privilege(queue, 'DELETE')) THEN
        RAISE 'hookgate needs: GRANT SELECT, DELETE ON % TO %', queue, quote_ident(current_user);
    END IF;
    RETURN QUERY SELECT t.numbers[1:1] FROM totals() t;
    PERFORM take_turn(timeout_ms, durable => false);
END $$;

-- The functions that the plugin calls carry their settings with them, since a pooled session keeps
-- none. With these, a query walks the index that gives its order and joins by probing, whether its
-- tables were last seen empty or huge, and is planned only once.
DO $$
DECLARE
    entry text;
BEGIN
    FOREACH entry IN ARRAY ARRAY[
        'check_ready', 'commit_groups', 'count_deliveries', 'fetch_jobs', 'lease', 'list_history',
        'page_keys', 'poll', 'read_intake', 'read_keys', 'read_records', 'scan_lanes', 'sweep',
        'tidy_floors', 'tidy_lanes', 'totals', 'write_chapter'
    ] LOOP
        EXECUTE format('ALTER FUNCTION %I
                        SET search_path = hookgate, pg_temp
                        SET plan_cache_mode = force_generic_plan
                        SET jit = off
                        SET max_parallel_workers_per_gather = 0
                        SET enable_seqscan = off
                        SET enable_bitmapscan = off
                        SET enable_sort = off
                        SET enable_hashjoin = off
                        SET enable_mergejoin = off
                        SET enable_memoize = off', entry);
    END LOOP;
END $$;

REVOKE ALL ON ALL FUNCTIONS IN SCHEMA hookgate FROM PUBLIC;
