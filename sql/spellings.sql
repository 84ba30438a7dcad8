-- Values as people write them: currencies, percentages, signs, truth words, zones and epochs.
CREATE SCHEMA spellings;
SET search_path = spellings, public;
SET TimeZone = 'UTC';
SET DateStyle = 'ISO, MDY';
SELECT setseed(0.5);

-- Makes the table t (n, v) on a file of these values, with options for v.
CREATE PROCEDURE lay_out(type text, options text, vals text[]) LANGUAGE plpgsql SET client_min_messages = warning AS $$
BEGIN
	PERFORM put('spellings.csv', string_agg(n || '|' || v || E'\n', '')) FROM unnest(vals) WITH ORDINALITY AS u(v, n);
	DROP FOREIGN TABLE IF EXISTS t;
	EXECUTE format($f$CREATE FOREIGN TABLE t (n int, v %s OPTIONS (optional 'false' %s)) SERVER simd_files
		OPTIONS (filename 'sf_test/spellings.csv', format 'csv', delimiter '|', on_error 'set_null', log_verbosity 'silent')$f$,
		type, ', ' || nullif(options, ''));
END $$;

-- What each value becomes; NULL for a bad one.
CREATE FUNCTION read(type text, options text, VARIADIC vals text[]) RETURNS TABLE (written text, value text) LANGUAGE plpgsql AS $$
BEGIN
	CALL lay_out(type, options, vals);
	RETURN QUERY EXECUTE 'SELECT $1[n], v::text FROM t' USING vals;
END $$;

\pset null '(bad)'
SELECT * FROM read('numeric', $$currency '{$,US$,EUR,€,Fr.}', thousands_separator ','$$,
	'$2.50', '-$1.80', '$-1.80', '$1,200.00', 'US$ 5', '7 EUR', U&'7\00A0€', 'Fr.5', '$.5', '12', ' $ 3 ', '$1,234,567,890,123,456.78', '$NaN',
	'$', '£5', '$5$', '-$-5', '$1,20', '$0,120', '$1.2.3', '5$5', '(5)', '5-', '5%', E'$-\t-5');
SELECT * FROM read('numeric(8,2)', $$negative_parentheses 'true', trailing_minus 'true', currency 'EUR', decimal_separator ',', thousands_separator '.'$$,
	'(7,25)', '1.200,00-', '(1.200 EUR)', 'EUR (3)', '3- EUR', '4+', '(0,00)', '1,005-', '(-7)', '(7)-', '-7-', '(7', '7)', '()', '1.000.000-');
SELECT * FROM read('numeric', $$percent 'fraction'$$, '12.5%', '100%', '5%', '-5 %', '.5%', '%40', '1e2%', '0.25', '5%%');
SELECT * FROM read('float8', $$percent 'number'$$, '12.5%', '1e2%', '7');
SELECT * FROM read('int2', $$negative_parentheses 'true', currency '$'$$, '($32768)', '$32768', '$1.50');
SELECT * FROM read('bool', $$true_values '{Ja,x,vrai et vrai,n}', false_values '{nein,-}'$$,
	'ja', 'JA', ' X ', 'Vrai et vrai', 'vrai et faux', 'NEIN', '-', 'n', 'false', 'on', 'j');
SELECT * FROM read('timestamptz', $$timestamp_format 'DD/Mon/YYYY:HH24:MI:SS TZ'$$,
	'05/Mar/2024:10:15:02 +0100', '5/mar/2024:10:15:02 -03:30', '05/Mar/2024:10:15:02 Z', '05/Jul/2024:10:15:02 Europe/Berlin',
	'05/Mar/2024:10:15:02 Factory', '05/Mar/2024:10:15:02 BC', '05/Mar/2024:10:15:02 PM', '05/Mar/2024:10:15:02 GMT+1',
	'05/Mar/2024:10:15:02 Mars/Olympus', '05/Mxr/2024:10:15:02 +0100', '05/Mar/2024:10:15:02');
