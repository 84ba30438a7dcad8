-- Joins on batches. Each query is compared with the same one on ordinary tables.
SET datestyle = ISO;
SET jit = off;
SET simd_fdw.kernel = generic;
CREATE SCHEMA join_files;
CREATE SCHEMA join_tables;
CREATE COLLATION join_tables.bytewise FROM "C";

CREATE TABLE join_tables.fact AS
	SELECT i AS id, nullif(i % 211, 7) AS k, (i % 97)::bigint AS big, 'key number ' || i % 150 AS name,
		(i % 40 / 4.0)::numeric(8,2) AS price, (i % 13 - 6) * 0.5::float8 AS ratio,
		(i % 30)::text::char(4) AS code, ('10.0.0.' || i % 50)::inet AS address,
		date '2024-01-01' + i % 60 AS day
	FROM generate_series(1, 1300) i;
CREATE TABLE join_tables.dim AS
	SELECT i AS id, nullif(i % 120, 3)::smallint AS k, ('key number ' || 2 * i)::varchar AS name,
		CASE i WHEN 5 THEN 'NaN' WHEN 6 THEN 1e40 ELSE round(i / 4.0, i % 4) END AS price,
		(CASE i WHEN 1 THEN '-0' WHEN 2 THEN 'NaN' ELSE i / 2.0::real END)::real AS ratio,
		i::text::char(6) AS code, ('10.0.0.' || i)::inet AS address, ARRAY[i, NULL] AS pair
	FROM generate_series(1, 200) i;
CREATE TABLE join_tables.nothing (id int, k int);

-- Most rows of this one share a key, and all of them take much more than the least work_mem.
CREATE TABLE join_tables.skewed AS
	SELECT i AS id, CASE WHEN i % 3 > 0 THEN 1 WHEN i % 7 > 0 THEN i END AS k, repeat('x', i % 90) AS pad
	FROM generate_series(1, 5000) i;

DO $$
DECLARE
	name text;
BEGIN
	FOREACH name IN ARRAY ARRAY['fact', 'dim', 'nothing', 'skewed'] LOOP
		EXECUTE format('COPY join_tables.%I TO PROGRAM %L (FORMAT csv)', name, 'cat > sf_test/join_' || name);
		EXECUTE format('CREATE FOREIGN TABLE join_files.%I (%s) SERVER simd_files OPTIONS (filename %L, format ''csv'')',
			name,
			(SELECT string_agg(attname || ' ' || format_type(atttypid, atttypmod), ', ' ORDER BY attnum)
				FROM pg_attribute WHERE attrelid = ('join_tables.' || name)::regclass AND attnum > 0),
			'sf_test/join_' || name);
		EXECUTE format('ANALYZE join_tables.%I, join_files.%I', name, name);
	END LOOP;
END $$;

-- A digest of a query's rows. They are read once as rows, and once by an aggregate as batches.
CREATE FUNCTION join_digest(query text, schema text) RETURNS text LANGUAGE plpgsql
	SET search_path = public AS $$
DECLARE
	of_rows text;
	of_batches text;
BEGIN
	PERFORM set_config('search_path', schema || ', public', true);
	EXECUTE format('WITH q AS MATERIALIZED (%s) SELECT count(*) || '' '' || coalesce(sum(hashtext(q::text)), 0) FROM q',
		query) INTO of_rows;
	EXECUTE format('SELECT count(*) || '' '' || coalesce(sum(hashtext(q::text)), 0) FROM (%s) q', query)
		INTO of_batches;
	RETURN CASE WHEN of_rows = of_batches THEN of_rows END;
END $$;

CREATE FUNCTION check_join(query text, OUT rows text, OUT same bool, OUT pushed text, OUT spilled bool)
	LANGUAGE plpgsql SET search_path = join_files, public AS $$
DECLARE
	expected text := join_digest(query, 'join_tables');
