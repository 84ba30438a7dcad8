-- A scan that is run again keeps its fields. Each query is compared with itself without the cache.
SET max_parallel_workers_per_gather = 0;
SET jit = off;
SET datestyle = ISO;
CALL shell('mkdir -p rescan/part=1 rescan/part=2');
COPY (SELECT i, nullif(i % 500, 7), 'name number ' || i % 40, round(i % 9 / 2.0, i % 3), '10.0.0.' || i % 30,
		timestamp '2024-01-01' + i % 24 * interval '1 hour'
	FROM generate_series(1, 3000) i)
	TO PROGRAM 'cd sf_test/rescan && split -l 1500 -a 1 --numeric-suffixes=1 --filter=''cat > $FILE/a.csv'' - part='
	(FORMAT csv);
CREATE FOREIGN TABLE rescanned (id int, k int, name text, price numeric, address inet, at timestamptz,
	part int OPTIONS (metadata 'partition'), line int OPTIONS (metadata 'line_number'))
	SERVER simd_files OPTIONS (filename 'sf_test/rescan/*/a.csv', format 'csv');

-- Runs a subquery for each n from 1 to 5, and for NULL.
CREATE FUNCTION check_rescans(subquery text, OUT same bool, OUT keys text, OUT files_read text)
	LANGUAGE plpgsql AS $$
DECLARE
	query text := format('SELECT array_agg(ARRAY(%s)::text) FROM (SELECT nullif(n, 6) FROM generate_series(1, 6) n OFFSET 0) o (n)', subquery);
	cached text;
	plain text;
BEGIN
	EXECUTE query INTO cached;
	keys := explained(query, 'Cache Keys');
	files_read := explained(query, 'Files Read');
	SET LOCAL simd_fdw.enable_rescan_cache = off;
	EXECUTE query INTO plain;
	SET LOCAL simd_fdw.enable_rescan_cache = on;
	same := cached = plain;
END $$;

SELECT condition, c.*
FROM unnest(ARRAY['k = n', 'n::bigint = k', 'k = n + 1', 'k + 1 = n', 'k = n::numeric', 'price = n / 2.0',
		$$name = 'name number ' || n$$, $$name = ('name number ' || n)::name$$,
		$$address = ('10.0.0.' || n)::inet$$, 'k = n AND id = n', 'k = n AND id > 1500',
		'id < n % 3 * 999 AND k = 4 / (n % 3)', 'k < n', 'k = n OR id = n',
		$$md5(name) = md5('name number ' || n)$$, 'k = n AND 1 / (k - 400) = 0', 'part = 2 AND k = n',
		'part = n % 2 + 1 AND k = n', 'part <= n % 3 AND k = n']) condition,
	check_rescans('SELECT r::text FROM rescanned r WHERE ' || condition) c;
SELECT c.* FROM unnest(ARRAY[
	'SELECT sum(price) FROM rescanned WHERE k = n',
	'SELECT id FROM rescanned WHERE id = 490 * n LIMIT 1',
	'SELECT r FROM rescanned r WHERE part = n % 2 + 1 AND id % 1500 = 290 * n LIMIT 1',
	'SELECT id FROM rescanned WHERE k = n % 3 OFFSET n LIMIT 2',
	'SELECT id FROM rescanned WHERE k = n ORDER BY at DESC, id LIMIT 2',
	'SELECT count(*) + n FROM rescanned']) query, check_rescans(query) c;

-- Beyond its memory the cache goes to temporary files, and keeps the order of the rows.
SET work_mem = '64kB';
SELECT c.* FROM unnest(ARRAY['k = n', 'id = 490 * n LIMIT 1', 'price = n / 2.0', 'id > 2500 + n', 'part = n % 2 + 1 AND k = n']) condition,
	check_rescans('SELECT r::text FROM rescanned r WHERE ' || condition) c;
SELECT explained(q, 'Cache Disk Usage')::int > 0 AS on_disk, explained(q, 'Cache Memory Usage')::int < 200 AS bounded
FROM format('SELECT (SELECT max(r::text) FROM rescanned r WHERE k = n) FROM generate_series(1, 3) n') q;
RESET work_mem;

-- The inner side of a nested loop has no parameters.
SET enable_material = off;
SET simd_fdw.enable_range_joins = off;
SELECT count(id), explained('SELECT * FROM generate_series(1, 5) n LEFT JOIN rescanned ON id < n', 'Files Read')
FROM generate_series(1, 5) n LEFT JOIN rescanned ON id < n;
RESET simd_fdw.enable_range_joins;
RESET enable_material;

