-- simd_fdw_load: which records of which files are new.
CREATE SCHEMA load;
SET search_path = load, public;
\pset format unaligned
\pset tuples_only
CALL shell('mkdir drop logs');
CREATE FOREIGN TABLE source (note text, id int, line bigint OPTIONS (metadata 'line_number'), unused text OPTIONS (metadata 'filename'))
	SERVER simd_files OPTIONS (filename 'sf_test/drop/*', format 'csv', header 'names');
CREATE TABLE target (id int, note text, line int, other text DEFAULT 'default');

-- Runs a shell command in the source's folder, and then loads.
CREATE FUNCTION after(command text, options jsonb DEFAULT '{}') RETURNS text LANGUAGE plpgsql AS $$
BEGIN
	CALL shell('cd drop && ' || command);
	RETURN (SELECT coalesce(string_agg(format('%s %s %s', regexp_replace(filename, '.*/', ''), status, rows_loaded), ', '), 'nothing')
		FROM simd_fdw_load('source', 'target', options));
EXCEPTION WHEN OTHERS THEN
	RETURN SQLSTATE || ' ' || replace(SQLERRM, current_setting('data_directory'), '');
END $$;
CREATE FUNCTION ids() RETURNS text LANGUAGE sql RETURN (SELECT string_agg(id || '@' || line, ' ' ORDER BY id, line) FROM target);
CREATE PROCEDURE start_over() LANGUAGE plpgsql AS $$
BEGIN
	CALL shell('rm -rf drop && mkdir drop');
	TRUNCATE target, target_loads;
END $$;

-- New, late and growing files.
SELECT after('true');
SELECT after($$printf 'id,note\n1,a\n2,b\n' > m$$);
SELECT after('true');
SELECT after($$printf 'note,id\nc,3\n' > a && printf '4,"two\nlines"\n5,e\n' >> m && : > empty$$);
SELECT after($$printf '6,f\n' >> m && printf 'id,note\n7,g\n' > empty$$);
SELECT after('touch m && chmod 600 a');
SELECT id, to_json(note), line, other FROM target ORDER BY id;
SELECT regexp_replace(filename, '.*/', ''), state, loaded_bytes, next_line, rows_loaded FROM target_loads ORDER BY 1;

-- A rollback forgets the rows and the entries together.
BEGIN;
SELECT after($$printf '8,h\n' >> m$$);
ROLLBACK;
SELECT after('true');

-- An unfinished header, line or quote waits.
CALL start_over();
SELECT after($$printf 'id,no' > a$$);
SELECT after($$printf 'te\n1,a\n2' >> a$$);
SELECT after('true');
SELECT after($$printf '0,"b\n' >> a$$);
SELECT after($$printf 'b"\n3,c' >> a$$);

-- A file that was seen to grow does not settle, unless settle_time is 0. A line end may then still
-- follow its last line, but not more of it.
SELECT after($$touch -d '6 minutes ago' a$$);
SELECT after('true', '{"settle_time": 0}');
SELECT after($$printf '\n4,d' >> a$$, '{"settle_time": 0}');
SELECT ids();
SELECT after($$printf 'd\n' >> a$$);
SELECT after('true', '{"on_change": "skip"}');

-- Any other file settles. So does a log once it is rotated, but not the log that takes its place.
CALL start_over();
SELECT after($$printf 'id,note\n1,a' > a && printf 'id,note\n' > log$$);
SELECT after($$printf '2,b' >> log && touch -d '6 minutes ago' a log$$);
SELECT after($$mv log log.1 && printf 'id,note\n3,c' > log && touch -d '6 minutes ago' log$$);
SELECT after('gzip log');

-- What an interrupted rsync --partial leaves is unfinished, even if it is less than was loaded.
CALL start_over();
SELECT after($$printf 'id,note\n1,a\n2,' > a && touch -d @0 a && cp -p a b$$);
SELECT after($$printf 'id,no' > a && touch -d @0 a && mv b b.1$$);
SELECT after($$printf 'id,note\n1,a\n2,b' > a && touch -d '1 day ago' a$$);

-- Titles wait for their header, but not for ever, and a header that lacks a name is an error at once.
CALL start_over();
SELECT after($$printf 'Stock\nof today\n' > a$$);
SELECT after('true', '{"settle_time": 0}');
SELECT after($$printf 'id,note\n1,a\n' >> a$$);
SELECT after($$printf 'id,notes\n2,b\n' > b$$);