BEGIN
	rows := split_part(expected, ' ', 1);
	same := join_digest(query, 'join_files') = expected;
	pushed := explained(query, 'Pushed Join', 'COSTS false');
	IF current_setting('work_mem') = '64kB' THEN
		spilled := explained(query, 'Spilled Rows')::int > 0;
	END IF;
END $$;

SET search_path = join_files, public;
SET max_parallel_workers_per_gather = 0;
SET enable_mergejoin = off;

EXPLAIN (COSTS false)
	SELECT d.name, sum(f.price) FROM fact f LEFT JOIN join_tables.dim d ON d.id = f.k AND d.price < f.price
	GROUP BY 1;
RESET simd_fdw.kernel;

-- Keys of every kind, and of different types.
SELECT condition, c.*
FROM unnest(ARRAY['f.k = d.id', 'd.k = f.big', 'f.name = d.name', 'f.price = d.price', 'f.ratio = d.ratio',
	'f.code = d.code', 'f.address = d.address', 'f.big = d.price', 'f.k = d.k AND f.name = d.name',
	'f.k + 1 = d.id * 2', 'md5(f.name) = md5(d.name)', 'f.name = d.name COLLATE join_tables.bytewise',
	'ARRAY[f.k, NULL] = d.pair', 'f.k = d.id AND f.name::name = d.name::text',
	'f.k = d.k AND f.price > (SELECT d.price WHERE f.id > 0)']) condition,
	check_join('SELECT f.*, d.id AS i, d.name AS n, d.price AS p, d.ratio AS r, d.code AS c, d.pair FROM fact f JOIN dim d ON ' || condition) c;

-- Every type of join, with either side in the table, and with each kind of further condition.
CREATE TEMP TABLE shapes (shape text, query text);
INSERT INTO shapes VALUES
	('inner', 'SELECT a.*, b.* FROM %s a JOIN %s b ON a.k = b.k %s'),
	('left', 'SELECT a.*, b.* FROM %s a LEFT JOIN %s b ON a.k = b.k %s'),
	('full', 'SELECT a.*, b.* FROM %s a FULL JOIN %s b ON a.k = b.k %s'),
	('semi', 'SELECT a.* FROM %s a WHERE EXISTS (SELECT FROM %s b WHERE a.k = b.k %s)'),
	('anti', 'SELECT a.* FROM %s a WHERE NOT EXISTS (SELECT FROM %s b WHERE a.k = b.k %s)');
SELECT shape, a, b, bool_and(same) AS same, string_agg(rows, ' ') AS rows, bool_and(pushed IS NOT NULL) AS pushed
FROM shapes, (VALUES ('fact', 'dim'), ('dim', 'fact')) sides (a, b),
	unnest(ARRAY['', 'AND a.id % 5 < b.id % 3', 'AND md5(a.name) < md5(b.name)']) extra,
	check_join(format(query, a, b, extra))
GROUP BY 1, 2, 3 ORDER BY 1, 2;
SELECT shape, a, b, rows, same
FROM shapes, (VALUES ('fact', 'nothing'), ('nothing', 'fact')) sides (a, b), check_join(format(query, a, b, ''));

-- The file probes even where it is the right side.
SELECT shape, c.* FROM shapes, check_join(format(query, 'join_tables.dim', 'fact', 'AND a.id <> b.id')) c;

