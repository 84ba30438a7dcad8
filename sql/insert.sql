-- Batched INSERT ... SELECT beside the server's own: each case runs with the setting on and off.
-- All of this is gated.
SET client_min_messages = warning;
CREATE SCHEMA batch;
SET search_path = batch, public;
CREATE EXTENSION amcheck;
CREATE ROLE regress_sf_loader;
GRANT USAGE ON SCHEMA batch TO regress_sf_loader;
\pset format unaligned
\pset tuples_only on

-- Enough rows for three batches. Only the last has no note.
SELECT put('batch.csv', string_agg(format(E'%s,%s,%s\n', i, i % 7, CASE WHEN i < 2200 THEN 'n' || i END), ''))
FROM generate_series(1, 2200) i;
CREATE FOREIGN TABLE f (id int, kind int, note text)
	SERVER simd_files OPTIONS (filename 'sf_test/batch.csv', format 'csv');
CREATE VIEW few AS SELECT * FROM f WHERE id <= 40;
GRANT SELECT ON f TO regress_sf_loader;

-- Every table's rows and count of inserts, after checking its B-trees against it.
CREATE FUNCTION contents() RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	rel regclass;
	digest text;
	result text := '';
BEGIN
	FOR rel IN SELECT oid FROM pg_class WHERE relkind = 'r'
		AND relnamespace IN ('batch'::regnamespace, pg_my_temp_schema()) ORDER BY relname
	LOOP
		PERFORM bt_index_check(c.oid, true) FROM pg_index JOIN pg_class c ON c.oid = indexrelid
		WHERE indrelid = rel AND relam = (SELECT oid FROM pg_am WHERE amname = 'btree');
		EXECUTE format('SELECT md5(string_agg(r::text, '','' ORDER BY r::text)) FROM ONLY %s r', rel)
			INTO digest;
		result := concat(result, rel, digest, pg_stat_get_xact_tuples_inserted(rel));
	END LOOP;
	RETURN result;
END $$;

-- Runs the setup, the statement and a probe that returns one value, and undoes all of it.
CREATE FUNCTION attempt(batching bool, setup text, statement text, probe text,
	OUT path text, OUT outcome text, OUT evidence text) LANGUAGE plpgsql AS $$
DECLARE
	plan json;
	count bigint;
	detail text;
BEGIN
	PERFORM set_config('simd_fdw.enable_batch_insert', batching::text, true);
	EXECUTE setup;
	BEGIN
		EXECUTE 'EXPLAIN (VERBOSE, FORMAT JSON) ' || statement INTO plan;
		path := CASE WHEN plan::text LIKE '%simd_fdw batch insert%' THEN 'batched' ELSE 'server' END;
		EXECUTE statement;
		GET DIAGNOSTICS count = ROW_COUNT;
		SET CONSTRAINTS ALL IMMEDIATE;
		RESET ROLE;
		outcome := count || ' rows';
	EXCEPTION WHEN OTHERS THEN
		GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL;
		outcome := 'error ' || SQLSTATE;
		evidence := SQLERRM || detail;
	END;
	IF probe IS NOT NULL THEN
		EXECUTE probe INTO detail;
		outcome := outcome || ', probe ' || detail;
	END IF;
	evidence := coalesce(evidence, contents());
	RAISE SQLSTATE 'SF000';
EXCEPTION WHEN SQLSTATE 'SF000' THEN
END $$;

-- The path and outcome with batching on, if the two runs agree.
CREATE FUNCTION compare(setup text, statement text DEFAULT 'INSERT INTO t SELECT * FROM f',
	probe text DEFAULT NULL) RETURNS text LANGUAGE sql AS $$
	SELECT CASE WHEN (ours.outcome, ours.evidence) = (theirs.outcome, theirs.evidence)
			AND theirs.path IS DISTINCT FROM 'batched'
		THEN concat_ws(': ', ours.path, ours.outcome)
		ELSE format('DIFFERENT: %s and %s', ours, theirs) END
	FROM attempt(true, setup, statement, probe) ours, attempt(false, setup, statement, probe) theirs
$$;

-- Triggers and functions that would notice a late row, or another order.
CREATE FUNCTION rows_so_far() RETURNS int VOLATILE LANGUAGE plpgsql
	AS 'BEGIN RETURN (SELECT count(*) FROM t); END';
CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql
	AS 'BEGIN NEW.note := rows_so_far(); RETURN CASE WHEN NEW.id % 5 > 0 THEN NEW END; END';
CREATE FUNCTION log_row() RETURNS trigger LANGUAGE plpgsql
	AS 'BEGIN INSERT INTO log (entry) VALUES (TG_TABLE_NAME || NEW::text); RETURN NEW; END';
CREATE FUNCTION log_count() RETURNS trigger LANGUAGE plpgsql
	AS 'BEGIN INSERT INTO log (entry) VALUES (TG_WHEN || rows_so_far()); RETURN NULL; END';
CREATE FUNCTION log_added() RETURNS trigger LANGUAGE plpgsql
	AS 'BEGIN INSERT INTO log (entry) SELECT count(*) FROM added; RETURN NULL; END';

\set t 'CREATE TABLE t (id int, kind int, note text);'
\set log 'CREATE TABLE log (position serial, entry text);'
-- The partitions differ in column order and dropped columns, and one has partitions itself.
SELECT $$
	CREATE TABLE t (id int, kind int, note text) PARTITION BY LIST (kind);
	CREATE TABLE t0 PARTITION OF t FOR VALUES IN (0, 1);
	CREATE TABLE t2 (note text, gone int8, kind int, id int);
	ALTER TABLE t2 DROP gone;
	ALTER TABLE t ATTACH PARTITION t2 FOR VALUES IN (2, 3);
	CREATE TABLE t4 PARTITION OF t FOR VALUES IN (4, 5, 6) PARTITION BY HASH ((id + 1));
	CREATE TABLE t4a PARTITION OF t4 FOR VALUES WITH (MODULUS 2, REMAINDER 0);
	CREATE TABLE t4b PARTITION OF t4 FOR VALUES WITH (MODULUS 2, REMAINDER 1);
$$ AS parts \gset

-- Kinds of table
SELECT compare(:'t');
SELECT compare('CREATE UNLOGGED TABLE t (id int PRIMARY KEY, kind int, note text)');
SELECT compare('CREATE TEMP TABLE t (id int PRIMARY KEY, kind int, note text)');
SELECT compare('CREATE TABLE t (id int, kind int, note text) WITH (fillfactor = 10)');
SELECT compare('CREATE TABLE t ()', 'INSERT INTO t SELECT FROM f');
SELECT compare(:'t' || 'CREATE TABLE child () INHERITS (t)');
SELECT compare(:'t' || 'CREATE VIEW v AS SELECT note, id FROM t', 'INSERT INTO v SELECT note, id FROM f');
SELECT compare(:'t' || :'log' || 'CREATE RULE r AS ON INSERT TO t DO ALSO INSERT INTO log (entry) VALUES (NEW.note)');

-- Partitions
SELECT compare(:'parts');
SELECT compare(:'parts' || 'ALTER TABLE t0 ADD PRIMARY KEY (id); CREATE INDEX ON t (note)');
SELECT compare(:'parts' || 'DROP TABLE t4b', 'INSERT INTO t SELECT * FROM f');
SELECT compare(:'parts' || 'ALTER TABLE t2 ADD CHECK (id < 2190)');
SELECT compare(:'parts' || 'ALTER TABLE t2 ALTER note SET NOT NULL');
SELECT compare(:'parts', 'INSERT INTO t0 SELECT * FROM f WHERE kind < 2');
SELECT compare(:'parts', 'INSERT INTO t0 SELECT * FROM f WHERE kind < 2 OR id = 2200');
SELECT compare(:'parts', 'INSERT INTO t4 SELECT * FROM f WHERE kind > 3');
SELECT compare(:'parts', 'INSERT INTO t4 SELECT * FROM f WHERE kind > 3 OR id = 2200');
-- More partitions than bulk insert states, reached in turn and then one after another.
SELECT 'CREATE TABLE t (id int, kind int, note text) PARTITION BY LIST (kind);' ||
	string_agg(format('CREATE TABLE t%s PARTITION OF t FOR VALUES IN (%1$s);', i), '') AS many
