-- Well-formed csv is split 2 kB at a time, and a quote or a CR out of place ends that.
CREATE SCHEMA long_csv;
SET search_path = long_csv, public;
SELECT setseed(0.25);

-- Each field as it is meant and as it is written. The files shift it against the blocks' bounds.
CREATE TABLE fields AS
	SELECT line, place, value, CASE WHEN value IS NULL THEN '' WHEN value ~ '^$|[",\r\n]' OR random() < 0.3
		THEN '"' || replace(value, '"', '""') || '"' ELSE value END AS written
	FROM generate_series(1, 600) line, generate_series(1, 3) place, LATERAL (
		SELECT string_agg((ARRAY['', '"', ',', E'\n', E'\r\n', U&'\00e9', U&'\20ac', 'a', 'bc', 'defgh', repeat('i', 40)])
			[1 + floor(random() * 11)], '') FROM generate_series(1, (line + place) % 5)) pieces (value);
CREATE TABLE records AS
	SELECT line, array_agg(value ORDER BY place) AS meant, string_agg(written, ',' ORDER BY place) AS written
	FROM fields GROUP BY line;
CREATE FOREIGN TABLE t (line int, a text, b text, c text)
	SERVER simd_files OPTIONS (filename 'sf_test/long.csv', format 'csv');

-- Writes the records after so many more bytes, and among them one whose second text is given.
CREATE FUNCTION write(shift int, eol text, odd text) RETURNS void LANGUAGE sql AS $$
	SELECT put('long.csv', repeat('0', shift) || string_agg(line || ',' || written || eol ||
		CASE WHEN line = 1 + shift * 37 % 600 THEN '0,a,' || odd || ',c' || eol ELSE '' END, '' ORDER BY line))
	FROM records
$$;

-- What a kernel makes of the file. One that this CPU lacks gives way to the best.
CREATE FUNCTION reading(kernel text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
	RESET simd_fdw.kernel;
	PERFORM outcome('SET simd_fdw.kernel = ' || kernel);
	IF outcome('SELECT count(*) FROM t') <> 'ok' THEN
		RETURN concat_ws(' and ', left(outcome('SELECT count(*) FROM t'), 5), left(outcome('SELECT max(b) FROM t'), 5));
	END IF;
	RETURN (SELECT format('%s counted, %s right, %s', (SELECT count(*) FROM t),
		count(*) FILTER (WHERE ARRAY[a, b, c] = meant), max(b) FILTER (WHERE line = 0))
		FROM t LEFT JOIN records USING (line));
END $$;

CREATE FUNCTION readings(shift int, eol text, odd text) RETURNS SETOF text LANGUAGE sql AS $$
	SELECT write(shift, eol, odd);
	SELECT reading(kernel) FROM unnest('{generic,avx2,auto}'::text[]) kernel;
$$;
SELECT to_json(odd) AS written, result, count(*)
FROM unnest(ARRAY['"b"', '3" nail', '"b"b', E'b\rb', E'"b"\r', 'b,b']) odd, generate_series(0, 3) shift,
	readings(shift * 21, CASE shift % 2 WHEN 0 THEN E'\n' ELSE E'\r\n' END, odd) result
GROUP BY odd, result ORDER BY odd COLLATE "C", result;

SET client_min_messages = warning;
DROP SCHEMA long_csv CASCADE;
