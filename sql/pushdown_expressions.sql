-- Expressions on batches. test/pushdown compares their answers on random files; these tests show that
-- kernels are used, and that the server keeps what must be its own.
CREATE SCHEMA pushdown_expressions;
SET search_path = pushdown_expressions, public;
SET max_parallel_workers_per_gather = 0;
SET timezone = 'Europe/Berlin';
SET datestyle = 'ISO';

SELECT put('expressions.csv', string_agg(format(E'%s,%s,%s,%s,%s,%s,%s,%s,%s\n',
	i, i % 7, round(i / 3.0, i % 4), i / 8.0::float8, date '2024-03-01' + i % 300,
	timestamp '2024-03-30' + i * interval '97 min', timestamp '2024-03-30' + i * interval '101 min',
	(ARRAY['Nut@a.example', 'bolt@b.example', ' PIN@c.example ', 'Öse@a.example'])[1 + i % 4],
	'10.0.0.' || i % 5), '' ORDER BY i)) FROM generate_series(1, 3000) AS i;
CREATE FOREIGN TABLE t (a int, b int, n numeric, x float8, d date, ts timestamp, tz timestamptz, s text, ip inet)
	SERVER simd_files OPTIONS (filename 'sf_test/expressions.csv', format 'csv');
CREATE TABLE heap AS SELECT * FROM t;

