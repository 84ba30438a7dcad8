-- simd_fdw_load on a feed that changes: keys, corrections, new fields, bad files and dry runs.
CREATE SCHEMA load_feed;
SET search_path = load_feed, public;
\pset format unaligned
\pset tuples_only
\set SHOW_CONTEXT never
CALL shell('mkdir feed');

CREATE FUNCTION short(text) RETURNS text LANGUAGE sql
	RETURN replace($1, current_setting('data_directory') || '/sf_test/feed/', '');

-- Runs a shell command in the source's folder, and then loads.
CREATE FUNCTION after(command text, options jsonb DEFAULT '{}') RETURNS text LANGUAGE plpgsql
SET client_min_messages = error AS $$
DECLARE
	hint text;
BEGIN
	CALL shell('cd feed && ' || command);
	RETURN (SELECT coalesce(string_agg(concat_ws(' ', short(filename), status, rows_loaded, nullif(-rows_rejected, 0)), ', '), 'nothing')
		FROM simd_fdw_load('source', 'target', options));
EXCEPTION WHEN OTHERS THEN
	GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
	RETURN concat_ws(E'\n', SQLSTATE || ' ' || short(SQLERRM), nullif(hint, ''));
END $$;
CREATE FUNCTION rows() RETURNS text LANGUAGE plpgsql AS $$
BEGIN
	RETURN (SELECT short(string_agg(t::text, ' ' ORDER BY t.id)) FROM target t);
END $$;
CREATE PROCEDURE start_over(columns text, options text DEFAULT $$format 'csv', header 'names'$$) LANGUAGE plpgsql
SET client_min_messages = error AS $$
BEGIN
	CALL shell('rm -rf feed && mkdir feed');
	DROP FOREIGN TABLE IF EXISTS source;
	DROP TABLE IF EXISTS target, target_loads, target_rejects CASCADE;
	EXECUTE format($_$CREATE FOREIGN TABLE source (id int, v text, file text OPTIONS (metadata 'filename'))
		SERVER simd_files OPTIONS (filename 'sf_test/feed/*', %s)$_$, options);
	EXECUTE format('CREATE TABLE target (%s)', columns);
END $$;
\set key '''{"key": "id"}'''

-- The last line of the latest file wins, and a row that would not change is not written.
CALL start_over('id int PRIMARY KEY, v text');
SELECT after($$printf 'id,v\n1,a\n2,b\n1,c\n' > d1 && printf 'id,v\n2,d\n3,\n' > d3$$, :key), rows();
CREATE TABLE places AS SELECT id, ctid AS place FROM target;
SELECT after($$printf 'id,v\n1,x\n1,c\n2,e\n3,\n' > d4$$, :key), rows();
SELECT id FROM target JOIN places USING (id) WHERE target.ctid <> place;
-- Nor is it locked, as the server's upsert would.
SELECT xmax = 0 FROM target WHERE id = 3;
-- Without the filename, an older file is refused, even if the later one is gone.
SELECT after($$printf 'id,v\n1,old\n' > d2$$, :key);
SELECT after('rm d3 d4', :key);
SELECT after($$printf 'id,v\n' > d2$$, :key);
-- So later files wait for one that is unfinished.
SELECT after($$printf 'id,v\n1,f' > d5 && printf 'id,v\n1,g\n' > d6$$, :key);
SELECT after('echo >> d5', :key), rows();
SELECT after('true', '{"key": []}');
SELECT after('true', '{"key": "id, v"}');
SELECT after('true', '{"key": ["id", "v"]}');
SELECT after('true', '{"key": "id", "statement": "INSERT INTO target SELECT id FROM source"}');
SELECT after('true', '{"on_change": "replace"}');

-- With it, a late file fills in only what no later one has.
CALL start_over('id int PRIMARY KEY, v text, file text');
SELECT after($$printf 'id,v\n1,a\n2,a\n' > d1 && printf 'id,v\n1,a\n' > d3$$, :key);
SELECT after($$printf 'id,v\n1,b\n2,b\n3,b\n' > d2$$, :key), rows();
SELECT after($$printf 'id,v\n1,c\n2,c\n4,c\n' > d1$$, '{"key": "id", "on_change": "reload"}'), rows();

