-- Window functions and DISTINCT ON, against a table with the same rows.
CREATE SCHEMA windows;
SET search_path = windows, public;
SET max_parallel_workers_per_gather = 0;
SET timezone = 'Europe/Berlin';

-- The numerics in n have one scale until a NaN comes, and those in m show several.
SELECT put('windows.csv', string_agg(format(E'%s,%s,%s,%s,%s,%s,%s,%s,%s\n', i, i / 2500, nullif(i * 7919 % 1201, 5),
	nullif(i * 31 % 97, 0), CASE WHEN i = 2300 THEN 'NaN' WHEN i % 11 > 0 THEN round(i * 37 % 1000 / 7.0, 2) END,
	round(i % 13 / 8.0, CASE WHEN i % 40 = 0 THEN 3 ELSE i % 2 END), nullif(i % 101, 3) / 7.0::float8,
	repeat('x', i % 23) || i * 13 % 503, timestamptz '2024-03-01' + nullif(i * 17 % 3001, 9) * interval '23 min'), '' ORDER BY i))
FROM generate_series(1, 3300) AS i;
CREATE FOREIGN TABLE t (id int, few int, many int, k int, n numeric, m numeric, x float8, s text, at timestamptz)
	SERVER simd_files OPTIONS (filename 'sf_test/windows.csv', format 'csv');
CREATE TABLE heap AS SELECT * FROM t;

