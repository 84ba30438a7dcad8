-- Groups that outgrow their memory, DISTINCT, top-N, and inputs other than one table.
CREATE SCHEMA pushdown_groups;
SET search_path = pushdown_groups, public;
SET max_parallel_workers_per_gather = 0;

SELECT put('many.csv', string_agg(format(E'%s,%s,%s,%s,%s\n', i, i * 7919 % 6007,
	CASE WHEN i % 2000 = 0 THEN '1.25' WHEN i % 9001 = 0 THEN 'NaN' ELSE '1.5' END, i / 7.0::float8,
	'a rather long key ' || i % 5003), '' ORDER BY i)) FROM generate_series(1, 20000) AS i;
CREATE FOREIGN TABLE t (id int, g int, n numeric, x float8, s text)
	SERVER simd_files OPTIONS (filename 'sf_test/many.csv', format 'csv');
CREATE TABLE heap WITH (parallel_workers = 0) AS SELECT * FROM t;

CREATE FUNCTION is_same(query text) RETURNS bool LANGUAGE plpgsql AS $$
DECLARE
	digests text[];
	name text;
BEGIN
	FOREACH name IN ARRAY '{t,heap}'::text[] LOOP
		EXECUTE 'CREATE TABLE answer AS ' || replace(query, '@', name);
		digests := digests || (SELECT md5(string_agg(a::text, ';' ORDER BY a::text)) FROM answer AS a);
		DROP TABLE answer;
	END LOOP;
	RETURN digests[1] = digests[2];
END $$;
CREATE FUNCTION shown(query text, key text) RETURNS text LANGUAGE sql
	RETURN explained(replace(query, '@', 't'), key);

-- Scales that vary do not split groups, and few small keys are found without hashing.
SELECT shown(query, 'Actual Rows')::numeric::int AS groups, shown(query, 'Rows Grouped Directly') AS direct, is_same(query)
FROM unnest(ARRAY['SELECT id % 100 AS k, sum(n), min(n) FROM @ GROUP BY 1', 'SELECT s, sum(n) FROM @ GROUP BY 1']) AS query;

-- A later step may compute a key again from its column, which must not become a key itself.
SELECT is_same(query) FROM unnest(ARRAY[
	'SELECT id % 10 + 1 AS k, count(*), rank() OVER (ORDER BY sum(g)) FROM @ GROUP BY id % 10',
	'SELECT id % 10 + random() * 0 AS k, count(*) FROM @ GROUP BY id % 10 ORDER BY 2']) AS query;
CREATE TABLE names (id int PRIMARY KEY, name text);
INSERT INTO names VALUES (1, 'one'), (2, 'two');
SELECT is_same(query), shown(query, 'Pushed Group Key') AS keys
FROM (VALUES ('SELECT name, count(*) FROM @ JOIN names ON names.id = g GROUP BY names.id')) AS q (query);

-- Past work_mem the rows are spilled, memory stays bounded, and floats are still the same to the bit.
CREATE TABLE spilling (query text);
INSERT INTO spilling VALUES
	('SELECT g, count(*), sum(n), avg(n) AS mean, max(s) FROM @ GROUP BY g'),
	('SELECT s, count(DISTINCT g) AS gs, count(DISTINCT n) AS ns, min(id) FROM @ GROUP BY s HAVING min(id) % 3 = 0'),
	('SELECT count(DISTINCT s), sum(DISTINCT g) FROM @'),
	('SELECT DISTINCT s, g % 2 AS odd FROM @');
SET work_mem = '64kB';
SET enable_sort = off;
SELECT is_same(query), shown(query, 'Spilled Rows')::int > 0 AS spills, shown(query, 'Memory Usage')::int < 256 AS bounded
FROM (TABLE spilling UNION ALL SELECT 'SELECT g, sum(x), avg(x), stddev(x) FROM @ GROUP BY g') AS q;

-- In parallel, each process finishes a share of the groups.
SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET simd_fdw.chunk_size = 16384;
SELECT is_same(query), shown(query, 'Node Type') AS top FROM spilling;
RESET work_mem;
SELECT is_same(query), shown(query, 'Node Type') AS top FROM spilling;

-- Also if no worker is to be had, if the leader only gathers, and if the Gather is rescanned.
SET max_parallel_workers = 0;
SELECT bool_and(is_same(query)) FROM spilling;
RESET max_parallel_workers;
SET parallel_leader_participation = off;
SELECT bool_and(is_same(query)) FROM spilling;
SELECT id, (SELECT name FROM names WHERE names.id = t.id) FROM t ORDER BY id LIMIT 3;
RESET parallel_leader_participation;
SET enable_material = off;
SELECT * FROM (VALUES (1), (2), (3)) AS v LEFT JOIN (SELECT count(DISTINCT g), max(id) FROM t) AS g ON true;
RESET enable_material;

-- An expression is taken to have fewer values than its column, so that they are cheap to gather.
RESET parallel_tuple_cost;
SELECT shown('SELECT id / 1000, count(*) FROM @ GROUP BY 1', 'Node Type') AS computed,
	shown('SELECT id, count(*) FROM @ GROUP BY 1', 'Node Type') AS plain;
