-- Events that producers write in SQL: the outbox, and perhaps a pgmq queue. Wherever `pgmq` is an
-- argument, it is the name of that queue's table in the schema pgmq, or null.

CREATE FUNCTION publish(app text, event_type text, payload json, event_id text DEFAULT NULL,
                        channels text[] DEFAULT NULL, webhook_url text DEFAULT NULL,
                        subject text DEFAULT NULL)
RETURNS uuid LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    now_ms bigint := hookgate.epoch_ms(clock_timestamp());
    -- A UUIDv7 is a UUIDv4 with the time in its first 48 bits, and another version digit.
    id uuid := lpad(to_hex(now_ms), 12, '0') || '7' || substr(gen_random_uuid()::text, 16);
    -- Put together as text, so that the payload is never parsed and printed again.
    entry bytea := convert_to(concat('{"app":', coalesce(to_json(app), 'null'),
                                     ',"eventType":', coalesce(to_json(event_type), 'null'),
                                     ',"payload":', coalesce(payload, 'null'),
                                     ',"eventId":' || to_json(event_id),
                                     ',"channels":' || to_json(channels),
                                     ',"webhookUrl":' || to_json(webhook_url),
                                     ',"subject":' || to_json(subject), '}'), 'UTF8');
BEGIN
    IF length(entry) > 16 * 1024 * 1024 THEN
        RAISE program_limit_exceeded USING MESSAGE = 'hookgate.publish: an event is at most 16 MiB';
    END IF;
    INSERT INTO hookgate.outbox (created_ms, message_id, document) VALUES (now_ms, id, entry);
    RETURN id;
END $$;

-- The first visible messages of the pgmq queue, by the time that they became so and then by id. The
-- messages of one send_batch() share a time, and its index has them in no useful order. So a page
-- ends before a time that it cannot hold whole; and if that leaves nothing, is read by id.
CREATE FUNCTION pgmq_page(pgmq text, row_limit bigint) RETURNS bigint[] STABLE LANGUAGE plpgsql AS $$
DECLARE
    ids bigint[];
    times timestamptz[];
    edge timestamptz;
BEGIN
    EXECUTE format($query$
        SELECT array_agg(msg_id ORDER BY vt, msg_id), array_agg(vt ORDER BY vt)
        FROM (SELECT msg_id, vt FROM pgmq.%I WHERE vt BETWEEN $1 AND now() ORDER BY vt LIMIT $2) q
    $query$, pgmq)
    INTO ids, times
    USING (SELECT to_timestamp(floor / 1000) FROM floors WHERE source = 'pgmq'), row_limit + 1;

    edge := times[row_limit + 1];
    IF edge > times[1] THEN
        RETURN ids[:array_position(times, edge) - 1];
    ELSIF edge IS NOT NULL THEN
        EXECUTE format('SELECT ARRAY(SELECT msg_id FROM pgmq.%I WHERE (vt = $1) IS TRUE
                                     ORDER BY msg_id LIMIT $2)', pgmq)
        INTO ids USING edge, row_limit;
    END IF;
    RETURN ids;
END $$;

CREATE FUNCTION pgmq_events(pgmq text, row_limit bigint, max_bytes bigint) RETURNS SETOF outbox
STABLE LANGUAGE plpgsql AS $$
DECLARE
    ids bigint[] := CASE WHEN pgmq IS NOT NULL THEN pgmq_page(pgmq, least(row_limit, 1000000)) END;
BEGIN
    IF ids IS NULL THEN
        RETURN;
    END IF;
    RETURN QUERY EXECUTE format($query$
        SELECT 2 * msg_id + 1, epoch_ms(enqueued_at), NULL::uuid,
               convert_to(coalesce(message::text, 'null'), 'UTF8')
        FROM (SELECT q.*, sum(pg_column_size(message)) OVER earlier AS bytes_before
              FROM unnest($1) WITH ORDINALITY AS page (id, place),
                  LATERAL (SELECT * FROM pgmq.%I WHERE msg_id = page.id LIMIT 1) q
              WINDOW earlier AS (ORDER BY place ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)) q
        WHERE coalesce(bytes_before, 0) < $2
    $query$, pgmq)
    USING ids, max_bytes;
END $$;

CREATE FUNCTION outbox_events(row_limit bigint) RETURNS SETOF outbox STABLE LANGUAGE sql AS $$
    SELECT * FROM outbox WHERE number >= (SELECT floor FROM floors WHERE source = 'outbox')
    ORDER BY number LIMIT row_limit
$$;

-- The lists are 0 waiting, 1 rejected and 2 rejected, descending.
CREATE FUNCTION read_intake(node uuid, pgmq text, list integer, after bigint, row_limit bigint,
                            max_bytes bigint)