SELECT * FROM read('timestamptz', $$timestamp_format 'Dy, DD Mon YYYY HH24:MI:SS TZ'$$,
	'Tue, 05 Mar 2024 10:15:02 GMT', 'Tue, 5 Mar 2024 10:15:02 EST', 'Tux, 05 Mar 2024 10:15:02 GMT');
SELECT * FROM read('date', $$date_format 'Day, Month DD, YYYY'$$, 'Tuesday, March 5, 2024', 'Tue, March 5, 2024');
SELECT * FROM read('date', $$date_format 'Mon-YYYY'$$, 'JAN-2001');
SELECT * FROM read('timestamptz', $$timestamp_format 'epoch'$$,
	'1709633702', '1709633702.25', '1709633702.123456789', '-1.5', '0', '253402300799', '253402300800', '1709633702000', '1e9', '2024-03-05');
SELECT * FROM read('timestamp(1)', $$timestamp_format 'epoch_ms'$$, '1709633702160', '-1', '9223372036854775807');
SELECT * FROM read('timestamptz', $$timestamp_format 'epoch_ns'$$, '1709633702123456789', '-1501');
SELECT * FROM read('date', $$date_format 'epoch_us'$$, '1709633702123456', '-1');
\pset null ''

-- Random values, each written plainly and as the options say. None may differ from what the server
-- makes of the plain one or take the slow path; and a domain, which always takes it, must agree.
CREATE FUNCTION draw(low int, high int) RETURNS int LANGUAGE sql RETURN low + floor(random() * (high - low + 1));
CREATE FUNCTION pick(VARIADIC choices text[]) RETURNS text LANGUAGE sql RETURN choices[draw(1, cardinality(choices))];
CREATE FUNCTION compare(type text, options text, pairs text, OUT same bigint, OUT slow int, OUT same_slowly bigint)
LANGUAGE plpgsql AS $$
DECLARE
	plain text[];
	written text[];
	count_same text := format('SELECT count(*) FROM t WHERE v::text = $1[n]::%s::text', type);
BEGIN
	EXECUTE format('SELECT array_agg(p), array_agg(w) FROM (%s) s(p, w)', pairs) INTO plain, written;
	CALL lay_out(type, options, written);
	EXECUTE count_same INTO same USING plain;
	slow := explained('SELECT * FROM t', 'Slow Conversions');
	EXECUTE format('CREATE DOMAIN slow AS %s', type);
	CALL lay_out('slow', options, written);
	EXECUTE count_same INTO same_slowly USING plain;
	DROP FOREIGN TABLE t;
	DROP DOMAIN slow;
END $$;

CREATE TABLE amounts AS SELECT x, x < 0 AS minus, abs(x)::text AS bare, regexp_replace(trunc(abs(x))::text, '(\d)(?=(\d{3})+$)', '\1,', 'g')
	|| coalesce(substring(x::text FROM '\..*'), '') AS grouped
FROM (SELECT round(((random() - 0.5) * 10 ^ draw(0, 14))::numeric, draw(0, 3)) FROM generate_series(1, 600)) s(x);
CREATE TABLE moments AS SELECT timestamp '1950-01-01' + draw(0, 40000) * interval '1 day' + draw(0, 86399) * interval '1 s' AS m,
	pick('UTC', 'GMT', 'CEST', 'pst', 'MSK', 'Europe/Berlin', 'America/Argentina/Buenos_Aires', 'Etc/GMT+5', '+0100', '-03:30', 'Z') AS zone
FROM generate_series(1, 600);

