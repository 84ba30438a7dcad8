-- Parallel scans: when the planner picks them, and that they give a serial scan's rows.
CREATE SCHEMA par;
SET search_path = par, public;
SET max_parallel_workers_per_gather = 2;

-- With default costs, a big aggregate goes parallel. A plain SELECT and a small file do not.
CALL shell($$yes 12345,abcdefghijklmnopqrstuvwxyz | head -n 600000 > big.csv && head -n 5000 big.csv > small.csv && gzip -1 < big.csv > big.gz$$);
CALL shell($$yes $(printf '1,%04000d' 0) | head -n 5000 > wide.csv$$);
CREATE FOREIGN TABLE big (n int, t text) SERVER simd_files OPTIONS (filename 'sf_test/big.csv', format 'csv');
CREATE FOREIGN TABLE small (n int, t text) SERVER simd_files OPTIONS (filename 'sf_test/small.csv', format 'csv');
CREATE FOREIGN TABLE wide (n int, t text) SERVER simd_files OPTIONS (filename 'sf_test/wide.csv', format 'csv');
CREATE FOREIGN TABLE packed (n int, t text) SERVER simd_files OPTIONS (filename 'sf_test/big.gz', format 'csv');
CREATE FOREIGN TABLE forbidden (n int, t text) SERVER simd_files OPTIONS (filename 'sf_test/big.csv', format 'csv', parallel 'false');
CREATE SEQUENCE numbers;
CREATE FOREIGN TABLE unsafe (n int DEFAULT nextval('numbers'), t text) SERVER simd_files OPTIONS (filename 'sf_test/big.csv', format 'csv', default 'D');
CREATE DOMAIN checked AS int CHECK (nextval('numbers') > 0);
CREATE FOREIGN TABLE unsafe_domain (n checked[], t text) SERVER simd_files OPTIONS (filename 'sf_test/big.csv', format 'csv');
SELECT query, explained(query, 'Workers Planned', 'COSTS') IS NOT NULL AS parallel FROM unnest(ARRAY[
	'SELECT sum(n) FROM big', 'SELECT count(*) FROM big', 'SELECT max(length(t)) FROM big', 'SELECT * FROM big', 'SELECT * FROM wide',
	'SELECT sum(n) FROM small', 'SELECT sum(n) FROM packed', 'SELECT sum(n) FROM forbidden', 'SELECT sum(n) FROM unsafe',
	'SELECT count(n) FROM unsafe_domain', 'SELECT count(*) FROM big JOIN unsafe USING (n)']) query;

-- Once the file is cached, so short a query is not worth a worker.
CREATE FOREIGN TABLE cached (n int, t text) SERVER simd_files OPTIONS (filename 'sf_test/big.csv', format 'csv', cache 'true');
SELECT pg_sleep(0.3);
SELECT sum(n) FROM cached;
SELECT explained('SELECT sum(n) FROM cached', 'Workers Planned', 'COSTS') IS NOT NULL AS parallel;