RETURNS TABLE (intake intake_event, numbers bigint[]) STABLE LANGUAGE plpgsql AS $$
BEGIN
    -- The two kinds of waiting event are merged by age, each keeping its own order.
    RETURN QUERY
    SELECT ROW(NULL, NULL, number, message_id, created_ms, document, reason)::intake_event, NULL::bigint[]
    FROM (SELECT *, sum(length(document)) OVER (ORDER BY age, rank ROWS UNBOUNDED PRECEDING) AS bytes
          FROM ((SELECT *, 0 AS age, number AS rank FROM rejections
                 WHERE list = 1 AND number > after ORDER BY number LIMIT row_limit)
                UNION ALL
                (SELECT *, 0, -number FROM rejections
                 WHERE list = 2 AND number < after ORDER BY number DESC LIMIT row_limit)
                UNION ALL
                SELECT *, NULL, max(created_ms) OVER so_far, count(*) OVER so_far
                FROM outbox_events(row_limit)
                WHERE list = 0 AND node = (SELECT * FROM leader())
                WINDOW so_far AS (ROWS UNBOUNDED PRECEDING)
                UNION ALL
                SELECT *, NULL, max(created_ms) OVER so_far, count(*) OVER so_far
                FROM pgmq_events(pgmq, row_limit, max_bytes)
                WHERE list = 0 AND node = (SELECT * FROM leader())
                WINDOW so_far AS (ROWS UNBOUNDED PRECEDING)) e) e
    WHERE bytes - length(document) < max_bytes
    ORDER BY age, rank LIMIT row_limit;
END $$;

-- The places of the moves whose event is not where the action expects it. The actions are
-- 1 accept, 2 reject, 3 retry and 4 discard.
CREATE FUNCTION impossible_moves(moves intake_move[], pgmq text) RETURNS integer[]
LANGUAGE plpgsql AS $$
DECLARE
    in_pgmq bigint[];
BEGIN
    IF pgmq IS NOT NULL THEN
        EXECUTE format('SELECT array_agg(2 * msg_id + 1) FROM pgmq.%I WHERE msg_id = ANY ($1)', pgmq)
        INTO in_pgmq USING ARRAY(SELECT number / 2 FROM unnest(moves) WHERE number % 2 = 1);
    END IF;
    RETURN ARRAY(
        SELECT place FROM unnest(moves) m
        WHERE CASE WHEN action > 2 THEN (SELECT true FROM rejections WHERE number = m.number)
                   WHEN number % 2 = 0 THEN (SELECT true FROM outbox WHERE number = m.number)
                   ELSE number IN (SELECT unnest(in_pgmq)) END IS NOT TRUE);
END $$;

CREATE FUNCTION move_intake(moves intake_move[], pgmq text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO rejections
    SELECT e.*, m.rejection
    FROM unnest(moves) m, LATERAL (SELECT * FROM outbox WHERE number = m.number LIMIT 1) e
    WHERE m.action = 2;
    DELETE FROM outbox WHERE number = ANY (ARRAY(SELECT number FROM unnest(moves) WHERE action <= 2));

    -- A retried event goes to the back, since the floor has passed its old number.
    WITH taken AS (
        DELETE FROM rejections
        WHERE number = ANY (ARRAY(SELECT number FROM unnest(moves) WHERE action > 2))
        RETURNING *)
    INSERT INTO outbox (created_ms, message_id, document)
    SELECT created_ms, message_id, document FROM taken
    WHERE number IN (SELECT number FROM unnest(moves) WHERE action = 3) ORDER BY number;

    -- A pgmq message that is rejected gets a number of ours, as its own could be used again.
    IF pgmq IS NOT NULL THEN
        EXECUTE format($query$
            WITH taken AS (
                DELETE FROM pgmq.%I
                WHERE msg_id = ANY (ARRAY(SELECT number / 2 FROM unnest($1) WHERE number %% 2 = 1))
                RETURNING msg_id, enqueued_at, message)
            INSERT INTO rejections
            SELECT nextval('intake_numbers'), epoch_ms(enqueued_at), NULL,
                   convert_to(coalesce(message::text, 'null'), 'UTF8'), m.rejection
            FROM unnest($1) m JOIN taken ON m.number = 2 * msg_id + 1
            WHERE m.action = 2 ORDER BY msg_id
        $query$, pgmq) USING moves;
    END IF;
END $$;

-- A producer may commit long after it drew its position, so a floor cannot simply follow the rows
-- that are taken. Instead we note the position reached, as the mark, and then the transactions that
-- are writing to the table. Once they have all ended, nothing more can appear below the mark.
-- `lowest` is a query for the lowest position in use from $1 on. A thorough look starts from 0, and
-- so finds even a row that was given a position in the past.
CREATE FUNCTION raise_floor(name text, source_table regclass, reached bigint, lowest text,
                            thorough boolean)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    noted floors;
    writing text[];
    prepared boolean; -- such a transaction has changed its name
    in_use bigint;
BEGIN
    SELECT * INTO noted FROM floors WHERE source = name FOR UPDATE;
    SELECT coalesce(array_agg(virtualtransaction), '{}'), bool_or(pid IS NULL)
    INTO writing, prepared FROM pg_locks
    WHERE relation = source_table AND mode = 'RowExclusiveLock'
      AND database = (SELECT oid FROM pg_database WHERE datname = current_database());

    EXECUTE lowest INTO in_use USING CASE WHEN thorough THEN 0 ELSE noted.floor END;
    IF prepared OR writing && noted.writers THEN
        UPDATE floors SET floor = in_use WHERE source = name AND in_use < floor;
    ELSE
        UPDATE floors SET floor = least(mark, in_use), mark = reached, writers = writing
        WHERE source = name
          AND (floor, mark, writers) <> (least(mark, in_use), reached, writing);
    END IF;
END $$;