-- A table that skips unfinished lines waits for rotation too, unless the call sets the time.
CALL start_over();
ALTER FOREIGN TABLE source OPTIONS (ADD unfinished_line 'skip');
SELECT after($$printf 'id,note\n1,a' > a && printf 'id,note\n2,b' > b && touch -d '1 day ago' a b && printf 'id,note\n3,c' | gzip > c$$);
SELECT after('true', '{"settle_time": "2 days"}');
SELECT after('mv a a.1');
SELECT after('true', '{"settle_time": "1 hour"}');
ALTER FOREIGN TABLE source OPTIONS (DROP unfinished_line);

-- Rotation by renaming, with compression, and by copytruncate.
CALL start_over();
SELECT after($$printf 'id,note\n1,a\n' > log$$);
SELECT after($$printf '2,b\n' >> log && mv log log.1 && printf 'id,note\n3,c\n' > log$$);
SELECT after($$printf '4,d\n' >> log && gzip -c log.1 > log.2.gz && mv log log.1 && printf 'id,note\n' > log$$);
SELECT after($$printf '5,e\n' >> log.1 && rm log.2.gz && gzip -c log.1 > log.2.gz && cp log log.1 && printf 'id,note\n6,f\n' > log$$);
SELECT after($$printf '7,g\n' >> log && cat log > log.1 && : > log$$);
SELECT after('gunzip log.2.gz');
SELECT after($$printf 'id,note\n8,h\n' > log$$);
SELECT after('mv log.2 log.3 && mv log.1 log.2 && mv log log.1', '{"max_files": 0}');
SELECT after('true');
SELECT ids();

