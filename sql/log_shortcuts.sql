-- The shortcuts of the log reader are taken where they should be, and change no row.
CREATE SCHEMA ls;
SET search_path = ls, public;
\pset format unaligned
\pset tuples_only on

-- Entries with stack traces, blank lines, form feeds, and levels that are unknown.
SELECT put('shortcuts.log', string_agg(
	CASE WHEN n % 101 = 0 THEN E'\f' ELSE '' END
	|| to_char('2024-03-05'::timestamp + n * interval '1.001 s', 'YYYY-MM-DD HH24:MI:SS,MS ')
	|| (ARRAY['INFO ', 'ERROR', 'WARN ', 'INFO ', 'DEBUG', 'WAIT ', 'INFO'])[n % 7 + 1]
	|| CASE WHEN n % 13 = 0 THEN '' ELSE format(' [pool %s] entry %s', n % 5, n) END
	|| (ARRAY['', '', E'\r', E'\njava.Lost: x\n\tat a\n \n\tat b\n\t', '', E'\n\n', E'\r\r\nMay fail\r', '',
		E'\n 2024-03-05 10:00:00,000 INFO indented', '', E'\n2024-03-05 is no time'])[n % 11 + 1],
	E'\n' ORDER BY n)) FROM generate_series(1, 5000) n;
CREATE FOREIGN TABLE app (time timestamp, level text, thread text, message text, line int OPTIONS (metadata 'line_number'))
	SERVER simd_files OPTIONS (filename 'sf_test/shortcuts.log', format 'log',
	log_format E'${time:timestamp} ${level:level} [$thread] ${message...}\n${time:timestamp} ${level:level} ${message...}\n${time:timestamp} ${message...}');
CREATE FOREIGN TABLE brief (time timestamp, level text, message text, line int OPTIONS (metadata 'line_number'))
	SERVER simd_files OPTIONS (filename 'sf_test/shortcuts.log', format 'log', on_error 'ignore', log_verbosity 'silent',
	log_format '${time:timestamp} ${level:level} ${message...}');
SELECT put('shortcuts_access.log', repeat(E'192.0.2.1 - - [05/Mar/2024:10:15:02 +0100] "GET / HTTP/1.1" 200 5 "-" "a \\"b"\n', 500));
CREATE FOREIGN TABLE access (request text, http_user_agent text)
	SERVER simd_files OPTIONS (filename 'sf_test/shortcuts_access.log', format 'log');

CREATE FUNCTION run(query text, shortcuts text, OUT digest text, OUT plain bool, OUT recalled bool) LANGUAGE plpgsql AS $$
BEGIN
	PERFORM set_config('simd_fdw.enable_log_shortcuts', shortcuts, true);
	EXECUTE format('SELECT count(*) || md5(string_agg(q::text, '''')) FROM (%s) q', query) INTO digest;
	plain := coalesce(explained(query, 'Plain Log Fields')::int > 2500, false);
	recalled := coalesce(explained(query, 'Recalled Log Entries')::int > 2500, false);
END $$;
SELECT query, fast.digest = slow.digest AS same, fast.plain, fast.recalled, slow.plain OR slow.recalled AS when_off
FROM unnest(ARRAY['SELECT * FROM app', 'SELECT time, level, line FROM app', 'SELECT * FROM brief', 'SELECT * FROM access']) query,
	run(query, 'on') fast, run(query, 'off') slow;

SET client_min_messages = warning;
DROP SCHEMA ls CASCADE;