SELECT type, options, c.* FROM (VALUES
	('numeric', $$currency '$', thousands_separator ','$$,
		$$SELECT x, CASE WHEN minus THEN pick('-$', '$-') ELSE pick('$', '', '$ ') END || pick(bare, grouped) FROM amounts$$),
	('numeric(17,3)', $$negative_parentheses 'true'$$, $$SELECT x, CASE WHEN minus THEN '(' || bare || ')' ELSE bare END FROM amounts$$),
	('float8', $$trailing_minus 'true', currency '€', decimal_separator ',', thousands_separator ' '$$,
		$$SELECT x, translate(grouped, ',.', ' ,') || CASE WHEN minus THEN '-' ELSE '' END || ' €' FROM amounts$$),
	('float4', $$percent 'fraction', negative_parentheses 'true'$$,
		$$SELECT x * 0.01, CASE WHEN minus THEN '(' || bare || '%)' ELSE bare || '%' END FROM amounts$$),
	('int8', $$currency '$', thousands_separator ','$$, $$SELECT trunc(abs(x)), '$' || split_part(grouped, '.', 1) FROM amounts$$),
	('int8', $$currency 'USD', thousands_separator '’'$$,
		$$SELECT trunc(abs(x)), 'USD' || translate(split_part(grouped, '.', 1), ',', '’') FROM amounts$$),
	('numeric', $$percent 'fraction', thousands_separator ','$$,
		$$SELECT x * 0.01, CASE WHEN minus THEN '-' ELSE '' END || pick(bare, grouped) || '%' FROM amounts$$),
	('bool', $$true_values 'Ja', false_values '{Nein,f}'$$, $$SELECT minus, CASE WHEN minus THEN pick('ja', 'JA', 't') ELSE pick('Nein', 'F') END FROM amounts$$),
	('timestamptz', '', $$SELECT v, v FROM (SELECT pick(m::text, m || '.125', left(m::text, 16)) || ' ' || zone FROM moments) s(v)$$),
	('timestamptz', '', $$SELECT v, v FROM (SELECT pick(m::text, m || ' UTC', left(m::text, 16) || '+01:00') FROM moments) s(v)$$),
	('timestamp(0)', '', $$SELECT v, v FROM (SELECT m || '.5 ' || zone FROM moments) s(v)$$),
	('timestamptz', $$timestamp_format 'DD/Mon/YYYY:HH24:MI:SS TZ'$$, $$SELECT m || ' ' || zone, to_char(m, 'DD/Mon/YYYY:HH24:MI:SS ') || zone FROM moments$$),
	('timestamptz', $$timestamp_format 'Dy, DD Mon YYYY HH24:MI:SS TZ'$$,
		$$SELECT m || ' ' || zone, to_char(m, pick('Dy, DD', 'DY, FMDD') || ' Mon YYYY HH24:MI:SS ') || zone FROM moments$$),
	('date', $$date_format 'DD-Mon-YYYY'$$, $$SELECT m::date, to_char(m, 'DD-MON-YYYY') FROM moments$$),
	('timestamptz', $$timestamp_format 'epoch'$$, $$SELECT m, extract(epoch FROM m)::int8 FROM moments$$),
	('timestamp', $$timestamp_format 'epoch_ms'$$, $$SELECT m + '7 ms', extract(epoch FROM m)::int8 * 1000 + 7 FROM moments$$),
	('time', '', $$SELECT v, v FROM (SELECT to_char(m, pick('HH24:MI', 'HH24:MI:SS', 'HH24:MI:SS.DDMM')) FROM moments) s(v)$$),
	('time(1)', '', $$SELECT v, v FROM (SELECT to_char(m, 'HH24:MI:SS.DD5') FROM moments) s(v)$$)
) AS v(type, options, pairs), compare(type, options, pairs) c;

-- An abbreviation means what the server takes it for, in any zone and with any list.
SET TimeZone = 'Asia/Kolkata';
SELECT * FROM compare('timestamptz', '', $$SELECT v, v FROM (SELECT m || pick(' IST', ' EST', ' UTC') FROM moments LIMIT 50) s(v)$$);
SET TimeZone = 'UTC';
SET timezone_abbreviations = 'Australia';
SELECT * FROM read('timestamptz', '', '2024-03-05 12:00:00 EST');
RESET timezone_abbreviations;

