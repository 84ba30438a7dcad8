-- A server with a directory: USAGE is enough, and nothing outside it can be read or learnt.
CREATE SCHEMA directory;
SET search_path = directory, public;
CREATE ROLE regress_sf_team;
CREATE ROLE regress_sf_guest;
GRANT ALL ON SCHEMA directory TO PUBLIC;
\pset format unaligned
\pset tuples_only
CALL shell($$mkdir -p team/sub team/links team/year=2024 beside && echo 1 > team/a.csv && echo 2 > team/sub/b.csv &&
	echo 3 > team/year=2024/c.csv && echo 666 > beside/secret.csv && cd team/links &&
	ln -s ../a.csv inside && ln -s ../../beside/secret.csv out && ln -s ../../beside/none.csv dangling &&
	ln -s "$PWD/../../beside/secret.csv" absolute && ln -s ../../beside folder$$);
CREATE SERVER team FOREIGN DATA WRAPPER simd_fdw OPTIONS (directory 'sf_test/team');
GRANT USAGE ON FOREIGN SERVER team, simd_files TO regress_sf_team;
GRANT USAGE ON FOREIGN DATA WRAPPER simd_fdw TO regress_sf_team;
SELECT outcome($$CREATE SERVER s FOREIGN DATA WRAPPER simd_fdw OPTIONS (directory '')$$);

-- What planning, ANALYZE, a listing and a scan each make of a path.
CREATE FUNCTION try_path(path text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	rows text;
BEGIN
	EXECUTE format('ALTER FOREIGN TABLE t OPTIONS (SET path %L)', path);
	IF outcome('TABLE t') = 'ok' THEN
		SELECT string_agg(n::text, ' ') INTO rows FROM t;
	END IF;
	RETURN concat_ws(' ', 'size', coalesce(explained('TABLE t', 'Foreign File Size', 'COSTS'), 'unknown'),
		left(outcome('ANALYZE t'), 5), left(outcome($q$SELECT simd_fdw_files('t')$q$), 5), coalesce(rows, left(outcome('TABLE t'), 5)));
END $$;

SET ROLE regress_sf_team;
SELECT outcome($$CREATE SERVER s FOREIGN DATA WRAPPER simd_fdw OPTIONS (directory '/')$$);
CREATE FOREIGN TABLE t (n int) SERVER team OPTIONS (path 'a.csv');
SELECT path, try_path(path) FROM unnest(ARRAY['a.csv', '**/*.csv', '{a,sub/b}.csv', 'sub/../a.csv', 'links/inside', 'none.csv']) path;

-- The answer is the same whether or not the file outside exists.
SELECT path, try_path(path) FROM unnest(ARRAY['../beside/secret.csv', '../beside/none.csv', '../beside/*', '../none/*',
	'../team/a.csv', '{a.csv,../beside/secret.csv}', '{a.csv,../beside/none.csv}', '.{.,}/beside/secret.csv', '*/../../beside/secret.csv',
	'links/out', 'links/dangling', 'links/absolute', 'links/o*', 'links/d*', 'links/folder/secret.csv', 'links/folder/*']) path;
RESET ROLE;
SELECT current_setting('data_directory') AS data \gset
SET ROLE regress_sf_team;
SELECT try_path(:'data' || '/sf_test/beside/secret.csv');
ALTER FOREIGN TABLE t OPTIONS (SET path 'links/out');
TABLE t;

-- Metadata, rejects and loads name a file by its full path.
CREATE FOREIGN TABLE parts (n int, year int OPTIONS (metadata 'partition'), file text OPTIONS (metadata 'filename'))
	SERVER team OPTIONS (path 'year=*/*.csv');
SELECT n, year, replace(file, :'data', '') FROM parts;
SELECT count(*) FROM simd_fdw_files('parts') f, simd_fdw_rejects('parts', f.filename);
SELECT outcome($$SELECT simd_fdw_rejects('parts', '../beside/secret.csv')$$);
CREATE TABLE loaded (n int);
SELECT replace(filename, :'data', ''), rows_loaded FROM simd_fdw_load('parts', 'loaded');
SELECT outcome($$SELECT simd_fdw_load('t', 'loaded')$$);

-- Workers are confined too.
ALTER FOREIGN TABLE t OPTIONS (SET path '**/*.csv');
BEGIN;
SET LOCAL parallel_setup_cost = 0;
SET LOCAL parallel_tuple_cost = 0;
SET LOCAL min_parallel_table_scan_size = 0;
SET LOCAL parallel_leader_participation = off;
SELECT sum(n) FROM t;
COMMIT;

-- A link that is swapped in after the files were listed.
BEGIN;
DECLARE c CURSOR FOR TABLE t;
FETCH 1 FROM c;
RESET ROLE;
CALL shell('mv team/sub team/_sub && ln -s ../beside team/sub && cp beside/secret.csv beside/b.csv');
\set VERBOSITY terse
FETCH ALL FROM c;
\set VERBOSITY default
ROLLBACK;

-- The table cannot be pointed elsewhere.
ALTER FOREIGN TABLE t OPTIONS (SET path 'a.csv');
SELECT outcome($$ALTER FOREIGN TABLE t OPTIONS (DROP path, ADD filename 'sf_test/beside/secret.csv')$$);
SELECT outcome($$ALTER FOREIGN TABLE t OPTIONS (DROP path, ADD program 'echo 1')$$);
CREATE FOREIGN TABLE unconfined (n int) SERVER simd_files OPTIONS (path 'sf_test/beside/secret.csv');
SELECT outcome('TABLE unconfined');
GRANT SELECT ON t TO regress_sf_guest;
RESET ROLE;
SELECT outcome($$ALTER FOREIGN TABLE t OPTIONS (ADD filename 'f')$$);
CREATE FOREIGN TABLE by_name (n int) SERVER team OPTIONS (filename 'sf_test/beside/secret.csv');
CREATE FOREIGN TABLE by_program (n int) SERVER team OPTIONS (program 'echo 1');
SELECT outcome('TABLE by_name'), outcome('TABLE by_program');

-- Nor can the server, even by its owner.
ALTER SERVER team OWNER TO regress_sf_team;
SET ROLE regress_sf_team;
SELECT outcome($$ALTER SERVER team OPTIONS (SET directory 'sf_test/beside')$$);
BEGIN;
ALTER SERVER team OPTIONS (DROP directory);
SELECT outcome('TABLE t');
ROLLBACK;
RESET ROLE;
ALTER SERVER team OWNER TO CURRENT_USER;
GRANT USAGE ON FOREIGN SERVER team TO regress_sf_team;

-- A reader needs only SELECT, for as long as the table's owner has USAGE.
SET ROLE regress_sf_guest;
PREPARE cached AS TABLE t;
EXECUTE cached;
RESET ROLE;
REVOKE USAGE ON FOREIGN SERVER team FROM regress_sf_team;
SET ROLE regress_sf_guest;
EXECUTE cached;
SELECT outcome($$SELECT simd_fdw_files('t')$$), outcome($$SELECT simd_fdw_files('parts')$$);
RESET ROLE;

SET client_min_messages = warning;
DROP SCHEMA directory CASCADE;
DROP SERVER team;
DROP OWNED BY regress_sf_team, regress_sf_guest;
DROP ROLE regress_sf_team, regress_sf_guest;