-- A rotated series goes by generation, and numbered deliveries by name.
CALL start_over('id int PRIMARY KEY, v text, file text');
SELECT after($$printf 'id,v\n1,new\n' > a.log && printf 'id,v\n1,old\n2,old\n' > a.log.2 && printf 'id,v\n2,older\n3,older\n' > a.log.10$$, :key), rows();
SELECT after($$echo 1,newer >> a.log && mv a.log a.log.1 && printf 'id,v\n3,newest\n' > a.log$$, :key), rows();
SELECT after($$printf 'id,v\n1,late\n2,late\n3,late\n4,late\n' > a.log.5$$, :key), rows();
CALL start_over('id int PRIMARY KEY, v text');
SELECT after($$printf 'id,v\n1,a\n' > p.001.csv && printf 'id,v\n1,b\n' > p.002.csv$$, :key), rows();

-- Keys that are only equal in the target, partitions, types with no equality, and a key alone.
CALL start_over('id int, v numeric PRIMARY KEY');
ALTER FOREIGN TABLE source ALTER v TYPE numeric;
SELECT after($$printf 'id,v\n1,1.0\n2,1.00\n3,2\n4,1.000\n' > d1$$, '{"key": "v"}'), rows();
SELECT after($$printf 'id,v\n5,1.00\n4,1.0\n' > d2$$, '{"key": "v"}'), rows();
CALL start_over('id int');
DROP TABLE target;
CREATE TABLE target (id int PRIMARY KEY, v json) PARTITION BY HASH (id);
CREATE TABLE target_0 PARTITION OF target FOR VALUES WITH (MODULUS 1, REMAINDER 0);
ALTER FOREIGN TABLE source ALTER v TYPE json;
SELECT after($$printf 'id,v\n1,[]\n2,[]\n' > d1 && printf 'id,v\n1,[]\n2,[2]\n' > d2$$, :key), rows();
CALL start_over('id int PRIMARY KEY');
SELECT after($$printf 'id,v\n1,a\n1,b\n' > d1 && cp d1 d2$$, :key), rows();

-- A bad line is rejected or named, and the line before it with its key then counts.
CALL start_over($$id int PRIMARY KEY, v text UNIQUE CHECK (v <> 'bad')$$);
CALL shell($$printf 'id,v\n1,a\n1,bad\n2,bad\n2,b\nx,c\n3,c\n3,a\n4,d\n4,bad\n' > feed/d1$$);
SELECT after('true', '{"key": "id", "on_error": "reject"}'), rows();
SELECT line_number, error_code, record FROM target_rejects ORDER BY 1;
DO $$
DECLARE
	context text;
BEGIN
	CALL shell($_$printf 'id,v\n5,e\n6,bad\n7,f\n' > feed/d2$_$);
	PERFORM simd_fdw_load('source', 'target', '{"key": "id"}');
EXCEPTION WHEN check_violation THEN
	GET STACKED DIAGNOSTICS context = PG_EXCEPTION_CONTEXT;
	RAISE NOTICE '%', split_part(context, E'\n', 1);
END $$;

-- A bad line fails its file even if its key comes again, whichever way the rows take.
CALL start_over($$id int PRIMARY KEY, v varchar(3) CHECK (v <> 'bad')$$);
SELECT after($$printf 'id,v\n1,bad\n1,a\n' > d1$$, :key), after('true', '{"key": "id", "dry_run": true}');
SET simd_fdw.enable_batch_insert = off;
SELECT after('true', :key);
SELECT after($$printf 'id,v\n1,long\n1,a\n' > d1$$, :key);
RESET simd_fdw.enable_batch_insert;

