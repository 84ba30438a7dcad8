-- Work that is done once for each entry of a cached dictionary, or for each of some close integers.
SET simd_fdw.chunk_size = 131072;
SET max_parallel_workers_per_gather = 0;
COPY (SELECT n, CASE WHEN n % 11 > 0 THEN 'Kind number ' || n % 7 + n / 5000 END,
		CASE WHEN n % 10 = 0 THEN 'none' ELSE (n % 13)::text || repeat('.50', n % 2) END,
		CASE WHEN n BETWEEN 6000 AND 9000 THEN 'own tag ' || n ELSE 'shared tag ' || n % 300 END,
		CASE WHEN n > 1500 AND n % 17 > 0 THEN n * 7 % (300 + n / 4000 * 200) - 300 END,
		CASE WHEN n % 2 = 0 THEN 9223372036854775807 - n % 5 ELSE -9223372036854775808 + n % 5 END
	FROM generate_series(1, 12000) n) TO PROGRAM 'cat > sf_test/entries.csv' (FORMAT csv);
SELECT pg_sleep(0.3);
CREATE FOREIGN TABLE t (n int, kind text, amount text, tag varchar, near int, edge bigint)
	SERVER simd_files OPTIONS (filename 'sf_test/entries.csv', format 'csv', cache 'true');
CREATE TABLE heap AS SELECT * FROM t;
CREATE TABLE names AS SELECT 'Kind number ' || n AS kind, n * 50 AS near FROM generate_series(2, 5) n;
ANALYZE t, heap, names;

CREATE FUNCTION digest(query text, name text, OUT digest text) LANGUAGE plpgsql AS $$
BEGIN
	EXECUTE 'CREATE TABLE answer AS ' || replace(query, '@', name);
	digest := (SELECT md5(string_agg(a::text, ';' ORDER BY a::text)) FROM answer AS a);
	DROP TABLE answer;
END $$;
CREATE FUNCTION small_digest(query text) RETURNS text LANGUAGE sql SET work_mem = '256kB' RETURN digest(query, 't');
CREATE FUNCTION counted(query text, key text) RETURNS int LANGUAGE sql RETURN (
	SELECT coalesce(max(count::int), 0)
	FROM jsonb_path_query(explained(replace(query, '@', 't'), 'Plan')::jsonb, format('strict $.**."%s"', key)::jsonpath) AS count);
CREATE FUNCTION counted_plainly(query text, key text) RETURNS int LANGUAGE sql
	SET simd_fdw.enable_code_maps = off RETURN counted(query, key);

-- Each query gives the heap's rows, and takes the shortcut unless that is turned off.
SELECT label, digest(query, 'heap') = ALL (ARRAY[digest(query, 't'), small_digest(query)]) AS is_same,
	counted(query, key) > counted_plainly(query, key) + 1000 AS is_taken
FROM (VALUES
	('filter', 'Dictionary Results', $$SELECT n FROM @ WHERE kind ILIKE '%ER 3' OR kind IS NULL$$),
	('strings', 'Dictionary Results', $$SELECT n, upper(tag), coalesce(nullif(kind, 'Kind number 2'), 'no') FROM @$$),
	('shared parts', 'Dictionary Results', $$SELECT lower(kind) || tag AS a, n FROM @ WHERE length(lower(kind)) > 3$$),
	('unselected entries', 'Dictionary Results', $$SELECT n, amount::numeric AS a, amount::float8 AS b FROM @ WHERE n % 10 > 0$$),
	('guarded entries', 'Dictionary Results', $$SELECT sum(CASE WHEN n % 10 > 0 THEN amount::numeric END) FROM @$$),
	('server', 'Dictionary Results', $$SELECT max(md5(kind)) AS a, count(DISTINCT string_to_array(tag, ' ')) AS b FROM @$$),
	('parameter', 'Dictionary Results', $$SELECT (SELECT count(*) FROM @ WHERE lower(kind) > 'kind number ' || i) FROM generate_series(1, 3) i$$),
	('one key', 'Rows Grouped Directly', $$SELECT tag, count(*), sum(n) FROM @ GROUP BY 1$$),
	('three keys', 'Rows Grouped Directly', $$SELECT kind, amount, n % 3 AS m, sum(n) FROM @ GROUP BY 1, 2, 3$$),
	('computed key', 'Rows Grouped Directly', $$SELECT coalesce(left(kind, 9), 'not known') AS k, sum(n) FROM @ GROUP BY 1$$),
	('integers', 'Rows Grouped Directly', $$SELECT near, sum(n) FROM @ GROUP BY 1$$),
	('numerics', 'Rows Grouped Directly', $$SELECT round(near / CASE WHEN n < 6000 THEN 1.0 ELSE 10 END, n / 6000) AS k, sum(n)
		FROM @ GROUP BY 1$$),
	('full table', 'Rows Grouped Directly', $$SELECT n % 2000 AS k, sum(n * 1.5) AS a, variance(n) AS b, max(tag) AS c,
		min(kind) AS d, sum(edge) AS e, avg(near) AS f FROM @ GROUP BY 1$$),
	('join', 'Rows Joined Directly', $$SELECT n, names.near FROM @ LEFT JOIN names USING (kind)$$),
	('join of integers', 'Rows Joined Directly', $$SELECT count(*), sum(a.n - b.n) FROM @ a JOIN @ b USING (near)$$),
	('far integers', 'Rows Grouped Directly', $$SELECT edge, sum(n) FROM @ GROUP BY 1$$),
	('volatile', 'Dictionary Results', $$SELECT count(DISTINCT kind || random()) FROM @$$)
) AS queries (label, key, query); -- gated column 3

-- An error is that of the first row that has one, and none comes for a row that is not reached.
\set VERBOSITY terse
SELECT sum(amount::int) FROM t;
SELECT amount::numeric FROM t LIMIT 3;
\set VERBOSITY default

DROP FUNCTION counted_plainly, counted, small_digest, digest;
DROP FOREIGN TABLE t;
DROP TABLE heap, names;
