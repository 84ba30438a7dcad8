-- Grouping sets, the server's aggregates in our node, and set operations. test/pushdown compares
-- their answers on random files.
-- All of this is gated.
CREATE SCHEMA pushdown_grouping;
CREATE SCHEMA heap_groups;
SET search_path = pushdown_grouping, public;
SET max_parallel_workers_per_gather = 0;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET simd_fdw.chunk_size = 16384;
SET jit = off;

SELECT put('more_groups.csv', string_agg(format(E'%s,%s,%s,%s,%s,%s\n', i, nullif(chr(97 + i % 4), 'd'),
	nullif(i * 7 % 1500, 7), CASE WHEN i % 2999 = 0 THEN 'NaN' ELSE i % 97 / 4.0 END, i / 7.0::float8,
	nullif(md5((i % 50)::text), md5('3'))), '' ORDER BY i)) FROM generate_series(1, 4000) AS i;
CREATE FOREIGN TABLE t (id int, k text, g int, n numeric(8,2), x float8, s varchar(40))
	SERVER simd_files OPTIONS (filename 'sf_test/more_groups.csv', format 'csv');
CREATE TABLE heap_groups.t WITH (parallel_workers = 0) AS TABLE t;

CREATE FUNCTION digest(query text, schema text, memory text, workers int) RETURNS text
	LANGUAGE plpgsql SET search_path = public SET work_mem = '4MB' SET enable_sort = off
	SET max_parallel_workers_per_gather = 0 AS $$
DECLARE
	result text;
BEGIN
	PERFORM set_config('search_path', schema || ', pushdown_grouping, public', true),
		set_config('work_mem', memory, true),
		set_config('max_parallel_workers_per_gather', workers::text, true);
	EXECUTE format('SELECT count(*) || '' '' || sum(hashtext(q::text)) FROM (%s OFFSET 0) AS q', query) INTO result;
	RETURN result;
END $$;

-- Are the rows those of the heap: with room, in 64 kB, and then with workers too?
CREATE FUNCTION same(query text, workers int DEFAULT 2) RETURNS bool LANGUAGE sql
	RETURN digest(query, 'heap_groups', '4MB', 0) = ALL (ARRAY[digest(query, 'pushdown_grouping', '4MB', 0),
		digest(query, 'pushdown_grouping', '64kB', 0), digest(query, 'pushdown_grouping', '64kB', workers)]);
CREATE FUNCTION shown(query text, key text) RETURNS text LANGUAGE sql
	RETURN explained(query, key, 'VERBOSE');

-- Grouping sets. Groups are rolled up unless an aggregate's result depends on the order of its rows.
SELECT k, grouping(k), count(*), sum(id), max(n) FROM t GROUP BY ROLLUP (k) ORDER BY 2, 1;
SELECT k, count(*), sum(n) FROM t WHERE id < 0 GROUP BY GROUPING SETS ((), k, ());
SELECT query, shown(query, 'Pushed Grouping Sets') AS sets, shown(query, 'Rolled Up') AS rolled_up, same(query)
FROM unnest(ARRAY[
	'SELECT k, g, s, grouping(s, k), count(*), avg(n), min(s) FROM t GROUP BY CUBE (k, g, s)',
	'SELECT k, n, count(DISTINCT g), mode() WITHIN GROUP (ORDER BY s) FROM t GROUP BY ROLLUP (k, n)',
	'SELECT g % 3, (g % 3) + 1, g FROM t GROUP BY GROUPING SETS (g % 3, g, g, ())',
	'SELECT k, g, sum(id) FROM t GROUP BY k, ROLLUP (g) HAVING grouping(g) = 1 OR g < 5',
	'SELECT k, g FROM t GROUP BY DISTINCT ROLLUP (k, g), ROLLUP (k)',
	'SELECT k, rank() OVER (PARTITION BY grouping(k) ORDER BY sum(id)) FROM t GROUP BY ROLLUP (k)',
	'SELECT count(*), max(s) FROM t GROUP BY GROUPING SETS ((), ())',
	'SELECT k, g, sum(id::float8), percentile_disc(0.5) WITHIN GROUP (ORDER BY id) FROM t GROUP BY CUBE (k, g)'
]) AS query;
SELECT same('SELECT k, g, avg(x), stddev(x) FROM t GROUP BY GROUPING SETS (k, g)', 0);
SELECT same($$SELECT c, k, count(*) FROM (SELECT 'all'::text AS c, k FROM t) AS u GROUP BY ROLLUP (c, k)$$),
	same('SELECT a, b, count(*) FROM (SELECT k AS a, k AS b FROM t) AS u GROUP BY GROUPING SETS (a, b)'),
	same('SELECT 1 + 1 AS two, k, count(*) FROM t GROUP BY ROLLUP (1, k)');

