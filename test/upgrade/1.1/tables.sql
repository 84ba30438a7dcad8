-- What a user of 1.1 might have made, besides the tables of 1.0: every new option, inferred tables,
-- written files, ledgers and an index.

-- The source
CREATE SERVER team FOREIGN DATA WRAPPER simd_fdw OPTIONS (directory '/data/team');
CREATE FOREIGN TABLE confined (id int, item text, bytes bigint OPTIONS (metadata 'size')) SERVER team OPTIONS (
	path 'item*.csv', format 'csv', header 'names');
CREATE FOREIGN TABLE dated (at timestamptz OPTIONS (metadata 'modified'), id int, item text) SERVER simd_files OPTIONS (filename '/data/plain.txt');
CREATE FOREIGN TABLE members (id int, item text, member text OPTIONS (metadata 'member')) SERVER simd_files OPTIONS (
	filename '/data/members.zip', format 'csv', archive_members '*.csv');

-- The dialect and the lines
CREATE FOREIGN TABLE mysql (id int, a text, b text) SERVER simd_files OPTIONS (filename '/data/mysql.csv', format 'csv', backslash_escapes 'true');
CREATE FOREIGN TABLE formulas (id int, code text) SERVER simd_files OPTIONS (filename '/data/formulas.csv', format 'csv', header 'true', formula_text 'true');
CREATE FOREIGN TABLE units (name text OPTIONS (header_name ''), length int, mass int) SERVER simd_files OPTIONS (
	filename '/data/units.csv', format 'csv', header 'names', row_names 'true', skip_after_header '1');
CREATE FOREIGN TABLE noted (id int, qty int) SERVER simd_files OPTIONS (filename '/data/noted.csv', format 'csv', header 'names', footer_notes 'true');
CREATE FOREIGN TABLE labelled (item text, qty int) SERVER simd_files OPTIONS (filename '/data/total.csv', format 'csv', header 'names', footer_labels '{Total}');
CREATE FOREIGN TABLE growing (a int, b int) SERVER simd_files OPTIONS (filename '/data/unfinished.csv', format 'csv', unfinished_line 'skip');
CREATE FOREIGN TABLE empties_kept (id int, item text) SERVER simd_files OPTIONS (filename '/data/empty_rows.csv', format 'csv', header 'names', skip_empty_rows 'false');
CREATE FOREIGN TABLE spaces_kept (id int, item text) SERVER simd_files OPTIONS (filename '/data/spaced.csv', format 'csv', header 'names', trim 'false');
CREATE FOREIGN TABLE total_kept (item text, note text, qty int) SERVER simd_files OPTIONS (filename '/data/total.csv', format 'csv', header 'names', footer_labels '{}');

-- Values and columns
CREATE FOREIGN TABLE signs_by_table (a numeric, b numeric, c numeric, d float8, e bool, f timestamptz) SERVER simd_files OPTIONS (
	filename '/data/money.csv', format 'csv', currency '{$,EUR}', percent 'fraction', negative_parentheses 'true', trailing_minus 'true',
	true_values 'ja', false_values '{nein,nö}', timestamp_format 'epoch');
CREATE FOREIGN TABLE signs_by_column (a numeric OPTIONS (currency '{$,EUR}'), b numeric OPTIONS (percent 'number'),
	c numeric OPTIONS (negative_parentheses 'true'), d numeric OPTIONS (trailing_minus 'true'),
	e bool OPTIONS (true_values 'ja', false_values 'nein'), f timestamp OPTIONS (timestamp_format 'epoch_ms'))
	SERVER simd_files OPTIONS (filename '/data/money.csv', format 'csv');
CREATE FOREIGN TABLE renamed (id int, qty int OPTIONS (header_name '{qty,Quantity}')) SERVER simd_files OPTIONS (
	filename '/data/renamed/*.csv', format 'csv', header 'names');

-- Formats
CREATE FOREIGN TABLE json_lines (id int, city text OPTIONS (json_path '$.buyer.city'), tags text[], whole jsonb OPTIONS (json_path '$'))
	SERVER simd_files OPTIONS (filename '/data/orders.jsonl', format 'json');
CREATE FOREIGN TABLE json_array (id int, paid bool) SERVER simd_files OPTIONS (filename '/data/orders.json', format 'json');
CREATE FOREIGN TABLE log_combined (remote_addr inet, remote_user text, time_local timestamptz, request text, status int,
	body_bytes_sent bigint, http_user_agent text) SERVER simd_files OPTIONS (filename '/data/access.log', format 'log', log_format 'combined');
CREATE FOREIGN TABLE log_template (at timestamp, level text, message text) SERVER simd_files OPTIONS (
	filename '/data/padded.log', format 'log', log_format '$at $level $message');
