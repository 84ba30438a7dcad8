-- simd_fdw_load with on_error 'reject'.
CREATE SCHEMA load_rejects;
SET search_path = load_rejects, public;
\pset format unaligned
\pset tuples_only
\set reject '''{"on_error": "reject"}'''
SELECT put_bytes('mixed.csv', E'id,code,qty,zone\n1,a,1,1\nx,b,1,1\n2,c\n3,,1,1\n4,d,-1,1\n1,e,1,1\n5,f,1,9\n6,toolong,1,1\n99,g,1,1\n7,\\351,1,1\n4,"h\ni",1,\n8,j,99999,1\n'::bytea);
CREATE FOREIGN TABLE source (id int, code text, qty int, zone int)
	SERVER simd_files OPTIONS (filename 'sf_test/mixed.csv', format 'csv', header 'match', on_error 'ignore');
CREATE TABLE zones (id bigint PRIMARY KEY);
INSERT INTO zones VALUES (1), (2);
CREATE TABLE target (zone int REFERENCES zones DEFERRABLE INITIALLY DEFERRED, id int PRIMARY KEY DEFERRABLE INITIALLY DEFERRED,
	code varchar(3) NOT NULL, qty smallint CHECK (qty > 0)) PARTITION BY RANGE (id);
CREATE TABLE low PARTITION OF target FOR VALUES FROM (0) TO (4);
CREATE TABLE high (qty smallint CONSTRAINT target_qty_check CHECK (qty > 0), code varchar(3) NOT NULL, id int NOT NULL, zone int);
ALTER TABLE target ATTACH PARTITION high FOR VALUES FROM (4) TO (10);

-- The call's on_error overrides the table's, also when it is the default.
SELECT outcome($$SELECT simd_fdw_load('source', 'target')$$);
SELECT outcome($$SELECT simd_fdw_load('source', 'target', '{"on_error": "reject", "reject_limit": 9}')$$);
BEGIN;
SELECT status, rows_loaded, rows_rejected FROM simd_fdw_load('source', 'target', '{"on_error": "reject", "reject_limit": 10}');
-- The constraints are deferred again.
INSERT INTO target VALUES (9, 9, 'z', 1);
DELETE FROM target WHERE id = 9;
COMMIT;
SELECT id, to_json(code) FROM target ORDER BY id;
SELECT line_number, column_name, error_code, message, record FROM target_rejects;
SELECT DISTINCT filename = (SELECT filename FROM target_loads), (SELECT rows_rejected FROM target_loads) FROM target_rejects;
SELECT count(*) FROM simd_fdw_load('source', 'target', :reject);

-- Under a statement, only unreadable records are rejects, and a rescan does not repeat them.
CREATE TABLE copied (id int);
BEGIN;
SET LOCAL enable_material = off;
SELECT rows_loaded, rows_rejected FROM simd_fdw_load('source', 'copied', '{"on_error": "reject", "rejects": "aside", "statement":
	"INSERT INTO copied SELECT (SELECT sum(qty) FROM source WHERE id > i) FROM generate_series(1, 3) i"}');
SELECT line_number FROM aside;
ROLLBACK;
SELECT outcome($$SELECT simd_fdw_load('source', 'zones', '{"on_error": "reject", "statement": "INSERT INTO zones SELECT id FROM source"}')$$);

-- Seeded rows with every kind of fault. A BEFORE trigger turns the screen off, which must change
-- nothing but the number of subtransactions.
SELECT setseed(0.25);
COPY (SELECT CASE WHEN random() < 0.01 THEN (random() * i)::int ELSE i END, CASE WHEN random() < 0.01 THEN 'K' || i - 3 ELSE 'k' || i END,
		CASE WHEN random() < 0.003 THEN NULL WHEN random() < 0.003 THEN 0 WHEN random() < 0.003 THEN 70000 ELSE 1 END,
		CASE WHEN random() < 0.001 THEN 3 WHEN random() < 0.1 THEN NULL ELSE 2 END
	FROM generate_series(1, 9000) i) TO PROGRAM 'cat > sf_test/many.csv' (FORMAT csv);
