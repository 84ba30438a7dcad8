-- array_nulls and xmloption change neither JSON nor the rows that a table has written.
CREATE SCHEMA session_settings;
SET search_path = session_settings, public;
\pset format unaligned
\pset tuples_only on
CALL shell('mkdir settings');
CREATE TYPE tagged AS (tags text[]);

SELECT put('settings.json', '{"numbers": [1, null], "words": [null, "null"], "page": "a <b/>"}');
CREATE FOREIGN TABLE documents (numbers int[], words text[], page xml) SERVER simd_files
	OPTIONS (filename 'sf_test/settings.json', format 'json');
CREATE FOREIGN TABLE written (words text[], nested tagged, page xml, part text[] OPTIONS (metadata 'partition'))
	SERVER simd_files OPTIONS (filename 'sf_test/settings/**/*.csv', write_to 'sf_test/settings/*.csv', format 'csv');
CREATE FOREIGN TABLE sent (page xml) SERVER simd_files
	OPTIONS (filename 'sf_test/settings/*.bin', write_to 'sf_test/settings/*.bin', format 'binary');
INSERT INTO written VALUES ('{NULL,"NULL"}', ROW('{NULL}'), 'a <b/>', '{NULL}');
INSERT INTO sent VALUES ('a <b/>');

SET array_nulls = off;
SET xmloption = document;
TABLE documents;
TABLE written;
TABLE sent;

-- Any other table follows them, as COPY does.
CREATE FOREIGN TABLE copied (words text[], nested text, page xml) SERVER simd_files
	OPTIONS (filename 'sf_test/settings/**/*.csv', format 'csv');
SELECT words FROM copied;
SELECT left(outcome('CREATE TABLE pages AS SELECT page FROM copied'), 5);

-- The session keeps its settings, also after a bad value.
SELECT put('settings.json', '{"numbers": ["x"]}');
SELECT outcome('CREATE TABLE numbers AS TABLE documents'), current_setting('array_nulls'), current_setting('xmloption');

SET client_min_messages = warning;
DROP SCHEMA session_settings CASCADE;