FROM generate_series(0, 44) i \gset
SELECT compare(:'many', 'INSERT INTO t SELECT id, id % 45, repeat(note, 100) FROM f');
SELECT compare(:'many', 'INSERT INTO t SELECT id, id / 50, repeat(note, 100) FROM f');

-- Columns
SELECT compare(:'t', 'INSERT INTO t (note, id) SELECT note, kind FROM f');
SELECT compare($$CREATE TABLE t (a serial, b int GENERATED ALWAYS AS IDENTITY (START 7), gone text,
		id int8, c text DEFAULT 'c', d numeric GENERATED ALWAYS AS (id * 1.5 + a) STORED NOT NULL,
		e bool DEFAULT random() < 2);
	ALTER TABLE t DROP gone$$, 'INSERT INTO t (id) SELECT id FROM f');
SELECT compare('CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY)',
	'INSERT INTO t OVERRIDING SYSTEM VALUE SELECT -id FROM f');
SELECT compare($$CREATE TABLE t (a int, b int); CREATE SEQUENCE s$$,
	$$INSERT INTO t SELECT nextval('s'), nextval('s') FROM f$$);
SELECT compare($$CREATE TABLE t (id int, twice int GENERATED ALWAYS AS (id * 2) STORED) PARTITION BY RANGE (id);
	CREATE TABLE t0 PARTITION OF t DEFAULT; CREATE INDEX ON t (twice)$$, 'INSERT INTO t SELECT id FROM f');
SELECT format('CREATE TABLE t (id int, most int GENERATED ALWAYS AS (nullif(id, 2200)) %s NOT NULL)',
	CASE WHEN current_setting('server_version_num')::int >= 180000 THEN 'VIRTUAL' ELSE 'STORED' END) AS generated \gset
SELECT compare(:'generated', 'INSERT INTO t SELECT id FROM few');
SELECT compare(:'generated', 'INSERT INTO t SELECT id FROM f');
SELECT compare('CREATE TABLE t (id int, note varchar(4))', 'INSERT INTO t SELECT id, note FROM f');

-- Constraints
SELECT compare(:'t' || 'ALTER TABLE t ALTER id SET NOT NULL');
SELECT compare(:'t' || 'ALTER TABLE t ALTER note SET NOT NULL');
SELECT compare(:'t' || $$ALTER TABLE t ADD CHECK (id > 0 AND tableoid = 't'::regclass)$$);
SELECT compare(:'t' || 'ALTER TABLE t ADD CHECK (id < 2200) NOT VALID');
SELECT compare('CREATE DOMAIN small AS int CHECK (VALUE < 2200); CREATE TABLE t (id small, kind int, note text)');
SELECT compare(:'t' || 'ALTER TABLE t ADD UNIQUE (kind)');
SELECT compare(:'t' || 'ALTER TABLE t ADD UNIQUE (id); INSERT INTO t VALUES (2200)');
SELECT compare(:'t' || 'CREATE UNIQUE INDEX ON t ((id % 2199))');
SELECT compare(:'t' || 'ALTER TABLE t ADD UNIQUE (id) DEFERRABLE INITIALLY DEFERRED');
SELECT compare(:'t' || 'ALTER TABLE t ADD UNIQUE (id) DEFERRABLE INITIALLY DEFERRED; INSERT INTO t VALUES (9)');
SELECT compare(:'t' || 'ALTER TABLE t ADD EXCLUDE USING gist (int4range(id, id + 1) WITH &&)', 'INSERT INTO t TABLE few');
SELECT compare(:'t' || 'ALTER TABLE t ADD EXCLUDE USING gist (int4range(id, id + 2) WITH &&)', 'INSERT INTO t TABLE few');
SELECT compare(:'t' || 'ALTER TABLE t ADD EXCLUDE (kind WITH =) DEFERRABLE INITIALLY DEFERRED', 'INSERT INTO t TABLE few');
\set kinds 'CREATE TABLE kinds (kind int PRIMARY KEY); INSERT INTO kinds SELECT generate_series(0, 6);'
SELECT compare(:'parts' || :'kinds' || 'ALTER TABLE t ADD FOREIGN KEY (kind) REFERENCES kinds');
SELECT compare(:'t' || :'kinds' || 'ALTER TABLE t ADD FOREIGN KEY (id) REFERENCES kinds');
SELECT compare(:'t' || :'kinds' || 'ALTER TABLE t ADD FOREIGN KEY (id) REFERENCES kinds INITIALLY DEFERRED');
SELECT compare('CREATE TABLE t (id int PRIMARY KEY, parent int REFERENCES t)', 'INSERT INTO t SELECT id, 2201 - id FROM f');

