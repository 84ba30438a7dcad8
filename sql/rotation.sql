-- Files that are rotated after a scan has listed them. Each is read once, or the scan fails.
CREATE SCHEMA rotation;
SET search_path = rotation, public;
SET max_parallel_workers_per_gather = 0;

CREATE FOREIGN TABLE logs (day text, file text OPTIONS (metadata 'filename')) SERVER simd_files OPTIONS (filename 'sf_test/rotated/**/a.log*');
CREATE FOREIGN TABLE log (day text) SERVER simd_files OPTIONS (filename 'sf_test/rotated/a.log');

-- The pause lets the clock of the files tick, so that none that is made later is as old as these.
CREATE PROCEDURE start_over() LANGUAGE sql AS $$
	CALL shell('rm -rf rotated* && mkdir -p rotated/old && cd rotated &&
		echo today > a.log && echo yesterday > a.log.1 && echo older > a.log.2 && sleep 0.02')
$$;

-- What a query gives if a command is run after so many of its rows.
CREATE FUNCTION across(command text, after int, query text DEFAULT 'SELECT day FROM logs') RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	rows refcursor;
	day text;
	days text[] := '{}';
	hint text;
BEGIN
	CALL start_over();
	OPEN rows FOR EXECUTE query;
	LOOP
		IF cardinality(days) = after THEN
			CALL shell('cd rotated && ' || replace(command, 'SHIFT', 'mv a.log.2 a.log.3 && mv a.log.1 a.log.2'));
		END IF;
		FETCH rows INTO day;
		EXIT WHEN NOT FOUND;
		days := days || day;
	END LOOP;
	CLOSE rows;
	RETURN array_to_string(days, ' ');
EXCEPTION WHEN OTHERS THEN
	GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
	RETURN CASE WHEN hint LIKE '%Try again.' THEN SQLSTATE || ' try again: ' || substring(SQLERRM FROM 'a\.log[.0-9]*') ELSE SQLERRM END;
END $$;

SELECT name, across(command, 0) AS before_first_row, across(command, 1) AS after_first_row FROM (VALUES
	('renamed', 'SHIFT && mv a.log a.log.1 && echo new > a.log'),
	('not yet made anew', 'SHIFT && mv a.log a.log.1'),
	('renamed and still written', 'SHIFT && mv a.log a.log.1 && echo late >> a.log.1'),
	('a bad file has the name', 'mv a.log.1 a.log.9 && printf ''\37\213junk'' > a.log.1'),
	('renamed out of the pattern', 'mv a.log.1 done'),
	('moved within the pattern', 'mv a.log* old'),
	('moved out of reach', 'mv a.log.1 ../rotated.1'),
	('the oldest is dropped', 'mv a.log.1 a.log.2 && mv a.log a.log.1 && echo new > a.log'),
	('its inode is used again', 'rm a.log.2 && echo unrelated > secret'),
	('compressed', 'SHIFT && mv a.log a.log.1 && echo new > a.log && gzip a.log.1'),
	('copytruncate', 'SHIFT && cp a.log a.log.1 && : > a.log'),
	('and written past its old size', 'SHIFT && cp a.log a.log.1 && echo new and longer > a.log'),
	('copied over a shorter file', 'cp a.log.1 a.log.2 && cp a.log a.log.1 && echo new and longer > a.log'),
	('copied over a longer file', 'cp a.log a.log.1 && : > a.log'),
	('grown, beside a new file', 'echo late >> a.log && echo other > a.logbook'),
	('an old one has grown', 'echo late >> a.log.1'),
	('a new version', 'echo revised > .new && mv .new a.log.1'),
	('a new version, beside a new file', 'echo revised > .new && mv .new a.log.1 && echo other > a.logbook'),
	('written anew in place', 'echo short > a.log.1')) AS changes (name, command);

-- A file keeps the name under which it was listed.
SELECT across('SHIFT && mv a.log a.log.1', 0, $$SELECT day || '=' || substring(file FROM 'a\.log.*') FROM logs$$);

-- A table of one file looks in that file's folder, and otherwise reads what has the name now.
SELECT command, across(command, 0, 'TABLE log') FROM unnest(ARRAY['mv a.log a.log.0 && echo new > a.log',
	'echo new > .new && mv .new a.log', 'rm a.log && echo new > a.log', 'echo new > a.log', 'rm a.log']) AS command;

-- Each pass of a scan that is run again reads the same files.
SET simd_fdw.enable_rescan_cache = off;
SELECT across('SHIFT && mv a.log a.log.1 && echo new > a.log', 1,
	$$SELECT (SELECT string_agg(day, '+') || n FROM logs WHERE length(day) > n) FROM generate_series(1, 3) AS n$$);
RESET simd_fdw.enable_rescan_cache;

-- An index entry speaks for the file that was listed, or not at all.
CALL start_over();
SELECT simd_fdw_index('logs');
BEGIN;
DECLARE c CURSOR FOR SELECT day FROM logs WHERE day > 'p';
CALL shell('cd rotated && mv a.log.2 a.log.3 && mv a.log.1 a.log.2 && mv a.log a.log.1');
FETCH ALL c;
COMMIT;
SELECT simd_fdw_drop_index('logs');

-- Scans that no cursor can hold up are given a rotation by a domain's check.
CREATE FUNCTION rotates(day text) RETURNS bool LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
	IF day = 'today' THEN
		CALL shell('cd rotated && if [ ! -e a.log.3 ]; then mv a.log.2 a.log.3 && mv a.log.1 a.log.2 && mv a.log a.log.1; fi');
	END IF;
	RETURN true;
END $$;
CREATE DOMAIN rotating AS text CHECK (rotates(VALUE));
CREATE FOREIGN TABLE checked (day rotating) SERVER simd_files OPTIONS (filename 'sf_test/rotated/a.log*');
CALL start_over();
ANALYZE checked;
SELECT histogram_bounds FROM pg_stats WHERE tablename = 'checked' AND schemaname = 'rotation';
CALL start_over();
CALL shell('printf ''one\ttoo many\n'' >> rotated/a.log.2');
SELECT substring(filename FROM 'a\.log.*'), line_number FROM simd_fdw_rejects('checked');

-- Workers follow files too. The plan's first step rotates them, after the leader has listed them.
CREATE FUNCTION rotate() RETURNS text STABLE PARALLEL SAFE LANGUAGE plpgsql AS $$
BEGIN
	PERFORM FROM rotator;
	RETURN 'a';
END $$;
CREATE FOREIGN TABLE rotator (n int) SERVER simd_files OPTIONS (program
	'cd sf_test/rotated && mv a.log.2 a.log.3 && mv a.log.1 a.log.2 && mv a.log a.log.1 && echo new > a.log');
SET max_parallel_workers_per_gather = 2;
SET parallel_leader_participation = off;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
CALL start_over();
CALL shell('seq 100000 > rotated/a.log.9');
SELECT explained($$SELECT day FROM logs WHERE day > (SELECT rotate())$$, 'Workers Planned', 'COSTS OFF') IS NOT NULL AS parallel;
SELECT day FROM logs WHERE day > (SELECT rotate()) ORDER BY 1;

SET client_min_messages = warning;
DROP SCHEMA rotation CASCADE;