-- A correction takes the place of its file's rows, any number of times.
\set replace '''{"on_change": "replace"}'''
CALL start_over('id int, v text, file text');
SELECT after($$printf 'id,v\n1,a\n2,a\n' > "it's" && printf 'id,v\n3,b\n' > z$$, :replace);
SELECT after($$printf 'id,v\n1,c\n' > "it's"$$, :replace), rows();
SELECT after($$printf 'id,v\nbad,d\n' > "it's"$$, :replace), rows();
SELECT after($$gzip z && printf 'id,v\n4,d\n5,d\n' > "it's"$$, :replace), rows();
SELECT after($$printf 'id,v\n6,e\n' | gzip > z.gz && : > "it's"$$, :replace), rows();
SELECT after($$printf 'id,v\n4,e\n5,' > "it's"$$, :replace), rows();
SELECT after($$: > "it's" && touch -d '1 hour ago' "it's"$$, :replace), rows();
SELECT short(filename), state, rows_loaded FROM target_loads ORDER BY 1;
SELECT after($$printf 'id,v\n7,f\n' | gzip > z.gz$$, '{"on_change": "reload"}');
SELECT after($$printf 'id,v\n8,g\n' | gzip > z.gz$$, :replace);

-- Under key a withdrawn row goes, unless a later file has it. The others keep their own columns.
\set replace '''{"key": "id", "on_change": "replace", "on_error": "reject"}'''
CALL start_over('id bigint PRIMARY KEY, v text, file text, mark text');
SELECT after($$printf 'id,v\n1,a\n' > d3 && printf 'id,v\n1,b\n2,b\n3,b\n4,b\n5,b\n' > d4 && printf 'id,v\n2,c\n3,c\n' > d5$$, :replace);
UPDATE target SET mark = 'kept';
SELECT after($$printf 'id,v\n3,x\n4,x\n5,b\nbad,x\n6,x\n' > d4$$, :replace), rows();

-- A download that has failed withdraws nothing, and is not taken for a day without records.
CALL start_over('id int PRIMARY KEY, v text, file text', $$format 'csv', header 'true'$$);
SELECT after($$printf 'id,v\n1,a\n' | gzip > d1.gz$$, :replace);
SELECT after($$printf 'id,v\nbad,a\n' | gzip > d1.gz$$, :replace), rows();
SELECT after($$echo '<html>Try later</html>' > d1.gz$$, '{"on_change": "replace"}'), rows();
SELECT after(': > d1.gz', :replace), rows();
SELECT after($$touch -d '1 hour ago' d1.gz$$, :replace), rows();
SELECT after($$mv d1.gz d2.gz && echo '<html>Try later</html>' > d3 && echo id,v > d4$$, '{"on_file_error": "skip"}');

-- A key that does not fit its column withdraws no row and keeps none. A NULL can be a key.
CALL start_over('id smallint, v varchar(2), file text, mark text, UNIQUE NULLS NOT DISTINCT (id, v)');
\set replace '''{"key": ["id", "v"], "on_change": "replace", "on_error": "reject"}'''
SELECT after($$printf 'id,v\n1,ab\n2,\n3,\n,c\n' > d1$$, :replace);
UPDATE target SET mark = 'kept';
SELECT after($$printf 'id,v\n1,abc\n2,\n99999,a\n,c\n' > d1$$, :replace), rows();

-- The first call sets the baseline. After it, a field that no column takes fails its file.
CALL start_over('id int, v text');
SELECT after($$printf 'id,v\n1,a\n' > d1 && printf 'id,v,Left Out\n2,b,x\n' > d2$$);
SELECT after($$printf 'left_out,id,v\nx,3,c\n' > d3$$);
SELECT after($$printf 'title\nid;v;new\n4;d;x\n' > d4$$);
SELECT after('true', '{"on_new_field": "ignore"}');
SELECT after($$printf 'id,v,new\n5,e,x\n' > d5$$);
SELECT short(filename), header FROM target_loads ORDER BY 1;
SELECT after($$printf 'id,v\n6,f\n' > m1 && printf 'id,v,zipped\n7,g,x\n' > m2 && python3 -m zipfile -c d6.zip m1 m2 && rm m1 m2$$);

