-- Each dialect option gives the right values, by every way of reading a table.
CREATE SCHEMA dialects;
SET search_path = dialects, public;
SET client_min_messages = warning;
SET DateStyle = 'ISO, MDY';
SET TimeZone = 'UTC';
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET max_parallel_workers_per_gather = 0;
\pset format unaligned
\pset tuples_only on

-- Raises an error unless a relation holds the clean rows so many times.
CREATE FUNCTION require_rows(way text, relation text, clean text[], times int) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	got text[];
BEGIN
	-- Unlike a loop over a cursor, this may use workers.
	EXECUTE format('SELECT array_agg(r::text ORDER BY r::text) FROM %I r', relation) INTO got;
	IF got IS DISTINCT FROM (SELECT array_agg(r ORDER BY r) FROM unnest(clean) r, generate_series(1, times)) THEN
		RAISE '% gave %', way, got;
	END IF;
END $$;

-- Raises an error unless a statement's plan has this text.
CREATE FUNCTION require_plan(statement text, wanted text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
	plan text;
BEGIN
	EXECUTE 'EXPLAIN (FORMAT YAML) ' || statement INTO plan;
	IF strpos(plan, wanted) = 0 THEN
		RAISE 'no % in %', wanted, plan;
	END IF;
END $$;

-- Reads t in every way, and expects the clean rows so many times.
CREATE FUNCTION read_every_way(clean text[], times int) RETURNS void LANGUAGE plpgsql
SET simd_fdw.chunk_size = 64 AS $$
DECLARE
	counted int;
BEGIN
	CREATE TEMP TABLE loaded (LIKE t);
	PERFORM require_plan('INSERT INTO loaded SELECT * FROM t', 'Custom Scan')
	WHERE current_setting('test.is_gated_off', true) IS NULL;
	INSERT INTO loaded SELECT * FROM t;
	PERFORM require_rows('INSERT', 'loaded', clean, times);
	DROP TABLE loaded;

	EXECUTE 'SELECT count(*) FROM t' INTO counted;
	ASSERT counted = cardinality(clean) * times, 'count(*) gave ' || counted;

	SET LOCAL max_parallel_workers_per_gather = 2;
	PERFORM require_plan('SELECT array_agg(r::text ORDER BY r::text) FROM t r', 'Parallel Aware: true');
	PERFORM require_rows('a parallel plan', 't', clean, times);
	SET LOCAL max_parallel_workers_per_gather = 0;
END $$;

-- The rows of a file. They must come again with its body many times over, so that it has many
-- chunks: plain, compressed, and as both together under a pattern.
CREATE FUNCTION rows_of_bytes(columns text, options text, head bytea, body bytea, tail bytea DEFAULT '')
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	clean text[];
BEGIN
	DROP FOREIGN TABLE IF EXISTS t;
	EXECUTE format($f$CREATE FOREIGN TABLE t (%s) SERVER simd_files
		OPTIONS (filename 'sf_test/dialects.1', format 'csv', %s)$f$, columns, options);
	PERFORM put_bytes('dialects.1', head || body || tail);
	EXECUTE 'SELECT array_agg(t::text) FROM t' INTO clean;

	PERFORM put_bytes('dialects.1', head || string_agg(body, '') || tail) FROM generate_series(1, 30);
	COPY (SELECT WHERE false) TO PROGRAM 'gzip -c sf_test/dialects.1 > sf_test/dialects.2';
	PERFORM require_rows('a longer file', 't', clean, 30);
	ALTER FOREIGN TABLE t OPTIONS (SET filename 'sf_test/dialects.2');
	PERFORM require_rows('a compressed file', 't', clean, 30);
	ALTER FOREIGN TABLE t OPTIONS (SET filename 'sf_test/dialects.[12]');
	PERFORM require_rows('a pattern', 't', clean, 60);
	PERFORM read_every_way(clean, 60);
	RETURN array_to_string(clean, ' ');
END $$;

CREATE FUNCTION rows_of(options text, head text, body text, tail text DEFAULT '',
						columns text DEFAULT 'id int, item text') RETURNS text LANGUAGE sql AS
$$ SELECT rows_of_bytes(columns, options, convert_to(head, 'UTF8'), convert_to(body, 'UTF8'),
						convert_to(tail, 'UTF8')) $$;

-- header 'names'
SELECT rows_of($$header 'names'$$, E'Stock list\n\nItem;ID\n', E'nut;1\n');
SELECT rows_of($$header 'names'$$, E'sep=|\n5" nails\n ITEM |other|"Id"\n', E'nut|x|1\n"a|b"|y|2\n');
SELECT rows_of($$header 'names'$$, E'\uFEFFid\titem\t\r\n', E'1\tnut\t\r\n');
SELECT rows_of($$header 'names'$$, E'No.,id\n', E'7,1\n',
			   columns => $$id int, n int OPTIONS (header_name 'No.'), gone int OPTIONS (optional 'true')$$);
SELECT rows_of($$header 'names'$$, E'Unit Price,soldOn,in-stock\n', E'2.50,2021-04-03,t\n',
			   columns => 'in_stock bool, sold_on date, unit_price numeric');
-- A name that is spelled more exactly wins, and a field that another column has is left to it.
SELECT rows_of($$header 'names'$$, E'a b,A_B,cd\n', E'1,2,3\n',
			   columns => $$a_b int, cd int, c_d int OPTIONS (optional 'true')$$);

-- Optional columns prove no header, so one that has none of their names is an error.
SELECT put('dialects_a.csv', E'id;qty\n1;4\n');
CREATE FOREIGN TABLE unproven (id int OPTIONS (optional 'true'), qty int OPTIONS (optional 'true'))
	SERVER simd_files OPTIONS (filename 'sf_test/dialects_a.csv', format 'csv', header 'names');
TABLE unproven;
ALTER FOREIGN TABLE unproven OPTIONS (ADD delimiter ';');
TABLE unproven;

-- Each file of a pattern has its own order, and an empty one has no rows.
SELECT put('dialects_a.csv', E'id,qty\n1,4\n'), put('dialects_b.csv', E'qty,id\n5,2\n'), put('dialects_c.csv', '');
DROP FOREIGN TABLE t;
CREATE FOREIGN TABLE t (id int, qty int) SERVER simd_files
	OPTIONS (filename 'sf_test/dialects_?.csv', format 'csv', header 'names');
TABLE t;
SELECT read_every_way('{"(1,4)","(2,5)"}', 1);
COPY (SELECT WHERE false) TO PROGRAM 'gzip sf_test/dialects_?.csv';
ALTER FOREIGN TABLE t OPTIONS (SET filename 'sf_test/dialects_?.csv.gz');
SELECT read_every_way('{"(1,4)","(2,5)"}', 1);

-- Spaces after each delimiter are dropped if the header has them too.
SELECT put('dialects.1', E'id, item\n1, nut\n');
DROP FOREIGN TABLE t;
CREATE FOREIGN TABLE t (id int, item text) SERVER simd_files
	OPTIONS (filename 'sf_test/dialects.1', format 'csv', header 'names');
TABLE t;
SELECT rows_of($$header 'names', trim 'true'$$, E'id, item\n', E'1, nut\n');
SELECT rows_of($$header 'names'$$, E'id, item\n', E'1,nut\n');

-- Lines that are no rows.
SELECT rows_of($$header 'true'$$, E'id,item\n', E'1,nut\r\n\n2,bolt\n\n');
SELECT rows_of($$header '2'$$, E'id,item\n"no\nunit",name\n', E'1,nut\n');
SELECT rows_of($$skip '2'$$, E'5" nails\n\n', E'1,nut\n');
SELECT rows_of($$skip_footer '2'$$, '', E'1,nut\n2,"a\nb"\n', E'Total,"3\n\nEnd\n\n');
SELECT rows_of($$comment '//'$$, '', E'// 5" nails\n1,a//b\n2,"c\n// d"\n');
SELECT rows_of($$skip_empty_rows 'true'$$, '', E',\n1,\n,,,\n"",\n,nut\n');
SELECT rows_of($$skip '1', comment '#', header 'match', skip_footer '1'$$,
			   E'Title\n# note\nid,item\n', E'1,nut\n#\n', 'End');

-- Numbers of fields.
SELECT rows_of($$delimiter '|', trailing_delimiter 'true'$$, '', E'1|nut|4|\n2|bolt|5|\n',
			   columns => 'id int, item text, qty int');
SELECT rows_of($$null_padding 'true'$$, '', E'1\n2,bolt\n');
SELECT rows_of($$ignore_extra_fields 'true'$$, '', E'1,nut,"x\ny",z\n2,bolt\n');

-- Delimiters and quotes.
SELECT rows_of($$delimiter '||'$$, '', E'1||a|b\n2||"c||d"\n');
SELECT rows_of($$delimiter '→'$$, '', E'1→a←b\n');
SELECT rows_of($$quote ''$$, '', E'1,"nut\n2,"bolt"\n');
SELECT rows_of($$header 'true', stray_quotes 'literal'$$, E'id,item\n', E'1,3" nail\n2,bolt\n3,5" nail\n');
SELECT rows_of($$stray_quotes 'literal'$$, '', E'1,"a "big" nut, zinc"\n');
SELECT rows_of($$stray_quotes 'copy'$$, '', E'1,a"b,c"d\n');
SELECT rows_of($$stray_quotes 'error'$$, '', E'1,"a""b"\n');
SELECT put('dialects.1', E'1,3" nail\n2,bolt\n3,5" nail\n');
ALTER FOREIGN TABLE t OPTIONS (SET filename 'sf_test/dialects.1');
TABLE t;
ALTER FOREIGN TABLE t OPTIONS (DROP stray_quotes);
TABLE t;

-- Markers and padding.
SELECT rows_of($$null_values '{NA,n/a,NULL}'$$, '', E'NA,n/a\nNULL,"NA"\n,na\n');
SELECT rows_of($$header 'true'$$, E'id,qty\n', E'NA,4\n2,NA\n3,\n',
			   columns => $$id text, qty int OPTIONS (null_values '{NA}')$$);
SELECT rows_of($$trim 'true'$$, '', E' 1 ,\tnut \n2, " a, b " \n3,  \n');
-- Padding of every length on either side of the 16 bytes that are looked at together.
CREATE VIEW paddings AS
	SELECT value, left(repeat(E'  \t', 12), before) || value || left(repeat(E'\t  ', 12), after) AS field
	FROM generate_series(0, 35) before, generate_series(0, 35) after,
		unnest(ARRAY['', 'a', 'a b', 'a' || repeat(' ', 17) || 'b']) value;
SELECT put('padded.csv', string_agg(format(E'%1$s,"%2$s",%1$s\n', field, value), '')) FROM paddings;
CREATE FOREIGN TABLE padded (first text, value text, last text) SERVER simd_files
	OPTIONS (filename 'sf_test/padded.csv', format 'csv', trim 'true', null 'none');
SELECT count(*), bool_and(first = value AND last = value) FROM padded;

-- Bytes.
SELECT rows_of_bytes('id int, item text', $$invalid_bytes 'replace'$$, '', '1,a\377b\0122,c\000d\012');
SELECT rows_of_bytes('id int, item text', $$encoding 'WIN1252'$$, '', '1,caf\351 \200\012');
SELECT rows_of_bytes('id int, item text', $$header 'false'$$, '\xfffe', '\x31002c00e9000d000a00');
SELECT rows_of_bytes('id int, item text', $$encoding 'UTF16BE'$$, '', '\x0031002c00e9000a');

-- Numbers, dates and timestamps.
SELECT rows_of($$header 'names', decimal_separator ',', thousands_separator '.'$$,
			   E'id;price\n', E'1;2,50\n2.000;1.234,50\n', columns => 'id int, price numeric');
SELECT rows_of($$thousands_separator ','$$, '', E'"1,234.5"\n-2e3\n', columns => 'v float8');
SELECT rows_of($$header 'true', date_format 'DD/MM/YYYY'$$, E'id,day\n', E'1,03/04/2021\n2,25/04/2021\n',
			   columns => 'id int, day date');
SELECT rows_of($$timestamp_format 'Mon DD YYYY HH12:MI AM'$$, '', E'Apr 3 2021 12:05 AM\n', columns => 'v timestamp');
SELECT rows_of($$timezone 'Europe/Berlin'$$, '', E'2021-01-01 12:00\n2021-07-01 12:00\n2021-07-01 12:00+00\n',
			   columns => 'v timestamptz');
SELECT rows_of($$timezone '+05:30', timestamp_format 'DD.MM.YYYY HH24:MI'$$, '', E'3.4.2021 17:30\n',
			   columns => 'v timestamptz');

DROP SCHEMA dialects CASCADE;