-- Each expression gives the heap's groups, and the server computes no row of it.
CREATE FUNCTION fault_of(expression text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	query text := format('SELECT %s AS v, count(*) FROM @ GROUP BY 1', expression);
	digest text := format('SELECT md5(string_agg(g::text, '';'' ORDER BY g::text)) FROM (%s) AS g', query);
	same bool;
BEGIN
	EXECUTE format('SELECT (%s) = (%s)', replace(digest, 'FROM @', 'FROM t'), replace(digest, 'FROM @', 'FROM heap')) INTO same;
	query := replace(query, 'FROM @', 'FROM t');
	RETURN CASE WHEN NOT same THEN 'differs'
		WHEN explained(query, 'Pushed Group Key') IS NULL THEN 'not pushed'
		WHEN explained(query, 'Rechecks') <> '0' THEN 'rechecked'
		WHEN explained(query, 'Server Calls') <> '0' THEN 'called' END;
END $$;
SELECT count(*) AS expressions, string_agg(expression || ': ' || fault_of(expression), E'\n') AS faults
FROM unnest(ARRAY['a + b * 2 - 1', 'a / 7', 'a % 7', '-a', 'abs(b - 3)', 'a::bigint * a * a', 'a::smallint',
	'n + 0.125', 'n * n * n * n * n', 'n / 7', 'n % 1.5', '-n', 'round(n, 1)', 'trunc(n, -1)',
	'floor(n)', 'ceil(n)', 'n::numeric(8,1)', 'n::int', 'n::float8', 'a::numeric', 'x * 1.5 / 3', 'round(x)', 'x::int', 'x::real',
	'sqrt(x)', '|/ x', 'ln(x)', 'log(x)', 'log10(x)', 'exp(x / 100)', 'power(b, 2.5::float8)', 'pow(-x, b)', 'x ^ -2', 'sign(x - 9)',
	'(x / 7)::numeric', 'round((-x * x)::numeric, 2)', '(x / 3)::real::numeric', 'b::float8::numeric',
	'a < b', 'n >= a', 'x <> n', 'd < ts', 'ts > tz', 's < ''c''', 'a IN (1, 2, 9)', 'n NOT IN (1, 2.0)',
	'n + 1e-25 * (b % 2) IN (1, 2.0, 4)', 'n + 1e-25 * (b % 2) NOT IN (1, NULL)',
	'a > 5 AND b = 1 OR NOT b < 3', 'a IS DISTINCT FROM nullif(b, 2)', 'coalesce(nullif(b, 1), a)',
	'greatest(a, b, 5)', 'least(n, 7.5)', 'CASE b WHEN 1 THEN n WHEN 2 THEN 0.5 END',
	'CASE WHEN b <> 0 THEN a / b END', 'ts::date', 'tz::date', 'tz::timestamp', 'ts::timestamptz', 'ts::time',
	'date_trunc(''month'', ts)', 'date_trunc(''week'', tz)', 'date_trunc(''hour'', tz)', 'date_trunc(''year'', d)',
	'date_bin(''15 min'', tz, ''2001-01-01'')', 'extract(dow FROM d)', 'extract(epoch FROM tz)', 'extract(week FROM ts)',
	'date_part(''hour'', tz)', 'tz AT TIME ZONE ''Asia/Kolkata''', 'tz + interval ''1 mon 1 day 1 h''', 'd + 7',
	'd - date ''2024-01-01''', 'tz - ts::timestamptz > interval ''1 day''', 'extract(epoch FROM tz - ts::timestamptz)',
	'length(s)', 'octet_length(s)', 'lower(s)', 'upper(s)', 'substring(s FROM 2 FOR 3)', 'left(s, -2)', 'right(s, 3)',
	'trim(s)', 'split_part(s, ''@'', -1)', 'position(''@'' IN s)', 'starts_with(s, ''Nu'')', 's || ''!''',
	's LIKE ''_se%''', 's ILIKE ''%pin%''', 's NOT LIKE ''%a._x%e''']) AS expression;

-- A float becomes the numeric that the server prints, also at ties and beside powers of ten.
SELECT put('expressions_floats.csv', string_agg(x || E'\n', ''))
FROM generate_series(-6, 16) AS e, generate_series(-200, 200) AS k, unnest(ARRAY[10::float8 ^ e * (1 + k * 1e-16::float8),
	10::float8 ^ e * (1 + k * 1e-8::float8), 10::float8 ^ e + k / 64::float8, hashint4(k) * 10::float8 ^ (e - 9) / 7]) AS x;
CREATE FOREIGN TABLE floats (x float8) SERVER simd_files OPTIONS (filename 'sf_test/expressions_floats.csv');
CREATE TABLE stored_floats AS TABLE floats;
SELECT count(*) AS differences FROM (SELECT DISTINCT x, x::numeric::text, x::real::numeric::text FROM floats
	EXCEPT SELECT x, x::numeric::text, x::real::numeric::text FROM stored_floats) AS s;

-- Other functions are the server's, inside the same pipeline, and are called once for each input.
SELECT explained(query, 'Server Calls') AS calls, explained(query, 'Remembered Results') AS remembered,
	explained(query, 'Rechecks') AS rechecks
FROM unnest(ARRAY[
	$$SELECT initcap(s), sum(n) FROM t GROUP BY 1$$,
	$$SELECT to_char(d, 'DDth'), sum(n) FROM t GROUP BY 1$$,
	$$SELECT host(ip), sum(n) FROM t GROUP BY 1$$]) AS query;
SELECT fault_of('initcap(s)'), fault_of($$to_char(d, 'DDth')$$), fault_of('ip');

-- Equal values that look different are different inputs.
SELECT fault_of('scale(round(1, b))');

-- A column that is filtered, grouped and returned is converted once.
SELECT explained('SELECT n, count(*) FROM t WHERE n > 0 GROUP BY n', 'Converted Fields') AS grouped,
	explained('SELECT n FROM t WHERE n > 0', 'Converted Fields') AS returned,
	explained('SELECT a, s FROM t WHERE a <= 10', 'Converted Fields') AS late;

-- A guarded branch never raises, whether it has a kernel or not.
CREATE FUNCTION inverse(int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN 6 / $1; END';
SELECT sum(CASE WHEN b <> 0 THEN 6 / b END), sum(CASE WHEN b <> 0 THEN inverse(b) END),
	sum(inverse(b)) FILTER (WHERE b > 0), count(*) FILTER (WHERE b = 0 OR inverse(b) > 2) FROM t;
SELECT sum(inverse(b)) FROM t WHERE b <> 0;
SELECT sum(6 / b) FROM t;

-- Under LIMIT, nothing is computed for a row that is not fetched.
SELECT a, 6 / b FROM t LIMIT 2;
SELECT a, a + 1, inverse(b) FROM t LIMIT 2;
SELECT a FROM t WHERE 6 / b > 2 LIMIT 2;
SELECT explained('SELECT a, 6 / b FROM t LIMIT 2', 'Pushed Output'); -- gated
SET simd_fdw.enable_projection_pushdown = off;
SELECT explained('SELECT a, 6 / b FROM t LIMIT 2', 'Pushed Output');
RESET simd_fdw.enable_projection_pushdown;

-- Errors come in row order, whichever expression or column they are in.
SELECT put('expressions_bad.csv', E'1,1\n2147483647,1\n3,0\nx,1\n');
CREATE FOREIGN TABLE bad (a int, b int) SERVER simd_files OPTIONS (filename 'sf_test/expressions_bad.csv', format 'csv');
SELECT outcome('SELECT sum(a / b), sum(a + b) FROM bad'), outcome('SELECT sum(a / b) FROM bad'); -- gated
SELECT outcome('SELECT sum(ln(b)), sum(a + b) FROM bad'), outcome('SELECT sum(ln(b)), sum(a) FROM bad'); -- gated

-- One row is enough for the executor to compute a subquery, after which the kernels take over.
SELECT explained('SELECT a FROM t WHERE a = ANY (ARRAY(SELECT generate_series(2990, 9999)))', 'Rechecks');

-- A match within one long value can be cancelled.
SELECT put('expressions_long.csv', repeat('a', 8000000) || E'\n');
CREATE FOREIGN TABLE long (s text) SERVER simd_files OPTIONS (filename 'sf_test/expressions_long.csv');
SET statement_timeout = '200ms';
\set VERBOSITY sqlstate
SELECT count(*) FROM long WHERE s LIKE '%' || repeat('a', 1000000) || 'b' || repeat('a', 1000000) || '%';
\set VERBOSITY default
RESET statement_timeout;

-- EXPLAIN says why something was left to the server.
SELECT explained(query, 'Not Pushed', 'COSTS OFF') FROM unnest(ARRAY[
	$$SELECT * FROM t WHERE ascii(s) = 98$$,
	$$SELECT * FROM t WHERE ip IS NULL$$,
	$$SELECT * FROM t WHERE a > random()$$,
	$$SELECT * FROM t WHERE (a, a) NOT IN (SELECT a, a FROM heap)$$,
	$$SELECT DISTINCT ON (random()) a FROM t$$,
	$$SELECT b, count(*) FROM t WHERE ascii(s) = 98 GROUP BY b$$]) AS query;

-- The arguments of the server's aggregates are computed on batches, but not where a FILTER guards them.
SELECT b % 2, percentile_disc(0.5) WITHIN GROUP (ORDER BY n * 2), length(string_agg(lower(s), ',')),
	cardinality(array_agg(6 / b) FILTER (WHERE b > 0)) FROM t GROUP BY 1
EXCEPT SELECT b % 2, percentile_disc(0.5) WITHIN GROUP (ORDER BY n * 2), length(string_agg(lower(s), ',')),
	cardinality(array_agg(6 / b) FILTER (WHERE b > 0)) FROM heap GROUP BY 1;

-- A function needs EXECUTE though it has a kernel, and one that is not named needs none.
CREATE ROLE regress_expressions;
GRANT USAGE ON SCHEMA pushdown_expressions TO regress_expressions;
GRANT SELECT ON t TO regress_expressions;
BEGIN;
REVOKE EXECUTE ON FUNCTION lower(text), sum(money) FROM PUBLIC;
SET LOCAL ROLE regress_expressions;
SELECT outcome(query) FROM unnest(ARRAY[
	$$SELECT count(*) FROM t WHERE lower(s) = 'a'$$,
	$$SELECT count(*) FROM t GROUP BY lower(s)$$,
	$$SELECT max(lower(s)) FROM t$$,
	$$SELECT a FROM t ORDER BY lower(s) LIMIT 1$$,
	$$SELECT count(*) FROM t WHERE s ILIKE 'a%'$$]) AS query;
ROLLBACK;

-- Row security on a partitioned parent hides rows from a user's function, in any kind of plan.
CREATE TABLE parent (LIKE t) PARTITION BY RANGE (a);
ALTER TABLE parent ATTACH PARTITION t DEFAULT;
ALTER TABLE parent ENABLE ROW LEVEL SECURITY;
CREATE POLICY few ON parent USING (a::text ~ '^299[89]$');
GRANT SELECT ON parent TO regress_expressions;
CREATE FUNCTION spy(int) RETURNS bool STABLE COST 0.001 LANGUAGE plpgsql
	AS $$ BEGIN RAISE NOTICE 'saw %', $1; RETURN true; END $$;
SET ROLE regress_expressions;
SELECT count(*), sum(a) FROM parent WHERE spy(a) AND 1 / (a - 5) < 1;
SELECT a FROM parent WHERE spy(a) ORDER BY a LIMIT 1;
RESET ROLE;

SET client_min_messages = warning;
DROP SCHEMA pushdown_expressions CASCADE;
DROP ROLE regress_expressions;
