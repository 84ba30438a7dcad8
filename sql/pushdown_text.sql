-- Kernels for text, against the server's own functions on a copy in a table.
-- All of this is gated.
CREATE SCHEMA pushdown_text;
SET search_path = pushdown_text, public;
SET max_parallel_workers_per_gather = 0;
SET timezone = 'Europe/Berlin';
SET datestyle = 'ISO';
SET jit = off;

-- Says whether an expression differs on a file and its copy, or else how much the server did of it.
CREATE FUNCTION verdict(expression text, file text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	query text := format('SELECT id, (%s) AS v FROM %s', expression, file);
	same bool;
BEGIN
	EXECUTE format('SELECT ARRAY(SELECT s::text FROM (%1$s OFFSET 0) AS s) = ARRAY(SELECT s::text FROM (%1$s_copy) AS s)', query)
		INTO same;
	RETURN CASE WHEN NOT same THEN 'differs'
		WHEN explained(query, 'Pushed Output', 'COSTS OFF') IS NULL THEN 'server'
		WHEN explained(query, 'Rechecks') <> '0' THEN 'some rows'
		ELSE 'kernel' END;
END $$;

-- Lists the expressions that are not wholly the kernels'.
CREATE FUNCTION exceptions(file text, VARIADIC expressions text[]) RETURNS TABLE (expression text, verdict text)
LANGUAGE sql AS $$
	SELECT e, v FROM unnest(expressions) AS e, verdict(e, file) AS v WHERE v <> 'kernel'
$$;

CREATE PROCEDURE make_file(name text, columns text, query text) LANGUAGE plpgsql AS $$
DECLARE
	path text := format('sf_test/text_%s.csv', name);
BEGIN
	EXECUTE format('CREATE TABLE %s_copy (id int, %s)', name, columns);
	EXECUTE format('INSERT INTO %s_copy SELECT row_number() OVER (), * FROM (%s) AS s', name, query);
	EXECUTE format('COPY %s_copy TO %L (FORMAT csv)', name, current_setting('data_directory') || '/' || path);
	EXECUTE format('CREATE FOREIGN TABLE %s (id int, %s) SERVER simd_files OPTIONS (filename %L, format ''csv'')',
		name, columns, path);
END $$;

CALL make_file('lines', 's text', $$VALUES ('https://www.example.com/a/b.html?q=1&user=ann&x=2'), ('http://www./'),
	('http://bücher.example/東京/🙂.JPG'), ('ftp://example.org'), ('/api/v2/users/1234/orders/'), ('/img/logo.v2.jpeg'),
	('Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 Chrome/120.0.1 Safari/537.36'), ('Googlebot/2.1'),
	('10.0.12.7 - "GET /x HTTP/1.1" 200 512'), (E'ERROR: timed out after 30.5 ms\nDETAIL: <b>id=7</b>\n'),
	('Ann.Lee@mail.example.co.uk'), ('  two  words '), (''), (NULL), (repeat('ab ', 100))$$);

-- The patterns that people write are taken, whatever is asked of them.
SELECT count(*) AS calls, string_agg(call || ': ' || verdict, E'\n') FILTER (WHERE verdict <> 'kernel') AS exceptions
FROM unnest(ARRAY['^https?://(?:www\.)?([^/]+)/.*$', '^(https?|ftp)://([^/:]+)(?::(\d+))?', '://([^/]+)', '\?.*$',
	'[?&]user=([^&]*)', 'user=(.*?)&', '^/api/v\d+/(\w+)', '/\d+', '([^/]+)/?$', '^(.*)\.(jpg|jpeg|png)$', '\.([a-z0-9]+)$',
	'(Chrome|Firefox|Safari)/(\d+)', '(?i)bot|crawler|spider', '\(([^;)]+)', '^(\d{1,3}\.){3}\d{1,3}', '"(GET|POST|PUT) (\S+)',
	'^(\S+) .*?"(.*?)" (\d+) .*$', '(\d+(?:\.\d+)?) ms', '<[^>]*>', '<.*?>', '^(?:[a-z0-9.]+)@((?:[a-z]+\.)+[a-z]+)$', '@(.*)$',
	'^\s+|\s+$', '\s+', '[^[:alnum:]]', '\ytwo\y', '(?n)^DETAIL: (.*)$', '(?<=/)\d+(?=/)', '[üé東]', 'x*', '']) AS pattern,
	unnest(ARRAY['s ~ %L', 's !~* %L', 'substring(s FROM %L)', 'regexp_match(s, %L)', '(regexp_match(s, %L))[2]',
		'regexp_replace(s, %L, ''\1'')', 'regexp_replace(s, %L, ''<\&\2\\\x\'', ''gi'')']) AS form,
	format(form, pattern) AS call, verdict(call, 'lines');
SELECT * FROM exceptions('lines', $$s SIMILAR TO '%.(jpeg|html)%'$$, $$s NOT SIMILAR TO '_[a-z]{3}/%'$$,
	$$regexp_like(s, 'error', 'i')$$, $$regexp_like(s, 'ms$', 'n')$$, $$s::bpchar ~ ' $'$$, $$s ~ '(a|ab)(c|bcd)?'$$,
	$$(regexp_match(s, 'CHROME/(\d+)', 'i'))[1]::int$$, $$regexp_replace(s, '[a-z]+', s)$$);

-- The engines would differ on these, or read them differently.
SELECT * FROM exceptions('lines', $$substring(s FROM 'http|https')$$, $$substring(s FROM '^(.*?)/.*')$$,
	$$regexp_match(s, '(a*)*')$$, $$regexp_match(s, '(?:(a)|b)+')$$, $$s ~ '(.)\1'$$, $$regexp_like(s, 'a b', 'x')$$, 's ~ s');

-- A bad pattern or flag is the server's error, and only if a row gets there.
SELECT outcome($$SELECT count(*) FROM lines WHERE regexp_like(s, '(')$$),
	outcome($$SELECT count(*) FROM lines WHERE id < 0 AND regexp_like(s, '(')$$);
SELECT outcome($$SELECT regexp_match(s, 'a', 'g') FROM lines$$);

-- A pattern may change from one scan to the next.
SELECT pattern, (SELECT count(*) FROM lines WHERE s ~ pattern) FROM unnest(ARRAY['^http', '(.)\1', '\d$', NULL]) AS pattern;

-- A string on which backtracking would take too long is the server's.
CALL make_file('hard', 's text', $$VALUES ('ab'), (repeat('a', 60) || '!b'), (repeat('a', 100000))$$);
SELECT explained($$SELECT id FROM hard WHERE s ~ '^(a|aa)+b'$$, 'Rechecks'), verdict($$s ~ '^(a|aa)+b'$$, 'hard');

-- Repeats at the ends of a condition's pattern need no backtracking, even inside a group.
CALL make_file('long', 's text', $$VALUES (repeat('a1', 2000) || '!x'), (repeat('a1', 2000) || 'x')$$);
SELECT explained($$SELECT id FROM long WHERE s ~ '(\w+\d|-+)+x'$$, 'Rechecks'), verdict($$s ~ '(\w+\d|-+)+x'$$, 'long');

-- The server takes a string that would be read again from many places.
CALL make_file('word', 's text', $$VALUES (repeat('a1', 400) || '!x'), ('aa1x')$$);
SELECT explained($$SELECT id FROM word WHERE s ~ 'a\w+\dx'$$, 'Rechecks'), verdict($$s ~ 'a\w+\dx'$$, 'word');

-- PCRE2 10.47 misses this match if it chooses by itself where to try.
CALL make_file('missed', 's text', $$VALUES ('accccb')$$);
SELECT s ~ 'cc(?:/??c)(?:(?:/a|[bc]{0,2}?[^a]+?)/|)b' AS matches FROM missed;

SET simd_fdw.enable_regex = off;
SELECT explained($$SELECT id FROM lines WHERE s ~ 'a'$$, 'Not Pushed', 'COSTS OFF');
RESET simd_fdw.enable_regex;
SELECT explained($$SELECT id FROM lines WHERE s ~ 'a'$$, 'Pushed Filter', 'COSTS OFF');

-- Strings that are built of others.
SELECT * FROM exceptions('lines', $$replace(s, 'a', 'ää')$$, $$replace(s, '', 'x')$$, $$replace(s, left(s, 2), '')$$,
	$$translate(s, 'abca/', 'Xü')$$, $$translate(s, 'ü東e', 'u京')$$, $$translate(s, left(s, 9), right(s, 4))$$,
	$$concat(s, '-', id, NULL, id > 3, s::bpchar)$$, $$concat_ws(', ', s, nullif(id, 2), s)$$, $$concat_ws(s, 'a', id)$$,
	$$s || id$$, $$lpad(s, 30)$$, $$lpad(s, id * 5 - 9, 'äb')$$, $$rpad(s, 40, '')$$, $$rpad(s, 41, 'x東')$$, 'reverse(s)', 'md5(s)');
CALL make_file('lengths', 's text', $$SELECT left(repeat(md5(i::text), 7), i) FROM generate_series(0, 200) AS i$$);
SELECT * FROM exceptions('lengths', 'md5(s)', 'reverse(s)', $$lpad(s, 100000, s)$$, $$concat(VARIADIC ARRAY[s, s])$$);

-- Casts and templates.
CALL make_file('numbers', 'i bigint, n numeric, x float8, r real', $$SELECT v, v, v, v FROM (
	SELECT round(sign * 10.0 ^ e * m, greatest(3 - e, 0))
	FROM generate_series(-4, 5) AS e, unnest(ARRAY[0, 1, 1.005, 1.25, 2.5, 2.675, 9.995, 9.5]) AS m, unnest(ARRAY[1, -1]) AS sign
	UNION ALL SELECT NULL) AS s (v)$$);
CALL make_file('moments', 'd date, ts timestamp, tz timestamptz', $$SELECT v, v, v FROM (
	SELECT timestamp '2020-12-25' + i * i * interval '5 h 1 min 1.0101 s' FROM generate_series(0, 99) AS i
	UNION ALL VALUES (timestamp '1999-12-31 12:00'), (NULL)) AS s (v)$$);
SELECT * FROM exceptions('numbers', 'i::text', 'n::text', '(n / 7)::text', '(n * 1e20)::varchar', 'x::text', 'r::text', '(i > 0)::text',
	'i::text::int', 'i::text::bigint', 'n::text::numeric', 'n::text::numeric(12,1)', 'x::text::float8', 'n::text::real',
	'(i > 0)::text::bool', 'md5(i::text)::uuid::text', $$(' ' || i)::int$$, '(n * 1e20)::text::numeric',
	$$to_char(n, 'FM999,990.00')$$, $$to_char(i, '0000000')$$, $$to_char(abs(x), '$9,999,999.9')$$);
SELECT * FROM exceptions('moments', 'd::text', 'ts::text', 'tz::text', 'ts::time::text', 'd::text::date', 'ts::text::timestamp',
	'ts::text::timestamptz', $$to_char(d, 'YYYY-MM')$$, $$to_char(tz, 'yyyy-mm-dd"T"hh24:mi:ss.ms')$$,
	$$to_char(ts, 'Day, FMDay DY dy FMDD Month FMMONTH mon YY')$$, $$to_char(tz, 'HH:MI AM, FMHH12 pm FMSS.US')$$,
	$$to_char(ts, 'IYYY-"W"IW-ID "Q"Q WW DDD D FMYYYY年')$$, $$to_char(ts, 'DDth')$$, $$to_char(tz, 'HH24 TZ')$$);
CALL make_file('ancient', 'ts timestamp, tz timestamptz', $$SELECT v, v
	FROM unnest('{0099-01-01, 1880-05-05 12:00, 0044-03-15 BC, infinity}'::timestamp[]) AS v$$);
SELECT * FROM exceptions('ancient', 'tz::text', $$to_char(ts, 'YYYY FMYYYY YY IYYY Dy')$$);
SELECT count(*) AS calls, string_agg(call, E'\n') FILTER (WHERE verdict IN ('differs', 'server')) AS faults
FROM unnest(ARRAY['i', 'n', 'x', 'r']) AS value, unnest(ARRAY['', 'FM']) AS mode,
	unnest(ARRAY['999', '9.99', '0.0', '9,999.09', '99,099.90%', '$990,9.000', '9.0']) AS template,
	format('to_char(%s, %L)', value, mode || template) AS call, verdict(call, 'numbers');
SELECT outcome('SELECT sum(s::int) FROM lines');

-- What is printed follows the settings, also when they change between two fetches.
BEGIN;
DECLARE printed CURSOR FOR SELECT d::text, (id / 3::float8)::text FROM moments;
FETCH printed;
SET LOCAL datestyle = 'German';
FETCH printed;
SET LOCAL datestyle = 'ISO';
FETCH printed;
SET LOCAL extra_float_digits = -10;
FETCH printed;
COMMIT;

-- Paths into a jsonb column are followed in the text of a JSON file.
SELECT put('text_plain.jsonl', $${"id": 1, "j": {"a": "x", "b": {"c": [1, "é\n\u00e9\ud83d\ude42", true]}, "a": "last", "0": -0.50}}
{"id": 2, "j": { "b" : { "c" : [ ] } , "a" : null, "ab": 1 }}
{"id": 3, "j": [10, {"a": 1}]}
{"id": 4, "j": null}
{"id": 5}
$$), put('text_odd.jsonl', $${"id": 1, "j": {"a": 1e2, "b": {"z": 1,"c": 2}}}
{"id": 2, "j": {"a": -0.0, "b": [1,2]}}
{"id": 3, "j": {"\u0061": "escaped", "b": NaN}}
{"id": 4, "j": "scalar"}
$$), put('text_bad.jsonl', $${"id": 1, "j": {"a": "x", "b": "\u0000"}}
$$);
CREATE FOREIGN TABLE plain (id int, j jsonb) SERVER simd_files OPTIONS (filename 'sf_test/text_plain.jsonl', format 'json');
CREATE FOREIGN TABLE odd (id int, j jsonb) SERVER simd_files OPTIONS (filename 'sf_test/text_odd.jsonl', format 'json');
CREATE FOREIGN TABLE bad (id int, j jsonb) SERVER simd_files OPTIONS (filename 'sf_test/text_bad.jsonl', format 'json');
CREATE TABLE plain_copy AS TABLE plain;
CREATE TABLE odd_copy AS TABLE odd;
SELECT * FROM exceptions('plain', $$j ->> 'a'$$, $$j ->> '0'$$, 'j ->> 0', $$j -> 'b' -> 'c' ->> 1$$, $$j -> 1 ->> 'a'$$,
	$$j #>> '{b,c,2}'$$, $$j #> '{b}' #>> '{c,0}'$$, $$j #>> '{0}'$$, $$(j ->> 'ab')::int$$, 'j ->> -1');
SELECT * FROM exceptions('odd', $$j ->> 'a'$$, $$j ->> 'b'$$, 'j ->> 0', $$j #>> '{0}'$$);
SELECT explained(query, 'Pushed Filter'), explained(query, 'Server Calls') AS calls, explained(query, 'Converted Fields') AS converted
FROM (VALUES ($$SELECT j #>> '{0}', count(*) FROM plain WHERE j ->> 'a' = 'last' GROUP BY 1$$)) AS s (query); -- gated
SELECT outcome($$SELECT j ->> 'a', count(*) FROM bad GROUP BY 1$$);

SET client_min_messages = warning;
DROP SCHEMA pushdown_text CASCADE;