CREATE FUNCTION digest(query text, name text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	result text;
BEGIN
	EXECUTE format('SELECT concat(count(*), '' '', sum(hashtextextended(q::text, 0))) FROM (%s) AS q', replace(query, '@', name))
		INTO result;
	RETURN result;
END $$;
CREATE FUNCTION small_digest(query text) RETURNS text LANGUAGE sql SET work_mem = '64kB' RETURN digest(query, 't');
CREATE FUNCTION is_same(query text) RETURNS bool LANGUAGE sql
	RETURN digest(query, 'heap') = ALL (ARRAY[digest(query, 't'), small_digest(query)]);
CREATE FUNCTION shown(query text, key text) RETURNS text LANGUAGE sql
	RETURN explained(replace(query, '@', 't'), key, 'COSTS OFF');
CREATE FUNCTION nodes(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	plan text;
BEGIN
	EXECUTE 'EXPLAIN (VERBOSE, FORMAT JSON) ' || replace(query, '@', 't') INTO plan;
	RETURN (SELECT string_agg(name[1], ', ') FROM regexp_matches(plan, '"simd_fdw ([A-Za-z ]+)"', 'g') AS name);
END $$;

-- Ranks and neighbors, in one partition, in two, and in many.
SELECT partitions, nodes(query), is_same(query)
FROM unnest(ARRAY['', 'PARTITION BY few', 'PARTITION BY many', 'PARTITION BY s, few']) AS partitions,
	format('SELECT id, rank() OVER v, dense_rank() OVER v, percent_rank() OVER v, cume_dist() OVER v, row_number() OVER w,
		ntile(7) OVER w, ntile(5000) OVER w, lag(s) OVER w, lead(n) OVER w, lag(m, 1100, -k) OVER w, lead(s, 1500, s || ''!'') OVER w,
		lag(at, -2) OVER w, lead(ARRAY[k], 0) OVER w, lag(ARRAY[s], 2100) OVER w
		FROM @ WINDOW v AS (%1$s ORDER BY k DESC), w AS (%1$s ORDER BY k DESC, id)', partitions) AS query;

-- Frames. The server is slow on long ones, unless it can take values back.
CREATE TABLE frames (frame text, is_long bool);
INSERT INTO frames VALUES ('ORDER BY id', false), ('ORDER BY id ROWS 6 PRECEDING', false), ('ORDER BY id ROWS CURRENT ROW', false),
	('ORDER BY id DESC ROWS BETWEEN 20 PRECEDING AND 9 FOLLOWING', false), ('ORDER BY id ROWS BETWEEN 3 FOLLOWING AND 25 FOLLOWING', false),
	('ORDER BY id ROWS BETWEEN 1130 PRECEDING AND 1100 PRECEDING', false), ('ORDER BY id ROWS BETWEEN 1 PRECEDING AND 3 PRECEDING', false),
	('ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND 2 PRECEDING', false),
	('ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING', false),
	('ORDER BY id RANGE BETWEEN 18 PRECEDING AND 2 FOLLOWING', false),
	('ORDER BY id ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING', true), ('ORDER BY id ROWS 2100 PRECEDING', true);
SELECT frame, nodes(query), is_same(query)
FROM frames, format('SELECT id, count(*) OVER w, count(s) OVER w, sum(k) OVER w, avg(k::bigint) OVER w, sum(m) OVER w,
	first_value(s) OVER w, last_value(m) OVER w, nth_value(n, 4) OVER w, sum(k) FILTER (WHERE x > 3) OVER w, sum(n) OVER w, avg(n) OVER w,
	count(*) FILTER (WHERE k > 50) OVER w, var_pop(k) OVER w %s FROM @ WINDOW w AS (PARTITION BY few %s)',
	CASE WHEN NOT is_long THEN ', min(m) OVER w, max(s) OVER w, sum(x) OVER w, stddev(x) OVER w, bit_xor(k) OVER w' END, frame) AS query;

-- A long frame of an aggregate that cannot take values back is a growing one in the other direction.
SELECT count(*) FILTER (WHERE (a, b) IS DISTINCT FROM (c, d)) AS wrong, count(*)
FROM (SELECT max(s || id) OVER v AS a, min(n + id) OVER v AS b, max(s || id) OVER w AS c, min(n + id) OVER w AS d FROM t
	WINDOW v AS (ORDER BY id ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING), w AS (ORDER BY id DESC)) AS q;

-- RANGE with ties and NULLs, and with days of 23 hours.
SELECT key, start, nodes(query), is_same(query)
FROM (VALUES ('k', 'CURRENT ROW', 'CURRENT ROW'), ('k', '2 PRECEDING', '1 FOLLOWING'), ('k DESC', '3 PRECEDING', '1 PRECEDING'),
	('k NULLS FIRST', '1 FOLLOWING', 'UNBOUNDED FOLLOWING'), ('k DESC NULLS LAST', 'UNBOUNDED PRECEDING', '0 FOLLOWING'),
	('k::bigint', '9223372036854775807 PRECEDING', '9223372036854775807 FOLLOWING'), ('n', '1.5 PRECEDING', '0.25 FOLLOWING'),
	('x DESC', '0.3 PRECEDING', 'CURRENT ROW'), ('at', '''1 hour'' PRECEDING', 'CURRENT ROW'), ('at', '''1 day'' PRECEDING', '''1 mon'' FOLLOWING'),
	('at::timestamp DESC', '''1 day 1 hour'' PRECEDING', 'CURRENT ROW'), ('at::date', '''2 days'' PRECEDING', '''36 hours'' FOLLOWING'),
	('at::time', '''10 min'' PRECEDING', 'CURRENT ROW')) AS f (key, start, finish),
	format('SELECT id, count(*) OVER w, sum(id) OVER w FROM @ WINDOW w AS (PARTITION BY few ORDER BY %s RANGE BETWEEN %s AND %s)',
		key, start, finish) AS query;

-- The choice of nodes.
SELECT nodes(query), shown(query, 'Best Rows') AS best, is_same(query) FROM unnest(ARRAY[
	'SELECT id, s, sum(n) OVER w, avg(m) OVER w, max(s) OVER w, count(*) FILTER (WHERE k > 9) OVER w FROM @ WINDOW w AS (PARTITION BY many)',
	'SELECT id, count(*) OVER (PARTITION BY id, s), sum(k) OVER () FROM @',
	'SELECT id, row_number() OVER (), lead(s) OVER (), sum(x) OVER (ROWS 2 PRECEDING) FROM @ WHERE k > 40',
	'SELECT id, rank() OVER (PARTITION BY many ORDER BY at), sum(k) OVER (PARTITION BY many), rank() OVER (ORDER BY s) FROM @',
	'SELECT k, sum(m) / sum(sum(m)) OVER (PARTITION BY few), rank() OVER (ORDER BY count(*)) FROM @ GROUP BY few, k',
	'SELECT a.id, lag(b.s) OVER (ORDER BY a.id) FROM @ AS a JOIN @ AS b ON a.many = b.id',
	'SELECT * FROM (SELECT id, s, rank() OVER (PARTITION BY k ORDER BY n DESC) AS r FROM @) AS q WHERE r <= 3',
	'SELECT * FROM (SELECT id, dense_rank() OVER w AS r, sum(k) OVER w FROM @ WINDOW w AS (PARTITION BY few ORDER BY m)) AS q WHERE 5 > r',
	'SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY s ORDER BY at DESC, id) AS r FROM @) AS q WHERE r = 1',
	'SELECT k, r FROM (SELECT k, row_number() OVER (PARTITION BY k) AS r FROM @) AS q WHERE r <= 2',
	'SELECT * FROM (SELECT id, rank() OVER w AS r, lead(id) OVER w FROM @ WINDOW w AS (PARTITION BY k ORDER BY id)) AS q WHERE r <= 2',
	'SELECT * FROM (SELECT id, rank() OVER (PARTITION BY k ORDER BY id) AS r, count(*) OVER (PARTITION BY few) AS c FROM @) AS q WHERE r <= 2',
	'SELECT DISTINCT ON (many) * FROM @ ORDER BY many, x DESC, id',
	'SELECT DISTINCT ON (k, few) few, k FROM @']) AS query;
EXPLAIN (COSTS OFF) SELECT DISTINCT ON (few) few, s FROM t ORDER BY few DESC, id DESC;
SELECT DISTINCT ON (few) few, s FROM t ORDER BY few DESC, id DESC;
SELECT shown('SELECT rank() OVER w, count(*) OVER w, lag(k) OVER w FROM @ WINDOW w AS (ORDER BY s) ORDER BY 1', 'Pushed Window');

-- Rows that reach a spool a few at a time. A subquery in a condition is tested row by row.
SELECT nodes(query), is_same(query) FROM unnest(ARRAY[
	'SELECT id, lag(s, 300) OVER (), lead(n, 2) OVER (), max(s) OVER (ROWS 40 PRECEDING), sum(m) OVER (ROWS 500 PRECEDING)
		FROM @ WHERE id % 50 = 0 OR id BETWEEN 1100 AND 1900',
	'SELECT id, sum(m) OVER (ROWS BETWEEN 5 FOLLOWING AND 6 FOLLOWING) FROM @ WHERE id BETWEEN 40 AND 60',
	'SELECT id, s, sum(n) OVER (PARTITION BY few) FROM @ WHERE id % 40 = 0',
	'WITH c AS MATERIALIZED (SELECT id, n, s, ARRAY[s] FROM @ WHERE (SELECT k) > 9)
		(TABLE c LIMIT 300) UNION ALL (TABLE c LIMIT 2000) UNION ALL TABLE c']) AS query; -- gated column 1

-- What stays the server's.
SELECT shown(query, 'Not Pushed'), nodes(query), is_same(query) FROM unnest(ARRAY[
	'sum(k) OVER (ORDER BY many GROUPS 1 PRECEDING), rank() OVER (ORDER BY s)',
	'sum(k) OVER (ORDER BY id ROWS 3 PRECEDING EXCLUDE CURRENT ROW)', 'sum(k) OVER (ORDER BY id ROWS (SELECT 2) PRECEDING)',
	'lag(s, k) OVER (ORDER BY id)', 'array_agg(k) OVER (ORDER BY id ROWS 1 PRECEDING)', 'sum((SELECT k)) OVER (ORDER BY id)']) AS calls,
	format('SELECT id, %s FROM @', calls) AS query;
SELECT outcome(format('SELECT %s FROM t', call)) FROM unnest(ARRAY['ntile(0) OVER ()', 'nth_value(k, 0) OVER ()',
	'sum(k) OVER (ROWS -1 PRECEDING)', 'sum(k) OVER (ORDER BY x RANGE ''NaN'' PRECEDING)']) AS call;
SET simd_fdw.enable_window_pushdown = off;
SELECT shown('SELECT DISTINCT ON (k) rank() OVER (ORDER BY s) FROM @', 'Pushed Window');
RESET simd_fdw.enable_window_pushdown;

-- An argument raises its error only if a row that is fetched needs it.
SELECT outcome(query) FROM unnest(ARRAY[
	'SELECT sum(1 / (id - 500)) OVER (ORDER BY id) FROM t LIMIT 499', 'SELECT sum(1 / (id - 500)) OVER (ORDER BY id) FROM t LIMIT 500',
	'SELECT lag(1 / (id - 3300), 1, 1 / (id - 2)) OVER (ORDER BY id) FROM t', 'SELECT first_value(1 / (id - 2)) OVER (ORDER BY id) FROM t',
	'SELECT sum(1 / (id - 9)) FILTER (WHERE id <> 9) OVER (ORDER BY id) FROM t',
	'SELECT sum(1e308::float8 + id) OVER (ORDER BY id) FROM t LIMIT 1', 'SELECT sum(1e308::float8 + id) OVER (ORDER BY id) FROM t LIMIT 2',
	'SELECT * FROM (SELECT rank() OVER w AS r, sum(1 / (id - 9)) OVER w FROM t WINDOW w AS (ORDER BY id)) AS q WHERE r < 3']) AS query;

-- Rescans, cursors, workers and privileges.
SELECT is_same('SELECT g, (SELECT sum(v + w) FROM (SELECT lag(k + g) OVER (ORDER BY id) AS v, max(k * g) OVER (PARTITION BY s) AS w
	FROM @ WHERE few < g) AS q), (SELECT DISTINCT ON (few) id FROM @ WHERE k > g ORDER BY few, x, id LIMIT 1) FROM generate_series(0, 2) AS g');
BEGIN;
DECLARE c SCROLL CURSOR FOR SELECT id, sum(id) OVER (ORDER BY id) FROM t ORDER BY id;
FETCH ABSOLUTE 2000 FROM c;
FETCH BACKWARD 2 FROM c;
SET LOCAL max_parallel_workers_per_gather = 2;
SET LOCAL parallel_setup_cost = 0;
SET LOCAL parallel_tuple_cost = 0;
SET LOCAL min_parallel_table_scan_size = 0;
SET LOCAL simd_fdw.chunk_size = 4096;
SELECT shown(query, 'Workers Planned') AS workers, nodes(query), is_same(query)
FROM (VALUES ('SELECT * FROM (SELECT id, rank() OVER (PARTITION BY few ORDER BY k) AS r FROM @) AS q WHERE r <= 30')) AS v (query);
CREATE ROLE regress_windows;
GRANT USAGE ON SCHEMA windows TO regress_windows;
GRANT SELECT ON t TO regress_windows;
REVOKE EXECUTE ON FUNCTION rank(), row_number(), abs(int) FROM PUBLIC;
SET LOCAL ROLE regress_windows;
SELECT outcome(query) FROM unnest(ARRAY['SELECT rank() OVER (ORDER BY k) FROM t', 'SELECT sum(abs(k)) OVER () FROM t',
	'SELECT DISTINCT ON (k) s FROM t']) AS query;
ROLLBACK;

-- DISTINCT takes the results of windows, and DISTINCT ON a key that a condition fixes.
SELECT nodes(query), is_same(query) FROM unnest(ARRAY[
	'SELECT DISTINCT many, count(*) OVER (PARTITION BY many) FROM @',
	'SELECT DISTINCT few, round(avg(m) OVER w, 1), first_value(s) OVER w FROM @ WINDOW w AS (PARTITION BY few, k % 2 ORDER BY id / 900, id)',
	'SELECT DISTINCT ON (few) few, id FROM @ WHERE few = 1 ORDER BY few, k DESC, id']) AS query;

-- Partitions whose order nothing needs are sorted by their bytes, whatever their collation.
SELECT format('SELECT key, lag(id) OVER (PARTITION BY key COLLATE %I ORDER BY id) FROM (SELECT id, chr(65 + id %% 58) AS key FROM t) AS q',
	max(collname)) AS query
FROM pg_collation WHERE collname IN ('C', 'und-x-icu') \gset
SELECT array_agg(key) = array_agg(key ORDER BY key COLLATE "C") AS is_by_bytes, count(lag) FROM (:query) AS q;

SET client_min_messages = warning;
DROP SCHEMA windows CASCADE;
