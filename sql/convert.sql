-- Every fast converter against the server's input function, which COPY calls, bit for bit.
CREATE SCHEMA convert;
SET search_path = convert, public;
SET client_min_messages = warning;
SET TimeZone = 'UTC';
SELECT setseed(0.25);

CREATE FUNCTION draw(low int, high int) RETURNS int LANGUAGE sql
	RETURN low + floor(random() * (high - low + 1));
CREATE FUNCTION pick(VARIADIC choices text[]) RETURNS text LANGUAGE sql
	RETURN choices[draw(1, cardinality(choices))];
CREATE FUNCTION sign() RETURNS text LANGUAGE sql RETURN pick('', '', '-', '+');
-- Zeros are frequent, since numerics drop them at both ends.
CREATE FUNCTION digits(low int, high int) RETURNS text LANGUAGE sql
	RETURN left(translate(repeat(md5(random()::text), 1 + high / 32), 'abcdef', '000009'), draw(low, high));
CREATE FUNCTION moment(low int, high int) RETURNS text LANGUAGE sql
	RETURN to_char(make_date(draw(low, high), 1, 1) + random() * interval '364 days', 'YYYY-MM-DD')
		|| pick(' ', 'T') || to_char(random() * interval '86399 s', 'HH24:MI:SS')
		|| pick('', '.' || digits(1, 9), '.' || digits(0, 5) || '5');
CREATE FUNCTION letters(high int) RETURNS text LANGUAGE sql
	RETURN translate(left(repeat(md5(random()::text), 9), draw(0, high)), '01234', 'é€😀" ');

-- Makes the foreign table ours and the empty table theirs, and a file with these values.
CREATE PROCEDURE lay_out(type text, vals text[]) LANGUAGE plpgsql AS $$
BEGIN
	PERFORM put('convert.csv', string_agg(n || ',' || coalesce('"' || replace(v, '"', '""') || '"', '') || E'\n', ''))
	FROM unnest(vals) WITH ORDINALITY AS u(v, n);
	IF type IS NOT NULL THEN
		DROP FOREIGN TABLE IF EXISTS ours;
		DROP TABLE IF EXISTS theirs;
		EXECUTE format('CREATE TEMP TABLE theirs (n int, v %s)', type);
		EXECUTE format($f$CREATE FOREIGN TABLE ours (n int, v %s) SERVER simd_files
			OPTIONS (filename 'sf_test/convert.csv', format 'csv')$f$, type);
	END IF;
END $$;

CREATE FUNCTION slow_conversions() RETURNS int LANGUAGE plpgsql AS $$
DECLARE
	plan json;
BEGIN
	EXECUTE 'EXPLAIN (ANALYZE, FORMAT JSON) SELECT * FROM ours' INTO plan;
	RETURN plan -> 0 -> 'Plan' ->> 'Slow Conversions';
END $$;

-- Reads good values both ways.
CREATE FUNCTION compare(type text, vals text[], OUT same bigint, OUT different text[], OUT slow int)
LANGUAGE plpgsql AS $$
BEGIN
	CALL lay_out(type, vals);
	COPY theirs FROM 'sf_test/convert.csv' (FORMAT csv);
	EXECUTE 'SELECT count(*) FILTER (WHERE same), (array_agg($1[n]) FILTER (WHERE NOT same))[:3]
		FROM (SELECT n, record_image_eq(ROW(o.v), ROW(t.v)) AS same FROM ours o JOIN theirs t USING (n)) s'
		INTO same, different USING vals;
	slow := slow_conversions();
END $$;

-- Random plain values: none may differ, and none may need the input function.
CREATE FUNCTION compare_random(type text, expression text, OUT same bigint, OUT different text[], OUT slow int)
LANGUAGE plpgsql AS $$
DECLARE
	vals text[];
BEGIN
	EXECUTE format('SELECT array_agg(CASE WHEN n %% 50 > 0 THEN %s END) FROM generate_series(1, 1500) n', expression)
		INTO vals;
	SELECT * INTO same, different, slow FROM compare(type, vals);
END $$;

