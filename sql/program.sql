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

-- A bad row does not wait for the program.
ALTER FOREIGN TABLE p OPTIONS (SET program 'echo oops; sleep 1000');
SELECT outcome('TABLE p');

SET client_min_messages = warning;
DROP SCHEMA program CASCADE;
