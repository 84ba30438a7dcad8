-- Aggregates inside the scan. test/pushdown compares their answers on random files.
CREATE SCHEMA pushdown_aggregates;
SET search_path = pushdown_aggregates, public;
SET max_parallel_workers_per_gather = 0;

-- A plan's nodes and what was pushed, without what differs between machines and versions.
CREATE FUNCTION plan(query text) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
	line text;
BEGIN
	FOR line IN EXECUTE 'EXPLAIN (COSTS OFF) ' || query LOOP
		IF line !~ 'Kernel|Foreign File|Columns' THEN
			RETURN NEXT line;
		END IF;
	END LOOP;
END $$;
CREATE FUNCTION is_pushed(query text) RETURNS bool LANGUAGE sql
	RETURN EXISTS (SELECT FROM plan(query) AS line WHERE line ~ 'Pushed (Aggregates|Group Key)');

SELECT put('groups.csv', string_agg(format(E'%s,%s,%s,%s,%s\n', i, chr(97 + i % 3), i / 100.0::numeric(4,1),
	9223372036854775807 - i, i / 7.0::float8), '' ORDER BY i)) FROM generate_series(1, 30000) AS i;
CREATE FOREIGN TABLE t (id int, k char(2), n numeric(8,2), big bigint, x float8)
	SERVER simd_files OPTIONS (filename 'sf_test/groups.csv', format 'csv');
CREATE TABLE copy AS SELECT * FROM t;

SELECT plan('SELECT count(*) FROM t');
SELECT plan('SELECT k, sum(n * (1 - n)), avg(n), sum(n) FROM t WHERE id > 5 GROUP BY k HAVING max(x) > 1');
SELECT k, count(*), sum(n * (1 - n)), avg(n), avg(id), sum(big), min(n) FROM t GROUP BY k ORDER BY k;
SELECT k, count(*), sum(n * (1 - n)), avg(n), avg(id), sum(big), min(n) FROM copy GROUP BY k ORDER BY k;

-- Float sums are the same to the bit, and products past 64 bits carry on exactly.
SELECT (SELECT (sum(x * x), sum(big * n)) FROM t) = (SELECT (sum(x * x), sum(big * n)) FROM copy) AS same;
SELECT sum(id * id * id) FROM t;

-- Numerics become the server's floats, also those with more digits than a float has.
SELECT is_pushed('SELECT sum(x * n) FROM t');
SELECT (SELECT (sum(x * n), sum(x - n * 0.1234567890123), max(x + n * 1e-20)) FROM t) =
	(SELECT (sum(x * n), sum(x - n * 0.1234567890123), max(x + n * 1e-20)) FROM copy) AS same;

-- An operand that is computed takes over from the executor after a batch.
SELECT count(*), sum(id) FROM t WHERE id > (SELECT 5) + 5 AND n < (SELECT 100) + 100;

-- A constant is computed only if a row passes.
SELECT put('groups_odd.csv', repeat(E'1e-3\n', 3000));
CREATE FOREIGN TABLE odd (n numeric) SERVER simd_files OPTIONS (filename 'sf_test/groups_odd.csv');
CREATE FUNCTION zero() RETURNS int STABLE LANGUAGE plpgsql AS 'BEGIN RETURN 0; END';
SELECT is_pushed('SELECT sum(n * (1 / zero())) FROM odd WHERE n > 1');
SELECT sum(n * (1 / zero())) FROM odd WHERE n > 1;

-- No rows, and a scan that is never run.
SELECT count(*), sum(n), avg(id), max(x) FROM t WHERE id < 0;
SELECT k, count(*) FROM t WHERE id < 0 GROUP BY k;
SELECT count(*), sum(n) FROM t WHERE (SELECT false);

-- Several keys of a table that has no statistics do not seem too many to push.
SET simd_fdw.enable_sampling = off;
SELECT is_pushed('SELECT k, n, id, sum(n), avg(n), avg(big), sum(big * n) FROM t GROUP BY 1, 2, 3 ORDER BY 1, 2, 3');
RESET simd_fdw.enable_sampling;

-- Nor do conditions that seem to leave hardly a row make it seem pointless.
SELECT is_pushed($$SELECT count(*) FROM t WHERE k = 'a' AND n = 1$$),
	is_pushed($$SELECT k, sum(n) FROM t WHERE k = 'a' AND id = 3 GROUP BY k$$);

-- Which shapes are taken.
SELECT query, is_pushed(query) FROM unnest(ARRAY[
	'SELECT sum(x) FROM t',
	'SELECT k FROM t GROUP BY k',
	'SELECT sum(x) FROM t GROUP BY k',
	'SELECT avg(x) FROM t',
	'SELECT count(DISTINCT k) FROM t',
	'SELECT count(*) FILTER (WHERE id > 1) FROM t',
	'SELECT sum(id / 2) FROM t',
	'SELECT count(*) FROM t WHERE id % 2 = 0',
	'SELECT count(*) FROM t WHERE id NOT IN (SELECT id FROM copy)',
	'SELECT count(*) FROM t GROUP BY id % 2',
	'SELECT count(*) FROM t GROUP BY ROLLUP (k)',
	'SELECT count(*) FROM t, t AS u']) AS query;
