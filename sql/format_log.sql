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
