-- Conditions inside the scan. test/pushdown compares their answers on random files.
CREATE SCHEMA pushdown_filters;
SET search_path = pushdown_filters, public;
SET timezone = 'UTC';
SET datestyle = 'ISO';

-- A plan's nodes and conditions, without what differs between machines and versions.
CREATE FUNCTION plan(query text, run bool DEFAULT false) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
	line text;
BEGIN
	FOR line IN EXECUTE format('EXPLAIN (COSTS OFF, TIMING OFF, SUMMARY OFF, ANALYZE %s) %s', run::text, query) LOOP
		IF line ~ 'Scan|Filter' THEN
			RETURN NEXT regexp_replace(line, ' \(actual.*', '');
		END IF;
	END LOOP;
END $$;

SELECT put('filters.csv', E'1,1.50,ab,2024-01-01 00:00\n2,NaN,abc,2024-01-01 06:00\n3,,,\n4,2e0,xab,2024-01-01 12:00\n5,-1,"",2024-01-01 18:00\n');
CREATE FOREIGN TABLE t (id int, n numeric(6,2), s varchar(5), at timestamptz)
	SERVER simd_files OPTIONS (filename 'sf_test/filters.csv', format 'csv');

-- What is pushed, and what is left to the executor.
SELECT plan($$SELECT id FROM t WHERE (n > 1 OR s LIKE 'a%') AND id % 2 = 0$$, true);
SELECT plan($$SELECT id FROM t WHERE id IN (2, 4)$$, true);
SELECT plan($$SELECT id FROM t WHERE id > 2 LIMIT 1$$, true);
SELECT plan($$SELECT id FROM t WHERE s < 'b' AND s LIKE 'a_' AND id = n AND s LIKE ANY ('{a%}')$$);
SET simd_fdw.enable_filter_pushdown = off;
SELECT plan($$SELECT id FROM t WHERE id IN (2, 4)$$, true);
RESET simd_fdw.enable_filter_pushdown;

-- Values that the fast parser declines, other types, and NULLs in lists.
SELECT id FROM t WHERE n > 1.505;
SELECT id FROM t WHERE id < 2.5 OR id = 5::bigint;
SELECT id FROM t WHERE id NOT IN (1, NULL);
SELECT id FROM t WHERE n <> ALL ('{}') AND s IS NULL;
SELECT id FROM t WHERE s LIKE '%ab' OR s = '';

-- A rescan sees new parameters, and a pattern that only the server can match.
SELECT p, ARRAY(SELECT id FROM t WHERE s LIKE p) FROM (VALUES ('a%'), ('_ab'), (NULL), ('%')) AS v (p);

-- An operand is evaluated only if a row reaches it.
SELECT id FROM t WHERE id > 9 AND n = 1 / (SELECT 0);
SELECT id FROM t WHERE id > 3 AND n > 5 AND n = 1 / (SELECT 0);
SELECT id FROM t WHERE id % 2 = 5 AND n = 1 / (SELECT 0);
SELECT id FROM t WHERE id = 1 OR id = (SELECT id FROM t) LIMIT 1;
SELECT id FROM t WHERE id = 1 OR id = (SELECT id FROM t);

-- A row that on_error drops reaches none.
SELECT put('dropped1.csv', E'1,x\n2,2\n'), put('dropped2.csv', E'1,y\n3,3\n');
CREATE FOREIGN TABLE dropped (id int, n int) SERVER simd_files
	OPTIONS (filename 'sf_test/dropped?.csv', format 'csv', on_error 'ignore', log_verbosity 'silent');
SELECT id FROM dropped WHERE id = 1 AND n = 1 / (SELECT 0);
SELECT id FROM dropped WHERE id > 1 OR id > 1 / (SELECT 0);
SELECT sum(id) FROM dropped WHERE id > 1 OR id > 1 / (SELECT 0);
DROP FOREIGN TABLE dropped;

-- Rows that were filtered ahead are filtered again when the zone changes.
BEGIN;
DECLARE c CURSOR FOR SELECT id FROM t WHERE at < '2024-01-01 03:00+00';
FETCH 1 FROM c;
SET LOCAL timezone = 'Asia/Tokyo';
FETCH ALL FROM c;
COMMIT;

-- A bad value is an error only once its row is reached.
SELECT put('filters_bad.csv', E'1,1\n2,x\n3,3\ny,4\n5,5\n');
CREATE FOREIGN TABLE bad (a int, b int)
	SERVER simd_files OPTIONS (filename 'sf_test/filters_bad.csv', format 'csv');
SELECT * FROM bad WHERE a IN (1, 3) LIMIT 2;
SELECT * FROM bad WHERE a IN (1, 3);

-- The rows that are skipped do not depend on the filter.
ALTER FOREIGN TABLE bad OPTIONS (on_error 'ignore');
SELECT a FROM bad WHERE a = 5;
ALTER FOREIGN TABLE bad OPTIONS (SET on_error 'set_null');
SELECT * FROM bad WHERE a IS NULL OR b IS NULL;

-- A volatile default is evaluated for rows that fail too.
CREATE SEQUENCE numbers;
SELECT put('filters_default.csv', E'1,D\nD,D\n3,D\n');
CREATE FOREIGN TABLE defaults (a int DEFAULT 7, b int DEFAULT nextval('numbers'))
	SERVER simd_files OPTIONS (filename 'sf_test/filters_default.csv', format 'csv', default 'D');
SELECT * FROM defaults WHERE a > 2;

-- No condition overtakes a volatile one, nor a security barrier's unless it is leakproof.
CREATE FUNCTION noisy(int) RETURNS bool LANGUAGE plpgsql COST 0.1
	AS $$ BEGIN RAISE NOTICE 'saw %', $1; RETURN true; END $$;
SELECT plan($$SELECT id FROM t WHERE noisy(id) AND id = 1$$);
CREATE VIEW even WITH (security_barrier) AS SELECT * FROM t WHERE id % 2 = 0;
SELECT plan($$SELECT id FROM even WHERE n > 1 AND id > 2$$);
CREATE VIEW late WITH (security_barrier) AS SELECT * FROM t WHERE id > 3;
SELECT id FROM late WHERE noisy(id);

-- Nor is an operand computed for a hidden row, which would tell that there is one.
CREATE VIEW large WITH (security_barrier) AS SELECT * FROM t WHERE n > 5;
PREPARE in_even (int, int) AS SELECT id FROM even WHERE id = $1 AND id > 1 + 1 / $2;
PREPARE in_large (int, int) AS SELECT id FROM large WHERE id = $1 AND id > 1 + 1 / $2;
SET plan_cache_mode = force_generic_plan;
EXECUTE in_even (3, 0);
EXECUTE in_large (4, 0);
RESET plan_cache_mode;

-- Metadata columns can be tested, and binary fields cannot.
ALTER FOREIGN TABLE t ADD line bigint OPTIONS (metadata 'line_number'),
	ADD file text OPTIONS (metadata 'filename');
SELECT plan($$SELECT id FROM t WHERE line = 2 OR file LIKE '%.tsv'$$);
SELECT id FROM t WHERE line = 2 OR file LIKE '%.tsv';
CREATE FOREIGN TABLE packed (a int) SERVER simd_files OPTIONS (filename 'sf_test/none', format 'binary');
SELECT plan($$SELECT * FROM packed WHERE a = 1$$);

SET client_min_messages = warning;
DROP SCHEMA pushdown_filters CASCADE;