-- A later step may compute with a key again, for which the planner asks for the columns within it.
CREATE TABLE names (g int PRIMARY KEY, note json);
INSERT INTO names SELECT i, to_json(nullif(i % 5, 0)) FROM generate_series(0, 1400) AS i;
SELECT query, shown(query, 'Pushed Aggregates'), same(query) FROM unnest(ARRAY[
	'SELECT (id / 100)::text, lag(sum(n)) OVER (ORDER BY id / 100) FROM t GROUP BY id / 100',
	'SELECT upper(coalesce(k, s)), sum(count(*)) OVER () FROM t GROUP BY coalesce(k, s)',
	'SELECT -(g + id), k, sum(count(*)) OVER (PARTITION BY k) FROM t GROUP BY CUBE (g + id, k)',
	'SELECT note, k, sum(id) FROM t JOIN names USING (g) GROUP BY names.g, ROLLUP (k)'
]) AS query;

-- GROUPING needs no sets.
SELECT query, shown(query, 'Pushed Group Key') IS NOT NULL AS ours, same(query) FROM unnest(ARRAY[
	'SELECT grouping(k) FROM t GROUP BY k',
	'SELECT g, grouping(g, k) + 1, sum(id) FROM t GROUP BY GROUPING SETS ((g, k)) HAVING grouping(k) = 0',
	'SELECT k, (SELECT grouping(k)), rank() OVER (ORDER BY grouping(k), k) FROM t GROUP BY k',
	'SELECT grouping(k), count(*) FROM t WHERE k = ''a'' GROUP BY k'
]) AS query;

-- An argument may be a whole row: of a table, of a subquery, of a partition, or one that a join lacks.
CREATE TABLE parts (LIKE t) PARTITION BY RANGE (id);
CREATE FOREIGN TABLE part PARTITION OF parts DEFAULT
	SERVER simd_files OPTIONS (filename 'sf_test/more_groups.csv', format 'csv');
CREATE VIEW heap_groups.parts AS TABLE heap_groups.t;
SELECT query, shown(query, 'Server Aggregates') IS NOT NULL AS ours, same(query) FROM unnest(ARRAY[
	'SELECT g, array_agg(t ORDER BY x), sum(id) FROM t GROUP BY g',
	'SELECT k, json_agg(p ORDER BY id) FILTER (WHERE n > 3) FROM parts p GROUP BY ROLLUP (k)',
	'SELECT g, jsonb_agg(DISTINCT u), count(DISTINCT u) FROM (SELECT g, k FROM t OFFSET 0) u GROUP BY g',
	'SELECT a.k, count(b), json_agg(b ORDER BY a.id) FROM t a LEFT JOIN t b ON b.id = a.g * 3 GROUP BY 1',
	'WITH c AS MATERIALIZED (TABLE t) SELECT max(c::text), array_agg(c ORDER BY c) FROM c'
]) AS query;
SELECT shown(query, 'Server Aggregates'), same(query, 0) FROM format('SELECT k, json_agg(t) FROM t GROUP BY k') AS query;

