-- ORDER BY on batches, against a heap copy.
CREATE SCHEMA sort;
SET search_path = sort, public;
SET max_parallel_workers_per_gather = 0;
CREATE TABLE heap AS
SELECT id, hashint4(id) % 50 AS few,
	(ARRAY[-9223372036854775808, -9223372036854775807, 9223372036854775806, 9223372036854775807, NULL, hashint4(id)])[id % 6 + 1]::int8 AS big,
	(ARRAY['NaN', 'Infinity', '-Infinity', '-0', 0, NULL, hashint4(id) / 7.0])[id % 7 + 1]::float8 AS x,
	round(hashint4(id) % 1000 / 8.0, id % 4) AS n,
	(id % 9 - 4) * 10::numeric ^ (id % 3 * 12) + hashint4(id) % 9 * 1e-20 AS wide,
	CASE WHEN id % 5000 = 0 THEN 'NaN' ELSE id % 700 * 1.0 END AS boxed,
	nullif(repeat('https://é.example/', id % 3) || left(md5((id % 900)::text), id % 19), '0') COLLATE "C" AS s,
	(chr(97 + id % 3) || repeat(E'\t', id % 2))::char(12) COLLATE "C" AS padded,
	md5((id % 300)::text)::uuid AS u,
	id % 40 * interval '1 day' - id % 2 * interval '1 month' AS span,
	timestamp '2024-01-01' + id / 3 * interval '1 second' AS at
FROM generate_series(1, 12000) AS id;
DO $$BEGIN EXECUTE format('COPY heap TO %L (FORMAT csv)', current_setting('data_directory') || '/sf_test/sort.csv'); END$$;
CREATE FOREIGN TABLE t (id int, few int, big int8, x float8, n numeric, wide numeric, boxed numeric,
	s text COLLATE "C", padded char(12) COLLATE "C", u uuid, span interval, at timestamp)
	SERVER simd_files OPTIONS (filename 'sf_test/sort.csv', format 'csv');

-- Does a query, in which @ stands for the table, give the heap's rows in the heap's order?
CREATE FUNCTION is_same(query text) RETURNS bool LANGUAGE plpgsql AS $$
DECLARE
	same bool;
BEGIN
	EXECUTE format('SELECT ARRAY(SELECT q::text FROM (%s) AS q) = ARRAY(SELECT q::text FROM (%s) AS q)',
		replace(query, '@', 't'), replace(query, '@', 'heap')) INTO same;
	RETURN same;
END $$;
CREATE FUNCTION shown(query text, key text) RETURNS text LANGUAGE sql
	RETURN explained(replace(query, '@', 't'), key);
CREATE FUNCTION nodes(query text) RETURNS text LANGUAGE sql RETURN (
	SELECT string_agg(coalesce(node ->> 'Custom Plan Provider', node ->> 'Node Type'), ' < ')
	FROM jsonb_path_query(explained(replace(query, '@', 't'), 'Plan', 'COSTS OFF')::jsonb,
		'strict $.** ? (exists (@."Node Type"))') AS node);

-- Keys of every kind, in memory and then merged from disk in several passes.
CREATE VIEW orders AS
SELECT keys, format('SELECT id FROM @ ORDER BY %s, id DESC', keys) AS query
FROM unnest(ARRAY['few DESC, n', 'at DESC', 's DESC NULLS LAST', 'padded, u DESC', 'big NULLS FIRST',
	'x DESC', 'wide', 'boxed DESC', 'span', 's USING ~>~']) AS keys;
SELECT keys, is_same(query), shown(query, 'Values Sorted by Server') = '0' AS is_fast FROM orders;
SET work_mem = '64kB';
SELECT bool_and(is_same(query)) AS whole, bool_and(is_same(query || ' LIMIT 1100 OFFSET 900')) AS page FROM orders;
SELECT is_same(query), shown(query, 'Spilled Rows') AS spilled, shown(query, 'Memory Usage')::int < 512 AS is_bounded
FROM (VALUES ('SELECT * FROM @ ORDER BY s, id')) AS q (query);

-- Many columns on disk are the server's, unless a LIMIT spares their conversion.
SELECT nodes(query), shown(query, 'Not Pushed')
FROM unnest(ARRAY['', 'LIMIT 9']) AS counts,
	format('SELECT *, id + 1, id + 2, id + 3, id + 4, id + 5 FROM @ ORDER BY few %s', counts) AS query;
SELECT shown('SELECT *, id + 1, id + 2, id + 3, id + 4, rank() OVER (ORDER BY few) FROM @ ORDER BY few', 'Not Pushed') AS needs_no_sort;
RESET work_mem;

-- The result of a set operation is sorted too, and so are rows that are partly in order.
SELECT is_same(query), shown(query, 'Custom Plan Provider') AS top
FROM unnest(ARRAY['SELECT few, s FROM @ UNION SELECT id, s FROM @ ORDER BY 2 DESC, 1',
	'SELECT id FROM @ EXCEPT SELECT few FROM @ ORDER BY 1 LIMIT 7 OFFSET 2',
	'SELECT few::int8 FROM @ UNION ALL SELECT id FROM @ UNION ALL SELECT id::int8 FROM @ ORDER BY 1',
	'SELECT id, rank() OVER (PARTITION BY few ORDER BY n) FROM @ ORDER BY few, id']) AS query;

