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

-- SIGPIPE is forgiven only if the scan stopped reading.
ALTER FOREIGN TABLE p OPTIONS (SET program 'yes 1');
SELECT * FROM p LIMIT 2;
ALTER FOREIGN TABLE p OPTIONS (SET program $$printf '1\n\\.\n'; yes$$);
SELECT * FROM p;
ALTER FOREIGN TABLE p OPTIONS (SET program 'echo 1; exit 141');
SELECT outcome('TABLE p');

-- A failure is an error, even if its last line would have been one too, and under LIMIT.
ALTER FOREIGN TABLE p OPTIONS (SET program $$printf '1\n2\nx'; exit 3$$);
SELECT * FROM p;
SELECT outcome('TABLE p LIMIT 1');
ALTER FOREIGN TABLE p OPTIONS (SET program 'no-such-command');
SELECT outcome('TABLE p');

-- A bad row does not wait for the program.
ALTER FOREIGN TABLE p OPTIONS (SET program 'echo oops; sleep 1000');
SELECT outcome('TABLE p');

SET client_min_messages = warning;
DROP SCHEMA program CASCADE;