-- Indexes. The probe finds rows through the kinds that amcheck cannot check.
SELECT compare(:'t' || $$CREATE INDEX ON t (upper(note)) INCLUDE (id) WHERE kind = 3;
	CREATE INDEX ON t USING hash (note); CREATE INDEX ON t USING gin ((ARRAY[id]));
	CREATE INDEX ON t USING gist (point(id, 0)); CREATE INDEX ON t USING spgist (int4range(0, id));
	CREATE INDEX ON t USING brin (kind); SET LOCAL enable_seqscan = off$$,
	probe => $$SELECT ARRAY[(SELECT id FROM t WHERE note = 'n1500'), (SELECT id FROM t WHERE ARRAY[id] @> '{1501}'),
		(SELECT id FROM t WHERE point(id, 0) ~= '(1502,0)'), (SELECT id FROM t WHERE int4range(0, id) = '[0,1503)'),
		(SELECT count(*) FROM t WHERE kind = 6)]$$);

-- TOAST: compressed, moved out, larger than a batch, too large, and taken from a table that is then dropped.
\set noise '(SELECT string_agg(md5(i::text), '''') FROM generate_series(1, 8000) i)'
SELECT compare(:'t' || 'CREATE INDEX ON t (id)', 'INSERT INTO t SELECT id, kind, repeat(note, 3000) FROM few');
SELECT compare(:'t' || 'CREATE INDEX ON t (id)', 'INSERT INTO t SELECT id, kind, left(' || :'noise' || ', id * id * 160) FROM few');
SELECT compare(:'t' || 'ALTER TABLE t ALTER note SET STORAGE PLAIN', 'INSERT INTO t SELECT id, kind, repeat(note, 3000) FROM few WHERE id = 40');
SELECT compare(:'t' || 'CREATE TABLE big AS SELECT 3 kind, left(' || :'noise' || ', 9000) body',
	'INSERT INTO t SELECT id, kind, body FROM few LEFT JOIN big USING (kind)',
	'DROP TABLE big; SELECT sum(length(note || id)) FROM t');

-- AFTER row triggers fire in the order of the rows, across partitions too.
SELECT compare(:'parts' || :'log' || 'CREATE TRIGGER a AFTER INSERT ON t FOR EACH ROW WHEN (NEW.id % 3 = 0) EXECUTE FUNCTION log_row()',
	probe => 'SELECT count(*) FROM log');
SELECT compare(:'t' || :'log' || $$CREATE TRIGGER b BEFORE INSERT ON t EXECUTE FUNCTION log_count();
	CREATE TRIGGER a AFTER INSERT ON t EXECUTE FUNCTION log_count()$$,
	probe => 'SELECT array_agg(entry ORDER BY position) FROM log');
SELECT compare(:'t' || :'log' || 'CREATE TRIGGER a AFTER INSERT ON t EXECUTE FUNCTION log_count()',
	'INSERT INTO t SELECT * FROM f WHERE id < 0', 'SELECT entry FROM log');

-- Privileges and transactions
SELECT compare(:'t' || 'SET LOCAL ROLE regress_sf_loader');
\set grant 'GRANT INSERT (id) ON t TO regress_sf_loader; SET LOCAL ROLE regress_sf_loader;'
SELECT compare(:'parts' || :'grant', 'INSERT INTO t (id, kind) SELECT id, kind FROM f');
SELECT compare(:'t' || :'grant', 'INSERT INTO t (id) SELECT id FROM f');
SELECT compare(:'t' || 'ALTER TABLE t ADD CHECK (id < 9);' || :'grant', 'INSERT INTO t (id) SELECT id FROM f');
SELECT compare(:'t' || 'SET LOCAL transaction_read_only = on');
SELECT compare('CREATE TEMP TABLE t (LIKE f); SET LOCAL transaction_read_only = on');
BEGIN ISOLATION LEVEL SERIALIZABLE;
SELECT compare(:'t' || 'CREATE INDEX ON t (id)');
COMMIT;

-- Sources
SELECT compare(:'t' || :'kinds', 'INSERT INTO t SELECT id, kind, upper(note) FROM f JOIN kinds USING (kind) WHERE id % 2 = 0');
SELECT compare(:'t', 'INSERT INTO t SELECT count(*), kind FROM f GROUP BY kind');
SELECT compare(:'t', 'INSERT INTO t SELECT count(*) FROM f');
SELECT compare(:'t', 'INSERT INTO t SELECT rank() OVER (ORDER BY note), kind FROM f ORDER BY id DESC LIMIT 1500');
SELECT compare(:'t', 'INSERT INTO t SELECT * FROM f UNION ALL SELECT * FROM few UNION ALL SELECT 1, 2, null');
SELECT compare(:'t', 'WITH w AS MATERIALIZED (SELECT * FROM f) INSERT INTO t SELECT * FROM w');
SELECT compare(:'t', 'INSERT INTO t VALUES ((SELECT max(id) FROM f))');
SELECT compare(:'t' || 'INSERT INTO t VALUES (1, 1)', 'INSERT INTO t SELECT * FROM f WHERE NOT EXISTS (SELECT FROM t WHERE t.kind = f.kind)');
SELECT compare(:'t' || $$CREATE TABLE files (LIKE f) PARTITION BY RANGE (id);
	ALTER TABLE files ATTACH PARTITION f DEFAULT$$, 'INSERT INTO t SELECT * FROM files');
SELECT compare(:'t' || 'CREATE TABLE plain AS SELECT * FROM f', 'INSERT INTO t SELECT * FROM plain');

-- Left to the server
SELECT compare(:'t', 'INSERT INTO t SELECT * FROM f RETURNING id');
SELECT compare(:'t' || 'ALTER TABLE t ADD UNIQUE (kind)', 'INSERT INTO t SELECT * FROM f ON CONFLICT DO NOTHING');
SELECT compare(:'t' || 'CREATE TRIGGER b BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION stamp()', 'INSERT INTO t TABLE few');
SELECT compare(:'parts' || 'CREATE TRIGGER b BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION stamp()', 'INSERT INTO t TABLE few');
SELECT compare(:'log' || $$CREATE VIEW t AS TABLE few;
	CREATE TRIGGER i INSTEAD OF INSERT ON t FOR EACH ROW EXECUTE FUNCTION log_row()$$, 'INSERT INTO t TABLE few');
SELECT compare(:'parts' || :'log' || 'CREATE TRIGGER a AFTER INSERT ON t REFERENCING NEW TABLE added EXECUTE FUNCTION log_added()',
	probe => 'SELECT entry FROM log');
SELECT compare(:'t' || 'ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON t WITH CHECK (id < 2200);' || :'grant',
	'INSERT INTO t (id) SELECT id FROM f');
SELECT compare(:'t' || 'CREATE VIEW v AS SELECT * FROM t WHERE id < 2200 WITH CHECK OPTION', 'INSERT INTO v SELECT * FROM f');
SELECT compare(:'t', 'WITH w AS (INSERT INTO t SELECT * FROM f) SELECT 1');
SELECT compare(:'t' || :'kinds', 'WITH w AS (DELETE FROM kinds) INSERT INTO t SELECT * FROM f');
SELECT compare(:'t', 'MERGE INTO t USING f ON t.id = f.id WHEN NOT MATCHED THEN INSERT VALUES (f.id)');

-- Volatile functions, wherever they hide
SELECT compare(:'t', 'INSERT INTO t SELECT id, rows_so_far() FROM few');
SELECT compare(:'t', 'INSERT INTO t SELECT * FROM few WHERE rows_so_far() < 9');
SELECT compare(:'t', 'INSERT INTO t SELECT id, (SELECT rows_so_far() + id) FROM few');
SELECT compare(:'t', 'INSERT INTO t SELECT id, 0 FROM few UNION ALL SELECT id, rows_so_far() FROM few');
SELECT compare(:'t', 'WITH w AS (SELECT id, rows_so_far() FROM few) INSERT INTO t TABLE w');
SELECT compare(:'t', $$INSERT INTO t SELECT id, 0, query_to_xml('SELECT count(*) FROM t', false, false, '') FROM few$$);
SELECT compare(:'t' || 'ALTER TABLE t ALTER kind SET DEFAULT rows_so_far()', 'INSERT INTO t (id) SELECT id FROM few');
SELECT compare(:'t' || 'ALTER TABLE t ADD CHECK (rows_so_far() < 9)');
SELECT compare(:'t' || :'log' || 'CREATE TRIGGER a AFTER INSERT ON t FOR EACH ROW WHEN (rows_so_far() < 9) EXECUTE FUNCTION log_row()',
	'INSERT INTO t TABLE few', 'SELECT count(*) FROM log');
-- A WHEN condition would be tested after later rows have drawn their defaults.
\set numbered 'CREATE TABLE t (id serial, kind int, note text);'
SELECT compare(:'numbered' || :'log' || setup || format('CREATE TRIGGER a AFTER %s ON t FOR EACH ROW WHEN (%s) EXECUTE FUNCTION log_row()', event, condition),
	'INSERT INTO t (kind) SELECT kind FROM few', 'SELECT count(*) FROM log')
FROM (VALUES ('INSERT', $$currval('t_id_seq') = NEW.id$$, ''),
	('INSERT', 'lastval() = NEW.id', ''),
	('INSERT', 'latest() = NEW.id', $$CREATE FUNCTION latest() RETURNS bigint STABLE LANGUAGE plpgsql AS 'BEGIN RETURN lastval(); END';$$),
	('INSERT', 'NEW.id::latest > 0', 'CREATE DOMAIN latest AS int CHECK (VALUE = lastval());'),
	('UPDATE', 'lastval() = NEW.id', '')) cases (event, condition, setup);
\set early 'CREATE DOMAIN early AS int CHECK (rows_so_far() < 9);'
SELECT compare(:'early' || 'CREATE TABLE t (id early)', 'INSERT INTO t SELECT id FROM few');
SELECT compare(:'early' || 'CREATE TABLE t (ids early[])', $$INSERT INTO t SELECT format('{%s}', id)::early[] FROM few$$);
SELECT compare(:'t' || :'early' || $$CREATE FOREIGN TABLE g (id early, kind int, note text)
	SERVER simd_files OPTIONS (filename 'sf_test/batch.csv', format 'csv')$$, 'INSERT INTO t SELECT * FROM g') ~ '^server';
SELECT compare(:'t' || $$CREATE DOMAIN counted AS int DEFAULT rows_so_far();
	CREATE FOREIGN TABLE g (id int, kind counted, note text)
	SERVER simd_files OPTIONS (filename 'sf_test/batch.csv', format 'csv', default '0')$$,
	'INSERT INTO t SELECT * FROM g LIMIT 20', 'SELECT max(kind) FROM t');
SELECT compare(:'t' || $$CREATE FUNCTION step(int, int) RETURNS int VOLATILE RETURN rows_so_far();
	CREATE AGGREGATE seen (int) (sfunc = step, stype = int)$$,
	'INSERT INTO t SELECT id, seen(id) OVER (ORDER BY id) FROM few');

-- Leaves that take their rows singly, among others that take batches
SELECT compare(:'parts' || 'CREATE TRIGGER b BEFORE INSERT ON t2 FOR EACH ROW EXECUTE FUNCTION stamp()', 'INSERT INTO t TABLE few');
SELECT compare(:'parts' || 'ALTER TABLE t2 ADD CHECK (rows_so_far() = id - 1)', 'INSERT INTO t TABLE few');
SELECT compare(:'parts' || :'log' || $$CREATE TRIGGER b BEFORE INSERT ON t2 FOR EACH ROW EXECUTE FUNCTION stamp();
	CREATE TRIGGER a AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION log_row()$$, 'INSERT INTO t TABLE few');
SELECT compare(:'parts' || $$DROP TABLE t0; CREATE FOREIGN TABLE t0 PARTITION OF t FOR VALUES IN (0, 1)
	SERVER simd_files OPTIONS (filename 'sf_test/batch.csv')$$);

DROP SCHEMA batch CASCADE;
DROP ROLE regress_sf_loader;
