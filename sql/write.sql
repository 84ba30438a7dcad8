-- INSERT into a table with write_to. test/writing reads random rows back, and t/write.pl has what
-- takes several sessions or a crash.
CREATE SCHEMA write;
SET search_path = write, public;
\pset format unaligned
\pset tuples_only on
CALL shell('mkdir write');

-- Everything beneath sf_test/write/FOLDER, with a star for each unique name.
CREATE FUNCTION tree(folder text) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
	CALL shell(format('(cd write/%s && find . -mindepth 1 -printf "%%P\n") > write.list || true', folder));
	RETURN QUERY SELECT regexp_replace(regexp_replace(name, '\d{8}T\d{12}Z-[0-9a-f]{8}', '*'),
			'simd_fdw-[-0-9a-f]+', 'simd_fdw-OWNER') COLLATE "C"
		FROM string_to_table(rtrim(pg_read_file('sf_test/write.list'), E'\n'), E'\n') name ORDER BY 1;
END $$;

-- Makes a table whose files lie beneath sf_test/write/NAME.
CREATE PROCEDURE make(name text, columns text, options text DEFAULT $$format 'csv'$$)
	LANGUAGE plpgsql AS $$
BEGIN
	EXECUTE format($sql$CREATE FOREIGN TABLE %s %s SERVER simd_files
		OPTIONS (filename 'sf_test/write/%1$s/**', write_to 'sf_test/write/%1$s/*.csv', %3$s)$sql$,
		name, columns, options);
END $$;

-- A new table is empty, and each statement that has rows adds a file.
CALL make('notes', '(id int NOT NULL CHECK (id > 0), note text DEFAULT ''none'', tags text[])',
	$$format 'csv', header 'names'$$);
TABLE notes;
INSERT INTO notes SELECT WHERE false;
SELECT tree('');
INSERT INTO notes VALUES (1, 'a,b', '{x}'), (2, DEFAULT, NULL) RETURNING *;
COPY notes (id, note) FROM STDIN;
3	copied
\.
INSERT INTO notes SELECT id + 3, note FROM notes ON CONFLICT DO NOTHING;
TABLE notes;
SELECT tree('notes');
EXPLAIN (COSTS OFF) INSERT INTO notes VALUES (1);
SET simd_fdw.enable_fast_printing = off;
EXPLAIN (COSTS OFF) INSERT INTO notes VALUES (1);
RESET simd_fdw.enable_fast_printing;

-- What is refused leaves nothing.
CREATE FOREIGN TABLE read_only (n int) SERVER simd_files OPTIONS (filename 'sf_test/write/none');
SELECT table_name, is_insertable_into FROM information_schema.tables WHERE table_schema = 'write'
	ORDER BY 1;
SELECT outcome(statement) FROM unnest(ARRAY['UPDATE notes SET id = 1', 'DELETE FROM notes',
	'TRUNCATE notes', 'INSERT INTO notes VALUES (1), (NULL)', 'INSERT INTO notes VALUES (1), (0)',
	'INSERT INTO read_only VALUES (1)', $$COPY read_only FROM '/dev/null'$$]) statement;
CREATE FOREIGN TABLE pg_temp.passing (n int) SERVER simd_files
	OPTIONS (filename 'sf_test/write/passing/*', write_to 'sf_test/write/passing/*');
BEGIN READ ONLY;
SELECT outcome('INSERT INTO notes VALUES (1)'), outcome('INSERT INTO passing VALUES (1)');
COMMIT;
SELECT tree('');

-- A transaction sees the files of its earlier statements, under the names that they will have.
CALL make('events', $$(n int, day int OPTIONS (metadata 'partition'),
	file text OPTIONS (metadata 'filename'))$$);
BEGIN;
INSERT INTO events VALUES (1, 1);
DECLARE earlier CURSOR FOR SELECT n FROM events;
WITH added AS (INSERT INTO events VALUES (2, 1) RETURNING n)
	SELECT (SELECT count(*) FROM added), (SELECT count(*) FROM events);