SELECT c.* FROM unnest(ARRAY[
	'SELECT f.day, d.name, e.price FROM fact f JOIN dim d ON d.id = f.k LEFT JOIN join_tables.dim e ON e.k = f.big',
	'SELECT f.id, d.one FROM fact f LEFT JOIN (SELECT id, coalesce(k, 1) AS one FROM dim) d ON d.id = f.k',
	'SELECT f.id, d FROM fact f LEFT JOIN dim d ON d.id = f.k WHERE d.k IS NULL OR d.k > f.big',
	'SELECT f.id, d.name FROM fact f LEFT JOIN dim d ON d.id = f.k WHERE d.id IS NULL',
	'SELECT f.id, n FROM (TABLE fact UNION ALL TABLE fact) f JOIN (SELECT k, count(*) AS n FROM dim GROUP BY k) d USING (k)',
	'SELECT id FROM fact WHERE k IN (SELECT unnest(ARRAY[1, 1, 2, NULL]))',
	'SELECT n, (SELECT sum(d.id) FROM fact f JOIN dim d ON d.id = f.k WHERE f.big <> n) FROM generate_series(1, 4) n',
	'SELECT n, (SELECT sum(d.id) FROM fact f JOIN dim d ON d.id + n = f.k) FROM generate_series(1, 4) n',
	'SELECT n, (SELECT sum(d.id) FROM fact f JOIN dim d ON d.id = f.k WHERE d.k > n) FROM generate_series(1, 4) n',
	'SELECT n, (SELECT count(f.id) FROM dim d LEFT JOIN fact f ON d.id = f.k AND f.id > d.id * n) FROM generate_series(1, 4) n'
	]) query, check_join(query) c;

-- These are left to the server.
SELECT c.* FROM unnest(ARRAY[
	'SELECT f.id FROM fact f JOIN dim d ON d.id = f.k WHERE now() IS NOT NULL',
	'SELECT f.id FROM fact f JOIN join_tables.dim d ON d.id = f.k FOR SHARE OF d',
	'SELECT f.id, d.id FROM fact f LEFT JOIN dim d ON d.id = f.k AND random() < d.id + f.id'
	]) query, check_join(query) c;
SELECT explained('DELETE FROM join_tables.dim d USING fact f WHERE d.id = f.k', 'Pushed Join', 'COSTS false');
SET simd_fdw.enable_join_pushdown = off;
SELECT * FROM check_join('SELECT f.id FROM fact f JOIN dim d ON d.id = f.k');
RESET simd_fdw.enable_join_pushdown;

-- Only the rows that match have their other columns converted.
SELECT explained('SELECT sum(f.price), min(f.day) FROM fact f JOIN (VALUES (1), (2)) v (k) USING (k)', 'Converted Fields'); -- gated

-- A subquery in the scan's conditions is run only for those.
SELECT rows, same, jsonb_path_query_first(explained(query, 'Plan')::jsonb,
	'$.** ? (@."Parent Relationship" == "SubPlan")."Actual Loops"') AS subqueries
FROM format('SELECT f.id FROM fact f JOIN (VALUES (1), (2)) v (k) USING (k) WHERE (SELECT f.id %% 2) = 1') query,
	check_join(query); -- gated column 3

-- A build side that outgrows its memory, though the planner expects it to be small.
CREATE FUNCTION join_tables.surprise() RETURNS SETOF join_tables.skewed LANGUAGE plpgsql STABLE ROWS 10
	AS 'BEGIN RETURN QUERY TABLE join_tables.skewed; END';
SET work_mem = '64kB';
SET enable_nestloop = off;
SELECT shape, a = 'fact' AS file_is_left, c.*
FROM shapes, (VALUES ('fact', 'join_tables.surprise()'), ('join_tables.surprise()', 'fact')) sides (a, b),
	check_join(format(query, a, b, 'AND (a.id + b.id) % 50 = 0')) c;
SELECT * FROM check_join('SELECT a.id, b.pad FROM skewed a FULL JOIN skewed b ON a.id = b.k + 1');
SELECT explained('SELECT count(b.pad) FROM fact a JOIN join_tables.surprise() b USING (k)', 'Memory Usage')::int < 1024
	AS bounded;
RESET work_mem;

