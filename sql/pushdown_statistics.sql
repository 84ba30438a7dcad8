-- Percentiles, and variances of integers and numerics, against the server's own.
CREATE SCHEMA pushdown_statistics;
SET search_path = pushdown_statistics, public;
SET max_parallel_workers_per_gather = 0;
SET DateStyle = ISO;

CREATE TABLE heap WITH (parallel_workers = 0) AS
	SELECT i AS id, i * 7919 % 3001 AS g, nullif(i % 7, 0)::smallint AS small,
		hashint8extended(i, 0) AS big, round(hashint4(i) / 1e4, i % 4) AS n,
		CASE i WHEN 17 THEN 'NaN' WHEN 18 THEN 'Infinity' WHEN 19 THEN 1e60 WHEN 20 THEN 1e-50
			ELSE i % 13 * 1e-9 END AS odd,
		CASE i % 5000 WHEN 1 THEN 'NaN' WHEN 2 THEN 'Infinity' WHEN 3 THEN '-Infinity'
			ELSE hashint4(i) / 1000::float8 END AS x,
		date '1990-01-01' + i * 31 % 9973 AS day
	FROM generate_series(1, 30000) AS i;
SELECT put('statistics.csv', string_agg(btrim(heap::text, '()') || E'\n', '' ORDER BY id)) FROM heap;
CREATE FOREIGN TABLE t (id int, g int, small smallint, big bigint, n numeric, odd numeric, x float8, day date)
	SERVER simd_files OPTIONS (filename 'sf_test/statistics.csv', format 'csv');

-- Compares the results as text, and so their scales too, for one group, a few, many and single rows.
CREATE FUNCTION compare(calls text, OUT pushed bool, OUT same bool) LANGUAGE plpgsql AS $$
DECLARE
	query text;
	key text;
	differences bigint;
BEGIN
	pushed := true;
	same := true;
	FOREACH key IN ARRAY ARRAY['', 'GROUP BY id % 3', 'GROUP BY g', 'WHERE id < 40 GROUP BY id', 'WHERE id < 0'] LOOP
		query := format('SELECT min(id), %s FROM @ %s', calls, key);
		pushed := pushed AND explained(replace(query, '@', 't'), 'Pushed Aggregates', 'VERBOSE') IS NOT NULL
			AND explained(replace(query, '@', 't'), 'Server Aggregates', 'VERBOSE') IS NULL;
		EXECUTE format('SELECT count(*) FROM (SELECT a::text FROM (%s) a EXCEPT SELECT b::text FROM (%s) b) s',
			replace(query, '@', 'heap'), replace(query, '@', 't')) INTO differences;
		same := same AND differences = 0;
	END LOOP;
END $$;

CREATE VIEW spreads AS
	SELECT argument, format('var_pop(%1$s), var_samp(%1$s), variance(%1$s), stddev_pop(%1$s), stddev_samp(%1$s), stddev(%1$s), avg(%1$s)', argument) AS calls
	FROM unnest(ARRAY['small', 'id', 'big', 'n', 'odd', 'n / 7', 'DISTINCT small', '5']) AS argument;
SELECT argument, pushed, same FROM spreads, compare(calls);

CREATE VIEW percentiles AS
	SELECT name, argument, string_agg(format('percentile_%s(%s) WITHIN GROUP (ORDER BY %s)', name, fraction, argument), ', ') AS calls
	FROM (VALUES ('cont', 'x'), ('cont', 'n'), ('cont', 'small'), ('disc', 'x::real'), ('disc', 'big'), ('disc', 'small'),
			('disc', 'day')) AS v (name, argument),
		unnest('{0,0.0002,0.25,0.5,0.66667,0.9999,1}'::float8[]) AS fraction
	GROUP BY 1, 2 ORDER BY 1, 2;
SELECT name, argument, pushed, same FROM percentiles, compare(calls);
SELECT * FROM compare('percentile_cont(0.5) WITHIN GROUP (ORDER BY x) FILTER (WHERE small > 3), count(DISTINCT small)');
SELECT * FROM compare('percentile_cont(ARRAY[0.75, 0.25]) WITHIN GROUP (ORDER BY x), percentile_disc(ARRAY[0, 0.5]) WITHIN GROUP (ORDER BY day),
	percentile_disc(ARRAY[0.1]) WITHIN GROUP (ORDER BY x::real), percentile_disc(ARRAY[1.0]) WITHIN GROUP (ORDER BY small)');

-- These are left to the server's functions.
SELECT calls, pushed, same FROM unnest(ARRAY[
	'percentile_cont(0.3) WITHIN GROUP (ORDER BY x DESC)', 'percentile_disc(0.3) WITHIN GROUP (ORDER BY n + 0.000)',
	'percentile_cont(NULL::float8) WITHIN GROUP (ORDER BY x)', 'percentile_cont(ARRAY[0.3, NULL]) WITHIN GROUP (ORDER BY x)',
	'percentile_disc(array_fill(0.5::float8, ARRAY[21])) WITHIN GROUP (ORDER BY x)',
	'percentile_cont((SELECT 0.3)) WITHIN GROUP (ORDER BY x)']) AS calls, compare(calls);
SELECT percentile_cont(1.5) WITHIN GROUP (ORDER BY x) FROM t;

-- Values that outgrow their memory go to a file, where the wanted one is found in several passes.
SET work_mem = '64kB';
SELECT name, argument, pushed, same FROM percentiles, compare(calls);
SELECT explained(query, 'Memory Usage')::int < 256 AS bounded,
	explained(query, 'Temp Written Blocks', 'ANALYZE, BUFFERS')::int > 0 AS spills
FROM (VALUES ('SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY x) FROM t')) AS q (query);

-- The file is closed at a rescan, and when a LIMIT leaves groups unread.
SELECT k, (SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY id + k) FROM t) FROM generate_series(1, 2) AS k;
SELECT count(m) FROM (SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY id) AS m FROM t GROUP BY id % 2 LIMIT 1) AS s;
RESET work_mem;

-- Sums of squares pass between processes. The values of a percentile do not.
SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET simd_fdw.chunk_size = 16384;
SELECT bool_and(pushed AND same), explained('SELECT stddev(n) FROM t', 'Node Type') AS top FROM spreads, compare(calls);
SELECT bool_and(same) FROM percentiles, compare(calls) WHERE argument = 'x';

SET client_min_messages = warning;
DROP SCHEMA pushdown_statistics CASCADE;
