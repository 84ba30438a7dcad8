-- The scan as a node of all sorts of plans.
CREATE SCHEMA scan;
SET search_path = scan, public;
SET simd_fdw.kernel = generic;
\pset null ∅

SELECT put('parts.csv', E'id,name,price\n1,nut,0.10\n2,"bolt, 5""",1.5\n3,,\n4,"two\nlines",7');
CREATE FOREIGN TABLE parts (id int, name text, price numeric(6,2))
	SERVER simd_files OPTIONS (filename 'sf_test/parts.csv', format 'csv', header 'true');
SELECT * FROM parts;
SELECT parts, tableoid::regclass, ctid FROM parts WHERE id = 1 AND tableoid = 'parts'::regclass;
EXPLAIN (COSTS OFF) SELECT name FROM parts WHERE id % 2 = 0;
SELECT explained('SELECT * FROM parts', 'Foreign File Size', 'COSTS') AS size;
INSERT INTO parts VALUES (5);

-- Only needed columns are converted, and the others only for rows that pass.
SELECT put('bad.txt', E'1\tx\n2\t20\nx\t30\n');
CREATE FOREIGN TABLE bad (a int, b int) SERVER simd_files OPTIONS (filename 'sf_test/bad.txt');
SELECT count(*) FROM bad;
SELECT a FROM bad LIMIT 2;
SELECT b FROM bad WHERE a % 2 = 0 LIMIT 1;
SELECT b FROM bad;
SELECT a FROM bad;

