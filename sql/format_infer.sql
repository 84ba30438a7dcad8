-- Inference of JSON, logs and aligned columns.
CREATE SCHEMA fi;
SET search_path = fi, public;
SET timezone = 'UTC';
SET datestyle = ISO;
\set VERBOSITY terse
\pset format unaligned
\pset tuples_only on

-- Infers a table from some text, and shows its options, its columns and its first rows.
CREATE FUNCTION inferred(content text, options jsonb DEFAULT '{}') RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
	PERFORM put('inferred', content);
	PERFORM simd_fdw_create('t', 'sf_test/inferred', options);
	RETURN QUERY SELECT string_agg(o, ', ' ORDER BY o COLLATE "C") FROM pg_foreign_table, unnest(ftoptions) o
		WHERE ftrelid = 't'::regclass AND o !~ '^(filename|encoding)=';
	RETURN QUERY SELECT string_agg(attname || ' ' || atttypid::regtype, ', ' ORDER BY attnum)
		FROM pg_attribute WHERE attrelid = 't'::regclass AND attnum > 0;
	RETURN QUERY SELECT left(t::text, 200) FROM t LIMIT 4;
	DROP FOREIGN TABLE t;
END $$;

-- JSON: the kinds of value, keys that come late, and keys that are data.
SELECT inferred($${"id":1,"ref":123456789012345678901234567,"buyer":{"city":"Oslo"},"zip":"150","userName":"NA","mixed":1}
{"ok":true,"id":2,"ref":7,"tags":[],"day":"2024-03-05","price":1.234,"mixed":"one","nothing":null,"":0}
$$);
SELECT inferred(E'[\n  {\n    "id": 1,\n    "item": "a \\"big\\" nut"\n  },\n  {"id": 2}\n]\n');
SELECT inferred(repeat(E'{"id":1}\n', 20000) || E'{"id":1.5,"late":"x"}\n');
SELECT inferred(string_agg(format('{"id":%s,"user%s":1}', i, i), E'\n' ORDER BY i)) FROM generate_series(1, 3000) i;
SELECT inferred('{"a":"x\u0000y","b":["\u0000"]}');
SELECT inferred('{"a":"x\u0000y"}', '{"invalid_bytes": "replace"}');
SELECT inferred('[]');
SELECT inferred(E'// exported on 5 March\n[\n{"a": 1}\n]\n');
SELECT inferred(E'{"a":1}\n{"a":2}\n{"a":\n');
SELECT inferred(E'{"a":1}\n{"a":2}\n{"a":\n', '{"on_error": "ignore", "log_verbosity": "silent"}');

-- Delimited files that start with a brace or a bracket are not JSON.
SELECT inferred(E'{1,2}|5\n{3}|6\n', '{"delimiter": "|"}');
SELECT inferred(E'[id];[qty]\n1;4\n2;5\n');

-- Access logs: the named formats, more fields, a mixture, and a given template.
\set common '192.0.2.1 - - [05/Mar/2024:10:15:02 +0100] "GET /a HTTP/1.1" 200 512'
\set combined :common ' "-" "Fetcher/1.0 (X11; Linux)"'
SELECT inferred(:'common');
SELECT inferred(repeat(:'combined' || E'\n', 2));
SELECT inferred('example.org:443 ' || :'combined');
SELECT inferred(:'combined' || ' "192.0.2.7, 192.0.2.8" rt=0.25 HIT');
SELECT inferred(:'common' || E'\n' || :'combined');
SELECT inferred(E'2024-03-05 [INFO] 7 rows, loaded\n', '{"log_format": "$day [$level] $n $message"}');
SELECT inferred(E'2024-03-05 14:00:01,250 INFO 7 rows\n', '{"log_format": "$ts $level $message"}');
SELECT inferred(E'25.03.2024 14:00:01 INFO\n', '{"log_format": "$seen $level", "types": {"seen": "timestamp"}}');
SELECT inferred(E'no log\n', '{"format": "log"}');

SELECT inferred(E'#Software: IIS\r\n#Fields: date time cs-uri-stem sc-status\r\n2024-03-05 00:00:01 /a 200\r\n'
	'#Fields: date time-taken cs(User-Agent)\r\n2024-03-06 15 -\r\n');

-- The server's own logs, as versions 12, 13 and 14 write them.
\set entry '2024-03-05 10:00:05.300 UTC,"ann","shop",88,"[local]",65e6ed25.58,1,"SELECT",2024-03-05 10:00:05 UTC,3/2,0,LOG,00000,"a ""b"",\nc",,,,,,,,,"psql"'
SELECT inferred(:'entry' || E',"client backend",,0\n');
SELECT right(r, 50) FROM unnest(ARRAY['', ',"client backend"']) more, inferred(:'entry' || more) r;
SELECT inferred('{"timestamp":"2024-03-05 10:00:00.120 UTC","pid":71,"error_severity":"LOG","state_code":"00000","backend_type":"postmaster"}');

