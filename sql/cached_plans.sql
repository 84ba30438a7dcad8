-- Cached plans notice changes to code that a scan calls and that the planner does not see.
SET client_min_messages = warning;
CREATE SCHEMA cached;
SET search_path = cached, public;
\pset format unaligned
\pset tuples_only on

SELECT put('cached.csv', E'1\n2\n3\n'), put('cached_array.csv', E'{1}\n{2}\n{3}\n'),
	put('cached_row.csv', E'(1)\n(2)\n(3)\n'), put('cached_range.csv', E'"[1,1]"\n"[2,2]"\n"[3,3]"\n');
CREATE DOMAIN d AS int;
CREATE DOMAIN above_d AS d;
CREATE DOMAIN positive AS int CHECK (VALUE > 0);
CREATE TYPE row_of_d AS (a d);
CREATE TYPE row_of_int AS (a int);
CREATE TYPE range_of_d AS RANGE (subtype = d);
CREATE TABLE target (a int);
CREATE SEQUENCE numbers;
CREATE FUNCTION few() RETURNS bool LANGUAGE plpgsql AS 'BEGIN RETURN (SELECT count(*) < 2 FROM target); END';
CREATE FUNCTION counts() RETURNS bool LANGUAGE plpgsql AS $$BEGIN RETURN nextval('numbers') > 0; END$$;
CREATE FUNCTION harmless() RETURNS bool STABLE PARALLEL SAFE LANGUAGE plpgsql AS 'BEGIN RETURN true; END';
CREATE DOMAIN calls_harmless AS int CHECK (harmless());

-- Each change makes reading a column of the type call CHANGED().
CREATE TABLE cases (type text, file text, change text);
INSERT INTO cases VALUES
	('d', 'cached.csv', 'ALTER DOMAIN d ADD CHECK (CHANGED()) NOT VALID'),
	('above_d', 'cached.csv', 'ALTER DOMAIN d ADD CHECK (CHANGED()) NOT VALID'),
	('positive', 'cached.csv', 'ALTER DOMAIN positive ADD CHECK (CHANGED()) NOT VALID'),
	('d[]', 'cached_array.csv', 'ALTER DOMAIN d ADD CHECK (CHANGED()) NOT VALID'),
	('range_of_d', 'cached_range.csv', 'ALTER DOMAIN d ADD CHECK (CHANGED()) NOT VALID'),
	('row_of_d', 'cached_row.csv', 'ALTER DOMAIN d ADD CHECK (CHANGED()) NOT VALID'),
	('row_of_int', 'cached_row.csv', 'CREATE DOMAIN new AS int CHECK (CHANGED()); ALTER TYPE row_of_int DROP ATTRIBUTE a, ADD ATTRIBUTE b new'),
	('calls_harmless', 'cached.csv', $$CREATE OR REPLACE FUNCTION harmless() RETURNS bool LANGUAGE plpgsql AS 'BEGIN RETURN CHANGED(); END'$$);

-- Plans a statement over a column of the type, makes the change, runs the statement, and undoes all.
-- Says whether the plan had the marker before and after the change, and how the run ended.
CREATE FUNCTION replanned(type text, file text, statement text, change text, marker text,
	OUT before bool, OUT after bool, OUT result text) LANGUAGE plpgsql AS $$
DECLARE
	plan json;
BEGIN
	EXECUTE format($f$CREATE FOREIGN TABLE t (a %s) SERVER simd_files OPTIONS (filename 'sf_test/%s', format 'csv')$f$, type, file);
	EXECUTE 'PREPARE p AS ' || statement;
	EXECUTE 'EXPLAIN (FORMAT JSON) EXECUTE p' INTO plan;
	before := plan::text ~ marker;
	EXECUTE change;
	EXECUTE 'EXPLAIN (FORMAT JSON) EXECUTE p' INTO plan;
	after := plan::text ~ marker;
	result := left(outcome('EXECUTE p'), 5);
	DEALLOCATE p;
	RAISE SQLSTATE 'SF000';
EXCEPTION WHEN SQLSTATE 'SF000' THEN
END $$;

-- The third row's check must see the two rows before it, so the insert is no longer batched.
SELECT type, r.* FROM cases, replanned(type, file, 'INSERT INTO target SELECT 1 FROM t WHERE a::text <> $$$$',
	replace(change, 'CHANGED', 'few'), 'batch insert') r; -- gated column 2
SELECT * FROM replanned('int', 'cached.csv', 'INSERT INTO target SELECT a::positive FROM t',
	'ALTER DOMAIN positive ADD CHECK (few())', 'batch insert'); -- gated column 1

-- nextval() fails in parallel mode, even in the leader.
SELECT count(set_config(name, 'on', false)) FROM pg_settings WHERE name IN ('debug_parallel_query', 'force_parallel_mode');
SELECT replanned('d', 'cached.csv', 'TABLE t', 'ALTER DOMAIN d ADD CHECK (counts())', 'Gather');
SELECT type, r.* FROM cases, replanned(type, file, 'TABLE t', replace(change, 'CHANGED', 'counts'), 'Gather') r
WHERE type <> 'd';
SELECT count(set_config(name, 'off', false)) FROM pg_settings WHERE name IN ('debug_parallel_query', 'force_parallel_mode');

-- A plan that is parallel elsewhere runs without workers, wherever the unsafe scan is.
ALTER DOMAIN d ADD CHECK (counts());
CREATE FOREIGN TABLE unsafe (a d) SERVER simd_files OPTIONS (filename 'sf_test/cached.csv');
CREATE FOREIGN TABLE safe (a int) SERVER simd_files OPTIONS (filename 'sf_test/cached.csv');
CREATE TABLE heap WITH (parallel_workers = 2) AS SELECT generate_series(1, 1000) a;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SELECT source, outcome(query), explained(query, 'Workers Planned') AS planned, explained(query, 'Workers Launched') AS launched
FROM unnest(ARRAY['unsafe', '(SELECT (SELECT sum(a) FROM unsafe) AS a) s', '(WITH w AS MATERIALIZED (TABLE unsafe) TABLE w) s']) source,
	format('SELECT sum(a), (SELECT count(*) FROM heap) FROM %s', source) query;
SELECT explained('SELECT sum(a), (SELECT count(*) FROM heap) FROM safe', 'Workers Launched')::int > 0;

DROP SCHEMA cached CASCADE;
