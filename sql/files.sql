-- Patterns, metadata columns, and skipping whole files.
CREATE SCHEMA files;
SET search_path = files, public;
\pset null ∅
CALL shell('mkdir -p set/year=2023/city=K%C3%B6ln set/year=2024/year=2025 set/year=__HIVE_DEFAULT_PARTITION__ set/_tmp set/dir.csv && ln -s year=2024 set/link');
SELECT count(put('set/' || name, content)) FROM (VALUES
	('b.csv', E'n\n3\n'), ('a.csv', E'\uFEFFn\r\n1\r\n"2"'), ('B.csv', E'n\n0\n'), ('empty.csv', ''), ('.hidden.csv', E'n\n-1\n'),
	('_SUCCESS.csv', E'n\n-2\n'), ('_tmp/x.csv', E'n\n-3\n'), ('[a].txt', E'n\n9\n'), ('a.txt', E'n\n8\n'),
	('year=2023/city=K%C3%B6ln/p.csv', E'n\n4\n5\n'), ('year=2024/p.csv', E'n\n6\n'), ('year=2024/year=2025/p.csv', E'n\nbad\n'),
	('year=__HIVE_DEFAULT_PARTITION__/p.csv', E'n\n7\n')) f (name, content);

CREATE FUNCTION read_all(pattern text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	result text;
BEGIN
	EXECUTE format($f$CREATE FOREIGN TABLE t (n text) SERVER simd_files OPTIONS (filename %L, format 'csv', header 'match')$f$, 'sf_test/set/' || pattern);
	SELECT string_agg(n, ' ') INTO result FROM t;
	DROP FOREIGN TABLE t;
	RETURN result;
EXCEPTION WHEN OTHERS THEN
	RETURN SQLSTATE || ' ' || SQLERRM;
END $$;
SELECT pattern, read_all(pattern) FROM unnest(ARRAY['*.csv', '?.csv', '[ab].csv', '[!a].csv', '{b,a,{a,B}}.csv', '_*.csv', '.h*',
	'*/p.csv', '**/p.csv', '**/**/p.csv', 'year=2024/**', '_tmp/*', '[a].txt', '[aa].txt', '\[a\].tx?', '*.json', '{a', 'none.csv', 'dir.csv']) pattern;

-- Wildcards take whole characters in any locale, and bytes in a name that is not valid.
CALL shell($$mkdir set/letters && cd set/letters && printf 'n\n1\n' > é && printf 'n\n2\n' > "$(printf '\351')"$$);
SELECT read_all('letters/?') AS one, read_all('letters/[aé]') AS set, read_all('letters/*') AS any;

CREATE FOREIGN TABLE nothing (n int) SERVER simd_files OPTIONS (filename 'sf_test/set/*.json', allow_no_files 'true');
SELECT count(*) FROM nothing;
ANALYZE nothing;

CREATE FOREIGN TABLE hive (
	file text OPTIONS (metadata 'filename'),
	n int,
	line bigint OPTIONS (metadata 'line_number'),
	year int OPTIONS (metadata 'partition'),
	town text OPTIONS (metadata 'partition', header_name 'city')
) SERVER simd_files OPTIONS (filename 'sf_test/set/**/p.csv', format 'csv', header 'true');
SELECT replace(file, current_setting('data_directory'), '') AS file, line, year, town FROM hive;
SELECT year, count(*) FROM hive GROUP BY 1 ORDER BY 1;

-- The file with the bad value is not read.
SELECT n FROM hive WHERE year < 2025 AND n % 2 = 0;
SELECT n FROM hive WHERE file NOT LIKE '%2025%';
SELECT query, explained(query, 'Files Read') AS read, explained(query, 'Files Skipped') AS skipped
FROM unnest(ARRAY['SELECT n FROM hive WHERE year IS NULL', 'SELECT sum(n) FROM hive WHERE year = (SELECT 2023)',
	'SELECT line FROM hive WHERE year = 2023 OR line = 1']) query;
SET plan_cache_mode = force_generic_plan;
PREPARE of_year(int) AS SELECT n FROM hive WHERE year = $1;
EXECUTE of_year(2024);
SELECT explained('EXECUTE of_year(2024)', 'File Filter');
SELECT y, (SELECT sum(n) FROM hive WHERE year = y) FROM generate_series(2022, 2024) y;
SELECT explained('SELECT (SELECT sum(n) FROM hive WHERE year = y) FROM generate_series(2022, 2024) y', 'Files Read');

-- A partition value is a value like any other.
ALTER FOREIGN TABLE hive ALTER town TYPE int;
\set VERBOSITY terse
SELECT count(*) FROM hive WHERE town = 1;
ALTER FOREIGN TABLE hive OPTIONS (on_error 'set_null');
SELECT count(*) FROM hive WHERE town IS NULL;
\set VERBOSITY default

-- So are a path and a line number: under on_error 'ignore', one that does not fit drops its row.
CALL shell('seq 12 > twelve');
CREATE FOREIGN TABLE narrow (n int, line varchar(1) OPTIONS (metadata 'line_number'))
	SERVER simd_files OPTIONS (filename 'sf_test/twelve', on_error 'ignore', log_verbosity 'silent');
SELECT (SELECT count(*) FROM narrow) AS rows, (SELECT count(line) FROM narrow) AS lines, (SELECT count(*) FROM simd_fdw_rejects('narrow')) AS rejects;
ALTER FOREIGN TABLE narrow ALTER line OPTIONS (SET metadata 'filename');
SELECT count(*) FROM narrow WHERE line = 'x';

-- Only a lost+found may be unreadable.
CALL shell('mkdir -p disk/lost+found disk/private && echo 1 > disk/a.csv && chmod 0 disk/lost+found');
CREATE FOREIGN TABLE disk (n int) SERVER simd_files OPTIONS (filename 'sf_test/disk/{**/*.csv,*/a.csv}');
TABLE disk;
CALL shell('chmod 0 disk/private');
SELECT outcome('TABLE disk');
CALL shell('chmod 700 disk/*/');

-- The limits on braces, and patterns that are merely long.
SELECT name, read_all(pattern) FROM (VALUES
	('100 deep', repeat('{', 100) || 'b' || repeat('}', 100) || '.csv'),
	('101 deep', repeat('{', 101) || 'b' || repeat('}', 101) || '.csv'),
	('30000 deep', repeat('{', 30000) || 'b' || repeat('}', 30000) || '.csv'),
	('30000 in a row', repeat('{b}', 30000)),
	('2^17 expansions', repeat('{a,b}', 17)),
	('1000 choices', '{' || repeat('{x,y},', 1000) || 'b}.csv'),
	('many **', repeat('**/', 1000) || 'b.csv'),
	('many folders', repeat('a/', 30000) || '*')) p (name, pattern);

-- A file's size and time, in a listing and as columns that skip files.
CALL shell($$mkdir dated && echo 1 > dated/old && printf '22\nbad\n' > dated/new && mkfifo pipe &&
	touch -d '2020-01-02 03:04:05.678 UTC' dated/old && touch -d '2024-05-06 UTC' dated/new$$);
CREATE FOREIGN TABLE dated (n int, modified timestamptz OPTIONS (metadata 'modified'), size bigint OPTIONS (metadata 'size'))
	SERVER simd_files OPTIONS (filename 'sf_test/dated/*');
SET timezone = 'Asia/Kolkata';
SET datestyle = 'SQL, DMY';
SELECT regexp_replace(filename, '.*/', '') AS name, size, modified FROM simd_fdw_files('dated');
SELECT * FROM dated WHERE modified < '2021-01-01';
SELECT explained('SELECT n FROM dated WHERE size < 3', 'Files Skipped');
RESET timezone;
RESET datestyle;

-- The rejects of one file are found without reading the others.
SELECT put('dated/broken', E'"open\n');
ALTER FOREIGN TABLE dated OPTIONS (ADD format 'csv');
SELECT line_number, record FROM simd_fdw_files('dated') f, simd_fdw_rejects('dated', f.filename) WHERE f.filename LIKE '%/new';
SELECT outcome($$SELECT simd_fdw_rejects('dated')$$);
SELECT outcome($$SELECT simd_fdw_rejects('dated', 'sf_test/twelve')$$);
ALTER FOREIGN TABLE dated OPTIONS (SET filename 'sf_test/pipe');
SELECT size, modified FROM simd_fdw_files('dated');
ALTER FOREIGN TABLE dated OPTIONS (SET filename 'sf_test/none');
SELECT count(*) FROM simd_fdw_files('dated');

-- Estimates and ANALYZE cover the whole set.
CALL shell('mkdir lots && for i in $(seq 100 149); do seq 1000 1999 > lots/$i; done');
CREATE FOREIGN TABLE lots (n int) SERVER simd_files OPTIONS (filename 'sf_test/lots/*');
SELECT explained('TABLE lots', 'Plan Rows', 'COSTS') AS planned, explained('TABLE lots', 'Files', 'COSTS') AS files;
ANALYZE lots;
SELECT reltuples FROM pg_class WHERE oid = 'lots'::regclass;

-- Too many open scans are blamed on the setting that limits them.
DO $$
DECLARE
	hint text;
BEGIN
	FOR i IN 1..current_setting('max_files_per_process')::int LOOP
		EXECUTE format('DECLARE c%s CURSOR FOR TABLE lots', i);
		EXECUTE format('MOVE 1 IN c%s', i);
	END LOOP;
EXCEPTION WHEN insufficient_resources THEN
	GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
	RAISE NOTICE '%', hint;
END $$;

-- The pattern is expanded once; a file that then vanishes is an error.
BEGIN;
DECLARE c CURSOR FOR TABLE lots;
FETCH 1 FROM c;
CALL shell('rm lots/101');
\set VERBOSITY terse
MOVE ALL IN c;
ROLLBACK;

SET client_min_messages = warning;
DROP SCHEMA files CASCADE;
