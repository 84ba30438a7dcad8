-- The column cache. test/cache has the random queries, and t/cache.pl all that needs processes.
SET simd_fdw.chunk_size = 4096;
SET max_parallel_workers_per_gather = 0;
SET timezone = 'UTC';
SET datestyle = 'ISO, MDY';
CALL shell('mkdir cached');
COPY (SELECT n, 'kind ' || n % 5, (n % 1000) / 4.0::numeric(4,1), n / 8.0::float8,
		timestamp '2024-03-01' + n * interval '1 minute', CASE WHEN n % 7 > 0 THEN md5(n::text) END,
		jsonb_build_object('k', n % 3)
	FROM generate_series(1, 10000) n) TO PROGRAM 'cat > sf_test/cached/plain.csv' (FORMAT csv);
CALL shell('gzip -c cached/plain.csv > cached/packed.gz; cp cached/packed.gz cached/log1; cp cached/packed.gz cached/log2');
SELECT put('cached/bad.csv', E'1,2\n2,"1,5"\n3,4\n'), put('cached/short.csv', E'1,2\n2\n3,x\n4,5\n'),
	put('cached/odd.csv', E'1.5,-0,03/04/2024\n9000000000000000000,NaN,2024-01-02\n0.00001,1e300,infinity\nNaN,0.1,\n123456789012345678901234567890.5,,epoch\n');
CALL shell('seq 10000 19999 | sed "s/.*/&,&/" > cached/twins.csv');
SELECT pg_sleep(0.3);

CREATE SERVER caching FOREIGN DATA WRAPPER simd_fdw OPTIONS (cache 'true');
CREATE FOREIGN TABLE plain (n int, kind text, price numeric, ratio float8, at timestamptz, hash text, doc jsonb,
	line int OPTIONS (metadata 'line_number')) SERVER caching OPTIONS (filename 'sf_test/cached/plain.csv', format 'csv');
CREATE FOREIGN TABLE packed (n int, kind text, price numeric, ratio float8, at timestamptz, hash text, doc jsonb)
	SERVER simd_files OPTIONS (filename 'sf_test/cached/packed.gz', format 'csv', cache 'true');
CREATE VIEW cached AS SELECT foreign_table, filename, string_agg(column_name, ' ' ORDER BY column_name) AS columns
	FROM simd_fdw_cache() GROUP BY 1, 2 ORDER BY foreign_table::text, 2;

-- What one run of a query does.
CREATE FUNCTION work(query text, OUT read bool, OUT skipped bool, OUT parsed bool, OUT converted int, OUT unpacked int)
	LANGUAGE plpgsql AS $$
DECLARE
	scan jsonb;
BEGIN
	EXECUTE 'EXPLAIN (ANALYZE, VERBOSE, FORMAT JSON) ' || query INTO scan;
	scan := jsonb_path_query_first(scan, 'strict $.** ? (exists(@."Foreign File"))');
	SELECT scan->'Cache Blocks Read' > '0', scan->'Cache Blocks Skipped' > '0', scan->'Cache Blocks Parsed' > '0',
		scan->'Converted Fields', scan->'Cache Values Read' INTO read, skipped, parsed, converted, unpacked;
END $$;

-- A filter does not keep a column from being cached whole, and one more column is parsed alone.
SELECT * FROM work('SELECT sum(price) FROM plain WHERE n % 100 = 0');
SELECT * FROM work('SELECT sum(price) FROM plain WHERE n % 100 = 0');
SELECT * FROM work('SELECT sum(price), count(hash) FROM plain');
SELECT * FROM work('SELECT count(*) FROM plain');
TABLE cached;
SELECT * FROM work('SELECT max(kind) FROM packed WHERE n BETWEEN 5000 AND 5009');
SELECT * FROM work('SELECT max(kind) FROM packed WHERE n BETWEEN 5000 AND 5009');
SELECT explained('SELECT n FROM packed', 'Plan Rows', 'COSTS');
SELECT explained('SELECT n FROM packed', 'Total Cost', 'COSTS')::numeric
	< explained('SELECT ratio FROM packed', 'Total Cost', 'COSTS')::numeric AS is_cheaper;

-- The same rows with the cache off, cold and warm, and with workers.
CREATE VIEW digests AS SELECT (SELECT md5(string_agg(p::text, '' ORDER BY n)) FROM plain p) AS plain,
	(SELECT md5(string_agg(p::text, '' ORDER BY n)) FROM packed p) AS packed;
