-- The writes. A commit is a list of rounds, usually one. A round is first judged, which gives each
-- group its verdict, and then what was not refused is stored, a statement for each table. Rows that
-- were found while judging are changed by their ctid, which cannot move during a turn.
--
-- Verdicts are 1 stored, 2 fenced, 3 stale, 4 superseded and 5 conflict.

-- The first refusal stands.
CREATE FUNCTION refuse(verdicts integer[], places integer[], verdict integer) RETURNS integer[]
IMMUTABLE LANGUAGE plpgsql AS $$
DECLARE
    place integer;
BEGIN
    FOREACH place IN ARRAY coalesce(places, '{}') LOOP
        IF verdicts[place] = 1 THEN
            verdicts[place] := verdict;
        END IF;
    END LOOP;
    RETURN verdicts;
END $$;

-- Extents are 0 a response, 1 a message's content and 2 a whole message.
CREATE FUNCTION erase(erasures erasure[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    emptied bigint[];
    emptied_rows tid[];
    removed bigint[];
    removed_rows tid[];
BEGIN
    UPDATE attempts SET response = NULL WHERE ctid = ANY (ARRAY(
        SELECT a.ctid FROM unnest(erasures) e,
            LATERAL (SELECT ctid, * FROM attempts WHERE sequence = e.sequence AND id = e.attempt
                     LIMIT 1) a
        WHERE e.extent = 0 AND a.application = e.application));

    SELECT array_agg(e.sequence) FILTER (WHERE extent = 1),
           array_agg(m.ctid) FILTER (WHERE extent = 1),
           array_agg(e.sequence) FILTER (WHERE extent = 2),
           array_agg(m.ctid) FILTER (WHERE extent = 2)
    INTO emptied, emptied_rows, removed, removed_rows
    FROM unnest(erasures) e,
        LATERAL (SELECT ctid FROM messages
                 WHERE same(application, e.application) AND sequence = e.sequence LIMIT 1) m;

    IF removed IS NOT NULL THEN
        PERFORM retally(ARRAY(
            SELECT ROW(NULL, application, sequence, endpoint, NULL, NULL, NULL, NULL)::delivery
            FROM deliveries WHERE sequence = ANY (removed)));
        DELETE FROM jobs WHERE ctid = ANY (ARRAY(
            SELECT j.ctid FROM deliveries d,
                LATERAL (SELECT ctid FROM jobs WHERE same(lane, d.lane) AND sequence = d.sequence
                         OFFSET 0) j
            WHERE d.sequence = ANY (removed)));
        DELETE FROM deliveries WHERE sequence = ANY (removed);
        DELETE FROM attempts WHERE sequence = ANY (removed);
        DELETE FROM messages WHERE ctid = ANY (removed_rows);
        PERFORM drop_chapters(erasures);
    END IF;

    -- It is swept again at `payload_expires_ms`, for the responses of attempts still to come.
    UPDATE attempts SET response = NULL WHERE sequence = ANY (emptied) AND response IS NOT NULL;
    UPDATE messages SET payload = NULL WHERE ctid = ANY (emptied_rows) AND payload IS NOT NULL;
END $$;

CREATE FUNCTION store_deliveries(writes round, verdicts integer[], base bigint, created bigint[],
                                 event_types text[])
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    updated bigint := 0;
    tallied delivery[];
BEGIN
    IF writes.first_deliveries IS NOT NULL THEN
        INSERT INTO deliveries
        SELECT base + place, created[place], next_ms, term_of(event_types[place]), status,
               status NOT IN (0, 2), application, endpoint, lane, envelope
        FROM unnest(writes.first_deliveries) WHERE verdicts[place] = 1;
    END IF;

    IF writes.later_deliveries IS NOT NULL THEN
        SELECT array_agg(w) INTO tallied FROM unnest(writes.later_deliveries) w
        WHERE sequence <= (SELECT floor FROM floors WHERE source = 'chapters')
          AND verdicts[place] = 1;
        IF tallied IS NOT NULL THEN
            PERFORM retally(tallied);
        END IF;
        UPDATE deliveries d
        SET status = w.status, next_ms = w.next_ms, troubled = w.status NOT IN (0, 2)
        FROM unnest(writes.later_deliveries) w,
            LATERAL (SELECT ctid FROM deliveries
                     WHERE sequence = w.sequence AND endpoint = w.endpoint LIMIT 1) stored
        WHERE verdicts[w.place] = 1 AND d.ctid = stored.ctid AND d.status <> 2;
        GET DIAGNOSTICS updated = ROW_COUNT;
    END IF;

    IF updated < cardinality(writes.later_deliveries) THEN
        INSERT INTO deliveries
        SELECT w.sequence, m.created_ms, next_ms, term_of(m.event_type), status,
               status NOT IN (0, 2), w.application, endpoint, lane, envelope
        FROM unnest(writes.later_deliveries) w, message_at(w.application, w.sequence) m
        WHERE verdicts[place] = 1
        ON CONFLICT DO NOTHING;
    END IF;
END $$;

CREATE FUNCTION store_jobs(written job[], verdicts integer[], base bigint, group_slots integer[],
                           others_slots integer[])
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    -- A floor is lowered by more than is needed, so that the next jobs need not lower it again.
    INSERT INTO lanes AS l
    SELECT min(due_ms) - 1000, min(coalesce(sequence, base + place)), lane COLLATE "C",
           min(application), min(endpoint)
    FROM unnest(written) w
    WHERE verdicts[place] = 1
      AND (SELECT due_floor <= w.due_ms AND sequence_floor <= coalesce(w.sequence, base + w.place)
           FROM lanes WHERE name = w.lane) IS NOT TRUE
    GROUP BY 3
    ON CONFLICT (name) DO UPDATE
    SET due_floor = least(l.due_floor, excluded.due_floor),
        sequence_floor = least(l.sequence_floor, excluded.sequence_floor);

    INSERT INTO jobs
    SELECT coalesce(sequence, base + place), resend, due_ms, revision, attempts, lane
    FROM unnest(written) w
    WHERE verdicts[place] = 1
      AND (w.sequence IS NULL OR
           (SELECT true FROM jobs
            WHERE same(lane, w.lane) AND sequence = w.sequence AND resend = w.resend) IS NULL);

    IF others_slots IS NOT NULL THEN
        INSERT INTO wakeups (due_ms, slot, lane, application, endpoint)
        SELECT min(due_ms), group_slots[place], lane, application, endpoint
        FROM unnest(written) WHERE verdicts[place] = 1 AND group_slots[place] = ANY (others_slots)
        GROUP BY 2, 3, 4, 5;
    END IF;
END $$;

-- Key actions are 0 claim, 1 replace and 2 release. Of a group's actions on a key, the last counts.
CREATE FUNCTION store_keys(written unique_key[], verdicts integer[], some_exist boolean)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF some_exist THEN
        DELETE FROM keys
        WHERE hash = ANY (ARRAY(SELECT hash FROM unnest(written) WHERE verdicts[place] = 1));
    END IF;
    INSERT INTO keys
    SELECT hash, expires_ms, value
    FROM (SELECT DISTINCT ON (hash) * FROM unnest(written) WITH ORDINALITY
          WHERE verdicts[place] = 1 ORDER BY hash, ordinality DESC) w
    WHERE action <> 2;
END $$;

-- Returns the catalogue's new version.
CREATE FUNCTION store_records(written catalog_record[], verdicts integer[], catalog bigint)
RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO records
    SELECT DISTINCT ON (scope, name)
           catalog + dense_rank() OVER (ORDER BY place), scope, name, document
    FROM unnest(written) WITH ORDINALITY WHERE verdicts[place] = 1
    ORDER BY scope, name, ordinality DESC
    ON CONFLICT (scope, name) DO UPDATE
    SET version = excluded.version, document = excluded.document;
    RETURN (SELECT * FROM catalog_version());
END $$;

CREATE FUNCTION store_history(writes round, verdicts integer[], base bigint) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF writes.messages IS NOT NULL THEN
        INSERT INTO messages
        SELECT id, base + place, created_ms, payload_expires_ms, history_expires_ms,
               nullif(least(payload_expires_ms, history_expires_ms), never()), application,
               event_type, labels, attributes, payload
        FROM unnest(writes.messages) WHERE verdicts[place] = 1;
    END IF;

    -- Only a group with a mention can be a repeat: any other would have been superseded.
    IF writes.attempts IS NOT NULL THEN
        INSERT INTO attempts
        SELECT id, coalesce(sequence, base + place), started_ms, duration_ms, outcome, status,
               manual, application, endpoint, url, note, response
        FROM unnest(writes.attempts) w
        WHERE verdicts[place] = 1
          AND (writes.mentions IS NULL OR
               (SELECT true FROM attempts WHERE (sequence, id) = (w.sequence, w.id)) IS NULL);
    END IF;
END $$;

CREATE TYPE judgement AS (
    verdicts integer[],
    conflicts unique_key[],
    some_keys_exist boolean,
    job_rows tid[], -- of the replaced jobs
    job_places integer[]
);

CREATE FUNCTION judge(writes round, verdicts integer[], group_slots integer[], tokens bigint[],
                      catalog bigint, pgmq text, now_ms bigint)
RETURNS judgement LANGUAGE plpgsql AS $$
DECLARE
    result judgement;
    fenced integer[];
    refused integer[];
    taken unique_key[];
    claim unique_key;
BEGIN
    IF writes.premises IS NOT NULL THEN
        SELECT array_agg(place) FILTER (WHERE lease NOT IN (0, tokens[group_slots[place] + 1])),
               array_agg(place) FILTER (WHERE p.catalog_version < catalog AND p.catalog_version < (
                   SELECT version FROM records WHERE scope = p.application AND version > 0
                   ORDER BY version DESC LIMIT 1))
        INTO fenced, refused FROM unnest(writes.premises) p;
        verdicts := refuse(refuse(verdicts, fenced, 2), refused, 3);
    END IF;

    IF writes.replaced_jobs IS NOT NULL THEN
        SELECT array_agg(j.ctid), array_agg(place),
               array_agg(place) FILTER (WHERE j.revision IS DISTINCT FROM w.revision - 1)
        INTO result.job_rows, result.job_places, refused
        FROM unnest(writes.replaced_jobs) w
        LEFT JOIN LATERAL (SELECT ctid, revision FROM jobs
                           WHERE same(lane, w.lane) AND sequence = w.sequence AND resend = w.resend
                           LIMIT 1) j ON true;
        verdicts := refuse(verdicts, refused, 4);
    END IF;

    IF writes.mentions IS NOT NULL THEN
        verdicts := refuse(verdicts, ARRAY(
            SELECT place FROM unnest(writes.mentions) w
            LEFT JOIN message_at(w.application, w.sequence) m ON true WHERE m.id IS NULL), 4);
    END IF;

    IF writes.intake_moves IS NOT NULL THEN
        verdicts := refuse(verdicts, impossible_moves(writes.intake_moves, pgmq), 4);
    END IF;

    IF writes.keys IS NOT NULL THEN
        SELECT array_agg(as_key(k, place)) FILTER (WHERE action = 0 AND k.expires_ms > now_ms),
               count(*) > 0
        INTO taken, result.some_keys_exist FROM unnest(writes.keys) w, key_at(w.hash) k;
        FOREACH claim IN ARRAY coalesce(taken, '{}') LOOP
            CONTINUE WHEN verdicts[claim.place] <> 1;
            verdicts[claim.place] := 5;
            result.conflicts := result.conflicts || claim;
        END LOOP;
    END IF;

    result.verdicts := verdicts;
    RETURN result;
END $$;

-- The group at each place has its slot in `group_slots`, and its message's time and type in
-- `created` and `event_types`.
-- Gives the key of each conflict, and then: the catalogue's version; the number that, added to a
-- group's place, is its message's sequence; and the verdicts.
CREATE FUNCTION commit_groups(this_node uuid, pgmq text, now_ms bigint, timeout_ms bigint,
                              turn integer, group_slots integer[], created bigint[],
                              event_types text[], rounds round[])
RETURNS TABLE (key unique_key, numbers bigint[]) LANGUAGE plpgsql AS $$
DECLARE
    verdicts integer[] := array_fill(1, ARRAY[coalesce(cardinality(group_slots), 0)]);
    writes round;
    judged judgement;
    catalog bigint;
    base bigint;
    tokens bigint[];
    others_slots integer[];
BEGIN
    PERFORM take_turn(timeout_ms, durable => true, turn => turn);
    SELECT array_agg(token), array_agg(slot) FILTER (WHERE node <> this_node),
           (SELECT * FROM catalog_version()),
           CASE WHEN turn = 2 THEN 0
                ELSE setval('message_numbers', nextval('message_numbers') + cardinality(verdicts))
                     - cardinality(verdicts) END
    INTO tokens, others_slots, catalog, base FROM (SELECT * FROM slots ORDER BY slot) s;

    FOREACH writes IN ARRAY coalesce(rounds, '{}') LOOP
        judged := judge(writes, verdicts, group_slots, tokens, catalog, pgmq, now_ms);
        verdicts := judged.verdicts;
        FOREACH key IN ARRAY coalesce(judged.conflicts, '{}') LOOP
            RETURN NEXT;
        END LOOP;

        PERFORM store_history(writes, verdicts, base),
                store_deliveries(writes, verdicts, base, created, event_types);
        IF writes.keys IS NOT NULL THEN
            PERFORM store_keys(writes.keys, verdicts, judged.some_keys_exist);
        END IF;
        IF writes.replaced_jobs IS NOT NULL THEN
            DELETE FROM jobs WHERE ctid = ANY (ARRAY(
                SELECT job_row FROM unnest(judged.job_rows, judged.job_places) AS j (job_row, place)
                WHERE verdicts[place] = 1));
        END IF;
        IF writes.written_jobs IS NOT NULL THEN
            PERFORM store_jobs(writes.written_jobs, verdicts, base, group_slots, others_slots);
        END IF;
        IF writes.records IS NOT NULL THEN
            catalog := store_records(writes.records, verdicts, catalog);
        END IF;
        IF writes.erasures IS NOT NULL THEN
            PERFORM erase(ARRAY(
                SELECT ROW(place, application, extent, coalesce(sequence, base + place),
                           attempt)::erasure
                FROM unnest(writes.erasures) WHERE verdicts[place] = 1));
        END IF;
        IF writes.intake_moves IS NOT NULL THEN
            PERFORM move_intake(ARRAY(SELECT w FROM unnest(writes.intake_moves) w
                                      WHERE verdicts[place] = 1), pgmq);
        END IF;
    END LOOP;

    key := NULL;
    numbers := ARRAY[catalog, base] || verdicts::bigint[];
    RETURN NEXT;
END $$;