-- A renamed field is told from a new one, whether its column is required or not.
SELECT after($$rm d6.zip && printf 'id,value\n6,f\n' > d6$$);
ALTER FOREIGN TABLE source ALTER v OPTIONS (optional 'true');
SELECT after('true', '{"on_new_field": "add"}');
ALTER FOREIGN TABLE load_feed.source ALTER v OPTIONS (ADD header_name '{"v","value"}');
SELECT after('true'), rows();

-- add infers the type, and a name stays a name. A file that fails adds nothing.
\set add '''{"on_new_field": "add", "on_file_error": "skip"}'''
CALL shell($$printf 'id,v,Unit Price,"x""; DROP TABLE target; --",day\n7,g,"1,50",it'"'"'s,31.01.2024\n8,h,N/A,,01.02.2024\n' > feed/d7$$);
SELECT status FROM simd_fdw_load('source', 'target', '{"on_new_field": "add", "dry_run": true}');
SELECT after($$printf 'id,v\n8,h\n' > d7b && printf 'id,v,never\nbad,i,1\n' > d8 && printf 'id,v,file\n9,i,1\n' > d9 && printf 'id,v,last\n10,j,true\n' > e$$, :add), rows();
SELECT attname, atttypid::regtype, attfdwoptions FROM pg_attribute WHERE attrelid = 'source'::regclass AND attnum > 3;
SELECT short(filename), error FROM target_loads WHERE state = 'failed' ORDER BY 1;
SELECT after('rm d4 d8 d9');
SELECT count(*) FROM source;

-- The keys of JSON are looked at on request, and only the owner is told of them.
CALL start_over('id int, v text', $$format 'json'$$);
ALTER FOREIGN TABLE source ALTER v OPTIONS (json_path '$.in.v');
SELECT after($$echo '{"id": 1, "old": 0}' > d1$$, '{"on_new_field": "error"}');
SELECT after($$echo '{"id": 2, "unseen": 0}' > d2$$);
SELECT after($$echo '{"old": {"a": "}"}, "in": {"v": "a"}, "i\u0064": 3, "secret": 1.5}' >> d1$$, '{"on_new_field": "error"}');
CALL shell($$echo '{"old": {"a": "}"}, "in": {"v": "a"}, "id": 3, "secret": 1.5}' > feed/d3$$);
CREATE ROLE regress_sf_feeder;
GRANT USAGE ON SCHEMA load_feed TO regress_sf_feeder;
GRANT SELECT, INSERT, UPDATE ON ALL TABLES IN SCHEMA load_feed TO regress_sf_feeder;
SET ROLE regress_sf_feeder;
SELECT status FROM simd_fdw_load('source', 'target', '{"on_new_field": "error"}');
SELECT status FROM simd_fdw_load('source', 'target', '{"on_new_field": "add"}');
RESET ROLE;
SELECT after('true', '{"on_new_field": "add"}'), rows();

-- An old ledger serves other roles as before. Its owner's call completes it, and the next file is the baseline.
CALL start_over('id int, v text');
SELECT after($$printf 'id,v\n1,a\n' > d1$$);
ALTER TABLE target_loads DROP header, DROP error, DROP failed_setup;
GRANT SELECT, INSERT, UPDATE ON ALL TABLES IN SCHEMA load_feed TO regress_sf_feeder;
CALL shell($$printf 'id,v,x\n2,b,\n' > feed/d2 && echo '<html>' > feed/d3$$);
SET ROLE regress_sf_feeder;
SELECT status FROM simd_fdw_load('source', 'target', '{"on_file_error": "skip"}');
RESET ROLE;
SELECT after($$printf 'id,v,y\n3,c,\n' > d3 && printf 'id,v,z\n4,d,\n' > d4$$, '{"dry_run": true}');
SELECT after('true', '{"on_file_error": "skip"}');
SELECT short(filename), state, header FROM target_loads ORDER BY 1;

