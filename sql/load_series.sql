-- simd_fdw_load: files that come back under other names, and files that only look as if they did.
CREATE SCHEMA load_series;
SET search_path = load_series, public;
\pset format unaligned
\pset tuples_only
CREATE FOREIGN TABLE source (line text) SERVER simd_files OPTIONS (filename 'sf_test/series/*');
CREATE TABLE target (line text);

-- Starts afresh, and loads after each of some shell commands. Returns all rows, or the error.
CREATE FUNCTION history(VARIADIC commands text[]) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	command text;
BEGIN
	CALL shell('rm -rf series* && mkdir series');
	DROP TABLE IF EXISTS target_loads;
	TRUNCATE target;
	FOREACH command IN ARRAY commands LOOP
		CALL shell('cd series && sleep 0.02 && ' || command);
		PERFORM simd_fdw_load('source', 'target', '{"settle_time": "50ms"}');
	END LOOP;
	RETURN (SELECT string_agg(line, ' ' ORDER BY line) FROM target);
EXCEPTION WHEN object_not_in_prerequisite_state THEN
	RETURN substring(SQLERRM FROM '[^/]*$');
END $$;
SET client_min_messages = error;

-- A series that was away for long, and was rotated or compressed meanwhile.
SELECT history('echo 1 > a.log', 'mv a.log ../series.1', 'sleep 0.1 && (cat ../series.1; echo 2) | gzip > a.log.1.gz && echo 3 > a.log');
SELECT history('echo 1 > x-20240101', 'mv x-* ../series.1', 'sleep 0.1 && gzip ../series.1 && mv ../series.1.gz x-20240101.gz');

-- Any suffix, and generations with the same lines.
SELECT history('echo 1 > a.log', '(cat a.log; echo 2) | gzip > a.log.old.gz && rm a.log');
SELECT history('echo ok > a.log', 'mv a.log a.log.1 && echo ok > a.log', 'mv a.log a.log.1 && printf "ok\nmore\n" > a.log');
SELECT history('echo start > a.log', 'mv a.log a.log.1 && printf "start\nmore\n" > a.log && gzip a.log.1');

-- Neither an order's number nor a later delivery shows a rotation, and nor does a restore.
SELECT history('printf "1\n2\n" > orders', 'echo 1 > orders_100234');
SELECT history('echo 1 > data', 'echo 2 > data && sleep 0.02 && echo 3 > data.1');
SELECT history('echo 1 > a.log.1 && echo 2 > a.log && cp -p a.log* ..', 'echo 3 >> a.log && mv a.log a.log.1 && echo 4 > a.log', 'mv ../a.log* .');

-- A folder that has been moved, with its files' times cut to seconds.
SELECT history('echo 1 > a');
CALL shell('mkdir series.moved && tar -C series -c a | tar -C series.moved -x && rm series/a');
ALTER FOREIGN TABLE source OPTIONS (SET filename 'sf_test/series.moved/*');
SELECT status, rows_loaded FROM simd_fdw_load('source', 'target');

-- A record that is lost with its file does not go unmentioned.
SET client_min_messages = warning;
\set VERBOSITY sqlstate
CALL shell('printf half >> series.moved/a');
SELECT status FROM simd_fdw_load('source', 'target');
CALL shell('rm series.moved/a');
SELECT status FROM simd_fdw_load('source', 'target');

DROP SCHEMA load_series CASCADE;
