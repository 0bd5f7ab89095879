-- Chapters let a list or a count pass over most of a long history, and cost a commit nothing.
--
-- A chapter sums up some hundreds of one application's messages in a row: their times, their event
-- types and labels, and tallies of their deliveries. What follows the last chapter is the tail.
-- After every so many deliveries, the application that had the last of them gets a chapter, so each
-- gets its share and nothing need be counted as it is written.

CREATE TABLE chapters (
    after_sequence bigint NOT NULL,
    last_sequence bigint NOT NULL,
    earliest_ms bigint NOT NULL,
    latest_ms bigint NOT NULL,
    application text COLLATE "C" NOT NULL,
    event_types integer[] NOT NULL,
    labels integer[] NOT NULL,
    PRIMARY KEY (application, last_sequence)
) WITH (toast_tuple_target = 8160);

-- Always exact: whatever changes a delivery at or below the floor of 'chapters' calls retally().
CREATE TABLE tallies (
    last_sequence bigint NOT NULL,
    status integer NOT NULL,
    type_term integer NOT NULL,
    deliveries integer NOT NULL,
    application text COLLATE "C" NOT NULL,
    endpoint text COLLATE "C" NOT NULL,
    PRIMARY KEY (application, last_sequence, endpoint, status, type_term)
) WITH (fillfactor = 80);

INSERT INTO floors (source) VALUES ('chapters');

-- A prime, so that applications which take turns are all met.
CREATE FUNCTION chapter_stride() RETURNS integer IMMUTABLE
RETURN 509;

CREATE FUNCTION terms(names text[]) RETURNS integer[] IMMUTABLE
RETURN ARRAY(SELECT DISTINCT term_of(name) FROM unnest(names) name);

CREATE FUNCTION tail_after(text) RETURNS SETOF bigint STABLE LANGUAGE sql AS $$
    SELECT coalesce((SELECT last_sequence FROM chapters WHERE application = $1
                     ORDER BY last_sequence DESC LIMIT 1), 0)
$$;

CREATE FUNCTION chapter_of(text, bigint) RETURNS SETOF chapters STABLE LANGUAGE sql AS $$
    SELECT * FROM chapters WHERE application = $1 AND last_sequence >= $2
    ORDER BY last_sequence LIMIT 1
$$;

CREATE FUNCTION deliveries_between(text, after bigint, last bigint) RETURNS SETOF deliveries
STABLE LANGUAGE sql AS $$
    SELECT * FROM deliveries WHERE same(application, $1) AND sequence > $2 AND sequence <= $3
    OFFSET 0
$$;

-- Makes the next chapter, if it is due. Gives whether it was.
CREATE FUNCTION write_chapter(this_node uuid, timeout_ms bigint) RETURNS TABLE (numbers bigint[])
LANGUAGE plpgsql AS $$
DECLARE
    reached bigint := (SELECT floor FROM floors WHERE source = 'chapters');
    cut deliveries;
    c chapters;
BEGIN
    SELECT * INTO cut FROM deliveries
    WHERE this_node = (SELECT * FROM leader()) AND sequence > reached
    ORDER BY sequence OFFSET chapter_stride() - 1 LIMIT 1;
    numbers := ARRAY[FOUND::integer];
    RETURN NEXT;
    IF NOT FOUND THEN
        RETURN;
    END IF;

    -- Messages do not change, so they are read before the turn is taken.
    c.application := cut.application;
    c.after_sequence := (SELECT * FROM tail_after(c.application));
    WITH told AS (
        SELECT sequence, created_ms, event_type, labels FROM messages
        WHERE same(application, c.application)
          AND sequence > c.after_sequence AND sequence <= cut.sequence
        ORDER BY sequence LIMIT 3 * chapter_stride())
    SELECT max(sequence), min(created_ms), max(created_ms), terms(array_agg(event_type)),
           terms(ARRAY(SELECT unnest(labels) FROM told WHERE labels IS NOT NULL))
    INTO c.last_sequence, c.earliest_ms, c.latest_ms, c.event_types, c.labels FROM told;

    -- Nor is the disk waited for during it.
    PERFORM max(status) FROM deliveries_between(c.application, c.after_sequence, c.last_sequence);
    PERFORM take_turn(timeout_ms, durable => false, turn => 2);
    UPDATE floors SET floor = cut.sequence WHERE source = 'chapters' AND floor = reached;
    IF FOUND AND c.last_sequence IS NOT NULL THEN
        INSERT INTO chapters SELECT c.*;
        INSERT INTO tallies
        SELECT c.last_sequence, status, type_term, count(*), c.application, endpoint
        FROM deliveries_between(c.application, c.after_sequence, c.last_sequence)
        GROUP BY status, type_term, endpoint;
    END IF;