CREATE FOREIGN TABLE log_w3c (date date, time time, status int OPTIONS (header_name 'sc-status')) SERVER simd_files OPTIONS (
	filename '/data/iis.log', format 'log', log_format 'w3c');
CREATE FOREIGN TABLE fixed_characters (id int OPTIONS (width '2'), name text OPTIONS (position '4', width '7'),
	price numeric OPTIONS (implied_decimals '2')) SERVER simd_files OPTIONS (filename '/data/stock.txt', format 'fixed', skip '1');
CREATE FOREIGN TABLE fixed_bytes (id int OPTIONS (width '1'), name text OPTIONS (width '6'), rest text) SERVER simd_files OPTIONS (
	filename '/data/bytes.txt', format 'fixed', width_unit 'bytes');

-- Tables that leave to the defaults what later releases do otherwise
CREATE FOREIGN TABLE inches (id int, item text) SERVER simd_files OPTIONS (filename '/data/stray.csv', format 'csv');
CREATE FOREIGN TABLE after_quote (id int, item text) SERVER simd_files OPTIONS (filename '/data/after_quote.csv', format 'csv');
CREATE FOREIGN TABLE header_again (id text, item text) SERVER simd_files OPTIONS (filename '/data/again.csv', format 'csv', header 'true');
CREATE FOREIGN TABLE empty_rows (id int, item text) SERVER simd_files OPTIONS (filename '/data/empty_rows.csv', format 'csv', header 'names');
CREATE FOREIGN TABLE spaced (id int, item text) SERVER simd_files OPTIONS (filename '/data/spaced.csv', format 'csv', header 'names');
CREATE FOREIGN TABLE total (item text, note text, qty int) SERVER simd_files OPTIONS (filename '/data/total.csv', format 'csv', header 'names');
CREATE FOREIGN TABLE swapped (item text, id text) SERVER simd_files OPTIONS (filename '/data/team/items.csv', format 'csv', header 'true');
CREATE FOREIGN TABLE none_found (a text OPTIONS (optional 'true'), b text OPTIONS (optional 'true')) SERVER simd_files OPTIONS (
	filename '/data/team/items.csv', format 'csv', header 'names');
CREATE FOREIGN TABLE required (id int, qty int OPTIONS (optional 'true') NOT NULL) SERVER simd_files OPTIONS (
	filename '/data/team/items.csv', format 'csv', header 'names');
CREATE FOREIGN TABLE euros (item text, price money) SERVER simd_files OPTIONS (
	filename '/data/euros.csv', format 'csv', delimiter ';', decimal_separator ',');
CREATE FOREIGN TABLE ended (id int, item text) SERVER simd_files OPTIONS (filename '/data/ended.txt');
CREATE FOREIGN TABLE linked (id int, item text) SERVER simd_files OPTIONS (filename '/data/linked/*.txt');
CREATE FOREIGN TABLE outward (id int, item text) SERVER simd_files OPTIONS (filename '/data/outward/*.txt');

-- Tables that 1.1 inferred
SELECT simd_fdw_create('inferred_' || name, '/data/' || path) FROM (VALUES
	('inches', 'team/inches.csv'), ('after_quote', 'after_quote.csv'), ('formulas', 'formulas.csv'), ('again', 'again.csv'),
	('empty_rows', 'empty_rows.csv'), ('spaced', 'spaced.csv'), ('total', 'total.csv'), ('no_total', 'no_total.csv'),
	('noted', 'noted.csv'), ('rooms', 'rooms.csv'), ('western', 'western.csv'), ('renamed', 'renamed/*.csv'),
	('json', 'orders.jsonl'), ('log', 'access.log'), ('fixed', 'stock.txt'), ('packed', 'plain.txt.gz')) AS files (name, path);

-- Written files, with the rows that a reader could take for something else
CREATE TABLE awkward (item text, note text, qty int);
INSERT INTO awkward VALUES (' nut', ' small', 4), (NULL, NULL, NULL), ('', '', NULL), ('3" nail', '"big" one', 1),
	('\.', E'two\nlines', 2), ('Zoë', '=1+1', 3), ('Total', NULL, 10);
CREATE FOREIGN TABLE written_names (item text, note text, qty int) SERVER simd_files OPTIONS (
	filename '/data/out/names/*.csv', write_to '/data/out/names/part-*.csv', format 'csv', header 'names');
CREATE FOREIGN TABLE written_text (item text, note text, qty int) SERVER simd_files OPTIONS (
	filename '/data/out/text/*.gz', write_to '/data/out/text/*.gz', header 'match');
CREATE FOREIGN TABLE written_json (item text, note text, qty int) SERVER simd_files OPTIONS (
	filename '/data/out/json/*', write_to '/data/out/json/*.jsonl.zst', format 'json');
CREATE FOREIGN TABLE written_binary (item text, note text, qty int) SERVER simd_files OPTIONS (
	filename '/data/out/binary/*', write_to '/data/out/binary/*.bin', format 'binary');
