-- What a user of 1.0 might have made, with every option of that release.
CREATE EXTENSION simd_fdw;
CREATE SERVER own FOREIGN DATA WRAPPER simd_fdw;

-- The source
CREATE FOREIGN TABLE plain (id int, name text) SERVER simd_files OPTIONS (filename '/data/plain.txt');
CREATE FOREIGN TABLE piped (n int) SERVER own OPTIONS (program 'seq 3', parallel 'false');
CREATE FOREIGN TABLE nothing (n int) SERVER simd_files OPTIONS (filename '/data/none/*.csv', allow_no_files 'true');
CREATE FOREIGN TABLE missing (n int) SERVER simd_files OPTIONS (filename '/data/none/*.csv');
CREATE FOREIGN TABLE packed (id int, name text) SERVER simd_files OPTIONS (filename '/data/plain.txt.gz');
CREATE FOREIGN TABLE braces (id int, name text) SERVER simd_files OPTIONS (filename '/data/plain.{txt,txt.gz}');
CREATE FOREIGN TABLE latin (name text) SERVER simd_files OPTIONS (filename '/data/latin1.txt', encoding 'LATIN1');
CREATE FOREIGN TABLE replaced (name text) SERVER simd_files OPTIONS (filename '/data/latin1.txt', encoding 'UTF8', invalid_bytes 'replace');
CREATE FOREIGN TABLE invalid (name text) SERVER simd_files OPTIONS (filename '/data/latin1.txt', encoding 'UTF8', invalid_bytes 'error');
CREATE FOREIGN TABLE marked (id int, name text) SERVER simd_files OPTIONS (filename '/data/utf16.csv', format 'csv');
CREATE FOREIGN TABLE copied (id int, name text) SERVER simd_files OPTIONS (filename '/data/copy.bin', format 'binary');