-- No error is raised for a row that is not fetched.
SELECT put('join_bad', E'1,1\n2,1\n3,oops\nbad,1\n5,1\n');
CREATE FOREIGN TABLE bad (k int, v int) SERVER simd_files OPTIONS (filename 'sf_test/join_bad', format 'csv');
CREATE TEMP TABLE wanted AS SELECT generate_series(1, 3) AS k;
ANALYZE wanted;
SELECT explained('SELECT * FROM bad LEFT JOIN wanted USING (k) LIMIT 2', 'Pushed Join');
SELECT * FROM bad LEFT JOIN wanted USING (k) LIMIT 2;
SELECT * FROM bad LEFT JOIN wanted USING (k) LIMIT 3;
SELECT k FROM bad LEFT JOIN wanted USING (k) LIMIT 4;
SELECT f.id, w.k FROM fact f LEFT JOIN wanted w ON w.k = f.k AND 1 / (f.id - w.k * w.k + 6) = 0 LIMIT 2;
SELECT f.id, w.k FROM fact f LEFT JOIN wanted w ON w.k = f.k AND 1 / (f.id - w.k * w.k + 6) = 0 LIMIT 3;
ALTER FOREIGN TABLE bad OPTIONS (ADD on_error 'ignore');
SELECT count(*), sum(v) FROM bad JOIN wanted USING (k);
RESET enable_nestloop;

-- An index skips the blocks without a key, through another join too, unless unmatched rows count.
SET simd_fdw.chunk_size = '8kB';
SELECT simd_fdw_index('skewed');
SELECT rows, same, explained(query, 'Blocks Skipped')::int > 10 AS skips FROM unnest(ARRAY[
	'SELECT s.* FROM skewed s JOIN wanted w ON s.id = w.k',
	'SELECT s.* FROM wanted w LEFT JOIN skewed s ON s.id = w.k + 4998',
	'SELECT s.* FROM skewed s JOIN generate_series(4000, 15000) n ON s.id = n',
	'SELECT s.* FROM (SELECT s.* FROM skewed s LEFT JOIN join_tables.dim d USING (k)) s JOIN wanted w ON s.id = w.k',
	'SELECT s.id, w.k FROM skewed s LEFT JOIN wanted w ON s.id = w.k']) query, check_join(query); -- gated column 3

-- Each process of a parallel plan builds a table of its own.
SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET enable_parallel_hash = off;
SET simd_fdw.chunk_size = 4096;
SELECT shape, c.*, explained(q, 'Workers Planned', 'COSTS false')
FROM shapes, format(query, 'fact', 'join_tables.dim', 'AND a.id <> b.id') q, check_join(q) c
WHERE shape <> 'full';

RESET ALL;
SET jit = off;
SET max_parallel_workers_per_gather = 0;
SET search_path = join_files, public;

-- Inequalities are searched for, by themselves or among the rows with equal keys.
SELECT condition, c.rows, c.same, explained(query, 'Range Cond', 'COSTS false') AS bounds
FROM unnest(ARRAY['f.k BETWEEN d.id AND d.id + 2', 'd.k BETWEEN f.big - 1 AND f.big + 1', 'f.id < d.k',
	'f.price > d.price AND f.price <= d.price + 0.25', 'f.ratio >= d.ratio', 'd.ratio > f.ratio + 95',
	'f.k % 2 = d.k % 2 AND f.id > 6 * d.id AND f.k < d.k AND f.id < 7 * d.id',
	'f.day > date ''2024-02-20'' + d.id', 'f.name < d.name COLLATE "C" AND f.id < d.id',
	'f.address > d.address AND f.id < 50', 'f.id <> d.id AND f.id < 9']) condition,
	format('SELECT f.id, d.id AS i, d.name FROM fact f JOIN dim d ON %s', condition) query, check_join(query) c;
CREATE TEMP VIEW banded AS
	SELECT shape, c.*
	FROM shapes, check_join(format(replace(query, 'a.k = b.k', 'a.id BETWEEN b.k AND b.k + b.id %% 4'),
		'(SELECT * FROM fact WHERE id % 9 = 1)', '(SELECT * FROM join_tables.skewed WHERE k IS DISTINCT FROM 1)', 'AND a.id % 5 > 0')) c
	WHERE shape <> 'full';
TABLE banded;
SET work_mem = '64kB';
TABLE banded;
RESET work_mem;
SET simd_fdw.enable_range_joins = off;
SELECT * FROM check_join('SELECT f.id FROM fact f JOIN dim d ON f.id < d.k');
RESET simd_fdw.enable_range_joins;

