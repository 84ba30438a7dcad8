-- The options that say how numbers, dates and timestamps are written.
CREATE SCHEMA convert_options;
SET search_path = convert_options, public;
SET client_min_messages = warning;
SET TimeZone = 'UTC';
SET DateStyle = 'ISO, MDY';

-- What each value becomes, and whether it needed the slow path.
CREATE FUNCTION read(type text, options text, VARIADIC vals text[])
RETURNS TABLE (value text, result text, slow int) LANGUAGE plpgsql AS $$
DECLARE
	plan json;
BEGIN
	EXECUTE format($f$CREATE FOREIGN TABLE t (v %s) SERVER simd_files
		OPTIONS (filename 'sf_test/convert_options.csv', format 'csv', %s)$f$, type, options);
	FOREACH value IN ARRAY vals LOOP
		PERFORM put('convert_options.csv', '"' || value || E'"\n');
		BEGIN
			EXECUTE 'SELECT v::text FROM t' INTO STRICT result;
			EXECUTE 'EXPLAIN (ANALYZE, FORMAT JSON) SELECT v FROM t' INTO plan;
			slow := plan -> 0 -> 'Plan' ->> 'Slow Conversions';
		EXCEPTION WHEN data_exception OR check_violation THEN
			result := SQLSTATE || ' ' || SQLERRM;
			slow := NULL;
		END;
		RETURN NEXT;
	END LOOP;
	DROP FOREIGN TABLE t;
END $$;

CREATE DOMAIN price AS numeric(8,2) CHECK (VALUE >= 0);
CREATE DOMAIN day AS date;
CREATE DOMAIN instant AS timestamptz(0);

\pset format unaligned
\set european '$$decimal_separator '','', thousands_separator ''.''$$'
SELECT * FROM read('numeric', :european, '2,50', '1.234,50', ' -1.234.567 ', '1234,5', ',5',
	'123.456.789.012.345.678.901,5', '1,5e3', 'NaN', '1.5', '0.123', '1234.567', '1..234', '1,234.5', '0x1F', '');
SELECT * FROM read('numeric(6,2)', :european, '1.234,5', '1,005', '12.345');
SELECT * FROM read('price', :european, '1.234,5', '-1,5', '1.5');
SELECT * FROM read('int2', :european, '-32.768', '32.768', '1,0', '1.00');
SELECT * FROM read('float8', :european, '1.234,5', '0,1234567890123456789', '1,5E-3', '-inf', '1.5');
SELECT * FROM read('float4', $$decimal_separator ','$$, '1,5', '1.5');
SELECT * FROM read('numeric', $$thousands_separator ','$$, '1,234.5', '1,23');
SELECT * FROM read('numeric', $$thousands_separator '.'$$, '1.234', '1.5');
SELECT * FROM read('int8', $$thousands_separator ' '$$, ' 1 234 567 ', '1  234');
SELECT * FROM read('numeric', $$decimal_separator '٫', thousands_separator U&'\202F'$$, U&'1\202F234٫5', '1.5');
SELECT * FROM read('text', :european, '1.234,50');

SELECT * FROM read('date', $$date_format 'DD/MM/YYYY'$$, '03/04/2021', ' 3/4/0021 ', '30/02/2021', '2021-04-03');
SELECT * FROM read('date', $$date_format 'MM/DD/YY HH24:MI'$$, '12/31/99 23:59');
SELECT * FROM read('day', $$date_format 'DD Mon YYYY'$$, '3 apr 1921', '2021-04-03');
SELECT * FROM read('timestamp', $$date_format 'DD/MM/YYYY'$$, '2021-04-03 01:02:03');
SELECT * FROM read('timestamptz', $$timestamp_format 'DD.MM.YYYY HH24:MI:SS'$$, '03.04.2021 01:02:03', '3.4.2021 1:02:03');
SELECT * FROM read('timestamp(1)', $$timestamp_format 'MM/DD/YYYY HH12:MI:SS.FF AM'$$,
	'4/3/2021 12:02:03.25 AM', '4/3/1999 12:02:03.25 PM', '4/3/2021 13:02:03.25 PM');

-- The timezone option holds only for values that carry no zone, on both paths.
\set berlin '$$timezone ''Europe/Berlin''$$'
SELECT * FROM read('timestamptz', :berlin, '2024-07-01 12:00:00', '2024-03-31 02:30:00', '2024-10-27 02:30:00',
	'2024-07-01 12:00:00Z', '2024-07-01 12:00:00-01', 'July 1, 2024 12:00', 'July 1, 2024 12:00 -01', 'soon');