-- The server's aggregates, with strict and lax functions, initial values and polymorphic states.
CREATE AGGREGATE total(numeric) (sfunc = numeric_add, stype = numeric, combinefunc = numeric_add, parallel = safe);
CREATE AGGREGATE tally(*) (sfunc = int8inc, stype = int8, initcond = '100');
CREATE AGGREGATE listed(anycompatible) (sfunc = array_append, stype = anycompatiblearray, initcond = '{}');
CREATE FUNCTION until_seven(int, int) RETURNS int LANGUAGE sql STRICT IMMUTABLE RETURN nullif($2, 7);
CREATE AGGREGATE last_until_seven(int) (sfunc = until_seven, stype = int);
SELECT k, string_agg(id::text, '-' ORDER BY id DESC), array_agg(DISTINCT id % 3), json_agg(n), count(*)
FROM t WHERE id < 10 GROUP BY k ORDER BY k;
SELECT string_agg(k, ''), tally(*), listed(k), rank(1) WITHIN GROUP (ORDER BY g) FROM t WHERE id < 0;
SELECT call, shown(query, 'Server Aggregates') IS NOT NULL AS is_the_servers,
	same(query), same(format('SELECT %s FROM t', call)) AS without_keys
FROM unnest(ARRAY[
	'string_agg(s, k ORDER BY n DESC, k NULLS FIRST, id)',
	'string_agg(DISTINCT s, '','' ORDER BY s DESC) FILTER (WHERE id % 3 > 0)',
	'array_agg(DISTINCT k)',
	'array_agg(ARRAY[id, g] ORDER BY id)',
	'jsonb_agg(ROW(k, n) ORDER BY id) FILTER (WHERE 1 / nullif(id % 2, 0) > 0)',
	'json_object_agg(''key'', s ORDER BY id)',
	'sum(DISTINCT x), sum(x ORDER BY id DESC)',
	'regr_count(n, g), total(n)',
	'tally(*), tally(*) FILTER (WHERE k = ''a'')',
	'percentile_disc(0.3) WITHIN GROUP (ORDER BY s), percentile_disc((SELECT 0.9)) WITHIN GROUP (ORDER BY s)',
	'dense_rank(''b'', 5) WITHIN GROUP (ORDER BY k, id)',
	'mode() WITHIN GROUP (ORDER BY s DESC), mode() WITHIN GROUP (ORDER BY k), count(DISTINCT k)'
]) AS call, format('SELECT g, count(*), %s FROM t GROUP BY g', call) AS query;

-- In one process a group takes its rows in the file's order, so floats agree to the bit.
SELECT same('SELECT g, string_agg(s, k), listed(n), last_until_seven(id % 11) FROM t GROUP BY g', 0),
	same('SELECT k, string_agg(s, k), listed(n) FROM t GROUP BY k', 0),
	same('SELECT k, mode() WITHIN GROUP (ORDER BY id::bit(3)) FROM t GROUP BY k', 0),
	same('SELECT id / 20, array_agg(n) FROM t GROUP BY 1', 0),
	same('SELECT g % 700, corr(x, id * id), covar_pop(x, id * id), regr_slope(n, x) FROM t GROUP BY 1', 0);

-- What is collected goes to disk, and workers take part.
SET work_mem = '64kB';
SELECT explained('SELECT k, string_agg(s, s) FROM t GROUP BY k', 'Spilled Rows')::int > 0 AS spilled;
RESET work_mem;
SET max_parallel_workers_per_gather = 2;
SELECT query, shown(query, 'Node Type'), shown(query, 'Custom Plan Provider') FROM unnest(ARRAY[
	'SELECT g, array_agg(s ORDER BY id) FROM t GROUP BY g',
	'SELECT k, corr(x, n) FROM t GROUP BY k',
	'SELECT k, g, count(*) FROM t GROUP BY CUBE (k, g)',
	'SELECT g FROM t EXCEPT SELECT id FROM t'
]) AS query;
SET max_parallel_workers_per_gather = 0;

-- Errors are the server's. The user needs the aggregate, and its owner the functions.
SELECT array_agg(array_fill(1, ARRAY[id])) FROM t;
CREATE ROLE regress_groups;
GRANT USAGE ON SCHEMA pushdown_grouping TO regress_groups;
GRANT SELECT ON t TO regress_groups;
REVOKE EXECUTE ON FUNCTION until_seven, tally() FROM PUBLIC;
SET ROLE regress_groups;
SELECT tally(*) FROM t;
SELECT last_until_seven(id) FROM t WHERE id < 7;
RESET ROLE;
ALTER AGGREGATE last_until_seven(int) OWNER TO regress_groups;
SELECT last_until_seven(id) FROM t;
DROP OWNED BY regress_groups;
DROP ROLE regress_groups;