SELECT explained('SELECT f.id FROM fact f JOIN dim d ON f.id <> d.k', 'Not Pushed', 'COSTS false');

-- Dates and the two kinds of timestamp can bound each other.
SET timezone = 'America/Los_Angeles';
SELECT type, c.rows, c.same, explained(query, 'Range Cond', 'COSTS false') IS NOT NULL AS searches
FROM unnest(ARRAY['date', 'timestamp', 'timestamptz']) type,
	format('SELECT f.id, d.t FROM fact f JOIN (SELECT (timestamp ''2024-01-01'' + id * interval ''6 h'')::%s AS t
		FROM dim OFFSET 0) d ON d.t >= f.day AND d.t < f.day + interval ''12 h''', type) query, check_join(query) c;
RESET timezone;

-- A bound that fails for a row does so only if the server would have come to it.
SELECT * FROM check_join('SELECT f.id FROM fact f JOIN dim d ON f.id % 2 = d.id / 20 AND f.id < 1000 / (150 - d.id)');

-- NOT IN, with NULLs on either side and with no rows.
CREATE TEMP VIEW excluded AS
	SELECT condition, c.* FROM unnest(ARRAY['k NOT IN (SELECT id FROM dim)', 'k NOT IN (SELECT k FROM dim)',
		'k NOT IN (SELECT k FROM nothing)', 'k <> ALL (SELECT id * 2 FROM skewed WHERE id > 9)',
		'k NOT IN (SELECT nullif(id + 100, 5099) FROM join_tables.skewed)',
		'name NOT IN (SELECT name FROM dim) AND id > 7 AND big NOT IN (SELECT id FROM dim WHERE id < 50)',
		'(k, id) NOT IN (SELECT k, id FROM dim)']) condition,
		check_join('SELECT id, price FROM fact WHERE id > 150 AND id < 260 AND ' || condition) c;
TABLE excluded; -- gated from column 4
SET work_mem = '64kB';
TABLE excluded; -- gated from column 4
SELECT c.* FROM unnest(ARRAY[
	'SELECT id FROM (TABLE fact UNION ALL TABLE join_tables.fact UNION ALL TABLE fact) f
		WHERE id < 110 AND k NOT IN (SELECT id + 100 FROM skewed)',
	'WITH c AS (TABLE skewed) SELECT id FROM c WHERE id < 99 AND k NOT IN (SELECT id * 2 FROM c)',
	'SELECT (SELECT count(*) FROM fact WHERE big > d.k AND k NOT IN (SELECT id FROM dim WHERE id < 99)) FROM dim d WHERE id < 9',
	'SELECT (SELECT count(*) FROM fact WHERE k NOT IN (SELECT k FROM dim WHERE id < d.id)) FROM dim d WHERE id < 9',
	'SELECT min(k), max(k) FROM skewed WHERE k = 1 AND id NOT IN (SELECT id * 2 FROM dim)',
	'SELECT id FROM join_tables.dim WHERE k NOT IN (SELECT id * 2 FROM skewed) AND id NOT IN (SELECT id * 3 FROM skewed)',
	'SELECT * FROM (SELECT k, count(*) FROM fact GROUP BY k) g WHERE k NOT IN (SELECT id * 2 FROM skewed)',
	'SELECT id FROM join_tables.dim WHERE k NOT IN (SELECT id * 2 FROM join_tables.skewed)'
	]) query, check_join(query) c; -- gated from column 3

-- The subquery may have workers of its own.
SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SELECT rows, same, pushed
FROM check_join('SELECT id FROM fact WHERE k NOT IN (SELECT id FROM (SELECT id FROM dim WHERE id > 50 OFFSET 0) d)'); -- gated column 3
RESET ALL;
DROP VIEW banded, excluded;
SET client_min_messages = warning;
DROP FUNCTION check_join, join_digest;
DROP SCHEMA join_files, join_tables CASCADE;