-- The dialect
CREATE FOREIGN TABLE quoted (id int, name text, note text DEFAULT 'usual') SERVER simd_files OPTIONS (
	filename '/data/quoted.csv', format 'csv', delimiter '||', quote '''', escape '\', "null" 'nil', "default" 'D');
CREATE FOREIGN TABLE unquoted (id int, name text) SERVER simd_files OPTIONS (filename '/data/stray.csv', format 'csv', quote '');
CREATE FOREIGN TABLE stray_warn (id int, name text) SERVER simd_files OPTIONS (filename '/data/stray.csv', format 'csv', stray_quotes 'warn');
CREATE FOREIGN TABLE stray_copy (id int, name text) SERVER simd_files OPTIONS (filename '/data/stray.csv', format 'csv', stray_quotes 'copy');
CREATE FOREIGN TABLE stray_error (id int, name text) SERVER simd_files OPTIONS (filename '/data/stray.csv', format 'csv', stray_quotes 'error');
CREATE FOREIGN TABLE stray_literal (id int, name text) SERVER simd_files OPTIONS (filename '/data/stray.csv', format 'csv', stray_quotes 'literal');
CREATE FOREIGN TABLE report (id int, name text) SERVER simd_files OPTIONS (filename '/data/report.csv', format 'csv',
	skip '1', skip_footer '1', comment '#', header 'match', skip_empty_rows 'true', trailing_delimiter 'true');
CREATE FOREIGN TABLE counted_footer (id int, name text) SERVER simd_files OPTIONS (filename '/data/plain.txt', skip_footer '1');
CREATE FOREIGN TABLE ragged (a int, b int) SERVER simd_files OPTIONS (filename '/data/ragged.csv', format 'csv',
	null_padding 'true', ignore_extra_fields 'true');
CREATE FOREIGN TABLE unfinished (a int, b int) SERVER simd_files OPTIONS (filename '/data/unfinished.csv', format 'csv');
CREATE FOREIGN TABLE two_headers (id int, item text, price text) SERVER simd_files OPTIONS (filename '/data/parts.csv', format 'csv', header '2');
CREATE FOREIGN TABLE oversized (name text) SERVER simd_files OPTIONS (filename '/data/long.txt', max_record_size '1kB');
CREATE FOREIGN TABLE named (price numeric, name text OPTIONS (header_name 'Item'), absent int OPTIONS (optional 'true'),
	comma text OPTIONS (header_name 'size, weight'), braces text OPTIONS (header_name '{a,b}'))
	SERVER simd_files OPTIONS (filename '/data/titled.csv', format 'csv', header 'names');

-- Values
CREATE FOREIGN TABLE nulls_by_table (a text, b text, c text, d text) SERVER simd_files OPTIONS (
	filename '/data/nulls.csv', format 'csv', force_not_null 'true', force_null 'true', null_values '{NA,NULL}', trim 'true');
CREATE FOREIGN TABLE nulls_by_column (a text OPTIONS (force_not_null 'true'), b text OPTIONS (force_null 'true'),
	c text OPTIONS (null_values '{NA}'), d text OPTIONS (trim 'true')) SERVER simd_files OPTIONS (filename '/data/nulls.csv', format 'csv');
CREATE FOREIGN TABLE spelt_by_table (n numeric, f float8, i int, d date, t timestamp, z timestamptz) SERVER simd_files OPTIONS (
	filename '/data/german.csv', format 'csv', delimiter ';', decimal_separator ',', thousands_separator '.',
	date_format 'DD.MM.YYYY', timestamp_format 'DD.MM.YY HH24:MI', timezone 'Europe/Berlin');
CREATE FOREIGN TABLE spelt_by_column (n numeric(9,1) OPTIONS (decimal_separator ',', thousands_separator '.'), f text, i text,
	d date OPTIONS (date_format 'MM.DD.YYYY'), t text, z timestamptz OPTIONS (timestamp_format 'DD.MM.YY HH24:MI', timezone '+05:30'))
	SERVER simd_files OPTIONS (filename '/data/german.csv', format 'csv', delimiter ';');
CREATE FOREIGN TABLE typed (a int2, b int8, c float4, d bool, e uuid, f varchar(3), g char(3), h jsonb, i int[], j interval)
	SERVER simd_files OPTIONS (filename '/data/typed.txt');

-- Metadata
CREATE FOREIGN TABLE rides (fare numeric, file text OPTIONS (metadata 'filename'), line int OPTIONS (metadata 'line_number'),
	year int OPTIONS (metadata 'partition'), town text OPTIONS (metadata 'partition', header_name 'city'))
	SERVER simd_files OPTIONS (filename '/data/rides/**/*.csv', format 'csv', header 'true');

-- Bad records
CREATE FOREIGN TABLE stopped (id int, item text, price numeric) SERVER simd_files OPTIONS (
	filename '/data/parts.csv', format 'csv', header 'true', on_error 'stop');
CREATE FOREIGN TABLE ignored (id int, item text, price numeric) SERVER simd_files OPTIONS (
	filename '/data/bad.csv', format 'csv', on_error 'ignore', reject_limit '3', log_verbosity 'verbose');
CREATE FOREIGN TABLE over_limit (id int, item text, price numeric) SERVER simd_files OPTIONS (
	filename '/data/bad.csv', format 'csv', on_error 'ignore', reject_limit '2', log_verbosity 'silent');
CREATE FOREIGN TABLE nulled (id int, item text, price numeric) SERVER simd_files OPTIONS (
	filename '/data/parts.csv', format 'csv', header 'true', on_error 'set_null', log_verbosity 'default');

-- Tables that 1.0 inferred, and views over its functions
SELECT simd_fdw_create('inferred_report', '/data/titled.csv');
SELECT simd_fdw_create('inferred_german', '/data/german.csv', '{"header": "false"}');
SELECT simd_fdw_create('inferred_rides', '/data/rides/*/*/*.csv');
CREATE VIEW rejects AS SELECT * FROM simd_fdw_rejects('ignored');
CREATE VIEW fares AS SELECT year, count(*), sum(fare) FROM rides WHERE fare > 1 GROUP BY year;
CREATE SCHEMA calls;
CREATE VIEW calls.infer AS SELECT simd_fdw_infer('made', '/data/parts.csv');
CREATE VIEW calls.make AS SELECT simd_fdw_create(table_name => 'made', path => '/data/plain.txt', options => '{"header": "false"}');
