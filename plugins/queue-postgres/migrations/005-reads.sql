-- The reads. Each is STABLE, so all its queries see one snapshot. A column is named for the member
-- of hg_row that it fills, and `numbers` carries whatever else the operation returns. Where there is
-- nothing else it is null: a lone composite column would be spread into its members.

-- Gives the jobs, and then the catalogue's version and each lane's next_ms.
CREATE FUNCTION fetch_jobs(now_ms bigint, bytes_left bigint, requests lane_request[])
RETURNS TABLE (message message, delivery delivery, job job, numbers bigint[])
STABLE LANGUAGE plpgsql AS $$
DECLARE
    request lane_request;
    place integer := 0;
    next_times bigint[];
    offer record;
    spent bigint;
BEGIN
    FOREACH request IN ARRAY coalesce(requests, '{}') LOOP
        place := place + 1;
        next_times[place] := never();
        spent := 0;
        -- One job more than may be taken, for its time. Only those that fit have a message.
        FOR offer IN
            SELECT j.due_ms, coalesce(length(m.payload), 0) AS size,
                   CASE WHEN j.due_ms <= now_ms AND count(*) OVER earlier < request.max_jobs
                         AND coalesce(sum(length(m.payload)) OVER earlier, 0)
                             < least(request.max_bytes, bytes_left)
                        THEN as_message(m, place, true) END AS message,
                   as_delivery(d) AS delivery, as_job(j, l.endpoint) AS job
            FROM lanes l,
                LATERAL ((SELECT * FROM jobs o
                          WHERE NOT request.in_order AND same(lane, l.name)
                            AND o.due_ms >= l.due_floor
                            AND (sequence, resend) NOT IN (SELECT * FROM unnest(request.held))
                          ORDER BY o.due_ms, sequence, resend)
                         UNION ALL
                         (SELECT * FROM jobs
                          WHERE request.in_order AND same(lane, l.name)
                            AND sequence >= l.sequence_floor
                            AND (sequence, resend) NOT IN (SELECT * FROM unnest(request.held))
                          ORDER BY sequence, resend)
                         LIMIT CASE WHEN bytes_left > 0 THEN request.max_jobs ELSE 0 END + 1) j,
                message_at(l.application, j.sequence) m,
                delivery_at(j.sequence, l.endpoint) d
            WHERE l.name = request.lane
            WINDOW earlier AS (ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
        LOOP
            message := offer.message;
            IF message.id IS NULL THEN
                next_times[place] := offer.due_ms;
                EXIT;
            END IF;
            delivery := offer.delivery;
            job := offer.job;
            spent := spent + offer.size;
            RETURN NEXT;
        END LOOP;
        bytes_left := bytes_left - spent;
    END LOOP;
    RETURN QUERY SELECT NULL::message, NULL::delivery, NULL::job, v || next_times
                 FROM catalog_version() v;
END $$;

CREATE FUNCTION scan_lanes(after text, row_limit bigint)
RETURNS TABLE (lane lane_summary, numbers bigint[]) STABLE LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY
    SELECT ROW(NULL, l.application, l.name, l.endpoint, j.due_ms)::lane_summary, NULL::bigint[]
    FROM lanes l, earliest_job(l) j WHERE l.name > after ORDER BY l.name LIMIT row_limit;
END $$;

-- Gives the records, and then the catalogue's version.
CREATE FUNCTION read_records(after bigint) RETURNS TABLE (record catalog_record, numbers bigint[])
STABLE LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY
    SELECT ROW(NULL, NULL, scope, name, document)::catalog_record, NULL::bigint[]
    FROM records WHERE version > after AND (after > 0 OR document IS NOT NULL) ORDER BY version;
    RETURN QUERY SELECT NULL::catalog_record, ARRAY[v] FROM catalog_version() v;
END $$;

CREATE FUNCTION read_keys(now_ms bigint, hashes uuid[])
RETURNS TABLE (key unique_key, numbers bigint[]) STABLE LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY
    SELECT as_key(k, place::integer), NULL::bigint[]
    FROM unnest(hashes) WITH ORDINALITY AS w (hash, place), key_at(w.hash) k
    WHERE k.expires_ms > now_ms;
END $$;

CREATE FUNCTION page_keys(now_ms bigint, after uuid, row_limit bigint)
RETURNS TABLE (key unique_key, numbers bigint[]) STABLE LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY
    SELECT as_key(k, NULL), NULL::bigint[] FROM keys k
    WHERE hash >= coalesce(after, '00000000-0000-0000-0000-000000000000')
      AND hash IS DISTINCT FROM after AND expires_ms > now_ms
    ORDER BY hash LIMIT row_limit;
END $$;

-- The lowest UUIDv7 of a time.
CREATE FUNCTION first_id(time_ms bigint) RETURNS uuid IMMUTABLE
RETURN rpad(lpad(to_hex(least(time_ms, (1::bigint << 48) - 1)), 12, '0'), 32, '0')::uuid;

-- The conditions of a query that is passed as $1, on the tables m, d and a. `source` is the one of
-- them, or j, whose index is walked, perhaps only within the stretch s. Subjects are 0 messages,
-- 1 deliveries, 2 jobs and 3 attempts.
CREATE FUNCTION history_filter(q history_query, source text, in_stretch boolean) RETURNS text
IMMUTABLE LANGUAGE plpgsql AS $$
DECLARE
    moment text := CASE WHEN q.subject = 3 THEN 'a.started_ms' WHEN source = 'd' THEN 'd.created_ms'
                        ELSE 'm.created_ms' END;
    on_delivery boolean := q.subject IN (1, 2);
    on_attempt boolean := q.subject = 3;
BEGIN
    RETURN string_agg(condition, ' AND ') FROM (VALUES
        (true, 'true'),
        (source <> 'j', format('same(%s.application, ($1).application)', source)),
        (in_stretch, format('%1$s.sequence > s.after_sequence AND %1$s.sequence <= s.last_sequence',
                            source)),
        (q.after_sequence <> 0, source || '.sequence > ($1).after_sequence'),
        (q.before_sequence <> 0, source || '.sequence < ($1).before_sequence'),
        (q.since_ms <> 0, moment || ' >= ($1).since_ms'),
        (q.until_ms <> 0, moment || ' < ($1).until_ms'),
        (q.event_types IS NOT NULL, 'm.event_type = ANY (($1).event_types)'),
        (cardinality(q.event_types) = 1, 'same(m.event_type, ($1).event_types[1])'),
        (q.labels IS NOT NULL, 'm.labels @> ($1).labels'),
        ((on_delivery OR source = 'd') AND q.endpoint IS NOT NULL,
         format('same(%s.endpoint, ($1).endpoint)', CASE source WHEN 'j' THEN 'l' ELSE 'd' END)),
        (on_delivery AND q.delivery_statuses <> 0, '(1 << d.status) & ($1).delivery_statuses <> 0'),
        (on_delivery AND q.delivery_statuses <> 0 AND q.delivery_statuses & 5 = 0, 'd.troubled'),
        (on_attempt AND q.endpoint IS NOT NULL, 'same(a.endpoint, ($1).endpoint)'),
        (on_attempt AND q.attempt_id IS NOT NULL, 'a.id = ($1).attempt_id'),
        (on_attempt AND q.after_attempt IS NOT NULL, 'a.id > ($1).after_attempt'),
        (on_attempt AND q.before_attempt IS NOT NULL, 'a.id < ($1).before_attempt'),
        (on_attempt AND q.since_ms > 0, 'a.id >= first_id(($1).since_ms)'),
        (on_attempt AND q.until_ms > 0, 'a.id < first_id(($1).until_ms)'),
        (on_attempt AND q.outcomes <> 0, '(1 << a.outcome) & ($1).outcomes <> 0'),
        (on_attempt AND q.status_classes <> 0, '(1 << a.status / 100) & ($1).status_classes <> 0'),
        -- An index can test for one class, but not for a set.
        (on_attempt AND bit_count(q.status_classes::bit(32)) = 1,
         'a.status / 100 = ' || log(2, nullif(q.status_classes, 0))::integer),
        (on_attempt AND (q.outcomes <> 0 AND q.outcomes & 1 = 0 OR
                         q.status_classes <> 0 AND q.status_classes & 4 = 0),
         '(a.outcome <> 0 OR a.status / 100 <> 2)')
    ) AS conditions (applies, condition) WHERE applies;
END $$;

-- The query is planned for its own filters, but what it walks is decided here.
CREATE FUNCTION list_history(q history_query)
RETURNS TABLE (message message, delivery delivery, job job, attempt attempt)
STABLE LANGUAGE plpgsql AS $$
DECLARE
    only_sequence bigint;
    source text := 'm';
    tables text := 'messages m';
    ordering text := 'm.sequence %1$s';
    columns text := 'as_delivery(d), NULL::job, NULL::attempt';
    direction text := CASE WHEN q.descending THEN 'DESC' ELSE 'ASC' END;
    in_stretches boolean := q.subject < 2 AND q.message_id IS NULL;
    query text;
BEGIN
    IF q.message_id IS NOT NULL THEN
        SELECT sequence, application INTO only_sequence, q.application
        FROM (SELECT * FROM messages WHERE id = q.message_id OFFSET 0) m
        WHERE application = coalesce(q.application, application);
        IF NOT FOUND THEN
            RETURN;
        END IF;
        q.after_sequence := greatest(q.after_sequence, only_sequence - 1);
        q.before_sequence := least(nullif(q.before_sequence, 0), only_sequence + 1);
    END IF;

    -- Attempts are found through their messages if few of those can match. An endpoint alone is
    -- worth that only in a long history, since the attempts' own index holds it.
    IF q.subject = 3 AND q.message_id IS NULL AND
       (coalesce(q.event_types, q.labels) IS NOT NULL OR q.endpoint IS NOT NULL AND
        EXISTS (SELECT FROM chapters WHERE application = q.application OFFSET 50)) THEN
        q.delivery_statuses := CASE q.outcomes WHEN 1 THEN 4 ELSE 0 END; -- success, in both
        EXECUTE format('SELECT count(*) < 16 FROM (SELECT FROM %s LIMIT 16) few', stretches(q))
        INTO in_stretches USING q;
    END IF;

    IF q.subject = 0 THEN
        columns := 'NULL::delivery, NULL::job, NULL::attempt';
    ELSIF q.subject = 1 AND q.message_id IS NULL AND
          (q.endpoint IS NOT NULL OR q.delivery_statuses <> 0 AND q.delivery_statuses & 5 = 0) THEN
        source := 'd';
        tables := 'deliveries d, message_at(d.application, d.sequence) m';
        ordering := 'd.sequence %1$s, d.endpoint %1$s';
    ELSIF q.subject = 1 THEN
        tables := 'messages m,
                   LATERAL (SELECT * FROM deliveries WHERE sequence = m.sequence OFFSET 0) d';
        ordering := 'm.sequence %1$s, d.endpoint %1$s';
    ELSIF q.subject = 2 THEN
        source := 'j';
        tables := 'LATERAL (SELECT * FROM jobs
                            WHERE same(lane, l.name) AND sequence >= l.sequence_floor) j,
                   message_at(l.application, j.sequence) m, delivery_at(j.sequence, l.endpoint) d';
        ordering := 'j.sequence %1$s, j.resend %1$s';
        columns := 'as_delivery(d), as_job(j, l.endpoint), NULL::attempt';
    ELSE
        IF in_stretches AND q.endpoint IS NOT NULL THEN
            source := 'd';
            tables := 'deliveries d, message_at(d.application, d.sequence) m,
                       LATERAL (SELECT * FROM attempts WHERE sequence = m.sequence OFFSET 0) a';
        ELSIF in_stretches OR q.message_id IS NOT NULL THEN
            tables := 'messages m,
                       LATERAL (SELECT * FROM attempts WHERE sequence = m.sequence OFFSET 0) a';
        ELSE
            source := 'a';
            tables := 'attempts a, message_at(a.application, a.sequence) m';
        END IF;
        ordering := 'a.id %1$s';
        columns := 'NULL::delivery, NULL::job, as_attempt(a, ($1).with_responses)';
    END IF;

    query := format('SELECT as_message(m, NULL, ($1).with_payloads), %s FROM %s WHERE %s
                     ORDER BY %s LIMIT ($1).row_limit',
                    columns, tables, history_filter(q, source, in_stretches),
                    format(ordering, direction));
    IF in_stretches THEN
        query := format('SELECT page.* FROM %s, LATERAL (%s) AS page (m, d, j, a) %s
                         LIMIT ($1).row_limit', stretches(q), query,
                        CASE WHEN q.subject = 3 THEN 'ORDER BY (a).id ' || direction END);
    ELSIF source = 'j' THEN
        query := format('SELECT page.* FROM lanes l, LATERAL (%s) AS page (m, d, j, a)
                         WHERE l.application = ($1).application
                         ORDER BY (j).sequence %2$s, l.endpoint %2$s, (j).resend %2$s
                         LIMIT ($1).row_limit', query, direction);
    END IF;
    RETURN QUERY EXECUTE query USING q;
END $$;

-- A chapter that lies wholly within the period is not read.
CREATE FUNCTION count_deliveries(q history_query) RETURNS TABLE (numbers bigint[])
STABLE LANGUAGE plpgsql AS $$
BEGIN
    q.subject := 0;
    q.since_ms := coalesce(nullif(q.since_ms, 0), -never());
    q.until_ms := coalesce(nullif(q.until_ms, 0), never());
    RETURN QUERY EXECUTE format($query$
        WITH sums AS MATERIALIZED (
            SELECT status, sum(deliveries) AS deliveries
            FROM %s, LATERAL (
                SELECT status, deliveries FROM tallies
                WHERE s.earliest_ms >= ($1).since_ms AND s.latest_ms < ($1).until_ms
                  AND application = ($1).application AND last_sequence = s.last_sequence
                  AND endpoint = ($1).endpoint
                UNION ALL
                SELECT status, 1 FROM deliveries d
                WHERE NOT (s.earliest_ms >= ($1).since_ms AND s.latest_ms < ($1).until_ms)
                  AND %s
                OFFSET 0) t
            GROUP BY status)
        SELECT ARRAY(SELECT coalesce((SELECT deliveries FROM sums WHERE status = wanted), 0)
                     FROM generate_series(0, 4) wanted)
    $query$, stretches(q), history_filter(q, 'd', true)) USING q;
END $$;

-- Gives the number of jobs, the earliest due time, and the number of rejected events.
CREATE FUNCTION totals() RETURNS TABLE (numbers bigint[]) STABLE LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY
    SELECT ARRAY[count(*), coalesce(min(j.due_ms), never()),
                 (SELECT count(*) FROM rejections WHERE number > 0)]
    FROM lanes l,
        LATERAL (SELECT due_ms FROM jobs WHERE same(lane, l.name) AND due_ms >= l.due_floor
                 ORDER BY due_ms OFFSET 0) j
    WHERE l.name >= '';
END $$;
