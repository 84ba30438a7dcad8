-- Reading a program's output.
CREATE SCHEMA program;
SET search_path = program, public;
CREATE FOREIGN TABLE p (n int) SERVER simd_files OPTIONS (program 'seq 3');
SELECT * FROM p;
SELECT explained('TABLE p', 'Foreign Program');
ANALYZE p;

-- Planning does not run it; each rescan does.
ALTER FOREIGN TABLE p OPTIONS (SET program 'echo 1 >> sf_test/runs; wc -l < sf_test/runs');
SELECT explained('TABLE p', 'Plan Rows', 'COSTS')::int > 0 AS planned;
SELECT (SELECT n + k FROM p) FROM generate_series(10, 30, 10) k;

-- A program that the scan stops reading may answer in any way, and is not waited for.
ALTER FOREIGN TABLE p OPTIONS (SET program 'yes 1');
SELECT * FROM p LIMIT 2;
ALTER FOREIGN TABLE p OPTIONS (SET program $$trap '' PIPE; while echo 1 2>/dev/null; do :; done; exit 23$$);
SELECT * FROM p LIMIT 1;
ALTER FOREIGN TABLE p OPTIONS (SET program $$trap '' TERM; seq 1000000; sleep 1000$$);
SET statement_timeout = '100s';
SELECT * FROM p LIMIT 1;
SELECT (SELECT n + k FROM p LIMIT 1) FROM generate_series(10, 20, 10) k;
BEGIN;
DECLARE c CURSOR FOR TABLE p;
FETCH c;
COMMIT;
RESET statement_timeout;

-- After an end marker only SIGPIPE is forgiven, and without one nothing is.
ALTER FOREIGN TABLE p OPTIONS (SET program $$printf '1\n\\.\n'; sleep 0.3; exit 3$$);
SELECT * FROM p;
ALTER FOREIGN TABLE p OPTIONS (SET program $$printf '1\n\\.\n'; yes$$);
SELECT * FROM p;
ALTER FOREIGN TABLE p OPTIONS (SET program 'echo 1; exit 141');
SELECT outcome('TABLE p');

-- A failure is an error, even if its last line would have been one too.
ALTER FOREIGN TABLE p OPTIONS (SET program $$printf '1\n2\nx'; exit 3$$);
SELECT * FROM p;
ALTER FOREIGN TABLE p OPTIONS (SET program 'no-such-command');
SELECT outcome('TABLE p');

-- Its last words on standard error are in the error, however much it has said and whenever it fails.
CREATE FUNCTION detail_of(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	detail text;
BEGIN
	EXECUTE query;
	RETURN 'ok';
EXCEPTION WHEN external_routine_exception THEN
	GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL;
	RETURN replace(detail, E'\n', ' | ');
END $$;
ALTER FOREIGN TABLE p OPTIONS (SET program $$seq 20000 >&2; seq 100000; exec >&-; seq 20000 >&2; printf 'caf\351 %%s\0\n\n' >&2; exit 3$$);
SELECT left(detail, 53) AS first, right(detail, 30) AS last FROM detail_of('SELECT sum(n) FROM p') AS detail;
ALTER FOREIGN TABLE p OPTIONS (SET program 'echo no such key >&2; exit 1');
SELECT detail_of('TABLE p'), detail_of($$SELECT simd_fdw_rejects('p')$$);

-- They may quote data, so they are shown to those who may see whole records.
CREATE ROLE regress_program;
CREATE VIEW v AS TABLE p;
GRANT USAGE ON SCHEMA program TO regress_program;
GRANT SELECT ON v TO regress_program;
GRANT SELECT (n) ON p TO regress_program;
SET ROLE regress_program;
SELECT detail_of('TABLE v') AS through_view, detail_of('SELECT n FROM p') AS with_column;
RESET ROLE;
GRANT SELECT ON p TO regress_program;
SET ROLE regress_program;
SELECT detail_of('TABLE p') AS with_table;
RESET ROLE;
ALTER FOREIGN TABLE p OPTIONS (header 'names');
SELECT detail_of('TABLE p') AS for_owner;
SET ROLE regress_program;
SELECT detail_of('TABLE p') AS with_fields_left_out;
RESET ROLE;
ALTER FOREIGN TABLE p OPTIONS (DROP header);

-- A bad row does not wait for the program.
ALTER FOREIGN TABLE p OPTIONS (SET program 'echo oops; sleep 1000');
SELECT outcome('TABLE p');

SET client_min_messages = warning;
DROP SCHEMA program CASCADE;
DROP ROLE regress_program;