-- A LIMIT keeps few rows, even if each row is better than all before it.
SET work_mem = '512kB';
SELECT query, is_same(query), shown(query, 'Spilled Rows') AS spilled, shown(query, 'Rows Removed by Key')::int > 6000 AS removes
FROM unnest(ARRAY['SELECT id, s FROM @ ORDER BY id + 1 DESC LIMIT 1000', 'SELECT * FROM @ ORDER BY at DESC, id LIMIT 3',
	'SELECT id FROM @ ORDER BY n, id LIMIT 10 OFFSET 500', 'SELECT id FROM @ ORDER BY id / 20000, span, id LIMIT 5',
	'SELECT few FROM @ ORDER BY few FETCH FIRST 200 ROWS WITH TIES', 'SELECT id / 9000 FROM @ ORDER BY 1 FETCH FIRST ROW WITH TIES']) AS query;
RESET work_mem;
SELECT bool_and(is_same('SELECT id FROM @ ORDER BY few, id ' || counts))
FROM unnest(ARRAY['LIMIT 0', 'OFFSET 11990', 'OFFSET 12000', 'LIMIT NULL OFFSET NULL', 'LIMIT (SELECT 2) OFFSET (SELECT 2047)',
	'LIMIT 9223372036854775807 OFFSET 11000', 'LIMIT 1 OFFSET 4611686018427387904']) AS counts;
SELECT outcome('SELECT id FROM t ORDER BY id LIMIT -1'), outcome('SELECT id FROM t ORDER BY id OFFSET -1');

-- Of the newest rows, statistics tell which can be the best. If they are wrong, the file is read again.
ANALYZE t;
SELECT is_same(query), shown(query, 'Rows Removed by Key')::int > 1000 AS removes,
	shown(query, 'Plans')::jsonb #>> '{0,Actual Loops}' AS scans
FROM unnest(ARRAY['SELECT * FROM @ ORDER BY at DESC, id LIMIT 1024',
	'SELECT * FROM @ WHERE few + id < 9000 ORDER BY at DESC, id LIMIT 200']) AS query;

-- The sort does the work of a Limit whose counts it knows, and hands on batches.
SELECT is_same(query), nodes(query) FROM unnest(ARRAY[
	'SELECT max(s) FROM (SELECT s FROM @ ORDER BY n DESC, id LIMIT 5 OFFSET 3) AS page',
	'SELECT count(*) FROM @ GROUP BY few ORDER BY 1 FETCH FIRST 2 ROWS WITH TIES']) AS query;
CREATE SEQUENCE counter;
SELECT id, nextval('counter') FROM t ORDER BY at DESC, id LIMIT 2 OFFSET 3;
SELECT id, generate_series(1, id % 2 * 2) FROM t ORDER BY id DESC LIMIT 3;
SELECT shown('SELECT * FROM @ ORDER BY ' || key, 'Not Pushed') FROM unnest(ARRAY['random()', 'generate_series(1, id % 2)']) AS key;
SET simd_fdw.enable_sort_pushdown = off;
SELECT shown('SELECT * FROM @ ORDER BY id', 'Node Type');
RESET simd_fdw.enable_sort_pushdown;

-- A rescan sorts again only if a parameter of the sort has changed.
SET work_mem = '64kB';
SELECT is_same(query), shown(query, 'Spilled Rows') AS spilled
FROM unnest(ARRAY[
	'SELECT ARRAY(SELECT id + v FROM (SELECT id FROM @ ORDER BY s, id OFFSET 1) AS q LIMIT v) FROM (VALUES (2), (20000), (3)) AS o (v)',
	'SELECT ARRAY(SELECT id FROM @ ORDER BY id % v, id) FROM (VALUES (2), (7), (3)) AS o (v)']) AS query;
BEGIN;
DECLARE pages SCROLL CURSOR FOR SELECT id FROM t ORDER BY at DESC, id OFFSET 3;
FETCH 2 FROM pages;
FETCH LAST FROM pages;
FETCH BACKWARD 2 FROM pages;
FETCH FIRST FROM pages;
COMMIT;

-- Each process sorts its share, and the server merges those.
SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET simd_fdw.chunk_size = 16384;
SELECT is_same(query), nodes(query)
FROM unnest(ARRAY['SELECT id FROM @ ORDER BY s, id LIMIT 5 OFFSET 3000', 'SELECT * FROM @ ORDER BY x, n DESC, id']) AS query;
SET enable_material = off;
SELECT * FROM (VALUES (1), (2)) AS v LEFT JOIN (SELECT id FROM t ORDER BY n, id LIMIT 2 OFFSET 5) AS page ON true;

SET client_min_messages = warning;
DROP SCHEMA sort CASCADE;
