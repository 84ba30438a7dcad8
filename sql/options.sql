-- What the validator takes and refuses.
CREATE SCHEMA options;
SET search_path = options, public;
\pset format unaligned
\pset tuples_only
\pset fieldsep '  =>  '

SELECT given, outcome(format('CREATE FOREIGN TABLE t (a int) SERVER simd_files OPTIONS (filename ''f'', %s); DROP FOREIGN TABLE t', given))
FROM string_to_table($$program 'true'
format 'CSV'
header 'yes'
header '-1'
header '3'
header 'MATCH'
delimiter ''
delimiter '123456789'
delimiter '::'
delimiter 'a'
delimiter 'a', format 'csv'
delimiter E'\n'
delimiter '"', format 'csv'
quote '"'
quote '', format 'csv'
quote 'ab', format 'csv'
quote '', escape '\', format 'csv'
escape '', format 'csv'
escape ',', format 'csv'
stray_quotes 'literal'
stray_quotes 'maybe', format 'csv'
null E'\r'
null 'a,b', format 'csv'
null '"', format 'csv'
default 'a,b', format 'csv'
default '\N'
encoding 'Utf-8'
encoding 'utf16le'
encoding 'EBCDIC'
on_error 'IGNORE', reject_limit '1', log_verbosity 'silent'
on_error 'skip'
reject_limit '1'
on_error 'ignore', reject_limit '0'
on_error 'ignore', reject_limit 'x'
format 'binary', delimiter ','
format 'binary', header 'true'
format 'binary', header 'false'
format 'binary', on_error 'ignore'
force_null 'true'
trim 'perhaps'
skip '-1'
comment ''
max_record_size '2GB'
max_record_size '1GB'
null_values 'NA'
null_values '{\N}'
null_values '{"\\N",NULL}'
timezone 'Mars/Olympus'
freeze 'true'$$, E'\n') given;

CREATE FOREIGN TABLE t (a int) SERVER simd_files;
CREATE FOREIGN TABLE t (a int) SERVER simd_files OPTIONS (filename 'f', delimeter ';');
CREATE FOREIGN TABLE t (a int) SERVER simd_files OPTIONS (filename 'f', metadata 'filename');
CREATE FOREIGN TABLE t (a int OPTIONS (filename 'f')) SERVER simd_files OPTIONS (filename 'f');
CREATE FOREIGN TABLE t (a int OPTIONS (metadata 'owner')) SERVER simd_files OPTIONS (filename 'f');
CREATE SERVER s FOREIGN DATA WRAPPER simd_fdw OPTIONS (format 'csv');
CREATE USER MAPPING FOR PUBLIC SERVER simd_files OPTIONS (user 'x');

-- A column's options cannot see the table's until it is scanned.
CREATE FOREIGN TABLE t (a int OPTIONS (force_not_null 'true')) SERVER simd_files OPTIONS (filename 'f');
SELECT outcome('TABLE t');

-- No CPU has both of these.
SELECT bool_or(outcome('SET simd_fdw.kernel = ' || k) LIKE '22023 %') FROM unnest('{avx2,neon}'::text[]) k;
SELECT outcome('SET simd_fdw.chunk_size = 63') LIKE '22023 %';

SET client_min_messages = warning;
DROP SCHEMA options CASCADE;