END $$;

-- Call it before these deliveries are written, or, where the status is null, removed.
CREATE FUNCTION retally(written delivery[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO tallies AS t
    SELECT c.last_sequence, change.status, term_of(m.event_type), sum(change.by), c.application,
           w.endpoint
    FROM unnest(written) w
    CROSS JOIN chapter_of(w.application, w.sequence) c
    CROSS JOIN message_at(w.application, w.sequence) m
    LEFT JOIN delivery_at(w.sequence, w.endpoint) stored ON true
    CROSS JOIN LATERAL (VALUES (stored.status, -1), (w.status, 1)) AS change (status, by)
    WHERE change.status IS NOT NULL AND (w.status IS NULL OR stored.status IS DISTINCT FROM 2)
    GROUP BY 1, 2, 3, 5, 6 HAVING sum(change.by) <> 0
    ON CONFLICT (application, last_sequence, endpoint, status, type_term) DO UPDATE
    SET deliveries = t.deliveries + excluded.deliveries;
END $$;

-- Removes the chapters that these messages, which are gone, have left empty.
CREATE FUNCTION drop_chapters(gone erasure[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    c record;
BEGIN
    FOR c IN SELECT DISTINCT o.application, o.after_sequence, o.last_sequence
             FROM unnest(gone) e, chapter_of(e.application, e.sequence) o WHERE e.extent = 2
    LOOP
        CONTINUE WHEN EXISTS (SELECT FROM messages
                              WHERE same(application, c.application)
                                AND sequence > c.after_sequence AND sequence <= c.last_sequence);
        DELETE FROM chapters WHERE application = c.application AND last_sequence = c.last_sequence;
        DELETE FROM tallies WHERE application = c.application AND last_sequence = c.last_sequence;
    END LOOP;
END $$;

-- The stretches of history that may hold what a query asks for, as a table for dynamic SQL, in
-- which the query is $1. They come in the query's order, and are found only as they are needed.
CREATE FUNCTION stretches(q history_query) RETURNS text IMMUTABLE LANGUAGE plpgsql AS $$
DECLARE
    tail text := 'SELECT after, never(), -never(), never() FROM tail_after(($1).application) after';
    told text;
BEGIN
    told := format(
        'SELECT after_sequence, last_sequence, earliest_ms, latest_ms FROM chapters c
         WHERE application = ($1).application AND last_sequence > ($1).after_sequence AND %s
         ORDER BY last_sequence %s',
        (SELECT string_agg(condition, ' AND ') FROM (VALUES
            (true, 'true'),
            (q.before_sequence <> 0,
             'last_sequence <= coalesce((SELECT last_sequence
                                         FROM chapter_of(($1).application, ($1).before_sequence)),
                                        never())'),
            (q.subject <> 3 AND q.since_ms <> 0, 'latest_ms >= ($1).since_ms'),
            (q.subject <> 3 AND q.until_ms <> 0, 'earliest_ms < ($1).until_ms'),
            (q.event_types IS NOT NULL, '(SELECT terms(($1).event_types)) && event_types'),
            (q.labels IS NOT NULL, '(SELECT terms(($1).labels)) <@ labels'),
            (q.subject <> 0 AND (q.endpoint IS NOT NULL OR q.delivery_statuses <> 0),
             '(SELECT true FROM tallies
               WHERE application = c.application AND last_sequence = c.last_sequence
                 AND (($1).endpoint IS NULL OR endpoint = ($1).endpoint) AND deliveries > 0
                 AND (($1).delivery_statuses = 0 OR (1 << status) & ($1).delivery_statuses <> 0)
                 AND (($1).event_types IS NULL
                      OR type_term = ANY ((SELECT terms(($1).event_types))::integer[]))
               LIMIT 1)')
        ) AS conditions (applies, condition) WHERE applies),
        CASE WHEN q.descending THEN 'DESC' ELSE 'ASC' END);
    RETURN format(CASE WHEN q.descending THEN '((%s) UNION ALL (%s))'
                       ELSE '((%2$s) UNION ALL (%1$s))' END, tail, told)
           || ' AS s (after_sequence, last_sequence, earliest_ms, latest_ms)';
END $$;