FETCH ALL FROM earlier;
SAVEPOINT outer_one;
INSERT INTO events VALUES (3, 2);
SAVEPOINT inner_one;
INSERT INTO events VALUES (4, 3);
RELEASE inner_one;
SELECT n, day FROM events;
SELECT tree('events');
ROLLBACK TO outer_one;
SELECT tree('events');
CREATE TABLE names_before AS SELECT file FROM events;
COMMIT;
SELECT n FROM events JOIN names_before USING (file) ORDER BY 1;
BEGIN;
INSERT INTO events VALUES (5, 5);
PREPARE TRANSACTION 'write';
INSERT INTO events VALUES (6, 6, 'name');
SELECT tree('events');

-- Its statements share a file until a query has listed that. A rollback cuts their rows off again.
CREATE PROCEDURE add_singly(name text, first int, last int) LANGUAGE plpgsql AS $$
BEGIN
	FOR n IN first..last LOOP
		BEGIN
			EXECUTE format('INSERT INTO %s VALUES (%s, %2$s %% 2)', name, n);
			PERFORM 1 / (n % 5);
		EXCEPTION WHEN division_by_zero THEN
		END;
	END LOOP;
END $$;
CREATE FUNCTION share(options text, extension text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	name text := 'shared_' || md5(options || extension);
	result text;
BEGIN
	CALL make(name, $c$(n int, k int OPTIONS (metadata 'partition'))$c$, options);
	EXECUTE format($c$ALTER FOREIGN TABLE %s OPTIONS (SET write_to 'sf_test/write/%1$s/*%s')$c$,
		name, extension);
	CALL add_singly(name, 0, 15);
	EXECUTE format($c$SELECT count(*) || ' files: ' || (SELECT array_agg(n)::text FROM %s)
		FROM simd_fdw_files(%1$L)$c$, name) INTO result;
	RETURN result;
END $$;
SELECT share(options, extension), count(*)
	FROM unnest(ARRAY[$$format 'text'$$, $$format 'csv', header 'names'$$, $$format 'binary'$$,
		$$format 'json'$$]) options, unnest(ARRAY['', '.gz', '.zst', '.lz4']) extension GROUP BY 1;
CALL make('shared', $$(n int, file text OPTIONS (metadata 'filename'))$$, $$format 'binary'$$);
CREATE FUNCTION count_shared() RETURNS int LANGUAGE plpgsql AS
	'BEGIN RETURN (SELECT count(*) FROM shared); END';
BEGIN;
INSERT INTO shared VALUES (1);
SAVEPOINT a;
INSERT INTO shared VALUES (-1);
SAVEPOINT b;
INSERT INTO shared VALUES (-2);
RELEASE b;
INSERT INTO shared VALUES (-3);
ROLLBACK TO a;
INSERT INTO shared VALUES (2);
SAVEPOINT c;
INSERT INTO shared VALUES (-4);
ROLLBACK TO c;
DECLARE earlier CURSOR FOR SELECT n FROM shared;
INSERT INTO shared VALUES (3);
INSERT INTO shared VALUES (4);
FETCH ALL FROM earlier;
CLOSE earlier;
INSERT INTO shared VALUES (5), (count_shared() + 2);
INSERT INTO shared VALUES (7);
INSERT INTO shared SELECT 8 FROM generate_series(1, 110000);
INSERT INTO shared VALUES (9);
ALTER FOREIGN TABLE shared OPTIONS (SET write_to 'sf_test/write/shared/z*');
INSERT INTO shared VALUES (10);
COMMIT;
SELECT array_agg(DISTINCT n), count(*), right(pg_read_binary_file(file)::text, 4) AS trailer
	FROM shared GROUP BY file ORDER BY 1;

-- An empty table that must have a file gets one when it is declared. Later, none means a lost disk.
BEGIN;
CALL make('vacant', '(n int)', $$format 'csv', header 'names', allow_no_files 'false'$$);
CALL make('vacant_days', $$(n int, day int OPTIONS (metadata 'partition'))$$,
	$$format 'binary', allow_no_files 'false'$$);
EXPLAIN (COSTS OFF) INSERT INTO vacant SELECT WHERE false;
SELECT tree('vacant');
INSERT INTO vacant SELECT WHERE false;
COPY vacant_days (n) FROM '/dev/null';
COMMIT;
SELECT (SELECT count(*) FROM vacant), count(*) FROM vacant_days;
CALL shell('rm write/vacant/*');
INSERT INTO vacant SELECT WHERE false;
TABLE vacant;

-- A transaction's files are seen by its workers, whether they share a scan or each run one.
CREATE FUNCTION in_worker() RETURNS bigint LANGUAGE plpgsql STABLE PARALLEL SAFE AS
	'BEGIN RETURN (SELECT count(*) FROM write.events); END';
BEGIN;
INSERT INTO events SELECT n, 7 FROM generate_series(1, 30000) n;
SET LOCAL parallel_setup_cost = 0;
SET LOCAL parallel_tuple_cost = 0;
SET LOCAL min_parallel_table_scan_size = 0;
SET LOCAL parallel_leader_participation = off;
SET LOCAL simd_fdw.chunk_size = '16kB';
SELECT explained('SELECT count(*) FROM events', 'Worker Chunks')::int > 0, count(*) FROM events;
SELECT count(set_config(name, 'on', true)) FROM pg_settings
	WHERE name IN ('force_parallel_mode', 'debug_parallel_query');
SELECT in_worker();
ROLLBACK;
SELECT tree('events');

-- Any key and value stays beneath the folder, and reads back.
CALL make('keyed', $$(n int, k text OPTIONS (metadata 'partition', header_name '_a/b=c'))$$);
CREATE TABLE keys AS SELECT n::int, k FROM unnest(ARRAY['a/b', '..', '.', '.x', '_x', NULL, '', '%41',
	'__HIVE_DEFAULT_PARTITION__', 'a=b', E' \n*', 'é', '../../out']) WITH ORDINALITY u (k, n);
INSERT INTO keyed TABLE keys;
SELECT name FROM tree('keyed') name WHERE name NOT LIKE '%.csv';
(TABLE keyed EXCEPT ALL TABLE keys) UNION ALL (TABLE keys EXCEPT ALL TABLE keyed);
INSERT INTO keyed VALUES (1, repeat('/', 90));
CALL shell('mkdir write/outside && ln -s ../outside write/events/day=8');
ALTER FOREIGN TABLE events OPTIONS (SET filename 'sf_test/write/events/*/*');
SELECT outcome('INSERT INTO events VALUES (1, 8)');
SELECT tree('outside');

-- However the rows of many partitions are mixed, each gets one file, in the order of its rows.
CALL make('many', $$(n int, a int OPTIONS (metadata 'partition'), b int OPTIONS (metadata 'partition'),
	line int OPTIONS (metadata 'line_number'), file text OPTIONS (metadata 'filename'))$$);
SET work_mem = '64kB';
INSERT INTO many SELECT n, n % 200 / 10, n % 10 FROM generate_series(0, 19999) n;
RESET work_mem;
SELECT count(*), count(DISTINCT file), bool_and(n = (line - 1) * 200 + a * 10 + b) FROM many;

-- As a partition, with its columns in another order. Bounds and row security hold.
CREATE TABLE sales (year int, item text) PARTITION BY LIST (year);
CREATE TABLE sales_now PARTITION OF sales DEFAULT;
CALL make('sales_old', '(gone int, item text, year int)');
ALTER FOREIGN TABLE sales_old DROP gone;
ALTER TABLE sales ATTACH PARTITION sales_old FOR VALUES IN (2020);
INSERT INTO sales VALUES (2020, 'routed'), (2025, 'kept'), (2026, 'moved');
COPY sales FROM STDIN;
2020	copied
\.
UPDATE sales SET year = 2020 WHERE year = 2026;
INSERT INTO sales_old VALUES ('astray', 2021);
INSERT INTO sales SELECT 2019 + id, 'read ' || id FROM notes WHERE id < 3;
ALTER FOREIGN TABLE sales_old ALTER item SET NOT NULL;
COPY sales (year) FROM STDIN;
2020
\.
SELECT tableoid::regclass, * FROM sales ORDER BY item;
CREATE ROLE regress_writer;
GRANT USAGE ON SCHEMA write TO regress_writer;
GRANT INSERT ON sales TO regress_writer;
ALTER TABLE sales ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON sales WITH CHECK (item = 'mine');
SET ROLE regress_writer;
INSERT INTO sales VALUES (2020, 'mine');
INSERT INTO sales VALUES (2020, 'theirs');
RESET ROLE;

-- Setting write_to takes a role, and on a server with a directory it stays beneath that.
CALL shell('mkdir write/team && ln -s ../outside write/team/link');
CREATE SERVER write_team FOREIGN DATA WRAPPER simd_fdw OPTIONS (directory 'sf_test/write/team');
GRANT USAGE ON FOREIGN SERVER write_team TO regress_writer;
GRANT CREATE ON SCHEMA write TO regress_writer;
SET ROLE regress_writer;
CREATE FOREIGN TABLE team (n int) SERVER write_team OPTIONS (path 'a/*', write_to 'a/*');
RESET ROLE;
CREATE FOREIGN TABLE team (n int) SERVER write_team OPTIONS (path '*/*', write_to 'a/*');
BEGIN;
INSERT INTO team VALUES (1);
ALTER FOREIGN TABLE team OPTIONS (SET path 'a/*');
TABLE team;
COMMIT;
SELECT outcome(format($$ALTER FOREIGN TABLE team OPTIONS (SET path %L, SET write_to %1$L);
	INSERT INTO team VALUES (2)$$, path)) FROM unnest(ARRAY['link/*', 'new/../../*', '/*']) path;
SELECT tree('team') UNION ALL SELECT tree('outside');

-- So to change that directory takes the role too, even in a session that has yet to load the library.
CREATE SERVER write_none FOREIGN DATA WRAPPER simd_fdw OPTIONS (directory 'sf_test/write/team');
CREATE FOREIGN TABLE unwritten (n int) SERVER write_none OPTIONS (path 'a/*');
ALTER SERVER write_none OWNER TO regress_writer;
ALTER SERVER write_team OWNER TO regress_writer;
GRANT pg_read_server_files TO regress_writer;
\connect
SET search_path = write, public;
SET ROLE regress_writer;
SELECT change, outcome('ALTER SERVER ' || change) FROM unnest(ARRAY[$$write_team OPTIONS (SET directory 'sf_test')$$,
	'write_team OPTIONS (DROP directory)', $$write_team VERSION '2' OPTIONS (SET directory 'sf_test/write/team')$$,
	$$write_none OPTIONS (SET directory 'sf_test')$$, 'write_none OPTIONS (DROP directory)']) change;
RESET ROLE;
ALTER FOREIGN TABLE unwritten OPTIONS (ADD write_to 'a/*');
SET ROLE regress_writer;
ALTER SERVER write_none OPTIONS (ADD directory 'sf_test');
RESET ROLE;
GRANT pg_write_server_files TO regress_writer;
SET ROLE regress_writer;
ALTER SERVER write_none OPTIONS (ADD directory 'sf_test');
RESET ROLE;

-- Files are in the database's encoding, whatever the client's is. Older ones may have a byte order mark.
CALL make('letters', '(a text, b text[])');
CALL make('binary_letters', '(a text, b text[])', $$format 'binary'$$);
SET client_encoding = 'LATIN1';
INSERT INTO letters VALUES (chr(233), ARRAY[chr(8364)]);
INSERT INTO binary_letters VALUES (chr(233), ARRAY[chr(8364)]);
SELECT pg_read_binary_file(filename) FROM simd_fdw_files('letters');
SELECT put('write/letters/marked.csv', U&'\FEFF\00E9,{\20AC}\000A');
SELECT ascii(a), ascii(b[1]) FROM letters UNION ALL SELECT ascii(a), ascii(b[1]) FROM binary_letters;
RESET client_encoding;
TABLE binary_letters;

-- Patterns that would and would not find the files. The table has one partition column.
CREATE FUNCTION attempt(columns text, options text, value text DEFAULT '(1, 1)') RETURNS text
	LANGUAGE sql RETURN outcome(format('CREATE FOREIGN TABLE tried (%s) SERVER simd_files OPTIONS (%s);
		INSERT INTO tried VALUES %s; DROP FOREIGN TABLE tried', columns, options, value));
CALL shell('ln -s outside write/link');
SELECT pattern, write_to, attempt($$n int, k int OPTIONS (metadata 'partition')$$,
	format($$filename 'sf_test/write/%s', write_to 'sf_test/write/%s'$$, pattern, write_to))
FROM (VALUES ('p/*/*.csv', 'p/*.csv'), ('p/k=*/*.{csv,gz}', 'p/./x*.gz'), ('./**/k=1/*', 'p//*'),
	('link/**', 'link/*'), ('**', 'link/*'), ('p/*.csv', 'p/*.csv'), ('p/k=2/*', 'p/*'),
	('p/**/*.csv', 'p/*.csv.gz'), ('p/**', 'p/_*'), ('q/**', 'p/*'), ('p/**', 'p/x'), ('p/**', 'p/*/*'),
	('p/**', 'p/*.zip')) t (pattern, write_to);

-- Options under which rows would not read back.
\set files 'filename ''sf_test/write/o/**'', write_to ''sf_test/write/o/*'''
SELECT attempt('a int, b int', :'files' || ', ' || options) FROM unnest(ARRAY[$$skip '1'$$,
	$$skip '0', trim 'false', timezone 'UTC', on_error 'ignore'$$, $$trim 'true'$$, $$comment '#'$$,
	$$"default" 'D'$$, $$null_values '{NA}'$$, $$decimal_separator ','$$, $$header '2'$$,
	$$delimiter '||'$$, $$format 'csv', quote ''$$, $$encoding 'UTF16LE'$$, $$"null" '\'$$,
	$$format 'log'$$, $$format 'fixed'$$, $$format 'json', encoding 'LATIN1'$$,
	$$currency '€'$$, $$footer_labels 'Total'$$, $$archive_members '*.csv'$$]) options;
SELECT attempt('a int, b int', $$program 'true', write_to '*'$$);
SELECT attempt($$a int, b int OPTIONS (null_values '{1}')$$, :'files');
SELECT attempt($$a int, b int OPTIONS (header_name 'a')$$, :'files' || $$, header 'names'$$);
SELECT attempt('a int, b int GENERATED ALWAYS AS (a) STORED', :'files', '(1)');

-- Values that would not.
SELECT attempt('a text', :'files' || $$, "null" ''$$, $$('')$$);
SELECT attempt('a text', :'files' || $$, max_record_size '1kB'$$, $$(repeat('x', 1024))$$);
SELECT attempt('a text', :'files' || $$, encoding 'SJIS'$$, $$('¥')$$);
SELECT attempt('a jsonb', :'files' || $$, format 'json'$$, format('(%L)', document))
	FROM unnest(ARRAY['null', repeat('[', 256) || repeat(']', 256), '"null"']) document;
CALL make('deep', '(a jsonb, b json)', $$format 'json'$$);
INSERT INTO deep VALUES ((repeat('[', 255) || repeat(']', 255))::jsonb, E'{"a":\n"\\n"}');
SELECT length(a::text), b FROM deep;

-- A file does not start like a compressed one, whatever its first value is.
CREATE TABLE starts AS SELECT unnest(ARRAY[E'P*M\x18', E'Q*M\x18', E'_*M\x18', E'\x02!L\x18',
	E'\x04"M\x18', E'PK\x03\x04', E'PK\x05\x06', 'BZh91AY&SY', U&'\FEFF']) || 'rest' AS a;
CALL make('csv_starts', $$(a text, k text OPTIONS (metadata 'partition'))$$);
CALL make('text_starts', $$(a text, k text OPTIONS (metadata 'partition'))$$, $$format 'text'$$);
INSERT INTO csv_starts SELECT a, a FROM starts;
INSERT INTO text_starts SELECT a, a FROM starts;
SELECT count(*) FROM (TABLE csv_starts UNION ALL TABLE text_starts) t WHERE a = k;

-- Names of objects do not depend on the writer's search path.
CREATE TYPE holder AS (n int, names regclass[]);
CREATE TYPE name_range AS RANGE (subtype = regclass, subtype_opclass = oid_ops);
CALL make('objects', $$(a regclass, b holder, c regtype OPTIONS (metadata 'partition'),
	d name_range, e name_multirange)$$);
INSERT INTO objects VALUES ('starts', '(1,{starts})', 'holder', '[starts,)', '{[starts,)}');
RESET search_path;
TABLE write.objects;
SET search_path = write, public;

-- A value is kept apart from a NULL marker that is spelled like its escape.
CALL make('tabs', '(a int, b text)', $$"null" '\t'$$);
INSERT INTO tabs VALUES (1, E'\t'), (2, NULL), (3, E'a\t');
SELECT a, to_json(b) FROM tabs;

-- An option that would be refused is allowed with its default value.
CALL make('defaults', $$(i int, n numeric, f float8 OPTIONS (trailing_minus 'OFF'), b bool, t text)$$,
	$$format 'csv', skip '0', skip_after_header '0', skip_footer '0', footer_notes 'false',
	footer_labels '{}', row_names 'false', trailing_delimiter 'false', skip_empty_rows 'false',
	backslash_escapes 'false', formula_text 'false', trim 'false', force_null 'false',
	force_not_null 'false', null_values '{}', decimal_separator '.', thousands_separator '',
	currency '{}', percent 'none', negative_parentheses 'false', trailing_minus 'false',
	true_values '{}', false_values '{}', follow_links 'true'$$);
INSERT INTO defaults VALUES (-1000, 'NaN', 1.5e300, true, ' \n'), (0, '-Infinity', 'NaN', false, '="1"'),
	(NULL, NULL, NULL, NULL, NULL), (1, -0.001, '-Infinity', NULL, '{}');
TABLE defaults;
SELECT outcome(format('ALTER FOREIGN TABLE defaults OPTIONS (SET %s)', option))
	FROM unnest(ARRAY[$$row_names 'on'$$, $$percent 'number'$$, $$true_values '0'$$]) option;

-- Of several names, a column is written under the first.
\set aliased '(a int OPTIONS (header_name ''{x,y}''), b int OPTIONS (header_name ''{y,x}''))'
CALL make('csv_names', :'aliased', $$format 'csv', header 'names'$$);
CALL make('json_names', :'aliased', $$format 'json'$$);
INSERT INTO csv_names VALUES (NULL, 2);
INSERT INTO json_names VALUES (NULL, 2);
SELECT a, b, pg_read_file(filename) FROM csv_names, simd_fdw_files('csv_names');
SELECT a, b, pg_read_file(filename) FROM json_names, simd_fdw_files('json_names');
SELECT attempt($$x int, b int OPTIONS (header_name '{x,y}')$$, :'files' || $$, header 'names'$$);

-- A row of totals that was inserted is data, and draws no warning.
CALL make('totals', '(label text, n int)', $$format 'csv', header 'names'$$);
INSERT INTO totals VALUES ('a', 1), ('Total', 1);
TABLE totals;

-- A load and an index take a transaction's own files. The commit repeats no row and loses none.
CALL make('staged', '(n int)');
CREATE TABLE loaded (n int);
BEGIN;
INSERT INTO staged VALUES (1);
INSERT INTO staged VALUES (1);
SELECT status, rows_loaded FROM simd_fdw_load('staged', 'loaded');
SAVEPOINT undone;
INSERT INTO staged VALUES (10);
SELECT status, rows_loaded FROM simd_fdw_load('staged', 'loaded');
ROLLBACK TO undone;
SELECT simd_fdw_index('staged');
INSERT INTO staged VALUES (100);
COMMIT;
SELECT status, rows_loaded FROM simd_fdw_load('staged', 'loaded');
SELECT (SELECT sum(n) FROM loaded), sum(n) FROM staged WHERE n > 0;

SET client_min_messages = warning;
DROP SERVER write_team, write_none CASCADE;
DROP SCHEMA write CASCADE;
DROP ROLE regress_writer;
