-- format 'log': templates, and W3C logs.
CREATE SCHEMA lg;
SET search_path = lg, public;
SET timezone = 'UTC';
SET datestyle = ISO;
\pset null '~'

SELECT put('access.log', $$192.0.2.1 - - [05/Mar/2024:10:15:02 +0100] "GET /a HTTP/1.1" 200 512 "-" "Fetcher/1.0 (X11; Linux)"
192.0.2.2, 192.0.2.9 - ann [31/Dec/2024:23:15:09 -0330] "GET /\"b\" HTTP/1.1" 304 - "" "a\\ \x22b\x22 \x5C \x16"
2001:db8::1 - Ann Lee [01/Jan/2025:00:00:00 +0000] "-" 400 0 "-" "ends in \\"
192.0.2.1 - - [05/Mar/2024:10:15:02 +0100] "GET /common HTTP/1.1" 200 512
192.0.2.1 - - [05/Mar/2024:10:15:02 +0100] "GET /long HTTP/1.1" 200 512 "-" "-" 0.25
example.org 192.0.2.1 - - [05/Mar/2024:10:15:02 +0100] "GET /host HTTP/1.1" 200 512 "-" "-"
192.0.2.1 - [05/Mar/2024:10:15:02 +0100] "GET /no-user HTTP/1.1" 200 512 "-" "-"
192.0.2.1 - - [05/Mar/2024:10:15:02 +0100] "GET /"quote HTTP/1.1" 200 512 "-" "-"
192.0.2.1 - - [05/Mar/2024:10:15:02 +0100] "GET /no-size HTTP/1.1" 200 "-" "-"
192.0.2.1 - - [31/Feb/2024:10:15:02 +0100] "GET /no-day HTTP/1.1" 200 512 "-" "-"
192.0.2.1 - - [05/Mar/2024:10:15:02 +0100] "GET /cut HTTP/1.1" 200 512 "-" "Fetch
$$);
CREATE FOREIGN TABLE access (
	remote_addr text, remote_user text, time_local timestamptz, request text, status int,
	size bigint OPTIONS (header_name 'body_bytes_sent'), http_referer text, http_user_agent text
) SERVER simd_files OPTIONS (filename 'sf_test/access.log', format 'log');
SELECT * FROM access LIMIT 3;
SELECT explained('SELECT time_local FROM access LIMIT 3', 'Slow Conversions') AS slow_times;
SELECT count(*) FROM access;
SELECT line_number, error_code, message FROM simd_fdw_rejects('access');
ALTER FOREIGN TABLE access OPTIONS (null_padding 'true', ignore_extra_fields 'true', on_error 'ignore');
SELECT request, size, http_user_agent FROM access OFFSET 3;
ALTER FOREIGN TABLE access OPTIONS (log_format 'common');
SELECT * FROM access;