SET simd_fdw.enable_cache = off;
TABLE digests;
SELECT * FROM work('SELECT sum(n) FROM plain');
RESET simd_fdw.enable_cache;
TABLE digests;
TABLE digests;
SELECT * FROM work('TABLE packed');
SELECT count(*) FROM packed WHERE doc->>'k' = '1';
SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 0;
SET min_parallel_table_scan_size = 0;
SELECT simd_fdw_clear_cache('plain');
SELECT explained('SELECT sum(n) FROM packed', 'Workers Planned');
SELECT * FROM work('SELECT sum(n) FROM plain');
SELECT (SELECT sum(n + line) FROM plain), (SELECT sum(n) FROM packed);
SET max_parallel_workers_per_gather = 0;

-- A cursor outlasts the blocks that it was to read, and the zone that they were converted in.
BEGIN;
DECLARE c CURSOR FOR SELECT n, at, hash FROM packed WHERE n % 2500 IN (1, 2);
FETCH 1 FROM c;
SET LOCAL timezone = 'Asia/Tokyo';
FETCH 2 FROM c;
SELECT simd_fdw_clear_cache('packed');
FETCH ALL FROM c;
COMMIT;

-- A row is never made of a cached column and of text that has been overwritten since.
CREATE FOREIGN TABLE twins (a int, b int) SERVER caching OPTIONS (filename 'sf_test/cached/twins.csv', format 'csv');
SELECT sum(a) FROM twins;
BEGIN;
DECLARE c CURSOR FOR SELECT * FROM twins WHERE a % 5000 = 0;
FETCH 1 FROM c;
CALL shell('printf 50000,50000 | dd of=cached/twins.csv bs=1 seek=60000 conv=notrunc 2> /dev/null');
FETCH ALL FROM c;
COMMIT;

-- Values that the fast path declines follow the session's settings, and their errors are the same.
CREATE FOREIGN TABLE odd (a numeric, b float8, c date) SERVER caching OPTIONS (filename 'sf_test/cached/odd.csv', format 'csv');
SET client_min_messages = error;
TABLE odd;
SELECT * FROM work('TABLE odd');
TABLE odd;
SET datestyle = 'ISO, DMY';
SELECT c FROM odd LIMIT 1;
RESET client_min_messages;
CREATE FOREIGN TABLE bad (a int, b numeric) SERVER caching OPTIONS (filename 'sf_test/cached/bad.csv', format 'csv');
TABLE bad;
SELECT * FROM bad WHERE a <> 2;
SELECT * FROM work('SELECT * FROM bad WHERE a <> 2');
TABLE bad;
CREATE TABLE few (a int CHECK (a < 3));
INSERT INTO few SELECT a FROM bad;
CREATE FOREIGN TABLE short (a int, b int) SERVER caching
	OPTIONS (filename 'sf_test/cached/short.csv', format 'csv', on_error 'ignore', log_verbosity 'verbose');
SELECT sum(a) FROM short;
SELECT sum(a) FROM short;

-- Files of a pattern are cached as they are met, and forgotten when they are gone or changed.
CREATE FOREIGN TABLE logs (n int) SERVER caching OPTIONS (filename 'sf_test/cached/log*', format 'csv', ignore_extra_fields 'true');
SELECT sum(n) FROM logs;
CALL shell('rm cached/log1; echo 7 > cached/log2; echo 5 > cached/log3');
SELECT sum(n) FROM logs;
SELECT pg_sleep(0.3);
SELECT sum(n) FROM logs;
SELECT filename, column_name FROM simd_fdw_cache() WHERE foreign_table = 'logs'::regclass ORDER BY 1;

-- A table's own option comes before its server's.
SELECT simd_fdw_clear_cache('logs');
ALTER FOREIGN TABLE logs OPTIONS (cache 'false');
SELECT * FROM work('SELECT sum(n) FROM logs');

-- Privileges.
CREATE ROLE regress_cache_reader;
CREATE SCHEMA closed;
ALTER FOREIGN TABLE odd SET SCHEMA closed;
GRANT SELECT ON bad, closed.odd, cached TO regress_cache_reader;
SET ROLE regress_cache_reader;
TABLE cached;
SELECT simd_fdw_clear_cache('bad');
RESET ROLE;
SELECT simd_fdw_clear_cache('few');

SET client_min_messages = warning;
DROP VIEW cached, digests;
DROP FUNCTION work;
DROP TABLE few;
DROP FOREIGN TABLE packed;
DROP SERVER caching CASCADE;
DROP SCHEMA closed;
DROP ROLE regress_cache_reader;
SELECT count(*) FROM pg_ls_dir('base/pgsql_tmp/pgsql_tmp_simd_fdw') name
	WHERE name LIKE (SELECT oid FROM pg_database WHERE datname = current_database()) || '.%';