ALTER FOREIGN TABLE source OPTIONS (SET filename 'sf_test/many.csv', DROP header);
CREATE TABLE screened (n serial UNIQUE, id int PRIMARY KEY, code text, qty smallint NOT NULL CHECK (100 / qty > 0), zone int REFERENCES zones);
CREATE UNIQUE INDEX screened_code ON screened (lower(code)) WHERE zone IS NOT NULL;
CREATE FUNCTION pass() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
SET maintenance_work_mem = '1MB';
SELECT rows_loaded + rows_rejected, rows_rejected BETWEEN 150 AND 350 FROM simd_fdw_load('source', 'screened', :reject);
CREATE TABLE first_rows AS SELECT id, code, qty, zone FROM screened;
CREATE TABLE first_rejects AS SELECT line_number, error_code, record FROM screened_rejects;
SELECT string_agg(DISTINCT error_code, ' ') FROM first_rejects;
SELECT count(DISTINCT xmin::text) < 5 AS few_subtransactions, max(n) < 9000 AS nothing_inserted_twice FROM screened;
TRUNCATE screened, screened_loads, screened_rejects;
CREATE TRIGGER pass BEFORE INSERT ON screened FOR EACH ROW EXECUTE FUNCTION pass();
SELECT rows_loaded + rows_rejected FROM simd_fdw_load('source', 'screened', :reject);
SELECT count(DISTINCT xmin::text) > 100 AS many_subtransactions FROM screened;
SELECT count(*) FROM first_rows a FULL JOIN screened b ON a::text = (b.id, b.code, b.qty, b.zone)::text WHERE a.id IS NULL OR b.id IS NULL;
SELECT count(*) FROM first_rejects a FULL JOIN screened_rejects b USING (line_number, error_code, record)
WHERE a.record IS NULL OR b.record IS NULL;

-- A file that is delivered twice takes no subtransaction for each duplicate.
DROP TRIGGER pass ON screened;
TRUNCATE screened_loads;
SELECT pg_relation_size('screened') AS size \gset
SELECT rows_loaded, rows_rejected FROM simd_fdw_load('source', 'screened', :reject);
SELECT pg_relation_size('screened') - :size <= 8192;
SELECT detail FROM screened_rejects WHERE line_number = 1;

-- What is not the fault of a row ends the load.
CREATE TABLE fragile (id int);
CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
	RAISE 'failed' USING ERRCODE = current_setting('test.code');
END $$;
CREATE TRIGGER fail AFTER INSERT ON fragile FOR EACH ROW WHEN (NEW.id = 4321) EXECUTE FUNCTION fail();
\set VERBOSITY sqlstate
SET test.code = '57014';
SELECT simd_fdw_load('source', 'fragile', :reject);
SET test.code = '53100';
SELECT simd_fdw_load('source', 'fragile', :reject);
SET test.code = '40P01';
SELECT simd_fdw_load('source', 'fragile', :reject);
SET test.code = '23514';
SELECT rows_loaded, rows_rejected FROM simd_fdw_load('source', 'fragile', :reject);
\set VERBOSITY default

-- Constraints that are not enforced do not change which of two rows with one key is kept.
SELECT put('twice.csv', E'1,1\n1,9\n');
CREATE FOREIGN TABLE twice (id int, zone int) SERVER simd_files OPTIONS (filename 'sf_test/twice.csv', format 'csv');
CREATE TABLE lax (id int PRIMARY KEY, zone int);
SELECT 'ALTER TABLE lax ADD CHECK (zone < 9) NOT ENFORCED, ADD FOREIGN KEY (zone) REFERENCES zones NOT ENFORCED' AS command,
	current_setting('server_version_num')::int >= 180000 AS possible \gset
SELECT CASE WHEN :'possible' THEN :'command' ELSE 'ANALYZE lax' END AS command \gset
:command;
SELECT rows_loaded, rows_rejected FROM simd_fdw_load('twice', 'lax', :reject);
TABLE lax;

-- Fields that the source leaves out are shown only to its owner.
CREATE ROLE regress_sf_loader;
GRANT ALL ON SCHEMA load_rejects TO regress_sf_loader;
SELECT put('secret.csv', E'id,secret\n-1,s1\nx,s2\n');
CREATE FOREIGN TABLE narrow (id int) SERVER simd_files OPTIONS (filename 'sf_test/secret.csv', format 'csv', header 'names');
GRANT SELECT ON narrow TO regress_sf_loader;
SET ROLE regress_sf_loader;
CREATE TABLE positive (id int CHECK (id > 0));
SELECT rows_rejected FROM simd_fdw_load('narrow', 'positive', :reject);
SELECT error_code, record IS NULL FROM positive_rejects;
RESET ROLE;

SET client_min_messages = warning;
DROP SCHEMA load_rejects CASCADE;
DROP ROLE regress_sf_loader;