-- The fields of one line under a template, or why it does not fit.
CREATE FOREIGN TABLE t (
	a text OPTIONS (optional 'true'), b text OPTIONS (optional 'true'), c text OPTIONS (optional 'true'),
	upstream_addr text OPTIONS (optional 'true'), status text OPTIONS (optional 'true')
) SERVER simd_files OPTIONS (filename 'sf_test/t.log', format 'log', log_format '$a');
CREATE FUNCTION read(template text, content text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
	PERFORM put('t.log', content);
	EXECUTE format('ALTER FOREIGN TABLE t OPTIONS (SET log_format %L)', template);
	RETURN (SELECT string_agg(jsonb_strip_nulls(to_jsonb(t))::text, ' ') FROM t);
EXCEPTION WHEN OTHERS THEN
	RETURN SQLSTATE || ' ' || SQLERRM;
END $$;
SELECT template, line, read(template, line) FROM (VALUES
	('$a [$b] $c', '10:00 [INFO] all the "rest" [of it]'),
	('$a $b $c', '10:00 INFO   padded'),
	('$a: $b', '10:00:01: text: more'),
	('$a|$b|$c', 'x y||z'),
	('"$a $b" $c', '"GET /x" 1'),
	('"$a $b" $c', '"-" 1'),
	('<${a}ms> costs $ $b', '<12ms> costs $ 3'),
	('$a $b', '192.0.2.1, 192.0.2.2 x'),
	('$a $b', 'well, then'),
	('$upstream_addr $status', 'a:80, b:80 : c:80 200'),
	('$a $status', 'x 200 more'),
	('$a $status', 'x OK'),
	('$a$b', ''), ('${a', ''), ('combine', '')) c (template, line);

-- The row that one line gives in a table of its own, or the error and its hint.
CREATE FUNCTION row_of(columns text, template text, line text, more text DEFAULT '') RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	result text;
BEGIN
	PERFORM put('t.log', line || E'\n');
	EXECUTE format('CREATE FOREIGN TABLE one (%s) SERVER simd_files OPTIONS (filename %L, format %L, log_format %L%s)',
		columns, 'sf_test/t.log', 'log', template, more);
	result := (SELECT array_to_json(ARRAY(SELECT value FROM json_each(to_json(one)))) FROM one);
	DROP FOREIGN TABLE one;
	RETURN result;
EXCEPTION WHEN data_exception THEN
	GET STACKED DIAGNOSTICS result = PG_EXCEPTION_HINT;
	RETURN SQLERRM || CASE WHEN SQLSTATE <> '22P04' THEN ' / ' || result ELSE '' END;
END $$;
CREATE FUNCTION fields_of(template text, line text, more text DEFAULT '') RETURNS text LANGUAGE sql AS $$
	SELECT row_of(string_agg(name[1] || ' text', ', '), template, line, more) FROM regexp_matches(template, '\$(\w+)', 'g') name $$;
\pset format unaligned
\pset tuples_only on

-- Two spaces are an empty value of nginx's, and else padding, unless only the other reading fits.
SELECT template, line, fields_of(template, line) FROM (VALUES
	('$remote_addr $https $request', 'unix:  GET /a HTTP/1.1'),
	('$remote_addr $https $request', 'unix: on GET /a HTTP/1.1'),
	('$remote_addr $mapped $request', '::1  GET /a HTTP/1.1'),
	('$https $args $is_args $a', '   x y'),
	('$status $gzip_ratio $request_time', '200  0.25'),
	('$remote_addr $https $status', '::1  on 200'),
	('$time $level $message', '10:00  INFO all is well'),
	('$level $host $message', 'INFO  web all is well'),
	('$a $b $c', ' y and z'),
	('$remote_addr $request_method $request_uri $status', '::1   400'),
	('$a $b $c', 'x  z'),
	('$a $b $c $d', '  at main'),
	('$a $b $c $d', 'x  y  z')) c (template, line);
SELECT fields_of('$time $level $message', '10:00  INFO', $$, null_padding 'true'$$);
SELECT row_of('gzip_ratio numeric, upstream_response_time numeric, http_referer text',
	'$gzip_ratio "$upstream_response_time" "$http_referer"', ' "" ""');

-- A value may hold the text that follows its variable.
SELECT template, line, fields_of(template, line) FROM (VALUES
	('$status $upstream_http_content_type', '200 text/html; charset=utf-8'),
	('$status $upstream_http_server', '200 Web Server 10'),
	('$sent_http_content_type $message', 'text/html; charset=utf-8 all is well'),
	('$http_user_agent $status $bytes_sent', 'Fetcher 2 (X11; Linux) 200 512'),
	('$http_user_agent|$status', 'a|b|200'),
	('$http_accept $status', 'a, 200'),
	('$request $message', 'GET /a HTTP/1.1 all is well'),
	('$request $status', 'GET /a b HTTP/1.1 400'),
	('$remote_addr:$remote_port $a', '2001:db8::1:443 x'),
	('$address:$port $a', '[2001:db8::1]:443 x'),
	('$http_referer $http_user_agent $status', 'a b c 200'),
	('$remote_addr, $status', '::1, ::2, 200'),
	('$ts $status $clock', '1717596001.5 200 10:00:01'),
	('$time $time_local', '12 05/Mar/2024:10:15:02 +0100'),
	('$a $status', 'x y 200')) c (template, line);
\set rest ' [05/Mar/2024:10:15:02 +0100] "GET / HTTP/1.1" 200 5 "-" "a [b] c"'
SELECT host, row_of('host text, server_port int, remote_addr inet', 'vhost_combined', host || ':443 ::1 - -' || :'rest')
	FROM unnest(ARRAY['[2001:db8::1]', '2001:db8::1', '::']) host;
SELECT name, row_of('remote_user text, time_local timestamptz, status int', 'combined', '::1 - ' || name || :'rest')
	FROM unnest(ARRAY['', '-ann lee', '- -', 'a [b', '[', 'a [b] c', 'a] \x22 [', 'a \" b', 'ann,', 'a  b']) name;
SELECT row_of('remote_user text', 'combined', '::1 - a' || repeat(' [', 4000) || :'rest') = '["a' || repeat(' [', 4000) || '"]';
SELECT row_of('remote_user text', 'combined', '::1 - a [b' || :'rest' || ' 0.25', $$, ignore_extra_fields 'true'$$);

-- The search for another reading ends, however many there are to try.
SELECT fields_of('$http_a $http_b $http_c $http_d $http_e $http_f $status', repeat('x ', 20000) || 'x');

-- A column of times takes a whole time.
SELECT ts, row_of('ts timestamptz, level text, message text', '$ts $level $message', ts || ' GET it') FROM unnest(ARRAY[
	'2024-06-05 14:00:01', '2024-06-05T14:00:01Z', '2024-06-05', '2024-06-05 14:00:01.25 CEST', '2024-06-05 14:00 +0530',
	'2024-06-05 14:00:01 -03', '2024-06-05 14:00:01+01:00', 'Jun  5 2024 2:00:01 PM', 'Wed Jun 05 14:00:01 UTC 2024',
	'05/Jun/2024:14:00:01 +0100', '-', '2024-06-05 14:00:01,250', '25.06.2024 14:00:01']) ts;
SELECT format, line, row_of(format('ts timestamptz OPTIONS (timestamp_format %L), level text', format), template, line) FROM (VALUES
	('DD.MM.YYYY HH24.MI', '$ts $level $message', '25.06.2024 14.00 INFO it'),
	('YYYY-MM-DD HH24:MI:SS', '$ts $level $message', '2024-06-05 14:00:01 WET it'),
	('YYYY-MM-DD HH24:MI:SS', '$ts $level $message', '- INFO it'),
	('YYYY-MM-DD HH24:MI:SS,FF', '$ts,$level,$message', '2024-06-05 14:00:01,250,INFO,it'),
	('YYYY-MM-DD HH24:MITZ', '$ts:$level:$message', '2024-06-05 14:00+05:30:INFO:it'),
	('YYYY-MM-DD HH24:MI', E'$ts\t$level\t$message', E'2024-06-05 14:00\t\tit'),
	('YYYY-MM-DD', '$ts $level $message', '2024-06-05 14:00:01 INFO it'),
	('DD.MM.YYYY HH24:MI:SS', '$ts $level $message', '2024-06-05 14:00:01 INFO it')) c (format, template, line);
SELECT template, line, row_of(columns, template, line) FROM (VALUES
	('ts timestamp, level text', '$ts $level $message', '2024-06-05 14:00:01 INFO hello'),
	('ts text, level text', '$ts $level $message', '2024-06-05 14:00:01 INFO hello'),
	('seen timestamp, level text', '$seen $level $message', '2024-06-05 14:00:01 INFO hello'),
	('ts date, level time', '$ts $level $message', '2024-06-05 14:00:01 INFO hello'),
	('day date, clock text', '$day $clock $message', '2024-06-05 14:00:01 INFO hello'),
	('time_local text, time int', '$time_local $time', '05/Jun/2024:14:00:01 +0100 12'),
	('ts timestamp, level text', '$ts:$level:$message', '2024-06-05 14:00:01:INFO:it'),
	('ts timestamp, level text', '$ts - $level', '2024-06-05 14:00:01 - INFO'),
	('ts timestamp, change int', '$ts $change $message', '2024-06-05 14:00:01 -12 it'),
	('ts timestamp, clock time', '$ts $clock $message', '2024-06-05 2:00:01 PM it'),
	('ts timestamp, time text', '$ts $time $message', '2024-06-05 14:00:01 it'),
	('ts timestamp, zone text', '$ts $zone $message', '2024-06-05 14:00:01 UTC it'),
	($$day date OPTIONS (date_format 'DD Mon YYYY'), level text$$, '$day $level $message', '05 Jun 2024 INFO it')) c (columns, template, line);
\pset format aligned
\pset tuples_only off

-- The fields of a W3C log may change. Names need not be spelled exactly.
SELECT put('iis.log', replace($$#Software: Web Server 10.0
#Fields: date time cs-uri-query sc-status cs(User-Agent)
2024-03-05 00:00:01 - 200 Fetcher/1.0+(X11)
2024-03-05 00:00:07 "x=1 404 "a ""quoted"" one"
2024-03-05 00:00:09 200
#Date: 2024-03-05 06:00:00
#Fields: sc-status time-taken date
500 40 2024-03-06
$$ || E'#Fields: date cs(User-Agent) sc-status\n2024-03-07\twith tabs\t200\n', E'\n', E'\r\n'));
CREATE FOREIGN TABLE iis (
	date date, time time, cs_uri_query text, sc_status int, cs_user_agent text,
	taken int OPTIONS (header_name 'time-taken'), line int OPTIONS (metadata 'line_number')
) SERVER simd_files OPTIONS (filename 'sf_test/iis.log', format 'log', log_format 'w3c', on_error 'ignore');
SELECT * FROM iis;
SELECT line_number, message FROM simd_fdw_rejects('iis');
SELECT read('w3c', E'x y\n#Fields: a b\n');

-- A log with a template is shared among workers. A W3C log is read from its start.
CALL shell($$seq 20000 | sed 's/.*/& x/' > many.log && (echo '#Fields: a b'; cat many.log; echo '#Fields: b a'; sed 's/\(.*\) x/x \1/' many.log) > many.w3c$$);
CREATE FOREIGN TABLE many (a int, b text) SERVER simd_files OPTIONS (filename 'sf_test/many.log', format 'log', log_format '$a $b');
CREATE FOREIGN TABLE many_w3c (a int, b text) SERVER simd_files OPTIONS (filename 'sf_test/many.w3c', format 'log', log_format 'w3c');
SET simd_fdw.chunk_size = '4kB';
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET max_parallel_workers_per_gather = 2;
SELECT sum(a), max(b), explained('SELECT sum(a) FROM many', 'Chunks')::int > 10 AS in_chunks FROM many;
SELECT sum(a), max(b), explained('SELECT sum(a) FROM many_w3c', 'Chunks') AS chunks FROM many_w3c;

SET client_min_messages = warning;
DROP SCHEMA lg CASCADE;
