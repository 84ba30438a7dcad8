-- simd_fdw_export. test/writing compares its bytes with COPY TO's on random rows.
CALL shell('mkdir export');
CREATE FUNCTION export_path(name text) RETURNS text LANGUAGE sql
	RETURN current_setting('data_directory') || '/sf_test/export/' || name;
CREATE FUNCTION exported(query text, options jsonb DEFAULT '{}') RETURNS text LANGUAGE plpgsql AS $$
BEGIN
	PERFORM simd_fdw_export(query, export_path('out'), options);
	RETURN encode(pg_read_binary_file(export_path('out')), 'escape');
END $$;
CREATE FUNCTION export_outcome(query text, name text, options jsonb DEFAULT '{}') RETURNS text
	LANGUAGE sql RETURN replace(outcome(format('SELECT simd_fdw_export(%L, %L, %L)',
		query, export_path(name), options)), export_path(''), '');
CREATE VIEW export_folder AS SELECT name FROM pg_ls_dir('sf_test/export') name ORDER BY 1;
\pset format unaligned
\pset tuples_only on

SELECT simd_fdw_export('SELECT generate_series(1, 5)', export_path('out'));
SELECT exported($$VALUES (1, E'a\tb'), (NULL, '')$$);
SELECT exported($$SELECT 1 AS a, 'x"y' AS "b;", 2 AS c$$,
	'{"format": "csv", "header": true, "delimiter": ";", "force_quote": ["a"]}');
SELECT exported('SELECT 1 AS a WHERE false', '{"format": "csv", "header": true}');
SELECT exported($$SELECT 1 AS a, NULL AS b, E'[1,\n2]'::json AS c$$, '{"format": "json"}');

-- Without a format, the name chooses one.
CREATE FUNCTION exported_as(name text, options jsonb) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
	PERFORM simd_fdw_export('SELECT 1 AS a, 2 AS b', export_path(name), options);
	CALL shell(format('gzip -dcf export/%s > unpacked', name));
	RETURN to_json(pg_read_file('sf_test/unpacked'));
EXCEPTION WHEN OTHERS THEN
	RETURN SQLSTATE || ' ' || SQLERRM;
END $$;
SELECT name, exported_as(name, '{}') FROM unnest(ARRAY['a.csv', 'a.CSV.gz', 'a.json', 'a.jsonl.gz', 'a.ndjson',
	'a.csv.txt', 'csv', 'a.gz', 'a.parquet', 'a.XLSX.gz']) name;
SELECT name, options, exported_as(name, options::jsonb) FROM (VALUES ('a.csv', '{"header": false}'),
	('a.csv', '{"delimiter": ";", "force_quote": "*"}'), ('a.csv', '{"format": "csv"}'), ('a.csv', '{"format": "text"}'),
	('a.json', '{"header": true}'), ('a.xls', '{"format": "text"}')) e (name, options);

-- The client's encoding does not matter.
CREATE VIEW export_letter AS SELECT chr(233) AS a, ARRAY[chr(233)] AS b;
SET client_encoding = 'LATIN1';
SELECT exported('TABLE export_letter'), exported('TABLE export_letter', '{"encoding": "LATIN1"}');
SELECT regexp_count(exported('TABLE export_letter', '{"format": "binary"}'), '\\303\\251');
RESET client_encoding;
DROP VIEW export_letter;

-- A query may change the settings that decide how its own values are printed.
BEGIN;
SELECT exported($$SELECT timestamptz '2024-07-01 12:00+00', set_config(name, value, true)
	FROM (VALUES ('datestyle', 'ISO'), ('timezone', 'UTC'), ('timezone', 'Asia/Kolkata'),
		('datestyle', 'German')) s (name, value)$$);
ROLLBACK;

-- For spreadsheets.
CREATE DOMAIN export_amount AS numeric;
SELECT exported($$SELECT t AS "=name", -1 AS i, (-1.5)::export_amount AS n, -2::float8 AS f,
		t::char(6) AS c
	FROM unnest(ARRAY['=1+1', '+1', '-2+3', '@A1', E'\tx', 'a=b', '', '=a,"']) t$$,
	'{"format": "csv", "header": true, "byte_order_mark": true}');
SELECT exported($$SELECT '=1'$$, '{"byte_order_mark": true, "escape_formulas": false}');
SELECT exported($$SELECT E'\r=1', '"=1"', '-5'::jsonb$$, '{"escape_formulas": true}');

