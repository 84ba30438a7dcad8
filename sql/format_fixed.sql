-- format 'fixed': by position, and at runs of blanks.
CREATE SCHEMA fx;
SET search_path = fx, public;
\pset null '~'

-- Padding, empty fields, short and long lines, overlapping columns, and what is no row.
SELECT put('stock.txt', E'Stock\nitem      town     qty\n--------- -------- ---\nhex nut   New Town   4\r\n# gone\n\nbolt                15\npin\nwasher    N/A      120 note\n(4 rows)\n');
CREATE FOREIGN TABLE stock (
	item text OPTIONS (width '10'), town text OPTIONS (width '9', null_values '{N/A}'), qty int OPTIONS (width '3'),
	rest text, head text OPTIONS (position '1', width '5', trim 'false'), line int OPTIONS (metadata 'line_number')
) SERVER simd_files OPTIONS (filename 'sf_test/stock.txt', format 'fixed', skip '1', header '2', comment '#', skip_footer '1');
SELECT line, item, town, qty, rest, '[' || head || ']' AS head FROM stock;
SET simd_fdw.kernel = generic;
SELECT count(*), sum(qty) FROM stock WHERE town IS NULL;
RESET simd_fdw.kernel;
ALTER FOREIGN TABLE stock ALTER head OPTIONS (DROP position);
SELECT * FROM stock;

SELECT put('amounts.txt', E'0012345\n     -5\n     +0\n  12.50\n       \n     99\n');
CREATE FOREIGN TABLE amounts (amount numeric OPTIONS (width '7', implied_decimals '2'), small float8 OPTIONS (position '1', implied_decimals '6'))
	SERVER simd_files OPTIONS (filename 'sf_test/amounts.txt', format 'fixed');
SELECT * FROM amounts;
CREATE FOREIGN TABLE weights (weight numeric OPTIONS (width '7', implied_decimals '3'))
	SERVER simd_files OPTIONS (filename 'sf_test/amounts.txt', format 'fixed', thousands_separator '.');
SELECT put('amounts.txt', E'  12345\n');
SELECT * FROM weights;

-- Positions count characters, or the bytes of the file's own encoding.
CREATE FUNCTION read(content bytea, encoding text, unit text, width int) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	result text;
BEGIN
	PERFORM put_bytes('t.txt', content);
	EXECUTE format($f$CREATE FOREIGN TABLE t (a text OPTIONS (width %L), b text) SERVER simd_files
		OPTIONS (filename 'sf_test/t.txt', format 'fixed', encoding %L, width_unit %L)$f$, width, encoding, unit);
	SELECT string_agg(format('%s+%s', length(a), b), ' ') INTO result FROM t;
	DROP FOREIGN TABLE t;
	RETURN result;
EXCEPTION WHEN OTHERS THEN
	RETURN SQLSTATE || ' ' || SQLERRM;
END $$;
SELECT encoding, unit, width, read(content, encoding, unit, width) FROM (VALUES
	(convert_to(E'\u00e9\u20acx12\nabc34\n\u00e9', 'UTF8'), 'UTF8', 'characters', 3),
	(convert_to(E'\u00e9\u20acx12\nabcdef34', 'UTF8'), 'UTF8', 'bytes', 6),
	(convert_to(E'\u00e9\u20acx12', 'UTF8'), 'UTF8', 'bytes', 3),
	(convert_to(E'\u00e9\u00e9x12', 'LATIN1'), 'LATIN1', 'bytes', 3),
	(convert_to(E'\u65e5\uff71x12', 'SJIS'), 'SJIS', 'bytes', 4),
	('\xe900780031003200', 'UTF16LE', 'bytes', 4),
	('\x61ff3132', 'UTF8', 'characters', 2)) c (content, encoding, unit, width);

-- With no position and no width, runs of blanks separate the fields.
SELECT put('series.txt', E' 2023   11\t 20.46  "New York"\n2023 12 121.86 5"  \n2024 1\n2024 2 1 x y\n' || repeat(' ', 60) || E'2025 3 ' || repeat('0', 130) || E'7 z\n');
CREATE FOREIGN TABLE series (year int, month int, mean numeric, place text)
	SERVER simd_files OPTIONS (filename 'sf_test/series.txt', format 'fixed');
SELECT * FROM series;
SELECT line_number, message FROM simd_fdw_rejects('series');
ALTER FOREIGN TABLE series OPTIONS (null_padding 'true', ignore_extra_fields 'true');
SELECT * FROM series;

-- Workers share the lines between the header and the footer.
CALL shell($$(echo title; seq -f '%7gx' 20000; echo end) > many.txt$$);
CREATE FOREIGN TABLE many (n int OPTIONS (width '7'), x text, line int OPTIONS (metadata 'line_number'))
	SERVER simd_files OPTIONS (filename 'sf_test/many.txt', format 'fixed', header 'true', skip_footer '1');
SET simd_fdw.chunk_size = '4kB';
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET max_parallel_workers_per_gather = 2;
SELECT count(x), sum(n), max(line - n), explained('SELECT sum(n) FROM many', 'Chunks')::int > 10 AS in_chunks FROM many;

SELECT outcome($$ALTER FOREIGN TABLE many OPTIONS (SET header 'names')$$);
SELECT outcome($$ALTER FOREIGN TABLE many ALTER n OPTIONS (SET width '0')$$);
ALTER FOREIGN TABLE many OPTIONS (SET format 'csv');
SELECT * FROM many;

SET client_min_messages = warning;
DROP SCHEMA fx CASCADE;
