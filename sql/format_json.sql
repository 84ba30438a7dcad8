-- format 'json'. test/formats compares it with json_populate_record, and test/json tries layouts.
CREATE SCHEMA js;
SET search_path = js, public;
SET timezone = 'UTC';
SET datestyle = ISO;

-- Keys in any order, the last duplicate, missing keys, digits, escapes, and each kind of column.
SELECT put('orders.jsonl', $${"id":1,"buyer":{"city":"Oslo","post code":"0150"},"tags":["x","y \"z\"",null],"ref":123456789012345678901234567.10}
{"tags":[],"id":7,"id":2,"note":"C:\\tmp\\n \u00e9\ud83d\ude00","buyer":{"city":"Rome"},"buyer":{"zip":1}}

  { "\u0069d" : 3 , "note" : null , "Note" : "" , "buyer" : "nobody" , "grid" : [ [1, 2], [3, 4] ] }
{}$$);
CREATE FOREIGN TABLE orders (
	id int, note text, other text OPTIONS (header_name 'Note'), ref numeric, buyer jsonb, tags text[],
	grid int[], city text OPTIONS (json_path '$.buyer.city'), code text OPTIONS (json_path 'buyer."post code"'),
	tag text OPTIONS (json_path '$.tags[1]'), parts json[] OPTIONS (header_name 'grid'),
	either text OPTIONS (header_name '{ref,id}'), whole json OPTIONS (json_path '$'),
	line int OPTIONS (metadata 'line_number')
) SERVER simd_files OPTIONS (filename 'sf_test/orders.jsonl', format 'json');
\pset null '~'
SELECT line, id, note = E'C:\\tmp\\n \u00e9\U0001F600' AS note, other, ref, buyer, tags, grid FROM orders;
SELECT city, code, tag, parts, either FROM orders;
SELECT whole FROM orders WHERE id = 3;
SELECT count(*), sum(id) FROM orders WHERE city IS NULL;

CREATE FOREIGN TABLE t (a int, b text, line int OPTIONS (metadata 'line_number'))
	SERVER simd_files OPTIONS (filename 'sf_test/t.json', format 'json', max_record_size '2kB');