-- Options and queries that are refused.
SELECT export_outcome('SELECT 1 AS a', 'out', options::jsonb) FROM unnest(ARRAY[
	'[]', '{"trim": true}', '{"format": "xml"}', '{"format": "csv", "force_quote": "a"}',
	'{"format": "csv", "force_quote": ["b"]}', '{"format": "binary", "escape_formulas": true}',
	'{"format": "json", "header": true}', '{"format": "fixed"}',
	'{"byte_order_mark": true, "encoding": "LATIN1"}']) options;
SELECT left(export_outcome('SELECT 1', 'out', options::jsonb), 5) FROM unnest(ARRAY[
	'{"quote": "x"}', '{"delimiter": "ab"}', '{"header": "match"}', '{"encoding": "UTF16LE"}']) options;
CREATE TABLE export_source AS SELECT generate_series(1, 3) AS n;
SELECT export_outcome(query, 'out') FROM unnest(ARRAY['', 'SELECT 1; DROP TABLE export_source',
	'DELETE FROM export_source', 'SELECT 1 INTO export_into', 'COMMIT']) query;
SELECT count(*) FROM export_source;

-- Only a regular file is replaced. It keeps its mode, and a link to it stays a link.
CALL shell('cd export && rm * && mkdir folder && mkfifo fifo && echo old > private &&
	chmod 600 private && ln -s private link');
SELECT export_outcome('SELECT 1', name) FROM unnest(ARRAY['folder', 'fifo', 'missing/', 'missing/out',
	'out.xz', 'link', 'new']) name;
SELECT outcome($$SELECT simd_fdw_export('SELECT 1', 'relative')$$);
CALL shell('cd export && stat -c "%n %F %a" link new private > ../modes && rm -r folder fifo link');
SELECT pg_read_file('sf_test/modes'), pg_read_file(export_path('private'));

-- A failure leaves the old file and nothing else, also if it comes after the last row.
SELECT export_outcome('SELECT 1 / (100000 - n) FROM generate_series(1, 100000) n', 'private');
CREATE FUNCTION export_objection() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN RAISE 'no'; END$$;
CREATE TRIGGER objection AFTER DELETE ON export_source EXECUTE FUNCTION export_objection();
SELECT export_outcome('DELETE FROM export_source RETURNING n', 'private');
SELECT pg_read_file(export_path('private'));
TABLE export_folder;

-- A finished export outlives a rollback, and a read-only transaction may make one.
BEGIN READ ONLY;
SELECT simd_fdw_export('TABLE export_source', export_path('kept'));
ROLLBACK;
SELECT pg_read_file(export_path('kept'));

-- A file can be replaced by a query that reads it.
CREATE FOREIGN TABLE export_kept (n int) SERVER simd_files OPTIONS (filename 'sf_test/export/kept');
SELECT simd_fdw_export('SELECT n * 2 FROM export_kept', export_path('kept'));
TABLE export_kept;

-- The name chooses the compression.
SELECT simd_fdw_export(format('SELECT generate_series(1, %s)', n), export_path(n || '.txt.' || suffix))
	FROM unnest(ARRAY['gz', 'zst', 'lz4']) suffix, unnest(ARRAY[0, 100000]) n;
SELECT name, encode(pg_read_binary_file(export_path(name), 0, 2), 'hex') FROM export_folder
	WHERE name LIKE '%.txt.%';
ALTER FOREIGN TABLE export_kept OPTIONS (SET filename 'sf_test/export/*.txt.*');
SELECT count(*), sum(n) FROM export_kept;
CALL shell('gzip -t export/*.gz');

-- It takes the role, and the query runs with the caller's rights.
CREATE ROLE regress_exporter;
SELECT export_path('out') AS out \gset
SET ROLE regress_exporter;
SELECT simd_fdw_export('SELECT 1', :'out');
RESET ROLE;
GRANT pg_write_server_files TO regress_exporter;
SET ROLE regress_exporter;
SELECT simd_fdw_export('SELECT 1', :'out');
SELECT simd_fdw_export('TABLE export_source', :'out');
RESET ROLE;

DROP ROLE regress_exporter;
DROP FOREIGN TABLE export_kept;
DROP TABLE export_source;
DROP VIEW export_folder;
DROP DOMAIN export_amount;
DROP FUNCTION exported, exported_as, export_outcome, export_path, export_objection;
