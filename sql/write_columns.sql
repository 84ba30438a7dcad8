-- The old files of a table with write_to, after its columns have changed. test/writing compares
-- random histories with an ordinary table.
CREATE SCHEMA columns;
SET search_path = columns, public;
\pset format unaligned
\pset tuples_only on
CALL shell('mkdir columns');
CREATE PROCEDURE make(name text, columns text, options text) LANGUAGE plpgsql AS $$
BEGIN
	EXECUTE format($sql$CREATE FOREIGN TABLE %s %s SERVER simd_files
		OPTIONS (filename 'sf_test/columns/%1$s/**', write_to 'sf_test/columns/%1$s/*', %3$s)$sql$,
		name, columns, options);
END $$;
CREATE TABLE layouts (k int, name text, options text);
INSERT INTO layouts VALUES (1, 'by_name', $$format 'csv', header 'names'$$),
	(2, 'matched', $$format 'csv', header 'match'$$), (3, 'by_position', $$format 'text'$$),
	(4, 'in_binary', $$format 'binary'$$), (5, 'in_json', $$format 'json'$$);

-- Through a parent, by an owner who may not set write_to, in a session that has yet to load the library.
CREATE TABLE orders (k int, note text) PARTITION BY LIST (k);
CREATE TABLE ordinary PARTITION OF orders DEFAULT;
CREATE ROLE regress_archivist;
GRANT ALL ON SCHEMA columns TO regress_archivist;
SELECT format('CALL make(%L, %L, %L)', name, format('PARTITION OF orders FOR VALUES IN (%s)', k), options)
	FROM layouts \gexec
SELECT format('ALTER TABLE %s OWNER TO regress_archivist', relid) FROM pg_partition_tree('orders') \gexec
INSERT INTO orders SELECT k, 'old' FROM generate_series(0, 5) k;
CREATE VIEW rows AS SELECT to_jsonb(orders) - 'k' AS row, count(*) FROM orders GROUP BY 1 ORDER BY 1;
CREATE TYPE mood AS ENUM ('calm');
ALTER TYPE mood OWNER TO regress_archivist;
\connect
SET search_path = columns, public;
SET ROLE regress_archivist;
SET DateStyle = 'SQL, DMY';
ALTER TABLE orders ADD day date NOT NULL DEFAULT '01/02/2024', ADD plain int, ADD mood mood DEFAULT 'calm',
	ADD n int DEFAULT 1, ALTER n SET DEFAULT 2, ADD later int, ALTER later SET DEFAULT 3;
ALTER TABLE orders ALTER day SET DEFAULT '03/04/2025';
ALTER TABLE orders ADD IF NOT EXISTS plain int DEFAULT 9;
RESET ALL;
RESET ROLE;
SET search_path = columns, public;
INSERT INTO orders (k, note, n) SELECT k, 'new', NULL FROM generate_series(0, 5) k;
TABLE rows;
ALTER TABLE orders RENAME note TO remark;
ALTER TABLE orders RENAME remark TO comment;
ALTER TABLE orders ADD "Note" text DEFAULT '', DROP n, ADD n int, DROP plain, DROP later;
\connect
SET search_path = columns, public;
DROP TYPE mood CASCADE;
ALTER TABLE orders ADD mood text;
INSERT INTO orders SELECT k, 'newest', '2026-01-01', 'x', 4, 'glad' FROM generate_series(0, 5) k;
TABLE rows;
SELECT attname, attfdwoptions FROM pg_attribute
	WHERE attrelid = 'matched'::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum;
SELECT ftoptions[5:] FROM pg_foreign_table WHERE ftrelid = 'matched'::regclass;
SELECT pg_read_file(max(filename)) FROM simd_fdw_files('matched');

-- A change that is rolled back leaves no trace, and a stable default is taken once.
BEGIN;
SAVEPOINT a;
ALTER TABLE orders ADD gone int DEFAULT 1, ADD CHECK (k < 0);
ROLLBACK TO a;
ALTER TABLE orders ADD at timestamptz DEFAULT now();
SELECT count(*) FROM orders WHERE at = now();
ROLLBACK;

-- An empty line is a NULL in a file of one column. Partition folders follow too.
CALL make('single', $$(a text, p int OPTIONS (metadata 'partition'))$$, $$format 'csv'$$);
INSERT INTO single VALUES (NULL, 1), ('a', 1);
ALTER FOREIGN TABLE single ADD b int DEFAULT 5, ADD q int OPTIONS (metadata 'partition') DEFAULT 6;
ALTER FOREIGN TABLE single RENAME p TO renamed;
INSERT INTO single VALUES ('b', 2, NULL, NULL);
SELECT * FROM single ORDER BY a;
SELECT explained('TABLE single', 'Inspected Records');
ALTER FOREIGN TABLE single OPTIONS (DROP write_to);
SELECT * FROM single ORDER BY a;

-- Where there is no one value, the error gives the ALTER.
CREATE FUNCTION mend(name text) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
	hint text;
	result text;
BEGIN
	FOR attempt IN 1..4 LOOP
		BEGIN
			EXECUTE format('SELECT string_agg(t::text, '' '') FROM %s t', name) INTO result;
			RETURN NEXT result;
			RETURN;
		EXCEPTION WHEN bad_copy_file_format THEN
			GET STACKED DIAGNOSTICS hint = pg_exception_hint;
			RETURN NEXT hint;
			EXECUTE replace(substring(hint FROM 'ALTER FOREIGN[^;]*'), '...', '0');
		END;
	END LOOP;
END $$;
SELECT format('CALL make(%L, %L, %L)', name || 2, '(a int, b int)', options),
	format('INSERT INTO %s2 VALUES (1, 2)', name) FROM layouts \gexec
ALTER FOREIGN TABLE by_name2 ADD c float8 DEFAULT random(), ADD d int NOT NULL;
ALTER FOREIGN TABLE in_json2 ADD c float8 DEFAULT random();
SELECT mend('by_name2');

-- So it does for changes that the event triggers have not seen, as under a catalog of 1.1.
ALTER EVENT TRIGGER simd_fdw_columns_start DISABLE;
ALTER FOREIGN TABLE by_name2 RENAME a TO "A 2";
ALTER FOREIGN TABLE by_name2 ADD e text DEFAULT 'it''s';
ALTER FOREIGN TABLE matched2 RENAME a TO z;
ALTER FOREIGN TABLE matched2 ADD c int DEFAULT 3;
ALTER FOREIGN TABLE by_position2 DROP a;
ALTER FOREIGN TABLE in_binary2 ADD c text DEFAULT 'é', ADD d int;
ALTER FOREIGN TABLE in_json2 DROP b;
ALTER EVENT TRIGGER simd_fdw_columns_start ENABLE ALWAYS;
ALTER FOREIGN TABLE in_json2 ADD b int;
SELECT mend(name || 2) FROM layouts;
SELECT outcome(format('ALTER FOREIGN TABLE by_position2 OPTIONS (SET dropped_positions %L)', value))
	FROM unnest(ARRAY['{0}', '{x}', '{99999}']) value;

-- A table can go in one command with the type of its column.
ALTER FOREIGN TABLE single OPTIONS (ADD write_to 'sf_test/columns/single/*');
CREATE DOMAIN counter AS int DEFAULT 7;
ALTER FOREIGN TABLE single ADD c counter;
SELECT array_agg(c) FROM single;
SET client_min_messages = warning;
DROP SCHEMA columns CASCADE;
DROP ROLE regress_archivist;