-- A copy is new. After a restore, content decides.
SELECT after('cp log.1 copy');
SELECT after($$cp -r . ../restored && rm * && mv ../restored/* . && printf '9,i\n' >> copy$$);

-- A compressed file that is still being written waits; one that has settled so is an error.
CALL start_over();
SELECT after($$(echo id,note; seq 1000 | sed 's/$/,x/') | gzip > ../whole.gz && head -c 900 ../whole.gz > a.gz$$);
SELECT after($$touch -d '1 hour ago' a.gz$$);
SELECT after('cat ../whole.gz > a.gz');
SELECT after('echo 1001,x | gzip >> a.gz');
SELECT count(DISTINCT id), max(line) FROM target;

-- A compressed copy is not loaded, whether or not its original is removed. Other content is.
CALL start_over();
SELECT after($$printf 'id,note\n1,a\n' > a && touch -d '1 day ago' a$$);
SELECT after('gzip -k a');
SELECT after('rm a');
SELECT after($$printf 'id,note\n2,b\n' > b && printf 'id,note\n3,c\n' | gzip > b.gz$$);
SELECT after($$printf 'id,note\n4,d\n' > c && gzip -k c$$);
SELECT after('true', '{"settle_time": 0}');
SELECT ids();

-- Nor is a hard link, or a copy for copytruncate, which may lack lines that were loaded meanwhile.
CALL start_over();
SELECT after($$printf 'id,note\n1,a\n2,b\n' > log && ln log link$$, '{"settle_time": 0}');
SELECT after($$printf '3,c\n' >> link$$);
SELECT after('rm link && head -c 14 log > log.1');
SELECT after($$cp log log.1 && printf '4,d\n' >> log$$);
SELECT after($$printf 'id,note\n5,e\n' > log$$);
SELECT after($$printf '6,f\n' >> log.1$$);
SELECT ids();

-- A copy may take the name of the oldest file, may be compressed, and is still a copy.
CALL start_over();
SELECT after($$printf 'id,note\n1,a\n' > log.1 && printf 'id,note\n2,b\n' > log$$);
SELECT after('rm log.1 && : > log.1');
SELECT after('head -c 9 log > log.1');
SELECT after($$cp log log.1 && printf '3,c\n' >> log && : > log.1.gz$$);
SELECT after(': > log');
SELECT after('gzip -c log.1 > log.1.gz');
SELECT ids();

-- Generations that start alike are no copies.
CALL start_over();
SELECT after(': > log');
SELECT after($$printf 'id,note\n0,start\n' > log.2 && printf 'id,note\n1,a\n' > log.1 && printf 'id,note\n0,start\n2,b\n' >> log$$);
SELECT after($$mv log.2 log.3 && mv log.1 log.2 && cp log.3 new && mv log log.1 && mv new log$$);
SELECT ids();

-- A copy stands in for an original that is deleted before it is loaded.
CALL start_over();
SELECT after($$printf 'id,note\n1,a\n' > a && gzip -k a$$, '{"max_files": 0}');
SELECT after('rm a');

-- A file that starts like a deleted one is new, though it may well have its inode.
CALL start_over();
SELECT after($$printf 'id,note\n1,a\n' > stock-20240101.csv && printf 'id,note' > a$$, '{"settle_time": 0}');
SELECT after($$rm * && printf 'id,note\n1,a\n2,b\n' > stock-20240102.csv && printf 'id,note,more\n3,c,\n' > b$$, '{"on_new_field": "ignore"}');
SELECT after($$rm * && printf 'id,note\n1,a\n2,b\n' > part.1.csv$$);
SELECT after($$rm * && printf 'id,note\n1,a\n2,b\n' > part.2.csv$$);

-- An entry that has long been missing is not offered to its series, but matches its own name.
CALL start_over();
SELECT after($$for f in a b c; do printf "id,note\n1,$f\n" > $f; done$$);
SELECT after('mkdir ../away && mv * ../away');
SELECT count(*) FROM target_loads WHERE size < 0;
SELECT after('cp ../away/a a.1');
SELECT after('cp ../away/b b.1 && cp ../away/c c && rm -r ../away', '{"settle_time": 0}');

-- A move to another disk keeps only the time. A file that is moved to another partition is new.
CALL start_over();
SELECT after($$printf 'id,note\n1,a\n' > a$$);
SELECT after('cp -p a b && rm a');
ALTER FOREIGN TABLE source OPTIONS (SET filename 'sf_test/drop/*/*'), ADD day int OPTIONS (metadata 'partition');
SELECT after($$mkdir day=1 && printf 'id,note\n2,b\n' > day=1/b$$);
SELECT after('mv day=1/b day=1/c');
SELECT after('mv day=1 day=2');
ALTER FOREIGN TABLE source OPTIONS (SET filename 'sf_test/drop/*'), DROP day;

-- Rotation explains why a name has other content, but a new delivery or an edit does not.
CALL start_over();
SELECT after($$printf 'id,note\n1,a\n' > log && printf 'id,note\n2,b\n' > log.1$$);
SELECT after($$sed -i s/b/B/ log.1 && printf '3,c\n' >> log$$);
SELECT after($$sed -i s/B/b/ log.1$$);
SELECT after($$printf 'id,note\n1,A\n3,c\n' > log && mv log.1 log.2 && mv log log.1 && printf 'id,note\n' > log$$);
SELECT after('sed -i s/A/Z/ log.1');
SELECT after($$sed -i s/Z/a/ log.1 && printf '8,h\n' >> log$$);
SET client_min_messages = error;
SELECT after($$rm * && printf 'id,note\n4,d\n' > log.1 && printf 'id,note\n5,e\n' > log$$);
RESET client_min_messages;
SELECT after($$printf 'id,note\n6,f\n' > stock.csv$$);
SELECT after($$printf 'id,note\n6,F\n' > stock.csv && printf 'id,note\n7,g\n' > stock-20240101.csv$$);

-- A file that is made for its owner alone waits for its rights, if logrotate or gzip may be at work.
CALL start_over();
SELECT after($$: > log && printf 'id,note\n1,a\n' | gzip > log.1.gz && chmod 0 *$$);
SELECT after('true', '{"settle_time": 0}');
SELECT after('chmod 600 *');

-- A call starts over if a log is emptied while it is read.
CALL start_over();
CREATE FUNCTION rotate() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
	CALL shell('cd drop && if [ ! -e log.1 ]; then cp log log.1 && : > log; fi');
	RETURN NULL;
END $$;
CREATE TRIGGER rotate BEFORE INSERT ON target EXECUTE FUNCTION rotate();
SELECT after($$printf 'id,note\n1,a\n' > log$$);
DROP TRIGGER rotate ON target;
SELECT ids();

-- A changed file.
CALL start_over();
SELECT after($$printf 'id,note\n1,a\n' > a$$);
SELECT after($$printf 'id,note\n2,b\n' > a && printf 'id,note\n3,c\n' > b$$);
SELECT after('true', '{"on_change": "skip"}');
SELECT after('true');
SELECT after('true', '{"on_change": "reload"}');
SELECT after($$printf 'id,note\n1,a\n' > a$$, '{"on_change": "reload"}');
SELECT ids();

-- Of a file that has grown only the ends are compared; of any other, all.
CALL start_over();
SELECT after($$(echo id,note; seq 10000 39999 | sed 's/$/,x/') > big$$);
SELECT after('echo 40000,x >> big');
SELECT after('gzip -c big > big.gz && rm big');
SELECT after('gunzip big.gz');
SELECT after('printf 9 | dd of=big bs=1 seek=120000 conv=notrunc status=none');
SELECT after('mv big moved');

-- max_files, in the order of names.
CALL start_over();
SELECT after($$for i in 3 1 2; do printf "id,note\n$i,x\n" > f$i; done$$, '{"max_files": 2}');
SELECT after('true', '{"max_files": 2}');

-- Another table or pattern on the same files finds them loaded, and an equal file beside them new.
ALTER FOREIGN TABLE source OPTIONS (SET filename 'sf_test/drop/[g1]*');
SELECT after('cp f1 g1 && mv f2 g2');
ALTER FOREIGN TABLE source OPTIONS (SET filename 'sf_test/drop/*');
SELECT after('true');

-- Other encodings, line ends and footers.
CALL start_over();
ALTER FOREIGN TABLE source OPTIONS (ADD encoding 'LATIN1');
SELECT after($$printf 'id,note\r\n1,\351\351\r\n2,\351\r' > a$$);
SELECT after($$printf '\n3,c\r\n' >> a$$);
ALTER FOREIGN TABLE source OPTIONS (DROP encoding);
SELECT after($$printf '\377\376i\0d\0,\0n\0o\0t\0e\0\n\0004\0,\0\351\0\n\0005\0' > b$$);
SELECT after($$printf ',\0e\0' >> b$$, '{"settle_time": 0}');
SELECT after($$printf '\n\0008\0,\0h\0\n\0' >> b$$);
ALTER FOREIGN TABLE source OPTIONS (ADD skip_footer '1');
SELECT after($$printf 'id,note\n6,f\ntotal 1\n' > c$$);
SELECT after($$printf 'id,note\n6,f\n7,g\ntotal 2\n' > c$$);
ALTER FOREIGN TABLE source OPTIONS (DROP skip_footer);
SELECT string_agg(id || note || '@' || line, ' ' ORDER BY id) FROM target;

-- A binary file is loaded whole.
COPY (SELECT 1, 'a') TO PROGRAM 'cat > sf_test/logs/a.bin' (FORMAT binary);
CREATE FOREIGN TABLE packed (id int, note text) SERVER simd_files OPTIONS (filename 'sf_test/logs/*.bin', format 'binary');
SELECT status, rows_loaded FROM simd_fdw_load('packed', 'target');
CALL shell('mv logs/a.bin logs/b.bin');
SELECT status, rows_loaded FROM simd_fdw_load('packed', 'target');

-- Other formats grow too.
CREATE PROCEDURE grow(options text, first text, more text, second text, INOUT result text DEFAULT NULL) LANGUAGE plpgsql AS $$
BEGIN
	CALL start_over();
	ALTER FOREIGN TABLE source RENAME TO csv_source;
	EXECUTE format($f$CREATE FOREIGN TABLE source (id int %s, line int OPTIONS (metadata 'line_number'))
		SERVER simd_files OPTIONS (filename 'sf_test/drop/*', %s)$f$, second, options);
	result := after(format('printf %L > a', first));
	result := result || '; ' || after(format('printf %L >> a', more));
	result := result || '; ' || ids();
	DROP FOREIGN TABLE source;
	ALTER FOREIGN TABLE csv_source RENAME TO source;
END $$;
CALL grow($$format 'text'$$, E'1\ta\n2\t', E'b\n3\tc\n', ', note text');
CALL grow($$format 'json'$$, E'{"id": 1}\n{"id"', E': 2}\n{"id": 3}\n', '');
CALL grow($$format 'json'$$, E'[{"id": 1},\n{"id"', E': 2},\n{"id": 3}]', '');
CALL grow($$format 'json'$$, E'[{"id": 1}]', E'\n', '');
CALL grow($$format 'json'$$, E'{\n "id": 1\n}\n', E'{\n "id": 2\n}\n', '');
CALL grow($$format 'json'$$, E'{\n "id": 1\n}{\n "id"', E': 2\n}{\n "id": 3\n}', '');
CALL grow($$format 'json', encoding 'LATIN1'$$, E'{\n "id": 1\n}\n', E'{\n "id": 2\n}\n', '');
CALL grow($$format 'fixed', skip '1'$$, E'id\n 1\n 2', E'\n 3\n', $$OPTIONS (width '2')$$);
CALL grow($$format 'log', log_format '$id $note'$$, E'1 a\n2', E' b\n3 c\n', '');
CALL grow($$format 'log', log_format 'w3c'$$, E'#Fields: id x\n1 a\n#Fields: x id\nb 2\nc', E' 3\nd 4\n', '');

-- A JSON array can gain elements.
CREATE FOREIGN TABLE listed (id int, line int OPTIONS (metadata 'line_number')) SERVER simd_files OPTIONS (filename 'sf_test/list', format 'json');
CALL start_over();
SELECT (SELECT status || ' ' || rows_loaded FROM put('list', content), simd_fdw_load('listed', 'target', jsonb_build_object('max_files', length(content))))
FROM unnest(ARRAY['[]', '[{"id": 1}]', E'[{"id": 1},\n{"id": 2}, {"id', E'[{"id": 1},\n{"id": 2}, {"id": 3}\n]\n']) content;
SELECT ids();

-- A writer that does not append leaves a hole in a log that was emptied.
CALL start_over();
SELECT after('truncate -s 1M log');
SELECT after($$truncate -s 20M log && printf 'id,note\n1,a\n' >> log$$);
SELECT after($$printf '2,b\n' >> log && gzip -c log > log.1.gz && : > log && truncate -s 21M log && printf 'id,note\n3,c\n' >> log$$);
SELECT ids();

-- A zip is loaded whole, with all its members.
CALL start_over();
SELECT put_bytes('two.zip', decode('UEsDBBQAAAAAAAAAIQD7n3UJDAAAAAwAAAABAAAAYWlkLG5vdGUKMSxhClBLAwQUAAAAAAAAACEA
1mPtMAwAAAAMAAAAAQAAAGJpZCxub3RlCjIsYgpQSwECFAMUAAAAAAAAACEA+591CQwAAAAMAAAA
AQAAAAAAAAAAAAAAgAEAAAAAYVBLAQIUAxQAAAAAAAAAIQDWY+0wDAAAAAwAAAABAAAAAAAAAAAA
AACAASsAAABiUEsFBgAAAAACAAIAXgAAAFYAAAAAAA==', 'base64'));
SELECT after('head -c 60 ../two.zip > a.zip');
SELECT after('cat ../two.zip > a.zip');
SELECT after('mv a.zip b.zip');

-- Sources with other archive_members load their own members, and none twice.
CALL start_over();
CREATE FUNCTION members(pattern text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
	EXECUTE format('ALTER FOREIGN TABLE source OPTIONS (SET archive_members %L)', pattern);
	RETURN after('[ -e two.zip ] || cp ../two.zip .');
END $$;
ALTER FOREIGN TABLE source OPTIONS (ADD archive_members 'a');
SELECT pattern, members(pattern) FROM unnest('{a,*,b,a,b,*}'::text[]) pattern;
SELECT ids();

-- A file is known again as the one member that is read of a zip, and is loaded on from there.
CALL start_over();
ALTER FOREIGN TABLE source OPTIONS (SET archive_members 'a');
SELECT after($$printf 'id,note\n1,a\n' > x.csv && cp x.csv y.csv && printf 'id,note\n1' > z.csv$$);
SELECT after('for f in x.csv y z.csv; do cp ../two.zip $f.zip; done && rm x.csv z.csv');
SELECT ids();
ALTER FOREIGN TABLE source OPTIONS (DROP archive_members);

-- A statement sees only the new records, while a function that it calls sees all.
CALL start_over();
CREATE UNIQUE INDEX ON target (id);
CREATE FUNCTION all_records() RETURNS bigint LANGUAGE plpgsql AS 'BEGIN RETURN (SELECT count(*) FROM source); END';
CREATE FUNCTION by(statement text) RETURNS jsonb LANGUAGE sql RETURN jsonb_build_object('statement', statement);
SELECT after($$printf 'id,note\n1,a\n2,b\n' > a$$, by('INSERT INTO target SELECT id, upper(note), line FROM source WHERE id > 1'));
SELECT after($$printf '2,c\n3,d\n' >> a$$, by('INSERT INTO target SELECT id, note, all_records() FROM source ON CONFLICT (id) DO UPDATE SET note = excluded.note'));
SELECT after($$printf '3,e\n4,f\n' >> a$$, by('MERGE INTO target t USING source s ON t.id = s.id WHEN MATCHED THEN UPDATE SET note = s.note WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.note, s.line)'));
SELECT after($$printf '5,g\n6,h\n' >> a$$, by('INSERT INTO target (id) SELECT 100 + count(*) FROM source'));
SELECT id, note, line FROM target ORDER BY id;
CALL shell($$printf '7,i\n8,j\n' >> drop/a$$);
SELECT after('true', by(statement)) FROM unnest(ARRAY[
	'INSERT INTO target (id) SELECT id FROM source LIMIT 1',
	'INSERT INTO target (id) SELECT id FROM source WHERE false',
	$$INSERT INTO target (id) SELECT id FROM source WHERE unused LIKE '%/other'$$,
	'INSERT INTO target (id) VALUES (9)',
	'INSERT INTO target (id) SELECT id FROM source WHERE id IN (SELECT id FROM source)',
	'INSERT INTO target_loads (id) SELECT id FROM source',
	'DELETE FROM target USING source',
	'INSERT INTO target (id) SELECT id FROM source; DROP TABLE target']) statement;
SELECT after('true', by('MERGE INTO target t USING source s ON t.id = s.id WHEN NOT MATCHED BY SOURCE THEN DELETE'))
	LIKE CASE WHEN current_setting('server_version_num')::int >= 170000 THEN '22023 %BY SOURCE' ELSE '42601 %' END;
SELECT after('true');

-- A pattern's folder must be there if the table says that it wants files.
CREATE FOREIGN TABLE unmounted (id int) SERVER simd_files OPTIONS (filename 'sf_test/{mnt,media}/*/*.csv');
SELECT * FROM simd_fdw_load('unmounted', 'target');
ALTER FOREIGN TABLE unmounted OPTIONS (ADD allow_no_files 'false');
SELECT * FROM simd_fdw_load('unmounted', 'target');
CALL shell('mkdir media');
SELECT * FROM simd_fdw_load('unmounted', 'target');

-- Notices of what is seldom meant.
CREATE TABLE misnamed (serial serial, id int, remark text);
SELECT sum(rows_loaded) FROM simd_fdw_load('source', 'misnamed');
SELECT * FROM simd_fdw_load('source', 'misnamed');
DELETE FROM misnamed;
SELECT * FROM simd_fdw_load('source', 'misnamed');

-- Names stay names.
CREATE TABLE "t; --" ("a""b" int GENERATED ALWAYS AS IDENTITY, twice int GENERATED ALWAYS AS ("a""b" * 2) STORED);
SELECT put($$logs/'); --.txt$$, E'7\t0\n');
CREATE FOREIGN TABLE "s'" ("a""b" int, twice int) SERVER simd_files OPTIONS (filename 'sf_test/logs/*.txt');
SELECT rows_loaded FROM simd_fdw_load('"s''"', '"t; --"');
SELECT rows_loaded FROM simd_fdw_load('"s''"', '"t; --"', '{"ledger": "load.\"l); --\""}');
SELECT (SELECT string_agg(twice::text, ' ') FROM "t; --"), (SELECT count(*) FROM "t; --_loads"), (SELECT count(*) FROM "l); --");

-- What could get out of step is refused.
CALL shell('mkfifo logs/pipe');
CREATE FOREIGN TABLE piped (id int) SERVER simd_files OPTIONS (filename 'sf_test/logs/pipe');
CREATE FOREIGN TABLE run (id int) SERVER simd_files OPTIONS (program 'echo 1');
CREATE FOREIGN TABLE absent (id int) SERVER simd_files OPTIONS (filename 'sf_test/logs/none');
CREATE VIEW viewed AS TABLE target;
CREATE TABLE sharded (id int) PARTITION BY LIST (id);
CREATE FOREIGN TABLE shard PARTITION OF sharded DEFAULT SERVER simd_files OPTIONS (filename 'f');
CREATE TABLE mixed (id int) PARTITION BY LIST (id);
CREATE TABLE mixed_1 PARTITION OF mixed FOR VALUES IN (1);
CREATE UNLOGGED TABLE mixed_2 PARTITION OF mixed DEFAULT;
CREATE UNLOGGED TABLE unlogged (id int);
CREATE TEMP TABLE temporary (id int);
CREATE TABLE ruled (id int);
CREATE RULE r AS ON INSERT TO ruled DO INSTEAD NOTHING;
CREATE TABLE unrelated (x int);
CREATE TABLE a_name_so_long_that_it_leaves_no_room_for_the_ledgers_suffix (id int);
SELECT outcome(format('SELECT simd_fdw_load(%s)', arguments)) FROM unnest(ARRAY[
	$$'piped', 'target'$$, $$'run', 'target'$$, $$'absent', 'target'$$, $$'target', 'target'$$, $$'source', 'piped'$$, $$'source', 'viewed'$$,
	$$'source', 'sharded'$$, $$'source', 'mixed'$$, $$'source', 'ruled'$$, $$'source', 'unrelated'$$,
	$$'source', 'a_name_so_long_that_it_leaves_no_room_for_the_ledgers_suffix'$$,
	$$'source', 'unlogged', '{"ledger": "target_loads"}'$$, $$'source', 'unlogged'$$, $$'source', 'temporary'$$,
	$$'source', 'target', '{"ledger": "viewed"}'$$, $$'source', 'target', '{"on_error": "ignore"}'$$,
	$$'source', 'target', '{"reject_limit": 1}'$$, $$'source', 'target', '{"settle_time": "-1 s"}'$$, $$'source', 'target', '{"max_file": 1}'$$]) arguments;
SELECT relname, relpersistence FROM pg_class WHERE oid IN ('unlogged_loads'::regclass, 'temporary_loads'::regclass) ORDER BY 1;
SELECT simd_fdw_load('source', 'target', '{"ledger": "unrelated"}');
SELECT simd_fdw_load('source', 'target', '{"on_error": "reject", "rejects": "target_loads"}');
BEGIN ISOLATION LEVEL REPEATABLE READ;
SELECT after('true');
ROLLBACK;
BEGIN;
UPDATE target_loads SET fingerprint = '';
SELECT after('true');
ROLLBACK;

-- What is appended after the marker \. of format 'text' is an error, and is not lost.
CREATE FOREIGN TABLE dumped (id int) SERVER simd_files OPTIONS (filename 'sf_test/dumped');
CREATE TABLE undumped (id int);
\set SHOW_CONTEXT never
SELECT put('dumped', E'1\n\\.\n');
SELECT status, rows_loaded FROM simd_fdw_load('dumped', 'undumped');
CALL shell('echo 2 >> dumped');
SELECT status, rows_loaded FROM simd_fdw_load('dumped', 'undumped');
ALTER FOREIGN TABLE dumped OPTIONS (ADD comment '\.');
SELECT status, rows_loaded FROM simd_fdw_load('dumped', 'undumped');
TABLE undumped;
\set SHOW_CONTEXT errors

-- The caller's rights count.
CREATE ROLE regress_sf_loader;
GRANT USAGE ON SCHEMA load TO regress_sf_loader;
CALL shell($$printf '9,k\n' >> drop/a$$);
\set try 'SET ROLE regress_sf_loader; SELECT outcome($$SELECT simd_fdw_load(''source'', ''target'')$$); RESET ROLE;'
:try
GRANT SELECT ON source TO regress_sf_loader;
:try
GRANT INSERT ON target TO regress_sf_loader;
:try
GRANT SELECT, INSERT, UPDATE ON target_loads TO regress_sf_loader;
:try
ALTER TABLE target_loads ENABLE ROW LEVEL SECURITY;
:try

SET client_min_messages = warning;
DROP SCHEMA load CASCADE;
DROP ROLE regress_sf_loader;