SET simd_fdw.enable_aggregate_pushdown = off;
SELECT is_pushed('SELECT count(*) FROM t');
RESET simd_fdw.enable_aggregate_pushdown;

-- What stands above the groups: windows, subqueries in HAVING, a key that is not selected.
SELECT sum(id), rank() OVER (ORDER BY max(id)) FROM t GROUP BY k
	HAVING EXISTS (SELECT FROM copy WHERE copy.k = t.k AND copy.id = min(t.id) AND id > 1) ORDER BY 1 LIMIT 5;
SELECT v, (SELECT max(total) FROM (SELECT sum(id) FROM t WHERE id <= v GROUP BY k) AS g (total))
	FROM (VALUES (3), (0), (10)) AS outer_rows (v);
SELECT k FROM t GROUP BY k HAVING 1 / (min(id) - 1) > 0 AND min(id) > 1;

-- More groups than work_mem holds.
SET work_mem = '64kB';
SELECT is_pushed('SELECT id, sum(n) FROM t GROUP BY id');
SELECT count(*), sum(total), max(nrows) FROM (SELECT id, sum(n), count(*) FROM t GROUP BY id) AS g (id, total, nrows);
RESET work_mem;

-- In parallel.
SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 0;
SET min_parallel_table_scan_size = 0;
SET simd_fdw.chunk_size = 16384;
SELECT plan('SELECT k, avg(n) FROM t GROUP BY k');
SELECT k, avg(n) FROM t GROUP BY k ORDER BY k;
SET max_parallel_workers_per_gather = 0;

-- Partitions that each hold whole groups; one has its columns in another order.
SELECT put('groups_1.csv', repeat(E'1,10\n2,20\n', 2000)), put('groups_2.csv', repeat(E'30,3\n', 4000));
CREATE TABLE whole (k int, v int) PARTITION BY LIST (k);
CREATE FOREIGN TABLE part1 PARTITION OF whole FOR VALUES IN (1, 2)
	SERVER simd_files OPTIONS (filename 'sf_test/groups_1.csv', format 'csv');
CREATE FOREIGN TABLE part2 (v int, k int)
	SERVER simd_files OPTIONS (filename 'sf_test/groups_2.csv', format 'csv');
ALTER TABLE whole ATTACH PARTITION part2 FOR VALUES IN (3);
SET enable_partitionwise_aggregate = on;
SELECT plan('SELECT k, avg(v) FROM whole GROUP BY k HAVING sum(v) > 20000');
SELECT k, avg(v) FROM whole GROUP BY k HAVING sum(v) > 20000 ORDER BY k;
SELECT count(*), sum(v) FROM whole;

-- A foreign table's children count too.
CREATE TABLE child () INHERITS (t);
INSERT INTO child (id) VALUES (0);
SELECT (SELECT count(*) FROM t) AS with_child, (SELECT count(*) FROM ONLY t) AS alone;
DROP TABLE child;

-- Files are skipped, keys come from paths, and bad rows are dropped whatever is selected.
CREATE FOREIGN TABLE files (a int, b int, file text OPTIONS (metadata 'filename'))
	SERVER simd_files OPTIONS (filename 'sf_test/groups_?.csv', format 'csv', on_error 'ignore');
SELECT put('groups_3.csv', E'1,1\n2,x\n3\n4,4\n');
SELECT is_pushed($$SELECT file, sum(a) FROM files WHERE file NOT LIKE '%1.csv' GROUP BY file$$);
SELECT right(file, 5), count(*), sum(a) FROM files WHERE file NOT LIKE '%1.csv' GROUP BY file ORDER BY 1;

-- count(*) checks each record's fields.
CREATE FOREIGN TABLE short (a int, b text) SERVER simd_files OPTIONS (filename 'sf_test/groups_3.csv', format 'csv');
\set VERBOSITY sqlstate
SELECT count(*) FROM short;
\set VERBOSITY default

-- Privileges are those of the columns.
CREATE ROLE regress_pushdown;
GRANT USAGE ON SCHEMA pushdown_aggregates TO regress_pushdown;
GRANT SELECT (id) ON t TO regress_pushdown;
SET ROLE regress_pushdown;
SELECT sum(id) FROM t;
SELECT sum(n) FROM t;
SELECT sum(id) FROM t WHERE n > 0;
RESET ROLE;

-- And those of the aggregates that the query names.
BEGIN;
REVOKE EXECUTE ON FUNCTION avg(int) FROM PUBLIC;
SET LOCAL ROLE regress_pushdown;
SELECT avg(id) FROM t;
ROLLBACK;

SET client_min_messages = warning;
DROP SCHEMA pushdown_aggregates CASCADE;
DROP ROLE regress_pushdown;