-- Where a scan is run again it gets no workers, as they would read the files each time.
BEGIN;
SET LOCAL max_parallel_workers_per_gather = 2;
SET LOCAL parallel_setup_cost = 0;
SET LOCAL parallel_tuple_cost = 0;
SET LOCAL min_parallel_table_scan_size = 0;
SELECT explained(query, 'Workers Planned', 'COSTS') IS NOT NULL AS has_workers FROM unnest(ARRAY[
	'SELECT (SELECT sum(id) FROM rescanned WHERE k = (SELECT 1))',
	'SELECT (SELECT sum(id) FROM rescanned WHERE k = (SELECT n)) FROM generate_series(1, 5) n',
	'WITH RECURSIVE r (n) AS (SELECT 1 UNION SELECT k FROM r JOIN rescanned ON id = n + 1) TABLE r']) query;
COMMIT;

-- The keys are converted again if a cursor's user sets another time zone.
BEGIN;
SET LOCAL timezone = 'UTC';
SET LOCAL enable_memoize = off;
DECLARE zoned CURSOR FOR
	SELECT (SELECT min(id) FROM rescanned WHERE at = t) FROM unnest(array_fill(timestamptz '2024-01-01 05:00+00', '{4}')) t;
FETCH 3 zoned;
SET LOCAL timezone = 'Etc/GMT-2';
FETCH 1 zoned;
-- So are those of a CTE, which may also depend on the order of a date's parts.
SET LOCAL datestyle = 'ISO, MDY';
DECLARE dated CURSOR FOR
	WITH days AS MATERIALIZED (SELECT id, at::timestamp, id % 2 + 1 || '/' || 2 - id % 2 || '/2024' AS day FROM rescanned)
	SELECT (SELECT min(id) FROM days WHERE at::timestamptz = t), (SELECT min(id) FROM days WHERE day::date = t::date + 1)
	FROM unnest(array_fill(timestamptz '2024-01-01 05:00+00', '{5}')) t;
FETCH 3 dated;
SET LOCAL timezone = 'UTC';
FETCH 1 dated;
SET LOCAL datestyle = 'ISO, DMY';
FETCH 1 dated;
COMMIT;

-- With an index, the cache is started only once the passes have read as much as the files hold.
SET simd_fdw.chunk_size = '8kB';
SELECT simd_fdw_index('rescanned');
SELECT passes, explained(q, 'Cache Keys') AS keys, explained(q, 'Actual Rows')::numeric = passes AS finds_all
FROM unnest('{5,60}'::int[]) passes,
	format('SELECT FROM generate_series(1, %s) n WHERE (SELECT id FROM rescanned WHERE id = 50 * n) > 0', passes) q;

-- The planner charges each pass its share of the reading, but only if the cache will have a key.
SELECT condition, explained(q, 'Total Cost', 'COSTS')::float8 < 20 * explained('TABLE rescanned', 'Total Cost', 'COSTS')::float8 AS is_cheap
FROM unnest('{id = n, id = n + 1 AND k > 3, id > n, id = (SELECT 1) AND k > n}'::text[]) condition,
	format('SELECT (SELECT sum(price) FROM rescanned WHERE %s) FROM generate_series(1, 1000) n', condition) q;

-- A bad value or record is an error only for a pass that comes to it, and is found at its own line.
SELECT put('rescan_bad', E'1,10\n2,20\n3,oops\n4,40\n5,50,extra\n');
CREATE FOREIGN TABLE rescanned_bad (k int, v int) SERVER simd_files OPTIONS (filename 'sf_test/rescan_bad', format 'csv');
SELECT (SELECT v FROM rescanned_bad WHERE k = n LIMIT 1) FROM unnest('{1,2,4,1}'::int[]) n;
SELECT (SELECT v FROM rescanned_bad WHERE k = n LIMIT 1) FROM unnest('{1,2,4,3}'::int[]) n;
SELECT outcome($$SELECT (SELECT v FROM rescanned_bad WHERE k = n LIMIT 1) FROM unnest('{1,2,4,5}'::int[]) n$$);
ALTER FOREIGN TABLE rescanned_bad OPTIONS (ADD on_error 'ignore', ADD reject_limit '2');
SELECT (SELECT sum(v) FROM rescanned_bad WHERE k = n) FROM unnest('{1,3,3,3,4}'::int[]) n;

-- A program is run again for each pass.
CREATE FOREIGN TABLE rescanned_program (runs int) SERVER simd_files
	OPTIONS (program 'echo >> sf_test/rescan_runs; wc -l < sf_test/rescan_runs');
SELECT (SELECT runs FROM rescanned_program WHERE runs >= n) FROM generate_series(1, 4) n;

DROP FOREIGN TABLE rescanned, rescanned_bad, rescanned_program;
DROP FUNCTION check_rescans;