CREATE FOREIGN TABLE written_parts (item text, note text, qty int OPTIONS (metadata 'partition')) SERVER team OPTIONS (
	path 'out/**/*.csv', write_to 'out/*.csv', format 'csv', header 'true', delimiter ';', quote '''', "null" 'nil', encoding 'LATIN1');
INSERT INTO written_names TABLE awkward;
INSERT INTO written_text TABLE awkward;
INSERT INTO written_json TABLE awkward;
INSERT INTO written_binary TABLE awkward;
INSERT INTO written_parts TABLE awkward;

CREATE FOREIGN TABLE written_header (a text, b text) SERVER simd_files OPTIONS (
	filename '/data/out/header/*.csv', write_to '/data/out/header/*.csv', format 'csv', header 'names');
INSERT INTO written_header VALUES ('a', 'b'), ('x', 'y'), ('a', 'b');
INSERT INTO written_header VALUES (NULL, NULL);
CREATE FOREIGN TABLE written_header_true (a text, b text) SERVER simd_files OPTIONS (
	filename '/data/out/true/*.csv', write_to '/data/out/true/*.csv', format 'csv', header 'true');
INSERT INTO written_header_true VALUES ('a', 'b'), ('b', 'a');
CREATE FOREIGN TABLE written_spaces (id text, " item" text, note text OPTIONS (header_name ' note')) SERVER simd_files OPTIONS (
	filename '/data/out/spaces/*.csv', write_to '/data/out/spaces/*.csv', format 'csv', header 'names');
INSERT INTO written_spaces VALUES ('1', ' nut', ' small'), (' 2', '  bolt ', ' ');
CREATE FOREIGN TABLE written_single (a text) SERVER simd_files OPTIONS (
	filename '/data/out/single/*.csv', write_to '/data/out/single/*.csv', format 'csv', header 'names');
INSERT INTO written_single VALUES ('a'), (NULL), ('\.'), (''), ('Total');
CREATE FOREIGN TABLE written_typed (price money, tags text[], at timestamptz, doc xml) SERVER simd_files OPTIONS (
	filename '/data/out/typed/*.csv', write_to '/data/out/typed/*.csv', format 'csv');
INSERT INTO written_typed VALUES (1234.5, '{a,NULL,"NULL"}', '2024-03-05 14:00+01', NULL);
CREATE FOREIGN TABLE written_by_client (name text) SERVER simd_files OPTIONS (
	filename '/data/out/client/*.txt', write_to '/data/out/client/*.txt');
SET client_encoding = 'LATIN1';
INSERT INTO written_by_client VALUES (U&'caf\00e9');
RESET client_encoding;

-- Ledgers in mid-rotation. ledgers.py goes on from here.
CREATE SCHEMA loads;
CREATE FOREIGN TABLE loads.busy_log (n int) SERVER simd_files OPTIONS (filename '/data/out/busy/app.log*');
CREATE FOREIGN TABLE loads.quiet_log (n int) SERVER simd_files OPTIONS (filename '/data/out/quiet/app.log*');
CREATE FOREIGN TABLE loads.copied_log (n int, item text) SERVER simd_files OPTIONS (
	filename '/data/out/copied/app.log*', format 'csv', header 'names');
CREATE TABLE loads.busy (n int);
CREATE TABLE loads.quiet (n int);
CREATE TABLE loads.copied (n int, item text);
\! cd /data/out && mkdir busy quiet copied && seq 1 3 > busy/app.log && seq 1 2 > quiet/app.log && printf 'n,item\n1,a\n2,b\n' > copied/app.log
\set load 'SELECT simd_fdw_load(format(''loads.%s_log'', name)::regclass, (''loads.'' || name)::regclass) FROM unnest(''{busy,quiet,copied}''::text[]) AS name'
:load;
\! cd /data/out/busy && echo 4 >> app.log && mv app.log app.log.1 && seq 5 6 > app.log
\! cd /data/out/quiet && mv app.log app.log.1 && : > app.log
:load;
\! cd /data/out/busy && gzip -n app.log.1 && mv app.log.1.gz app.log.2.gz && mv app.log app.log.1 && printf '7\n8\n9\n1' > app.log
\! cd /data/out/quiet && mv app.log.1 app.log.2 && mv app.log app.log.1 && : > app.log
\! cd /data/out/copied && echo 3,c >> app.log && cp app.log app.log.1 && printf 'n,item\n4,d\n' > app.log
:load;

-- An index. Its entries depend on the table's options, so those name no folder and are in a dump's order.
CREATE SCHEMA indexed;
CREATE FOREIGN TABLE indexed.inches (id text, item text) SERVER team OPTIONS (format 'csv', header 'names', path 'inches.csv');
SELECT simd_fdw_index('indexed.inches', '{item}');