CREATE FUNCTION read(content text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
	PERFORM put('t.json', content);
	RETURN (SELECT string_agg(t::text, ' ') FROM t);
EXCEPTION WHEN OTHERS THEN
	RETURN SQLSTATE || ' ' || SQLERRM;
END $$;

-- Files as people save them, and files that are not a record to a line.
SELECT what, read(content) FROM (VALUES
	('CRLF and a mark', E'\uFEFF{"a":1}\r\n{"a":2}\r\n'),
	('CR', E'{"a":1}\r{"a":2}\r'),
	('empty', ''),
	('array', E'[\n {\n  "a": 1,\n  "b": "]}\\""\n },\n {"a": 2}\n]\n'),
	('array on one line', '[' || repeat('{},', 1000) || '{"a":"x"}]'),
	('empty array', ' [ ] '),
	('two arrays', E'[{"a":1}]\n[{"a":2}]'),
	('indented objects', E'{\n "a": 1\n}\n{\n "a": 2\n}\n'),
	('no line ends', '{"a":1}{"a":2,"b":"}{"}'),
	('several on a later line', E'{"a":1}\n{"a":2} {"a":3}\n{"a":4}'),
	('hanging', E'{"a": 1,\n "b": "x"}\n{"a": 2}\n'),
	('names', E'[["b","c","a"],\n["x",0,1],\n["y"]]'),
	('names on a line', E'["a","b"]\n[1,"x"]\n["a","b"]\n[2,"y"]\n'),
	('names of no column', '[["c"],[1]]'),
	('too few names', '[["a"],[1,2]]'),
	('array cut short', '[{"a":1},{"a"'),
	('no closing bracket', '[{"a":1}'),
	('no comma', '[{"a":1} {"a":2}]'),
	('comma too many', '[{"a":1},]'),
	('text after the array', '[{"a":1}] x'),
	('open string', E'[{"b":"x},\n{"a":2}]'),
	('numbers', '[1,2]'),
	('long element', '[{"b":"' || repeat('x', 3000) || '"}]'),
	('long line', '{"b":"' || repeat('x', 3000) || '"}')) c (what, content);

-- A bad record is an error with its line. What no column reads is checked only if rows may be skipped.
SELECT put('t.json', E'{"a":1,"c":tru,"d":[1}}\n{"a":2,"b":"x}\n');
SELECT * FROM t LIMIT 1;
SELECT * FROM t;
SELECT put('t.json', E'{"a":1,\n{"a":2}\n');
SELECT * FROM t;
SELECT put('t.json', $${"a":1}
{"a":01}
{"a":1,"c":[1,2,]}
{"a":1,"c":{"d":nul}}
{"a":1,"c":1.}
{"a":1,"c":"\x"}
{"a":1,"\u12":0}
{"a":1,}
{"a" 1}
{"a":1}}
{"a":1} {"a":2}
{"a":1,"c":[}
{"a":1
{'a':1}
"text"
{"b":"\u0000"}
{"b":"\ud800"}
{"a":2,"c":"\u0000\ud800"}
{"a":"x"}
$$ || '{"a":3,"c":' || repeat('[', 255) || repeat(']', 255) || E'}\n'
   || '{"a":4,"c":' || repeat('[', 256) || repeat(']', 256) || E'}\n');
SELECT line_number, column_name, error_code, message FROM simd_fdw_rejects('t');
ALTER FOREIGN TABLE t OPTIONS (on_error 'ignore', log_verbosity 'silent');
SELECT *, (SELECT count(*) FROM t) FROM t;
ALTER FOREIGN TABLE t OPTIONS (invalid_bytes 'replace');
SELECT line, convert_to(b, 'UTF8') FROM t WHERE b IS NOT NULL;
ALTER FOREIGN TABLE t OPTIONS (DROP invalid_bytes);
SELECT put_bytes('t.json', '[{"a":1},{"c":"\377"},7,{"a":x},{"a":2}]');
SELECT * FROM t;
ALTER FOREIGN TABLE t OPTIONS (unfinished_line 'skip');
SELECT read('[{"a":1},{"a":2');

-- A line that is cut short is no object that goes on below.
SELECT read(E'{"a":1\n{"a":2}\n{"a":3}}\n'), read(E'{"a":1}\n{"a":\n{"a":2}\n'), read(E'{"a":1}{"a":x}{"a":2}\n');

-- json_root.
ALTER FOREIGN TABLE t OPTIONS (DROP on_error, DROP log_verbosity, DROP unfinished_line, ADD json_root '$.r[1].data');
SELECT what, read(content) FROM (VALUES
	('among others', E'{"data":[{"a":0}],"r":[{"data":[{"a":0}]},\n{"n":1,"d\\u0061ta":[{"a":1},\n{"a":2}]},7]}'),
	('beside a long value', '{"x":"' || repeat('\"', 3000) || '","r":[0,{"data":[{"a":1}]}]}'),
	('pages', E'{"r":[0,{"data":[{"a":1}]}]}\n{"r":[0,{"data":[]}]}\n{"r":[0,{"data":[{"a":2}]}]}'),
	('an object', '{"r":[0,{"data":{"a":1}}]}'),
	('null', '{"r":[0,{"data":null}]}'),
	('a number', '{"r":[0,{"data":5}]}'),
	('missing', '{"r":[{"data":[{"a":1}]}]}'),
	('missing on a page', E'{"r":[0,{"data":[{"a":1}]}]}\n{"error":"slow down"}'),
	('no colon', '{"r" []}'),
	('no value', '{"x":,"r":[]}'),
	('cut short', '{"r":[0,{"data":[{"a":1}]}]')) c (what, content);
ALTER FOREIGN TABLE t OPTIONS (DROP json_root);

-- NaN and Infinity are numbers, and strings within JSON.
SELECT put('n.json', $${"a":NaN,"b":[1,-Infinity],"c":{"x":Infinity,"y":"NaN I"}}$$);
CREATE FOREIGN TABLE n (a numeric, b float8[], c jsonb, d json OPTIONS (header_name 'a'), e jsonb[] OPTIONS (header_name 'b'))
	SERVER simd_files OPTIONS (filename 'sf_test/n.json', format 'json');
TABLE n;

-- Inference.
CREATE FUNCTION infer(content text, options jsonb DEFAULT '{}') RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
	PERFORM put('i.json', content);
	RETURN NEXT regexp_replace(simd_fdw_infer('i', 'sf_test/i.json', options), '\s+', ' ', 'g');
	SET LOCAL client_min_messages = warning;
	PERFORM simd_fdw_create('i', 'sf_test/i.json', options);
	RETURN QUERY EXECUTE 'SELECT i::text FROM i';
	DROP FOREIGN TABLE i;
END $$;
\pset format unaligned
\pset tuples_only on
SELECT infer(E'{"meta":{"page":1},"data":[\n{"id":11},\n{"id":12}\n]}\n');
SELECT infer('{"meta":{"page":1},"data":[{"id":11}]}', '{"json_root": "$"}');
SELECT infer('{"id":7,"note":"one record, which has a short list","parts":[{"n":1}]}');
SELECT infer(E'{"id":1,"items":[{"n":1}]}\n{"id":2,"items":[{"n":2}]}\n');
\set geo '{"type":"FeatureCollection","features":[{"type":"Feature","geometry":{"type":"Point","coordinates":[1,2]},"properties":{"name":"a","a.b":{"c":1},"odd":{"x":1}}},{"type":"Feature","geometry":null,"properties":{"name":"b","odd":2}}]}'
SELECT infer(:'geo');
SELECT infer(:'geo', '{"flatten": true}');
SELECT infer(E'{"step": 1, "loss": 0.5}\n{"step": 2, "loss": NaN}\n');
SELECT infer('{"id":1,"item":"nut"}{"id":2,"item":"bolt}{"}');
SELECT infer(E'[["id","item"],\n[1,"nut"],\n[2,"bolt, hex"]]\n');
SELECT infer(E'["NAME","state"]\n["Ohio","39"]\n');
SELECT infer(E'[1,"nut"]\n[2,"bolt",true]\n');
SELECT infer('[["ann","Oslo"],["bob","Lima"]]');
\pset format aligned
\pset tuples_only off

-- An array needs memory for a batch, and none for the file. Lines are shared among workers.
CALL shell($$seq 30000 | sed 's/.*/{"a":&,"b":"row &"}/' > many.jsonl && (echo '['; sed '$!s/$/,/' many.jsonl; echo ']') | tr -d '\n' > many.json && gzip -1 < many.json > many.json.gz$$);
CREATE FOREIGN TABLE many (a int, b text, line int OPTIONS (metadata 'line_number'))
	SERVER simd_files OPTIONS (filename 'sf_test/many.json*', format 'json', max_record_size '1kB');
SET simd_fdw.chunk_size = '4kB';
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET max_parallel_workers_per_gather = 2;
SELECT count(*), sum(a), sum((b = 'row ' || a)::int) AS whole, sum((line = a)::int) AS on_own_line FROM many;
SELECT explained('SELECT sum(a) FROM many', 'Chunks')::int > 100 AS in_chunks;

-- A record may hold keys that the table leaves out, so only the table's owner sees it.
CREATE ROLE regress_json_reader;
GRANT USAGE ON SCHEMA js TO regress_json_reader;
GRANT SELECT ON t TO regress_json_reader;
SELECT put('t.json', E'{"secret":1,}\n');
SET ROLE regress_json_reader;
SELECT line_number, record FROM simd_fdw_rejects('t');
RESET ROLE;

SELECT options, outcome(format($$CREATE FOREIGN TABLE o (a int %s) SERVER simd_files OPTIONS (filename 'x', %s)$$, columns, options))
FROM (VALUES
	('', $$format 'json', delimiter ','$$),
	('', $$format 'json', json_root '$.a['$$),
	('', $$format 'json', header 'true'$$),
	($$OPTIONS (json_path '$.a[')$$, $$format 'json'$$),
	($$OPTIONS (json_path '$.a[*]')$$, $$format 'json'$$),
	($$OPTIONS (json_path '')$$, $$format 'json'$$)) c (columns, options);

SET client_min_messages = warning;
DROP SCHEMA js CASCADE;
DROP ROLE regress_json_reader;
