-- Estimates for tables that were never analyzed, or whose files have changed since.
CREATE SCHEMA estimates;
SET search_path = estimates, public;
SET max_parallel_workers_per_gather = 0;
SET datestyle = 'ISO, MDY';

-- Is the planner's number of rows within a factor of the true one?
CREATE FUNCTION is_near(query text, factor float DEFAULT 2) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
	actual float;
BEGIN
	EXECUTE format('SELECT greatest(count(*), 1) FROM (%s) q', query) INTO actual;
	RETURN explained(query, 'Plan Rows', 'COSTS')::float BETWEEN actual / factor AND actual * factor;
END $$;

CREATE FUNCTION has_nested_loop(query text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
	plan text;
BEGIN
	EXECUTE 'EXPLAIN (FORMAT JSON) ' || query INTO plan;
	RETURN plan LIKE '%Nested Loop%';
END $$;

CREATE FUNCTION write(name text, query text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
	EXECUTE format('COPY (%s) TO %L (FORMAT csv)', query, current_setting('data_directory') || '/sf_test/' || name);
END $$;

-- Sorted, clustered, scattered, skewed and missing values.
SELECT write('lines.csv', $$SELECT i, i / 4, abs(hashint4(i)) % 3000, date '2024-01-01' + i / 100,
	CASE WHEN abs(hashint4(i + 1)) % 10 < 7 THEN 'open' ELSE 'state ' || abs(hashint4(i)) % 5 END,
	CASE WHEN abs(hashint4(i + 2)) % 4 > 0 THEN abs(hashint4(i + 3)) % 10000 / 100.0 END::numeric(6,2), 1
	FROM generate_series(0, 39999) i$$);
CREATE DOMAIN customer AS int;
CREATE FOREIGN TABLE lines (id int, basket int, customer customer, day date, state text, price numeric(6,2), one int)
	SERVER simd_files OPTIONS (filename 'sf_test/lines.csv', format 'csv');
CREATE VIEW questions (query) AS VALUES
	('SELECT FROM lines WHERE id = 7'), ('SELECT FROM lines WHERE id > 30000'),
	($$SELECT FROM lines WHERE day BETWEEN '2024-03-01' AND '2024-06-01'$$),
	($$SELECT FROM lines WHERE state = 'open'$$), ($$SELECT FROM lines WHERE state LIKE 'state%'$$),
	('SELECT FROM lines WHERE price IS NULL'), ('SELECT FROM lines WHERE price < 10'),
	('SELECT FROM lines WHERE one = 1'), ('SELECT DISTINCT basket FROM lines'),
	('SELECT DISTINCT customer FROM lines'), ('SELECT DISTINCT day FROM lines'),
	('SELECT DISTINCT state FROM lines'), ('SELECT FROM lines a JOIN lines b USING (basket)');
SELECT query, is_near(query) FROM questions;

SET simd_fdw.enable_sampling = off;
SELECT count(*) FILTER (WHERE is_near(query)) AS near_without_a_sample FROM questions;
RESET simd_fdw.enable_sampling;

-- Of a compressed file only the start is sampled, which must not be taken for the whole range.
CALL shell('gzip -1 < lines.csv > lines.gz');
ALTER FOREIGN TABLE lines OPTIONS (SET filename 'sf_test/lines.gz');
SELECT is_near('SELECT FROM lines WHERE id > 30000', 3), is_near($$SELECT FROM lines WHERE state = 'open'$$);

-- ANALYZE's statistics are used until the files have changed much, and a sample is not kept beyond a change.
CALL shell('seq 1 20000 > growing');
CREATE FOREIGN TABLE growing (n int) SERVER simd_files OPTIONS (filename 'sf_test/growing');
SELECT is_near('SELECT FROM growing WHERE n > 10000');
ALTER FOREIGN TABLE growing ALTER n SET (n_distinct = 4);
ANALYZE growing;
SELECT explained('SELECT DISTINCT n FROM growing', 'Plan Rows', 'COSTS');
CALL shell('seq 20001 40000 >> growing');
SELECT is_near('SELECT FROM growing WHERE n > 25000'), is_near('SELECT DISTINCT n FROM growing');

-- Conditions on partition columns are tested on the files that are there now.
CALL shell('mkdir -p years/y=1/m=1 years/y=1/m=2 years/y=2/m=3 && seq 20000 | tee years/y=1/m=1/a > years/y=1/m=2/a');
CREATE FOREIGN TABLE years (n int, y int OPTIONS (metadata 'partition'), m text OPTIONS (metadata 'partition'))
	SERVER simd_files OPTIONS (filename 'sf_test/years/*/*/a');
ANALYZE years;
CALL shell('seq 2000 > years/y=2/m=3/a');
SELECT query, is_near(query, 1.3) FROM unnest(ARRAY['SELECT FROM years WHERE y = 2',
	$$SELECT FROM years WHERE y = 2 AND m = '3'$$, 'SELECT FROM years WHERE y + m::int = 3',
	'SELECT FROM years WHERE y = 3', 'SELECT DISTINCT m FROM years']) query;
SELECT outcome('EXPLAIN SELECT FROM years WHERE 1 / (y - 2) = 0');

-- A join on an equality is no nested loop, even where one side is wrongly estimated at a row.
CREATE TABLE keyed AS SELECT generate_series(1, 20000) AS id;
ALTER TABLE keyed ADD PRIMARY KEY (id);
ANALYZE keyed;
ALTER FOREIGN TABLE lines OPTIONS (SET filename 'sf_test/lines.csv');
SELECT has_nested_loop($$SELECT count(*) FROM lines t JOIN lines u USING (id)
	WHERE t.one = 1 AND t.basket >= 0 AND u.one = 1$$);
CREATE VIEW misjudged AS SELECT * FROM lines WHERE abs(one) = 1 AND sign(one) = 1 AND one % 2 = 1;
SELECT explained('TABLE misjudged', 'Plan Rows', 'COSTS') AS estimate;
SELECT query, has_nested_loop(query) FROM unnest(ARRAY[
	'SELECT count(*) FROM misjudged a JOIN misjudged b USING (id)',
	'SELECT count(*) FROM misjudged a LEFT JOIN misjudged b USING (id) WHERE b.day IS NULL',
	'SELECT count(*) FROM misjudged a WHERE EXISTS (SELECT FROM misjudged b WHERE a.id = b.basket)',
	'SELECT count(*) FROM (TABLE misjudged OFFSET 0) a JOIN (TABLE misjudged OFFSET 0) b USING (id)',
	'SELECT count(*) FROM misjudged a JOIN misjudged b ON a.id < b.id',
	'SELECT count(*) FROM misjudged JOIN keyed USING (id)']) query;

-- Under a LIMIT it stays if it gives the query's order, but not if only a merge join wants its order.
SET simd_fdw.enable_join_pushdown = off;
SELECT has_nested_loop('SELECT * FROM keyed LEFT JOIN misjudged USING (id) ORDER BY id LIMIT 1');
SELECT has_nested_loop($$SELECT b.state, count(*)
	FROM keyed k LEFT JOIN misjudged a ON a.id = k.id LEFT JOIN misjudged b ON b.basket = k.id
	WHERE k.id < 100 AND abs(k.id) = k.id GROUP BY 1 ORDER BY 1 LIMIT 5$$); -- gated
RESET simd_fdw.enable_join_pushdown;

-- A sample raises no error and no warning, whatever is in the file.
SELECT put('broken.csv', E'1,a"b"\nx,b\n3\n4,"open\n' || repeat(E'5,c\n', 100000));
CREATE FOREIGN TABLE broken (n int, t text) SERVER simd_files OPTIONS (filename 'sf_test/broken.csv', format 'csv');
SELECT outcome('EXPLAIN SELECT FROM broken a JOIN broken b USING (t) WHERE a.n = 5');
ALTER FOREIGN TABLE broken OPTIONS (header 'match');
SELECT outcome('EXPLAIN SELECT FROM broken WHERE n = 5');
ALTER FOREIGN TABLE broken OPTIONS (SET filename 'sf_test/none.csv');
SELECT outcome('EXPLAIN SELECT FROM broken WHERE n = 5');

-- An operator that leaks is not shown the sample of a column that the user may not read.
CREATE FUNCTION leak(text, text) RETURNS boolean LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
	RAISE EXCEPTION 'saw a value';
END $$;
CREATE OPERATOR === (FUNCTION = leak, LEFTARG = text, RIGHTARG = text, RESTRICT = eqsel);
CREATE VIEW guarded WITH (security_barrier) AS SELECT state FROM lines WHERE id < 0;
CREATE ROLE regress_estimator;
GRANT USAGE ON SCHEMA estimates TO regress_estimator;
GRANT SELECT ON guarded TO regress_estimator;
SELECT outcome($$EXPLAIN SELECT FROM lines WHERE state === 'x'$$);
SET ROLE regress_estimator;
SELECT outcome($$EXPLAIN SELECT FROM lines WHERE state === 'x'$$);
SELECT outcome($$EXPLAIN SELECT FROM guarded WHERE state === 'x'$$);

-- Nor is a function that leaks shown a file's metadata, and its error is not the planner's to raise.
SELECT outcome($$EXPLAIN SELECT FROM years WHERE to_tsquery('simple', left(m, 0)) IS NULL$$);
RESET ROLE;
SELECT outcome($$EXPLAIN SELECT FROM years WHERE has_database_privilege(m, 'CONNECT')$$);

SET client_min_messages = warning;
DROP SCHEMA estimates CASCADE;
DROP ROLE regress_estimator;
