-- Going on after bad records, and listing them.
CREATE SCHEMA on_error;
SET search_path = on_error, public;
\pset null ∅
\set VERBOSITY terse

SELECT put_bytes('mixed.csv', 'id,qty,note\0121,4,fine\0122,x,"bad\012value"\0123\0124,5,too,many\0125,6,caf\351\012\0126, 0007 ,last');
CREATE FOREIGN TABLE mixed (id int, qty smallint, note text)
	SERVER simd_files OPTIONS (filename 'sf_test/mixed.csv', format 'csv', header 'true');
SELECT line_number, column_name, error_code, message, record FROM simd_fdw_rejects('mixed');
SELECT DISTINCT filename = current_setting('data_directory') || '/sf_test/mixed.csv' AS full_path FROM simd_fdw_rejects('mixed');

-- The rows do not depend on the columns that are selected.
ALTER FOREIGN TABLE mixed OPTIONS (on_error 'ignore');
SELECT * FROM mixed;
SELECT count(*) FROM mixed;
SELECT id FROM mixed WHERE id > 5;
SELECT id FROM mixed LIMIT 1;
SELECT k, (SELECT count(*) FROM mixed WHERE id > k) FROM generate_series(0, 1) k;
ANALYZE mixed;
SELECT reltuples FROM pg_class WHERE oid = 'mixed'::regclass;

ALTER FOREIGN TABLE mixed OPTIONS (log_verbosity 'verbose', reject_limit '4');
SELECT count(*) FROM mixed;
ALTER FOREIGN TABLE mixed OPTIONS (SET log_verbosity 'silent', SET reject_limit '3');
SELECT outcome('TABLE mixed');
SELECT count(*) FROM simd_fdw_rejects('mixed');

-- The file's own bytes are shown, also where it is converted.
SELECT put_bytes('win.csv', '1,2,caf\351 \201\0122,3,\200\012');
ALTER FOREIGN TABLE mixed OPTIONS (SET filename 'sf_test/win.csv', DROP header, encoding 'WIN1252');
SELECT * FROM mixed;
SELECT line_number, column_name, error_code, message, record FROM simd_fdw_rejects('mixed');

-- A file with no good record is not silent, and an open quote is never skipped.
SELECT put('other.csv', E'1;2;a\n3;4;b\n'), put('open.csv', E'1,2,a\n3,4,"b\n5,6,c\n');
ALTER FOREIGN TABLE mixed OPTIONS (SET filename 'sf_test/other.csv');
SELECT * FROM mixed;
ALTER FOREIGN TABLE mixed OPTIONS (SET filename 'sf_test/open.csv');
SELECT outcome('TABLE mixed'), outcome($$SELECT simd_fdw_rejects('mixed')$$) AS rejects;

-- set_null takes bad values only.
SELECT put('values.csv', E'1,x,2024-02-30\n2,3,January 8 1999\n3,99999,\n4\n');
CREATE FOREIGN TABLE vals (id int, qty smallint, day date)
	SERVER simd_files OPTIONS (filename 'sf_test/values.csv', format 'csv', on_error 'set_null');
SELECT * FROM vals LIMIT 3;
SELECT outcome('TABLE vals');

-- Other types have soft errors from 16 on; on 15 their bad values stop the scan.
SELECT put('json.txt', E'{}\n{\n');
CREATE FOREIGN TABLE docs (j jsonb) SERVER simd_files OPTIONS (filename 'sf_test/json.txt', on_error 'ignore', log_verbosity 'silent');
SELECT left(outcome('TABLE docs'), 5) = CASE WHEN current_setting('server_version_num')::int < 160000 THEN '22P02' ELSE 'ok' END AS as_promised;

SELECT * FROM simd_fdw_rejects('pg_class');

SET client_min_messages = warning;
DROP SCHEMA on_error CASCADE;
