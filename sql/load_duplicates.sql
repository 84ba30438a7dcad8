-- Duplicates that are rejected without an insert get the very error that an insert gives.
SET client_min_messages = warning;
CREATE SCHEMA load_duplicates;
SET search_path = load_duplicates, public;
\pset format unaligned
\pset tuples_only

-- The lines repeat the table's ids, its codes or an earlier line's id, or fit no partition.
SELECT put('duplicates.csv', string_agg(CASE i % 5
	WHEN 0 THEN format('%s,new%s,%s', i, i, i % 2)
	WHEN 1 THEN format('%s,OLD%s (%%s),%s', 1000 + i, i, i % 2)
	WHEN 2 THEN format('%s,first%s,0', 1000 + i, i)
	WHEN 3 THEN format('%s,second%s,0', 999 + i, i)
	ELSE format('%s,lost%s,2', 1000 + i, i) END || E'\n', '' ORDER BY i)) FROM generate_series(1, 200) i;
CREATE FOREIGN TABLE source (id int, code text, part int) SERVER simd_files OPTIONS (filename 'sf_test/duplicates.csv', format 'csv');
CREATE TABLE target (id int, code text, part int, PRIMARY KEY (id, part)) PARTITION BY LIST (part);
CREATE TABLE even PARTITION OF target FOR VALUES IN (0);
CREATE TABLE odd (part int NOT NULL, code text, id int NOT NULL);
ALTER TABLE target ATTACH PARTITION odd FOR VALUES IN (1);
CREATE UNIQUE INDEX ON even (lower(code));
CREATE UNIQUE INDEX ON odd (lower(code));
INSERT INTO target SELECT i, format('old%s (%%s)', i), i % 2 FROM generate_series(1, 200) i;
SELECT rows_loaded, rows_rejected FROM simd_fdw_load('source', 'target', '{"on_error": "reject", "dry_run": true}');

-- Loads the file, undoes that, and returns the rejects.
CREATE FUNCTION rejects(OUT errors text[]) LANGUAGE plpgsql AS $$
BEGIN
	PERFORM simd_fdw_load('source', 'target', '{"on_error": "reject"}');
	errors := ARRAY(SELECT concat_ws(' ', line_number, error_code, message, detail) FROM target_rejects ORDER BY line_number);
	RAISE SQLSTATE 'UNDO0';
EXCEPTION WHEN SQLSTATE 'UNDO0' THEN
END $$;

-- The server shows no key to a role that may not read it.
CREATE ROLE regress_sf_blind;
GRANT ALL ON SCHEMA load_duplicates TO regress_sf_blind;
GRANT SELECT ON source TO regress_sf_blind;
GRANT INSERT ON target TO regress_sf_blind;
SELECT rejects() AS shown \gset
SET ROLE regress_sf_blind;
SELECT rejects() AS hidden \gset
RESET ROLE;
SELECT cardinality(errors), errors[9], errors[160] FROM (VALUES (:'shown'::text[]), (:'hidden')) v (errors);

-- With a BEFORE trigger, every row goes to the server.
CREATE FUNCTION pass() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
CREATE TRIGGER pass BEFORE INSERT ON target FOR EACH ROW EXECUTE FUNCTION pass();
SELECT rejects() = :'shown';
SET ROLE regress_sf_blind;
SELECT rejects() = :'hidden';
RESET ROLE;

DROP SCHEMA load_duplicates CASCADE;
DROP ROLE regress_sf_blind;