-- Sums and filters read numerics as scaled integers.
CALL lay_out('numeric(9,2)', $$currency '$', negative_parentheses 'true', thousands_separator ','$$, ARRAY['$2.50', '($1.80)', '$1,200.00']);
ALTER FOREIGN TABLE t OPTIONS (DROP on_error);
SELECT sum(v), explained('SELECT sum(v) FROM t WHERE v < 2000', 'Slow Conversions') AS slow FROM t WHERE v < 2000;
ALTER FOREIGN TABLE t ALTER v OPTIONS (SET currency 'EUR');
SELECT outcome('SELECT * FROM t');

-- Options that cannot be followed.
SELECT outcome(format('ALTER FOREIGN TABLE t ALTER n OPTIONS (%s); SELECT n FROM t', options)) FROM unnest(ARRAY[
	$$currency ''$$, $$currency '{$,1}'$$, $$percent 'true'$$, $$true_values 'x', false_values '{X}'$$, $$true_values 'x'$$,
	$$timestamp_format 'YYYY-MM-DD HH24 TZ TZH'$$]) options;
CALL lay_out('date', $$trailing_minus 'true'$$, '{2024-01-01}');
SELECT outcome('SELECT * FROM t');

-- Money follows the options for numbers too, and is never rounded under them.
SET lc_monetary = 'C';
CREATE DOMAIN fee AS money CHECK (VALUE >= 0::money);
CREATE FUNCTION amount(written text, options text, type text DEFAULT 'money') RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	result text;
BEGIN
	PERFORM put('spellings.txt', written);
	EXECUTE format($f$CREATE FOREIGN TABLE priced (v %s) SERVER simd_files OPTIONS (filename 'sf_test/spellings.txt', %s)$f$, type, options);
	result := (SELECT v::money::numeric FROM priced);
	DROP FOREIGN TABLE priced;
	RETURN result;
EXCEPTION WHEN OTHERS THEN
	GET STACKED DIAGNOSTICS result = PG_EXCEPTION_DETAIL;
	RETURN concat_ws(' ', SQLSTATE, nullif(result, ''));
END $$;
SELECT written, amount(written, $$decimal_separator ',', thousands_separator '.', currency 'EUR', percent 'fraction'$$)
	FROM unnest(ARRAY['2,50', '+2,5', ',5', '1.234,5000 EUR', '(7,25)', '7,25-', '50%', '12,5%', '2,505', '2.50', '1e2', 'NaN', '',
		'-92233720368547758,08', '92233720368547758,08']) written;
SELECT written, amount(written, $$decimal_separator '.'$$) FROM unnest(ARRAY['-$1,234.50', '2,50']) written;
SELECT amount('2,50', $$decimal_separator ','$$, 'fee'), amount('-2,50', $$decimal_separator ','$$, 'fee'),
	amount('2,50', $$format 'text'$$, $$money OPTIONS (decimal_separator ',')$$),
	amount(E'2,505\n3,50', $$decimal_separator ',', on_error 'ignore', log_verbosity 'silent'$$);

-- An order of day and month that is taken from DateStyle draws a warning.
SELECT put('spellings.csv', E'1;2,50;03/04/2021\n2;3,50;04/05/2021\n3;1,00;25/04/2021\n');
CREATE FOREIGN TABLE misread (id int, price numeric, day date) SERVER simd_files
	OPTIONS (filename 'sf_test/spellings.csv', format 'csv', delimiter ';', decimal_separator ',');
SELECT day FROM misread WHERE id < 3;
ALTER FOREIGN TABLE misread OPTIONS (date_format 'DD/MM/YYYY');
SELECT * FROM misread;

SET client_min_messages = warning;
DROP SCHEMA spellings CASCADE;