-- Set operations, also nested, with casts, and beside tables that are not ours.
SELECT k FROM t WHERE id < 10 EXCEPT ALL VALUES ('a'), (NULL), ('z') ORDER BY 1;
SELECT query, shown(query, 'Pushed Set Operation'), same(query) FROM unnest(ARRAY[
	'SELECT k, g FROM t UNION SELECT s, id FROM t UNION ALL SELECT k, 1 FROM t UNION SELECT NULL, 2',
	'SELECT g, s FROM t WHERE id < 3000 INTERSECT SELECT g, s FROM t WHERE id > 1000',
	'SELECT k FROM t INTERSECT ALL SELECT k FROM t WHERE id % 5 > 0',
	'SELECT g FROM t EXCEPT SELECT id::bigint FROM heap_groups.t WHERE id % 3 = 0',
	'SELECT n, k FROM t EXCEPT ALL SELECT n, ''a'' FROM t WHERE id < 2000',
	'(SELECT g FROM t EXCEPT SELECT id FROM t WHERE id > 900) INTERSECT (SELECT x FROM t UNION SELECT g FROM t)',
	'SELECT g FROM t WHERE false EXCEPT SELECT g FROM t UNION SELECT 1'
]) AS query;

-- Rescans.
SELECT same('SELECT i, (SELECT count(*) FROM (SELECT g FROM t EXCEPT ALL SELECT id * i FROM t) AS e),
		(SELECT md5(string_agg(s, k ORDER BY id)) FROM t WHERE id > i GROUP BY ROLLUP (k) ORDER BY 1 LIMIT 1)
	FROM generate_series(1, 3) AS i');

-- Long numerics are equal keys whether they fit 128 bits or not, and however they are spelt.
SELECT put('long_keys.csv', string_agg(format(E'%1$s,%1$s\n', sign || whole || fraction || repeat('0', zeros)), ''))
FROM unnest('{"",-,+}'::text[]) AS sign, unnest('{0.,007.,123456789012345.}'::text[]) AS whole,
	unnest('{"",5,12345678901234567890,12345678901234567891,1234567890123456789012}'::text[]) AS fraction,
	unnest('{0,1,2,3,19,30,70}'::int[]) AS zeros;
CREATE FOREIGN TABLE long (free numeric, fixed numeric(36,20))
	SERVER simd_files OPTIONS (filename 'sf_test/long_keys.csv', format 'csv');
CREATE TABLE heap_groups.long (LIKE long);
DO $$BEGIN EXECUTE format('COPY heap_groups.long FROM %L (FORMAT csv)',
	current_setting('data_directory') || '/sf_test/long_keys.csv'); END$$;
SELECT same('SELECT trim_scale(free), count(*), sum(free), sum(fixed * fixed) FROM long GROUP BY free'),
	same('SELECT trim_scale(n) FROM (SELECT free AS n FROM long INTERSECT ALL SELECT fixed * 1.0 FROM long) AS i'),
	same('SELECT string_agg(free::text, fixed::text) FROM long', 0);

-- What is left to the server.
SELECT query, shown(query, 'Not Pushed') FROM unnest(ARRAY[
	'SELECT rank(g) WITHIN GROUP (ORDER BY id) FROM t GROUP BY g',
	'SELECT string_agg(k, random()::text) FROM t',
	'SELECT max(n * random()) FROM (SELECT count(*) AS n FROM t GROUP BY k) AS c',
	'SELECT g FROM t UNION SELECT id FROM t ORDER BY 1',
	'SELECT id::bit(8) FROM t INTERSECT SELECT g::bit(8) FROM t'
]) AS query;
SET simd_fdw.enable_aggregate_pushdown = off;
SELECT shown('SELECT g FROM t EXCEPT SELECT id FROM t', 'Pushed Set Operation'),
	shown('SELECT array_agg(g) FROM t GROUP BY CUBE (k)', 'Pushed Grouping Sets') AS sets;

SET client_min_messages = warning;
DROP SCHEMA pushdown_grouping, heap_groups CASCADE;
