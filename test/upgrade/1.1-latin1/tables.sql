-- What a user of 1.1 might have made in a database in LATIN1, from clients in several encodings.
CREATE EXTENSION simd_fdw;
CREATE FOREIGN TABLE declared (name text) SERVER simd_files OPTIONS (filename '/data/latin1.txt', encoding 'LATIN1');
CREATE FOREIGN TABLE undeclared (name text) SERVER simd_files OPTIONS (filename '/data/latin1.txt');
CREATE FOREIGN TABLE undeclared_utf8 (name text) SERVER simd_files OPTIONS (filename '/data/utf8.txt');

CREATE FOREIGN TABLE written_csv (client text, "größe" text) SERVER simd_files OPTIONS (
	filename '/data/out/csv/*', write_to '/data/out/csv/*.csv', format 'csv', header 'names');
CREATE FOREIGN TABLE written_text (client text, name text) SERVER simd_files OPTIONS (
	filename '/data/out/text/*', write_to '/data/out/text/*.txt.gz');
CREATE FOREIGN TABLE written_json (client text, name text) SERVER simd_files OPTIONS (
	filename '/data/out/json/*', write_to '/data/out/json/*.jsonl', format 'json');
CREATE FOREIGN TABLE written_binary (client text, name text) SERVER simd_files OPTIONS (
	filename '/data/out/binary/*', write_to '/data/out/binary/*.bin', format 'binary');
CREATE VIEW row_of_client AS SELECT current_setting('client_encoding'), 'café Ã©';

INSERT INTO written_csv TABLE row_of_client;
INSERT INTO written_text TABLE row_of_client;
INSERT INTO written_json TABLE row_of_client;
SET client_encoding = 'LATIN1';
INSERT INTO written_csv TABLE row_of_client;
INSERT INTO written_text TABLE row_of_client;
INSERT INTO written_json TABLE row_of_client;
INSERT INTO written_binary TABLE row_of_client;
SET client_encoding = 'SQL_ASCII';
INSERT INTO written_csv TABLE row_of_client;
INSERT INTO written_text TABLE row_of_client;
INSERT INTO written_json TABLE row_of_client;
DROP VIEW row_of_client;