SELECT type, c.* FROM (VALUES
	('int2', $$draw(-32768, 32767)::text$$),
	('int4', $$pick('', ' ') || sign() || digits(1, 9) || pick('', E'\t')$$),
	('int8', $$sign() || digits(1, 18)$$),
	('numeric', $$sign() || digits(1, 9) || pick('', '.' || digits(0, 9))$$),
	('numeric', $$pick('', ' ') || sign() || digits(0, 256) || '.' || digits(1, 63)$$),
	('numeric(15,2)', $$sign() || digits(1, 13) || pick('', '.' || digits(0, 2))$$),
	('numeric(15,2)', $$sign() || digits(0, 13) || '.' || CASE WHEN n % 9 = 0 THEN digits(1, 1) ELSE digits(2, 2) END$$),
	('numeric', $$sign() || digits(1, 15) || CASE WHEN n % 9 = 0 THEN '' ELSE '.' || digits(3, 3) END$$),
	('numeric(18,0)', $$sign() || digits(1, 18)$$),
	('numeric(19,5)', $$sign() || digits(1, 14) || pick('', '.' || digits(0, 5))$$),
	('numeric(7,7)', $$sign() || pick('', '0') || '.' || digits(1, 7)$$),
	('numeric(38,19)', $$sign() || digits(1, 19) || '.' || digits(0, 19)$$),
	('numeric(70,63)', $$sign() || digits(0, 1) || '.' || digits(1, 20)$$),
	('float4', $$sign() || digits(1, 9) || '.' || digits(0, 12) || pick('', '', 'e' || draw(-20, 20))$$),
	('float8', $$sign() || digits(1, 12) || '.' || digits(0, 12) || pick('', ' ', 'E' || draw(-280, 280))$$),
	('bool', $$pick('t', 'f', 'true', 'FALSE', '1', '0', 'Yes', 'n', ' tr ')$$),
	('uuid', $$pick(md5(n::text)::uuid::text, upper(md5(n::text)::uuid::text), md5(n::text))$$),
	('date', $$left(moment(1, 9999), 10) || pick('', ' ')$$),
	('timestamp', $$pick(moment(1, 9999) || pick('', 'Z', '-08'), left(moment(1, 9999), pick('10', '16')::int))$$),
	('timestamp(0)', $$moment(1998, 2001)$$),
	('timestamp(3)', $$moment(1998, 2001)$$),
	('timestamptz', $$moment(1, 9999) || pick('', 'Z', '+15:59', '-0330', '+02', '-00:01')$$),
	('timestamptz(1)', $$moment(1998, 2001) || pick('', 'Z', '+05:45', '-11')$$),
	('text', $$letters(200)$$),
	('varchar', $$letters(20)$$),
	('varchar(40)', $$letters(40)$$),
	('bpchar', $$letters(20)$$),
	('char(1)', $$letters(1)$$),
	('char(100)', $$letters(100)$$)
) AS v(type, expression), compare_random(type, expression) c;

-- Local times in zones with odd histories: at random, and around every change of some years.
CREATE FUNCTION compare_in_zone(zone text, OUT different text[], OUT slow int) LANGUAGE plpgsql AS $$
BEGIN
	PERFORM set_config('TimeZone', zone, true);
	SELECT c.different, c.slow INTO different, slow FROM compare('timestamptz', ARRAY(
		SELECT moment(1880, 2050) FROM generate_series(1, 200)
		UNION ALL SELECT moment(1, 9999) FROM generate_series(1, 100)
		UNION ALL SELECT to_char(day::timestamp + step * interval '30 min' - early, 'YYYY-MM-DD HH24:MI:SS')
		FROM unnest('{1945, 2010, 2011, 2500}'::int[]) year,
			generate_series(make_date(year, 1, 1), make_date(year, 12, 31), interval '24 h') day,
			generate_series(-4, 100) step, unnest('{0 s, 1 s}'::interval[]) early
		WHERE extract(timezone FROM day) <> extract(timezone FROM day + interval '24 h'))) c;
END $$;
SELECT zone, c.* FROM unnest(ARRAY['America/New_York', 'Europe/Dublin', 'Australia/Lord_Howe', 'Pacific/Apia',
	'Africa/Cairo', 'Asia/Kathmandu', 'UTC+3', 'AAA3BBB,M3.2.0,M3.3.0']) zone, compare_in_zone(zone) c;

-- The order of day and month plays no part.
SET DateStyle = 'German, DMY';
SELECT * FROM compare('date', '{0001-02-03, 0012-11-10, 2001-02-03}');
RESET DateStyle;

-- Z is whatever the server takes it for.
SET TimeZone = '<Z>3';
SELECT same, different FROM compare('timestamptz', '{2024-01-02T03:04:05Z}');
SET TimeZone = 'UTC';