SELECT * FROM read('instant', :berlin, '2024-07-01 12:00:00.5', '0044-03-15 12:00 BC', '12024-01-01', '-infinity', 'soon');
SELECT * FROM read('timestamp', :berlin, '2024-07-01 12:00:00');
SELECT * FROM read('timestamptz', $$timezone '+05:30'$$, '2024-07-01 12:00:00');
SELECT type, r.* FROM unnest('{timestamptz, instant}'::text[]) type,
	read(type, $$timestamp_format 'DD.MM.YYYY HH24:MI:SS,FF', timezone 'Europe/Berlin'$$,
		'1.7.2024 12:00:00,0', '31.12.1999 23:59:59,99999999') r;
SELECT type, r.* FROM unnest('{timestamptz, instant}'::text[]) type,
	read(type, $$timestamp_format 'DD/Mon/YYYY:HH24:MI:SS TZHTZM', timezone 'Europe/Berlin'$$,
		'10/Oct/2000:13:55:36 -0730') r;
SELECT timestamptz '2024-07-01 12:00:00' AS in_the_sessions_zone;

-- Bad values are dropped on every server, whether the options or the input function refuse them.
SELECT put('convert_options.csv', E'1,5;1.2.2003\n1.5;1.2.2003\n999,5;1.2.2003\n2,5;2003-02-01\n1,25;2.2.2003\n');
CREATE FOREIGN TABLE lenient (n numeric(3,1), d date) SERVER simd_files OPTIONS (filename 'sf_test/convert_options.csv',
	format 'csv', delimiter ';', decimal_separator ',', date_format 'DD.MM.YYYY', on_error 'ignore');
SELECT * FROM lenient;

-- Options that cannot be used.
\set SHOW_CONTEXT never
SELECT result FROM read('int', $$decimal_separator ''$$, '1');
SELECT result FROM read('int', $$decimal_separator ' '$$, '1');
SELECT result FROM read('int', $$thousands_separator '..'$$, '1');
SELECT result FROM read('int', $$thousands_separator 'e'$$, '1');
SELECT result FROM read('int', $$decimal_separator ',', thousands_separator ','$$, '1');
SELECT result FROM read('int', $$date_format '%d/%m/%Y'$$, '1');
SELECT result FROM read('int', $$timestamp_format 'YYYY-MM-DD HH24:MM'$$, '1');
SELECT result FROM read('int', $$timezone 'Mars/Olympus'$$, '1');
SELECT result FROM read('int', $$timezone '2'$$, '1');

-- The abbreviations of a column's zone come first, in the fast path and in the slow one.
SELECT put('convert_options.csv', string_agg(concat_ws(E'\t', v, v, v), E'\n')) FROM unnest(ARRAY['2024-03-05 18:00:05 CST',
	'Tue Mar 05 18:00:05 cst 2024', '2024-03-05 04:00:05 CST6CDT', '2024-03-05 05:00:05 EST', '2024-03-05 10:00:05 UTC']) v;
CREATE DOMAIN moment AS timestamptz;
CREATE FOREIGN TABLE abbreviated (written text, plain timestamptz, checked moment) SERVER simd_files
	OPTIONS (filename 'sf_test/convert_options.csv', timezone 'Asia/Shanghai');
SELECT written, plain = '2024-03-05 10:00:05+00' AS plain, checked = plain AS checked FROM abbreviated;

-- A column's own option must fit its type, unless that is text. The table's need not.
SELECT put('convert_options.csv', E'03/04/2021\n');
CREATE FOREIGN TABLE misfit (v timestamp OPTIONS (date_format 'DD/MM/YYYY')) SERVER simd_files
	OPTIONS (filename 'sf_test/convert_options.csv', decimal_separator ',', timezone 'UTC');
SELECT * FROM misfit;
ALTER FOREIGN TABLE misfit ALTER v TYPE date;
SELECT * FROM misfit;
ALTER FOREIGN TABLE misfit ALTER v OPTIONS (ADD timestamp_format 'DD/MM/YYYY');
SELECT * FROM misfit;
ALTER FOREIGN TABLE misfit ALTER v TYPE timestamp, ALTER v OPTIONS (DROP date_format, ADD timezone 'UTC');
SELECT * FROM misfit;
ALTER FOREIGN TABLE misfit ALTER v TYPE interval, ALTER v OPTIONS (ADD decimal_separator ',');
SELECT * FROM misfit;
ALTER FOREIGN TABLE misfit ALTER v TYPE text;
SELECT * FROM misfit;

DROP SCHEMA convert_options CASCADE;
