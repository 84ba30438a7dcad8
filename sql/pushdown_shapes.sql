-- Unusual and oversized expressions, in every place that takes one. What a table runs, we run.
CREATE SCHEMA pushdown_shapes;
SET search_path = pushdown_shapes, public;
SET max_parallel_workers_per_gather = 0;
SET jit = off;

CREATE TYPE mood AS ENUM ('sad', 'glad');
SELECT put('shapes.tsv', string_agg(format(E'%s\t{%s,%s}\t%s\t10.0.0.%s\n', i, i % 3, i % 5,
	(enum_range(NULL::mood))[1 + i % 2], i % 7), '' ORDER BY i)) FROM generate_series(1, 200) AS i;
CREATE FOREIGN TABLE t (id int, tags int[], m mood, ip inet) SERVER simd_files OPTIONS (filename 'sf_test/shapes.tsv');
CREATE TABLE heap AS TABLE t;
ANALYZE t;

-- A query's rows or its error, with a table in the place of @.
CREATE FUNCTION answer(query text, source text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	rows text;
BEGIN
	EXECUTE format('SELECT md5(string_agg(q::text, '';'' ORDER BY q::text)) FROM (%s) AS q',
		replace(query, '@', source)) INTO rows;
	RETURN rows;
EXCEPTION WHEN OTHERS THEN
	RETURN SQLERRM;
END $$;
CREATE FUNCTION fault_of(query text) RETURNS text LANGUAGE sql BEGIN ATOMIC
	SELECT CASE WHEN theirs !~ '^[0-9a-f]{32}$' THEN 'on a table: ' || theirs WHEN ours IS DISTINCT FROM theirs THEN ours END
	FROM answer(query, 't') AS ours, answer(query, 'heap') AS theirs;
END;

-- # stands for a boolean expression.
CREATE TABLE places AS SELECT unnest(ARRAY[
	'SELECT id FROM @ WHERE #',
	'SELECT #, id + 1 FROM @',
	'SELECT count(*) FILTER (WHERE #) FROM @',
	'SELECT #, count(*) FROM @ GROUP BY 1',
	'SELECT DISTINCT # FROM @',
	'SELECT string_agg((#)::text, '''' ORDER BY id) FROM @',
	'SELECT id FROM @ ORDER BY #, id LIMIT 3',
	'SELECT count(*) FROM @ JOIN (SELECT id AS k FROM @) AS u ON k = id AND (#) <> (k > 9)',
	'SELECT count(k) FROM @ LEFT JOIN (SELECT id AS k FROM @) AS u ON k = id + (#)::int AND #',
	'SELECT v, count(*) FROM (SELECT # AS v FROM @ UNION ALL SELECT true FROM @) AS u GROUP BY v']) AS place;

-- The planner looks up the statistics of an array to cost these.
SELECT place, expression, fault FROM places, unnest(ARRAY['1 = ANY (tags)', 'id <> ALL (tags || id)',
	'tags::text[] = ''{1,1}''', 'tags[1] IN (id, 2)', '(id, tags) < (9, ''{1}'')', 'tags && ARRAY[id]']) AS expression,
	fault_of(replace(place, '#', expression)) AS fault WHERE fault IS NOT NULL;
SELECT explained('SELECT count(*) FILTER (WHERE 1 = ANY (tags)) FROM t', 'Pushed Aggregates');

-- Aggregates that fold with one function are pushed only if that is known to be an ordinary one.
SELECT call, explained(query, 'Pushed Aggregates') IS NOT NULL AS pushed, fault_of(replace(query, ' t ', ' @ ')) AS fault
FROM unnest(ARRAY['range_intersect_agg(int4range(id, 900))', 'range_intersect_agg(int4multirange(int4range(id, 900)))',
	'max(tags)', 'min(m)', 'max(ip)', 'bit_xor(id)', 'bit_or(id::bit(9))', 'sum(id::money)']) AS call,
	format('SELECT %s FROM t GROUP BY id %% 2', call) AS query;

-- Deep expressions, and those whose parts would be compiled many times over.
CREATE TABLE large (name, expression) AS VALUES
	('sum', 'id' || repeat(' + id', 1500) || ' > 9000'),
	('CASE', repeat('CASE WHEN id > 1 THEN ', 700) || 'id > 5' || repeat(' END', 700)),
	('COALESCE', repeat('coalesce(nullif(id, 3), ', 700) || '9' || repeat(')', 700) || ' > 5'),
	('NULLIF', repeat('nullif(', 40) || 'id' || repeat(', 3)', 40) || ' > 5'),
	('simple CASE', repeat('CASE ', 40) || 'id' || repeat(' WHEN 1 THEN 2 WHEN 2 THEN 1 END', 40) || ' = 1');
SELECT place, name, fault FROM places, large, fault_of(replace(place, '#', expression)) AS fault WHERE fault IS NOT NULL;
SELECT explained('SELECT id FROM t WHERE ' || expression, 'Not Pushed') FROM large WHERE name = 'sum';

-- Kernels take no more stack than the server does.
SET max_stack_depth = '200kB';
SELECT name, explained('SELECT id FROM t WHERE ' || expression, 'Pushed Filter') IS NOT NULL AS pushed
FROM (VALUES ('sum', 'id' || repeat(' + id', 120) || ' > 9000'),
	('CASE', repeat('CASE WHEN id > 1 THEN ', 70) || 'id > 5' || repeat(' END', 70))) AS deep (name, expression);
RESET max_stack_depth;

SET client_min_messages = warning;
DROP SCHEMA pushdown_shapes CASCADE;