-- Quoted text that looks like records, records of many chunks, CRLF and long characters on seams.
CREATE TABLE heap AS
	SELECT i, CASE i % 4 WHEN 0 THEN repeat(E'7,"x"\r\n', i % 90) WHEN 1 THEN repeat('€\', i % 30) ELSE i::text END AS t
	FROM generate_series(1, 1500) i;
SELECT put('seams.csv', E'i,t\r\n' || string_agg(i || ',"' || replace(t, '"', '""') || '"', E'\r\n' ORDER BY i)) FROM heap;
SELECT put('seams.txt', string_agg(i || E'\t' || regexp_replace(t, '[\\\r\n]', '\\\&', 'g') || E'\n', '' ORDER BY i)
	|| E'\\.\n' || repeat(E' \n', 500)) FROM heap;
CREATE FOREIGN TABLE as_csv (i int, t text, line int OPTIONS (metadata 'line_number'))
	SERVER simd_files OPTIONS (filename 'sf_test/seams.csv', format 'csv', header 'match');
CREATE FOREIGN TABLE as_text (i int, t text, line int OPTIONS (metadata 'line_number')) SERVER simd_files OPTIONS (filename 'sf_test/seams.txt');
CREATE FOREIGN TABLE as_set (i int, t text, line int OPTIONS (metadata 'line_number'))
	SERVER simd_files OPTIONS (filename 'sf_test/seams*.csv*', format 'csv', header 'match');
CALL shell('gzip < seams.csv > seams.csv.gz && cp seams.csv seams2.csv && : > seams3.csv');
CREATE VIEW wanted AS SELECT i, t, (i + coalesce(sum(length(t) - length(replace(t, E'\n', '')))
	OVER (ORDER BY i ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), 0))::int AS line FROM heap;
SELECT sum(hashtext(i || t || line + 1)) AS csv, sum(hashtext(i || t || line)) AS text FROM wanted \gset
\set check 'SELECT (SELECT sum(hashtext(i || t || line)) FROM as_csv) = :csv AS csv, (SELECT sum(hashtext(i || t || line)) FROM as_text) = :text AS text, (SELECT sum(hashtext(i || t || line)) FROM as_set) = 3 * :csv AS set'

SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET simd_fdw.chunk_size = 64;
:check;
SET parallel_leader_participation = off;
:check;
SELECT explained('TABLE as_csv', 'Worker Chunks')::int > 1000 AS workers_ran, explained('TABLE as_set', 'Files Read') AS files;
SET max_parallel_workers = 0;
:check;
SELECT explained('TABLE as_csv', 'Worker Chunks') AS without_workers;
RESET max_parallel_workers;
RESET parallel_leader_participation;

-- A clean chunk's seam comes from its split. One that begins within a record is split again, even
-- if the rest of that record looks like rows.
SELECT put('clean.csv', string_agg(format(E'%s,"a,b"\n', i), '' ORDER BY i)),
	put('decoy.csv', string_agg(format(E'%s,"%s"\n', i, CASE WHEN i % 500 = 0 THEN repeat(E'1,x\n', 900) END), '' ORDER BY i))
FROM generate_series(1, 5000) i;
CREATE FOREIGN TABLE clean (i int, t text) SERVER simd_files OPTIONS (filename 'sf_test/clean.csv', format 'csv');
CREATE FOREIGN TABLE decoy (i int, t text) SERVER simd_files OPTIONS (filename 'sf_test/decoy.csv', format 'csv');
SET simd_fdw.chunk_size = 256;
SELECT query, explained(query, 'One-Pass Chunks')::int > 0.99 * explained(query, 'Chunks')::int AS one_pass
FROM unnest(ARRAY['TABLE clean', 'SELECT count(*) FROM clean', 'TABLE decoy']) query;
SELECT count(*), sum(i), sum(length(t)) FROM decoy;
SET simd_fdw.chunk_size = 64;

-- LIMIT, rescans, Parallel Append, and a cursor, which runs the plan without workers.
SELECT count(*) FROM (SELECT i FROM as_csv LIMIT 10) s;
SET enable_material = off;
SELECT k, total FROM generate_series(1, 3) k LEFT JOIN (SELECT sum(i + 0.0) AS total FROM as_csv) s ON true;
SELECT count(*), sum(i) FROM (TABLE as_csv UNION ALL TABLE as_text UNION ALL TABLE as_set) s;
DO $$ DECLARE r record; BEGIN FOR r IN SELECT count(*) FROM as_set LOOP RAISE NOTICE '%', r; END LOOP; END $$;

-- Lines in errors are exact, and all processes share one count of skipped rows.
SET parallel_leader_participation = off;
SELECT put('bad.csv', string_agg(CASE WHEN i % 100 = 0 THEN 'x' ELSE i::text END || E',"a\n' || repeat('b', 40) || E'"\n', '' ORDER BY i)) FROM generate_series(1, 1000) i;
SELECT put('one_bad.csv', repeat(E'1,"a\nb"\n', 700) || E'x,y\n' || repeat(E'1,"a\nb"\n', 5000));
CREATE FOREIGN TABLE bad (i int, t text) SERVER simd_files OPTIONS (filename 'sf_test/one_bad.csv', format 'csv');
DO $$ DECLARE context text; BEGIN
	PERFORM sum(i) FROM bad;
EXCEPTION WHEN invalid_text_representation THEN
	GET STACKED DIAGNOSTICS context = PG_EXCEPTION_CONTEXT;
	RAISE NOTICE '%', substring(context FROM 'line [^\n]*\n[^\n]*');
END $$;
\set VERBOSITY terse
ALTER FOREIGN TABLE bad OPTIONS (SET filename 'sf_test/bad.csv', on_error 'ignore', reject_limit '10');
SELECT count(*) FROM bad;
SELECT explained('SELECT count(*) FROM bad', 'Workers Planned', 'COSTS') AS workers;
ALTER FOREIGN TABLE bad OPTIONS (SET reject_limit '9');
SELECT count(*) FROM bad;
ALTER FOREIGN TABLE bad OPTIONS (DROP reject_limit, delimiter ';', stray_quotes 'copy');
-- Two workers' warnings reach the leader in any order, so a scan that gives two has one worker.
SET max_parallel_workers_per_gather = 1;
SELECT count(*) FROM bad;
SET max_parallel_workers_per_gather = 2;
ALTER FOREIGN TABLE bad OPTIONS (DROP stray_quotes, quote '');
SELECT count(*) FROM bad;
SELECT put('joined.csv', repeat(E'1,good\n2,"left\nopen",3\n', 5000));
CREATE FOREIGN TABLE joined (i int, t text) SERVER simd_files OPTIONS (filename 'sf_test/joined.csv', format 'csv', on_error 'ignore');
SELECT count(*) FROM joined;
SELECT explained('SELECT count(*) FROM joined', 'Workers Planned', 'COSTS') AS workers;

-- NULs that are dropped do not count as a footer, and a long footer is found at any chunk size.
CALL shell($${ seq 200000; head -c 3 /dev/zero; } > padded.txt$$);
CREATE FOREIGN TABLE padded (n int) SERVER simd_files OPTIONS (filename 'sf_test/padded.txt', invalid_bytes 'replace', skip_footer '100000');
SELECT count(*), max(n) FROM padded;

-- A default that is not parallel safe works beside a subquery that was planned with workers.
SELECT put('defaults.csv', E'D,a\nD,b\n');
ALTER FOREIGN TABLE unsafe OPTIONS (SET filename 'sf_test/defaults.csv');
SELECT n, (SELECT count(*) FROM as_csv) FROM unsafe;
-- So it does in tables about whose safety the server does not ask.
CREATE TABLE parent (n int, t text);
ALTER FOREIGN TABLE unsafe INHERIT parent;
SELECT n, (SELECT count(*) FROM as_csv) FROM parent WHERE random() >= 0;
CREATE FOREIGN TABLE pg_temp.unsafe_temp (n int DEFAULT nextval('numbers'), t text)
	SERVER simd_files OPTIONS (filename 'sf_test/defaults.csv', format 'csv', default 'D');
SELECT n, (SELECT count(*) FROM as_csv) FROM unsafe_temp;
DROP FOREIGN TABLE unsafe_temp;

-- No process reads in the client's encoding.
SELECT put_bytes('accents.txt', convert_to(repeat(E'é\n', 20000), 'UTF8'));
CREATE FOREIGN TABLE latin (t text) SERVER simd_files OPTIONS (filename 'sf_test/accents.txt');
SET client_encoding = 'LATIN1';
SELECT sum(ascii(t)) / 20000 AS code, explained('SELECT sum(ascii(t)) FROM latin', 'Worker Chunks')::int > 0 AS in_workers FROM latin;
RESET client_encoding;

SET client_min_messages = warning;
DROP SCHEMA par CASCADE;
