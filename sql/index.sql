-- The index: its functions, what it skips, when it is not believed, and who may touch it.
CREATE SCHEMA idx;
SET search_path = idx, public;
SET max_parallel_workers_per_gather = 0;
SET datestyle = 'ISO, MDY';
SET timezone = 'Europe/Berlin';
SET simd_fdw.chunk_size = '8kB';

CREATE FUNCTION write(name text, query text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
	EXECUTE format('COPY (%s) TO %L (FORMAT csv)', query, current_setting('data_directory') || '/sf_test/' || name);
END $$;

-- Runs a query with and without the index. Tells its rows, and what the index did for it.
CREATE FUNCTION tried(query text, OUT rows bigint, OUT same boolean, OUT read text, OUT skipped text, OUT not_indexed text)
LANGUAGE plpgsql AS $$
DECLARE
	summary text := format('SELECT count(*), md5(string_agg(q::text, '','' ORDER BY q::text)) FROM (%s) q', query);
	with_index text;
	without text;
BEGIN
	SET LOCAL simd_fdw.enable_index = off;
	EXECUTE summary INTO rows, without;
	SET LOCAL simd_fdw.enable_index = on;
	EXECUTE summary INTO rows, with_index;
	same := with_index IS NOT DISTINCT FROM without;
	read := explained(query, 'Blocks Read');
	skipped := explained(query, 'Blocks Skipped');
	not_indexed := explained(query, 'Files Not Indexed');
END $$;

CREATE VIEW entries AS SELECT count(*) FILTER (WHERE number = 0) AS files, (SELECT count(*) FROM simd_fdw_indexes) AS tables
	FROM simd_fdw_index_data;

CREATE VIEW source AS SELECT i AS id, timestamp '2024-01-01' + i * interval '3 hours' AS at,
	(timestamp '2024-01-01' + i * interval '3 hours')::date AS day, (i / 8.0)::numeric(8,3) AS price, i / 4.0::float8 AS ratio,
	'key' || to_char(i, 'FM0000') AS name, left(md5(i::text), 12) AS tag, i > 2900 AS late, nullif(i, 1500) AS sparse,
	CASE WHEN i % 7 = 0 THEN E'two\n"lines"' ELSE 'one' END AS note
	FROM generate_series(1, 3000) i;
SELECT write('events.csv', 'TABLE source');
CREATE FOREIGN TABLE events (id int, at timestamptz, day date, price numeric(8,3), ratio float8, name text COLLATE "C",
	tag varchar(12), late boolean, sparse bigint, note text, line bigint OPTIONS (metadata 'line_number'))
	SERVER simd_files OPTIONS (filename 'sf_test/events.csv', format 'csv');

SELECT * FROM tried('SELECT * FROM events WHERE id = 1000');
SELECT simd_fdw_index('events', '{tag}');
SELECT simd_fdw_index('events');

-- Conditions that skip, and then some that cannot.
SELECT condition, t.* FROM unnest(ARRAY['id = 1000', '1000 > id', 'id IN (5, 2995, NULL)', 'id = 5000::bigint',
	$$at >= '2024-06-03' AND at < '2024-06-10'$$, $$at::date = '2024-03-31'$$, $$at > date '2025-01-01'$$,
	$$day = timestamptz '2024-10-27 00:00+02'$$, $$at > now() - interval '1 day'$$, 'price = 100.125', 'ratio <= 10',
	$$name = 'key2000'$$, $$name > 'key2950'$$, $$name LIKE 'key12%'$$, $$tag = left(md5('777'), 12)$$,
	$$tag IN ('a', 'b')$$, 'late', 'sparse IS NULL', 'line = 2000', 'id < 10 OR (id > 2990 AND note = ''one'')',
	'id = (SELECT 2000)', 'id + 0 = 1000', 'id = 1 OR length(note) = 0', $$name LIKE '%12'$$, 'id <> ALL (''{1}'')'
]) condition, tried('SELECT * FROM events WHERE ' || condition) t;

SELECT * FROM tried('SELECT count(*) FROM events');
SELECT count(*) FROM events;
SET plan_cache_mode = force_generic_plan;
PREPARE one(int) AS SELECT name, line FROM events WHERE id = $1;
EXECUTE one(2500);
SELECT explained('EXECUTE one(2500)', 'Blocks Read'), explained('EXECUTE one(NULL)', 'Blocks Read');
RESET plan_cache_mode;

-- The planner has the exact number of rows, and the ranges.
SELECT explained('TABLE events', 'Plan Rows', 'COSTS') AS all_rows,
	explained('SELECT * FROM events WHERE line > 10000', 'Plan Rows', 'COSTS') AS beyond_the_range;

-- A column of another relation, in an arm of a lateral UNION ALL, is not taken for the table's own.
SELECT explained($$SELECT FROM (VALUES (NULL::int), (1)) v (n),
	LATERAL (SELECT n AS x FROM events UNION ALL SELECT n FROM events) u WHERE x IS NULL$$, 'Plan Rows', 'COSTS')::int > 10 AS not_ruled_out;

-- An operand's error is raised only where it would be without the index.
SET plan_cache_mode = force_generic_plan;
PREPARE guarded(int) AS SELECT count(*) FROM events WHERE note = 'none' AND id = 1 / $1;
EXECUTE guarded(0);
RESET plan_cache_mode;
SELECT count(*) FROM events WHERE note = 'none' AND id = (SELECT generate_series(1, 2));
SELECT outcome('SELECT count(*) FROM events WHERE id = (SELECT generate_series(1, 2))');

-- Workers share the blocks that are wanted.
BEGIN;
SET LOCAL max_parallel_workers_per_gather = 2;
SET LOCAL parallel_setup_cost = 0;
SET LOCAL parallel_tuple_cost = 0;
SET LOCAL min_parallel_table_scan_size = 0;
SELECT explained('SELECT sum(line) FROM events WHERE id > 1000', 'Workers Planned', 'COSTS');
SELECT * FROM tried('SELECT sum(line) FROM events WHERE id > 1000');
COMMIT;

-- An entry holds for one definition and its settings, and again once those are back.
CREATE VIEW use AS SELECT * FROM tried($$SELECT * FROM events WHERE at = '2024-06-01 00:00+02'$$);
SET timezone = 'Asia/Tokyo';
TABLE use;
SET timezone = 'Europe/Berlin';
ALTER FOREIGN TABLE events ALTER id TYPE numeric;
TABLE use;
ALTER FOREIGN TABLE events ALTER id TYPE int, OPTIONS (skip '1');
TABLE use;
ALTER FOREIGN TABLE events OPTIONS (DROP skip);
TABLE use;

-- A zone that changes between two fetches ends the skipping. In Berlin no row has that minute.
BEGIN;
DECLARE c CURSOR FOR SELECT id FROM events WHERE id = 1 OR at = '2024-11-30 18:30+00';
FETCH 1 FROM c;
SET LOCAL timezone = 'Asia/Kolkata';
FETCH ALL FROM c;
COMMIT;

-- It is transactional. Other lookup columns need new entries.
BEGIN;
SELECT simd_fdw_drop_index('events');
TABLE use;
ROLLBACK;
BEGIN;
SELECT simd_fdw_index('events', '{}');
SELECT * FROM tried($$SELECT * FROM events WHERE tag = left(md5('777'), 12)$$);
ROLLBACK;
SELECT * FROM tried($$SELECT * FROM events WHERE tag = left(md5('777'), 12)$$);

-- It holds for one state of the file, even if the size and the modification time stay.
CALL shell($$touch -r events.csv stamp && printf 9 | dd of=events.csv conv=notrunc status=none && touch -r stamp events.csv$$);
SELECT * FROM tried('SELECT * FROM events WHERE id = 9');

-- Many files: compressed ones are skipped whole, and those that are gone are forgotten.
CALL shell('mkdir days && cd days && seq 1 9000 > a && seq 9001 18000 | gzip > b && seq 18001 19000 > c && : > d');
CALL shell('seq 5 > days/e && touch -d tomorrow days/e');
CREATE FOREIGN TABLE days (n int, file text OPTIONS (metadata 'filename')) SERVER simd_files OPTIONS (filename 'sf_test/days/*');
SELECT simd_fdw_index('days');
SELECT query, t.*, explained(query, 'Files Read') AS files FROM unnest(ARRAY['SELECT n FROM days WHERE n = 100',
	'SELECT n FROM days WHERE n = 10000', 'SELECT count(*) FROM days', 'SELECT file, count(*) FROM days GROUP BY 1'
]) query, tried(query) t;
CALL shell('rm days/c days/e && echo 0 >> days/a');
SELECT * FROM tried('SELECT n FROM days WHERE n = 0');
SELECT simd_fdw_index('days');
TABLE entries;

-- A block with a value that the server converts is not skipped on that column, and one with a bad
-- record is not counted from the index.
SELECT write('odd.csv', $$SELECT CASE i WHEN 1000 THEN 'x' ELSE i::text END,
	CASE i WHEN 2000 THEN 'Feb 3, 1999' ELSE '2024-01-01' END FROM generate_series(1, 3000) i$$);
CALL shell('echo short >> odd.csv');
CREATE FOREIGN TABLE odd (n int, day date) SERVER simd_files OPTIONS (filename 'sf_test/odd.csv', format 'csv');
SELECT outcome($$SELECT simd_fdw_index('odd')$$);
ALTER FOREIGN TABLE odd OPTIONS (on_error 'ignore');
SELECT simd_fdw_index('odd');
SELECT count(*) FROM odd;
ALTER FOREIGN TABLE odd OPTIONS (log_verbosity 'silent');
SELECT simd_fdw_index('odd');
SELECT query, t.* FROM unnest(ARRAY['SELECT count(*) FROM odd', 'SELECT * FROM odd WHERE n = 1',
	$$SELECT * FROM odd WHERE day < '2000-01-01'$$]) query, tried(query) t;

-- A few stray values do not keep their blocks from being skipped.
SELECT write('stray.csv', 'SELECT CASE i % 1000 WHEN 0 THEN 0 WHEN 1 THEN 99999 ELSE i END FROM generate_series(1, 20000) i');
CREATE FOREIGN TABLE stray (n int) SERVER simd_files OPTIONS (filename 'sf_test/stray.csv');
SELECT simd_fdw_index('stray');
SELECT condition, t.* FROM unnest(ARRAY['n = 7777', 'n BETWEEN 7700 AND 7800', 'n = 0', 'n > 50000']) condition,
	tried('SELECT * FROM stray WHERE ' || condition) t;
DROP FOREIGN TABLE stray;

-- A volatile default turns skipping off.
CREATE SEQUENCE numbers;
ALTER FOREIGN TABLE odd ALTER n SET DEFAULT nextval('numbers'), OPTIONS (default 'x');
SELECT simd_fdw_index('odd');
SELECT explained('SELECT * FROM odd WHERE n = 5', 'Blocks Read');

-- What cannot be indexed.
CREATE FOREIGN TABLE piped (n int, j jsonb) SERVER simd_files OPTIONS (program 'true');
CREATE FOREIGN TABLE missing (n int, j jsonb) SERVER simd_files OPTIONS (filename 'sf_test/none');
CREATE FOREIGN TABLE nested (j jsonb) SERVER simd_files OPTIONS (filename 'sf_test/days/a');
SELECT call, outcome('SELECT ' || call) FROM unnest(ARRAY[$$simd_fdw_index('piped')$$, $$simd_fdw_index('missing')$$,
	$$simd_fdw_index('source')$$, $$simd_fdw_index('nested', '{j}')$$, $$simd_fdw_index('days', '{nope}')$$,
	$$simd_fdw_index('days', '{NULL}')$$, $$simd_fdw_drop_index('piped')$$, 'simd_fdw_index(NULL)']) call;
BEGIN READ ONLY;
SELECT outcome($$SELECT simd_fdw_index('days')$$);
ROLLBACK;

-- Only the owner changes an index, any reader uses it, and nobody sees into it.
CREATE ROLE regress_indexer;
CREATE ROLE regress_all_data IN ROLE pg_read_all_data, pg_write_all_data;
GRANT USAGE ON SCHEMA idx TO regress_indexer;
ALTER FOREIGN TABLE days OWNER TO regress_indexer;
SET ROLE regress_indexer;
SELECT simd_fdw_index('days', '{n}');
SELECT outcome('TABLE simd_fdw_index_data'), outcome($$SELECT simd_fdw_drop_index('events')$$);
SET ROLE regress_all_data;
SELECT * FROM tried('SELECT n FROM days WHERE n = 100');
SELECT outcome($$SELECT simd_fdw_index('days')$$);
SELECT count(*) FROM simd_fdw_index_data;
SELECT outcome($$INSERT INTO simd_fdw_indexes VALUES (1, '{}')$$);
RESET ROLE;

-- An index goes with its table, even in a session that has not loaded the library.
TABLE entries;
\connect
DROP OWNED BY regress_indexer;
TABLE idx.entries;
SET client_min_messages = warning;
DROP SCHEMA idx CASCADE;
SELECT (SELECT count(*) FROM simd_fdw_indexes) AS indexes, (SELECT count(*) FROM simd_fdw_index_data) AS records;
DROP ROLE regress_indexer, regress_all_data;