-- A file that fails holds up no other, and is reported until it or a definition changes.
\set skip '''{"on_file_error": "skip", "on_error": "reject"}'''
CALL start_over('id int, v text');
SELECT after($$echo '<html>' > d1 && printf 'id,v\nx,a\ny,b\n' > d2 && printf 'id,v\n3,c\nz,c\n' > d3 && printf 'id,v\n4,d\n' | gzip | head -c 20 > d4.gz && touch -d '1 hour ago' d4.gz$$, :skip), rows();
SELECT short(filename), state, short(error) FROM target_loads ORDER BY 1;
SELECT count(*) FROM target_rejects;
CREATE TABLE versions AS SELECT id, ctid AS place FROM target_loads;
SELECT after('true', :skip);
SELECT count(*) FROM target_loads JOIN versions USING (id) WHERE target_loads.ctid <> place;
SELECT after($$printf 'id,v\n1,a\n11,a' > d1 && touch -d '1 hour ago' d1 && printf 'id,v\n4,d\n' | gzip > d4.gz$$, :skip);
ALTER FOREIGN TABLE source OPTIONS (ADD null_values '{x}');
SELECT after('true', :skip), rows();
-- So it is with one that has changed, one that cannot even be compared, and the rest of one.
SELECT after($$printf 'id,v\n5,e\n' > d3 && head -c 20 d4.gz > t && mv t d4.gz && touch -d '1 hour ago' d4.gz && echo bad,x >> d2 && printf 'id,v\n6,f\n' > d6$$, '{"on_file_error": "skip"}');
SELECT short(filename), state, error IS NOT NULL FROM target_loads ORDER BY 1;
SELECT after($$printf 'id,v\n4,d\n' | gzip > d4.gz$$, '{"on_change": "skip", "on_error": "reject"}'), rows();
SELECT count(error) FROM target_loads;
-- Records that a statement leaves out are not rejected ones.
SELECT after($$rm * && printf 'id,v\ny,a\n' > a1 && printf 'id,v\ny,a\n1,a\n' > a2$$, '{"on_file_error": "skip", "on_error": "reject", "statement": "INSERT INTO target SELECT id, v FROM source WHERE id > 1"}');
-- A deferred constraint fails its file and not the commit. A missing privilege is no file's fault.
ALTER TABLE target ADD UNIQUE (id) DEFERRABLE INITIALLY DEFERRED;
SELECT after($$rm * && printf 'id,v\n6,g\n' > d7$$, '{"on_file_error": "skip"}');
GRANT SELECT, INSERT, UPDATE ON source, target_loads TO regress_sf_feeder;
GRANT INSERT ON target TO regress_sf_feeder;
CREATE UNIQUE INDEX ON target (v, id);
SET ROLE regress_sf_feeder;
SELECT status FROM simd_fdw_load('source', 'target', '{"on_file_error": "skip", "key": ["id", "v"]}');
RESET ROLE;

-- A dry run lists all that is pending or would fail, even in a transaction that cannot write.
CALL start_over($$id int PRIMARY KEY, v text CHECK (v <> 'bad'), n serial$$);
CALL shell($$cd feed && printf 'id,v\n1,a\n2,b\n' > d1 && echo '<html>' > d2 && printf 'id,v\n3,c\n4,bad\n' > d3 && printf 'id,v\n5,d\nx,e\n' > d4$$);
BEGIN READ ONLY;
SELECT short(filename), status, rows_loaded FROM simd_fdw_load('source', 'target', '{"dry_run": true}');
SELECT short(filename), status, rows_loaded, rows_rejected FROM simd_fdw_load('source', 'target', '{"dry_run": true, "on_error": "reject", "key": "id"}');
SELECT pg_current_xact_id_if_assigned(), to_regclass('target_loads'), is_called FROM target_n_seq;
COMMIT;
SELECT after('true', :skip);
SELECT after($$echo 6,f >> d1 && mv d3 d3.1 && printf 'id,v\n1,g\n' > d5 && printf 'id,v,w\n7,h,\n' > d6$$, '{"dry_run": true}');
SELECT after('true', '{"on_file_error": "skip"}');

SET client_min_messages = warning;
DROP SCHEMA load_feed CASCADE;
DROP ROLE regress_sf_feeder;