-- A session's id tells what its abbreviation means, whichever server wrote the log.
CREATE FUNCTION entry(start text, id text DEFAULT '65e6ed25') RETURNS text LANGUAGE sql AS $$
	SELECT format(E'%s,,,88,,%s.58,1,,%s,,0,LOG,00000,"a,\nb",,,,,,,,,""\n', replace(start, ':05 ', ':05.300 '), id, start) $$;
CREATE FUNCTION log_times(content text, options jsonb DEFAULT '{}') RETURNS SETOF text LANGUAGE sql AS $$
	SELECT substring(r FROM '^\("([^"]*)') FROM inferred(content, options) r WHERE r ^@ '(' $$;
SET client_min_messages = warning;
SELECT start, log_times(entry(start)) FROM unnest(ARRAY['2024-03-05 18:00:05 CST', '2024-03-05 04:00:05 CST',
	'2024-03-05 15:30:05 IST', '2024-03-05 17:00:05 WIB', '2024-03-05 07:00:05 -03']) start;
SELECT log_times(entry('2024-03-05 10:00:05 GMT') || entry('2024-07-03 11:00:05 IST', '66852125'));
SELECT log_times('{"timestamp":"2024-03-05 18:00:06.120 CST","pid":71,"session_id":"65e6ed25.47",'
	'"session_start":"2024-03-05 18:00:05 CST","error_severity":"LOG","backend_type":"postmaster"}');
SELECT log_times(entry('2024-03-05 18:00:05 CST'), '{"escape": "\""}');
RESET client_min_messages;
SELECT log_times(entry('2024-03-05 18:00:05 CST') || entry('2024-03-05 04:00:05 CST'));
SELECT log_times(entry('2024-03-05 18:00:05 CST', '0'), '{"timezone": "Asia/Shanghai"}');

-- Objects with commas between them are not taken for csv.
SELECT inferred(E'{"a":1},\n{"a":2},\n');

-- A list in a further field does not shift the fields after it.
SELECT right(r, 24) FROM inferred(:'combined' || E' 5 200 a\n' || :'combined' || E' 0, 5 502, 200 b\n') r;

-- A report's heading comes again on each page, and a count may end it.
SELECT inferred(string_agg(format(E'\fSTOCK    PAGE %2s\n\nITEM   QTY TOWN\n----- ---- ----\nPAGE    %2s Oslo\n', p, p),
	'' ORDER BY p) || E'\n3 rows selected.\n') FROM generate_series(9, 11) p;

-- The files of a pattern must have their columns at the same positions.
SELECT put('aligned1', E'NAME  TOWN\n----- ----\na b   Oslo\n'), put('aligned2', E'NAME  CITY\n----- ----\nc     Rome\n'),
	put('aligned3', E'NAME     TOWN\n-------- ----\nabcdefgh Lima\n');
SELECT simd_fdw_create('same', 'sf_test/aligned[12]');
TABLE same;
SELECT simd_fdw_create('shifted', 'sf_test/aligned[13]');

-- Aligned columns: by their header, by a ruler, and by the rows alone.
SELECT inferred($$item          town        qty
hex nut       New Town      4
bolt                       15
wing nut      Oslo        120
$$);
SELECT inferred($$Stock on 5 March

id   item name  made on
---- ---------- ----------
   1 hex nut    2024-03-05
1002 wing screw 2024-03-06

(2 rows affected)
$$);
SELECT inferred($$Filesystem      Size  Used Use% Mounted on
/dev/first       100    40  40% /
memory            16     0   0% /run
$$);
SELECT inferred($$Ann Lee        Oslo       4
Bo Brandt      New Town  15
Cy             Lima       7
$$);
SELECT inferred($$# monthly means
# made for a test
 2023   11    20.46    -1
 2023   12   121.86    30
 2024    1     2.80     7
$$);
SELECT inferred(E'x  y\n1  2.5\n10   20.25\n100 3\n1000    4\n');

-- Commas in a report are no delimiters, and years may be labels.
SELECT inferred($$INVENTORY                 PAGE 1

Part No  Description     On Hand
=======  ==============  =======
A-100    Hex nut, steel    1,200
B-22     Bolt, long        2,015
                         -------
         Total             3,215
$$);
SELECT inferred($$name        2022    2023
Lee, Ann      10      12
Brandt, Bo     7       9
$$);

-- Padding that counts bytes, and a late value that fills a gap of the first rows.
SELECT length(r) FROM inferred(E'name      town    n\n\u00e9\u00e9\u00e9\u00e9  \u00f8      1\nab cd     Lima    2\n\u00e9        Rome    3\n') r;
SELECT inferred(E'item              qty\n' || repeat(E'nut                 1\n', 5000) || E'a very long name 1234\n');

SET client_min_messages = warning;
DROP SCHEMA fi CASCADE;