-- Edge cases, one a file: lists those whose bits or error differ from COPY's.
CREATE FUNCTION outcome(command text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	result text;
BEGIN
	IF command = 'theirs' THEN
		DELETE FROM theirs;
		COPY theirs FROM 'sf_test/convert.csv' (FORMAT csv);
	END IF;
	EXECUTE format('SELECT record_send(ROW(v))::text FROM %I', command) INTO STRICT result;
	RETURN result;
EXCEPTION WHEN data_exception OR integrity_constraint_violation THEN
	RETURN SQLSTATE || ' ' || SQLERRM;
END $$;

CREATE FUNCTION disagreements(type text, vals text[]) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
	v text;
BEGIN
	CALL lay_out(type, vals);
	FOREACH v IN ARRAY vals || '{"", " ", NULL}'::text[] LOOP
		CALL lay_out(NULL, ARRAY[v]);
		IF outcome('ours') <> outcome('theirs') THEN
			RETURN NEXT format('%L: %s, not %s', v, outcome('ours'), outcome('theirs'));
		END IF;
	END LOOP;
END $$;

CREATE DOMAIN positive AS int NOT NULL CHECK (VALUE > 0);
CREATE DOMAIN code AS varchar(2);

SELECT type, disagreements(type, vals) FROM (VALUES
	('{int2, int4, int8, positive}'::text[], '{32767, 32768, -32768, -32769, 2147483647, 2147483648, -2147483648,
		-2147483649, 9223372036854775807, 9223372036854775808, -9223372036854775808, -9223372036854775809,
		18446744073709551617, 000000000000000000000001, -0, -, +-1, - 1, 1.0, 1e3, 0x1F, 1_000, 2147483648x}'::text[]),
	('{numeric, "numeric(5,2)", "numeric(2,-1)", "numeric(2,4)", "numeric(90,70)"}', '{0, -0.00, 999.99, 1000, 999.995,
		0.005, 1.500, 0.0012, ., -., .5, 5., 1..2, 1.2.3, 1.50e1, NaN, -inf, 1_0.5, 10000, 9999999999999999}'::text[]
		|| ARRAY[repeat('9', 256), repeat('9', 257), '.' || repeat('0', 62) || '1', '.' || repeat('0', 63) || '1']),
	('{float4, float8}', '{-0, 0e999, 7.038531e-26, 16777217, 9007199254740993, 3.4028235e38, 3.4028236e38, 1e-45, 1e-46,
		1.7976931348623157e308, 1e309, 4.9e-324, 1e-400, nan, -Infinity, 0x1p-1, .5, 5., ., 1e, +-1, 1_0}'),
	('{bool}', '{on, of, off, o, 01, truee, tx, 2}'),
	('{uuid}', '{"{a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11}", a0ee-bc999c0b4ef8-bb6d-6bb9-bd380a11,
		" a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a1g}'),
	('{date, timestamp, timestamp(0), timestamptz(0)}', '{0000-01-01, 0001-01-01, 1900-02-29, 2000-02-29, 2024-13-01,
		20240102, 2024-01-02 BC, infinity, 10000-01-01, 2024-01-02 24:00:00, 2024-01-02 23:59:60, 2024-01-02 23:60:00,
		9999-12-31 23:59:59.9999999, 1999-12-31 23:59:59.5, 2000-01-01 00:00:00.5, 2000-01-01 00:30:00.5+01,
		2024-01-02 03:04:05., 2024-01-02 03:04:05+16, 2024-01-02 03:04:05+01:60, 2024-01-02 03:04:05 PST,
		0001-01-01 00:00:00+15}'),
	('{varchar(2), char(2), char(5000), name, code}', '{é, éé, ééé, abc, "ab  ", "éé "}'),
	('{jsonb, int[], code[], interval}', '{1, "{}", "{1,NULL}", "{abc}", 1 day}')
) AS v(types, vals), unnest(types) type;

-- Other types, and domains, count as slow; a domain's NULL does too.
SELECT * FROM compare('jsonb', '{1, NULL, []}');
SELECT * FROM compare('code', '{a, NULL, bc}');

-- A cursor follows a change of TimeZone.
CALL lay_out('timestamptz', array_fill('2024-01-02 00:00:00'::text, '{3000}'));
BEGIN;
DECLARE reader CURSOR FOR SELECT extract(epoch FROM v - '2024-01-02 00:00:00+00') / 3600 AS hours FROM ours;
FETCH 1 FROM reader;
SET LOCAL TimeZone = 'Asia/Tokyo';
MOVE 2000 FROM reader;
FETCH 1 FROM reader;
COMMIT;

DROP SCHEMA convert CASCADE;