-- Many batches, against the same rows in a table.
CREATE TABLE heap AS
	SELECT i, repeat('é"\', i % 7) || i AS t, CASE WHEN i % 3 > 0 THEN to_jsonb(i) END AS j
	FROM generate_series(1, 20000) i;
DO $$ BEGIN
	EXECUTE format('COPY heap TO %L (FORMAT csv)', current_setting('data_directory') || '/sf_test/many.csv');
	EXECUTE format('COPY heap TO %L', current_setting('data_directory') || '/sf_test/many.txt');
	EXECUTE format('COPY heap TO %L (FORMAT binary)', current_setting('data_directory') || '/sf_test/many.bin');
END $$;
CREATE FOREIGN TABLE as_csv (i int, t text, j jsonb) SERVER simd_files OPTIONS (filename 'sf_test/many.csv', format 'csv');
CREATE FOREIGN TABLE as_text (i int, t text, j jsonb) SERVER simd_files OPTIONS (filename 'sf_test/many.txt');
CREATE FOREIGN TABLE as_binary (i int, t text, j jsonb) SERVER simd_files OPTIONS (filename 'sf_test/many.bin', format 'binary');
CREATE FUNCTION digest(source text, condition text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	result text;
BEGIN
	EXECUTE format('SELECT md5(string_agg(s::text, '''')) FROM %s s WHERE %s', source, condition) INTO result;
	RETURN result;
END $$;
SELECT source, condition, digest(source, condition) = digest('heap', condition) AS same
FROM unnest('{as_csv,as_text,as_binary}'::text[]) source,
	unnest(ARRAY['true', 'i % 2 = 0', 'i % 500 = 0', 'i / 3000 % 2 = 0']) condition;
SELECT source, digest(format('(SELECT i, t FROM %s WHERE i %% 500 = 0 OFFSET 0)', source), 'true') AS sparse
FROM unnest('{heap,as_csv,as_text}'::text[]) source;

-- Clean files take the fast paths.
SELECT source, explained('SELECT i, t FROM ' || source, 'Inspected Records') AS inspected,
	explained('SELECT i, t FROM ' || source, 'Slow Conversions') AS slow,
	explained('SELECT j FROM ' || source, 'Slow Conversions') AS slow_jsonb,
	explained('SELECT FROM ' || source, 'Counts Only') AS counts_only
FROM unnest('{as_csv,as_text}'::text[]) source;

-- Rescans, joins and parameters.
SELECT k, (SELECT name FROM parts WHERE id = k) FROM generate_series(3, 1, -1) k;
SELECT k, i FROM generate_series(1, 2) k, LATERAL (SELECT i FROM as_csv WHERE i > k * 5000 LIMIT 1) s;
SELECT a.id, b.name FROM parts a JOIN parts b ON b.id = a.id + 2 ORDER BY 1;
SET plan_cache_mode = force_generic_plan;
PREPARE part(int) AS SELECT name FROM parts WHERE id = $1;
EXECUTE part(1);
SELECT put('parts.csv', E'id,name,price\n1,washer,0.05\n2,bolt,1.5\n');
EXECUTE part(1);

-- A cursor outlives the subtransaction in which it opened its file, and follows the time zone.
SELECT put('times.txt', repeat(E'2024-01-01 12:00:00\n', 3));
CREATE FOREIGN TABLE times (t timestamptz) SERVER simd_files OPTIONS (filename 'sf_test/times.txt');
BEGIN;
DECLARE c SCROLL CURSOR FOR SELECT i FROM as_csv;
SAVEPOINT s;
FETCH 1 FROM c;
ROLLBACK TO s;
FETCH ABSOLUTE 19999 FROM c;
FETCH BACKWARD 1 FROM c;
DECLARE z CURSOR FOR SELECT extract(hour FROM t AT TIME ZONE 'UTC') FROM times;
SET LOCAL TIME ZONE 'UTC';
FETCH 1 FROM z;
SET LOCAL TIME ZONE 'Asia/Tokyo';
FETCH 1 FROM z;
COMMIT;

-- Loading, and as the source of an UPDATE.
CREATE TABLE loaded (LIKE heap);
INSERT INTO loaded SELECT * FROM as_csv;
SELECT digest('(SELECT * FROM loaded ORDER BY i)', 'true') = digest('heap', 'true') AS same;
UPDATE loaded SET t = name FROM parts WHERE id = i RETURNING i, t;

-- Dropped and generated columns take no field.
CREATE FOREIGN TABLE holes (gone int, id int, twice int GENERATED ALWAYS AS (id * 2) STORED, name text, price real)
	SERVER simd_files OPTIONS (filename 'sf_test/parts.csv', format 'csv', header 'true');
ALTER FOREIGN TABLE holes DROP COLUMN gone;
SELECT *, holes FROM holes;
ALTER FOREIGN TABLE holes ALTER twice OPTIONS (force_null 'true');
SELECT * FROM holes;

-- As a child and as a partition, on a server of the user's own.
CREATE TABLE parent (id int, name text, price numeric(6,2));
INSERT INTO parent VALUES (0, 'local', 0);
ALTER FOREIGN TABLE parts INHERIT parent;
SELECT tableoid::regclass, * FROM parent WHERE price < 1 FOR UPDATE;
CREATE SERVER own FOREIGN DATA WRAPPER simd_fdw;
CREATE TABLE whole (id int, name text, price real) PARTITION BY RANGE (id);
CREATE FOREIGN TABLE low PARTITION OF whole FOR VALUES FROM (0) TO (10)
	SERVER own OPTIONS (filename 'sf_test/parts.csv', format 'csv', header '1');
CREATE FOREIGN TABLE high PARTITION OF whole FOR VALUES FROM (10) TO (20) SERVER own OPTIONS (filename 'sf_test/none');
SELECT * FROM whole WHERE id < 10;

-- Domains see NULL, and the default marker is evaluated for every record, in order.
CREATE DOMAIN positive AS int NOT NULL CHECK (VALUE > 0);
CREATE SEQUENCE numbers;
SELECT put('defaults.csv', E'D,1,D\nD,2,"D"\n7,3,\nD,,D\n');
CREATE FOREIGN TABLE defaults (n int DEFAULT nextval('numbers'), p positive, t text DEFAULT 'none')
	SERVER simd_files OPTIONS (filename 'sf_test/defaults.csv', format 'csv', default 'D');
SELECT n, t FROM defaults;
SELECT n FROM defaults WHERE t = 'none';
SELECT p FROM defaults;
ALTER FOREIGN TABLE defaults ALTER p TYPE int;
ANALYZE defaults;
SELECT last_value FROM numbers;

-- Estimates, before and after ANALYZE, which converts only its sample.
SELECT explained('SELECT * FROM as_csv', 'Plan Rows', 'COSTS')::int BETWEEN 18000 AND 23000 AS near,
	explained('SELECT * FROM parts', 'Plan Rows', 'COSTS') AS small,
	explained('SELECT * FROM high', 'Plan Rows', 'COSTS')::int > 0 AS missing;
CREATE SEQUENCE conversions;
CREATE DOMAIN counted AS int CHECK (nextval('conversions') > 0);
ALTER FOREIGN TABLE as_csv ALTER i TYPE counted;
SET default_statistics_target = 1;
ANALYZE as_csv;
SELECT reltuples, explained('SELECT * FROM as_csv', 'Plan Rows', 'COSTS') AS planned,
	(SELECT last_value BETWEEN 300 AND 3000 FROM conversions) AS few_converted
FROM pg_class WHERE oid = 'as_csv'::regclass;
SELECT null_frac BETWEEN 0.15 AND 0.5 AS third_null FROM pg_stats WHERE tablename = 'as_csv' AND attname = 'j';
ANALYZE high;

SET client_min_messages = warning;
DROP SCHEMA scan CASCADE;
DROP SERVER own;