SET parallel_tuple_cost = 0;
SET max_parallel_workers_per_gather = 0;
RESET enable_sort;

-- ORDER BY ... LIMIT converts the other columns only for rows that may be among the first.
SELECT is_same(query), shown(query, 'Pushed Sort Key') AS keys, shown(query, 'Rows Removed by Key')::int > 4000 AS removed
FROM unnest(ARRAY[
	'SELECT * FROM @ ORDER BY g DESC, id LIMIT 5',
	'SELECT * FROM @ ORDER BY x DESC LIMIT 3 OFFSET 4',
	'SELECT id FROM @ ORDER BY n * id, id LIMIT (SELECT 4)',
	'SELECT s, sum(id) FROM @ GROUP BY s ORDER BY 2 DESC, 1 LIMIT 10']) AS query;
SELECT shown('SELECT * FROM @ ORDER BY id LIMIT 5', 'Converted Fields'); -- gated
SELECT is_same('SELECT id FROM @ ORDER BY g LIMIT (SELECT NULL::int)'),
	is_same('SELECT g FROM @ ORDER BY g FETCH FIRST 2 ROWS WITH TIES');
SELECT v, ARRAY(SELECT id FROM t WHERE id > v ORDER BY id LIMIT v) FROM (VALUES (2), (0), (3)) AS outer_rows (v);
SET simd_fdw.enable_limit_pushdown = off;
SELECT shown('SELECT * FROM @ ORDER BY id LIMIT 5', 'Pushed Limit');
RESET simd_fdw.enable_limit_pushdown;

-- Partitions and the members of UNION ALL hand on their batches. An ordinary table among them gives rows.
SELECT put('parts_1.csv', repeat(E'1,10\n', 3000)), put('parts_2.csv', repeat(E'20,2\n', 3000));
CREATE TABLE whole (k int, v int) PARTITION BY LIST (k);
CREATE FOREIGN TABLE part1 PARTITION OF whole FOR VALUES IN (1)
	SERVER simd_files OPTIONS (filename 'sf_test/parts_1.csv', format 'csv');
CREATE FOREIGN TABLE part2 (v int, k int) SERVER simd_files OPTIONS (filename 'sf_test/parts_2.csv', format 'csv');
ALTER TABLE whole ATTACH PARTITION part2 FOR VALUES IN (2);
CREATE TABLE part3 PARTITION OF whole FOR VALUES IN (3);
INSERT INTO part3 VALUES (3, 30), (3, NULL);
SELECT v / 10, count(*), sum(k) FROM whole GROUP BY 1 ORDER BY 1;
SELECT explained('SELECT v / 10, count(*) FROM whole GROUP BY 1', 'Pushed Group Key') AS key,
	explained('SELECT v / 10, count(*) FROM whole GROUP BY 1', 'Pushed Output') AS computed_in_batches; -- gated
SELECT md5(tag), count(*) FROM (SELECT 'a' AS tag FROM part1 UNION ALL SELECT 'b' FROM part2) AS u GROUP BY 1 ORDER BY 1;

-- Partitions are still pruned while the query runs.
SELECT put('parts_2.csv', E'not a number\n');
SELECT sum(v) FROM whole WHERE k = (SELECT 1);

-- A condition on files may hold a placeholder, and does not fail ahead of the condition that guards it.
CALL shell('mkdir -p guard/k=1 guard/k=2 guard/k=x && echo 1 > guard/k=1/a.csv && echo 1 > guard/k=2/a.csv && echo 2 > guard/k=x/a.csv');
CREATE FOREIGN TABLE keyed (a int, k text OPTIONS (metadata 'partition'))
	SERVER simd_files OPTIONS (filename 'sf_test/guard/*/*.csv', format 'csv');
SELECT count(*) FROM keyed LEFT JOIN (SELECT 'x'::text AS c) AS s ON true WHERE k <> c;
SELECT * FROM keyed WHERE a = 1 AND k::int = 1;
SELECT explained('SELECT * FROM keyed WHERE a = 1 AND k::int = 1', 'Files Skipped');
CREATE FUNCTION is_one(text) RETURNS bool IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN $1::int = 1; END';
SELECT * FROM keyed WHERE a = 1 AND is_one(k);
SELECT outcome('SELECT * FROM keyed WHERE a = 2 AND k::int = 1');

-- Only a few useless files are named. ANALYZE gives no count of the values that it happened to convert.
CALL shell('mkdir useless && for i in 1 2 3 4 5 6 7 8; do echo x > useless/$i.csv; done');
CREATE FOREIGN TABLE useless (a int) SERVER simd_files
	OPTIONS (filename 'sf_test/useless/*.csv', on_error 'ignore', log_verbosity 'silent');
\set VERBOSITY terse
SELECT count(*) FROM useless;
ALTER FOREIGN TABLE useless OPTIONS (SET on_error 'set_null', DROP log_verbosity);
ANALYZE useless;
SELECT count(a) FROM useless;

SET client_min_messages = warning;
DROP SCHEMA pushdown_groups CASCADE;
