-- The rules of inference hold for every format, and for all rows of a file.
CREATE SCHEMA infer_rules;
SET search_path = infer_rules, public;
\pset format unaligned
\pset tuples_only on
\set SHOW_CONTEXT never

-- Returns the types of a file's columns, its number of rows, and the last row.
CREATE FUNCTION try(content text, encoding name DEFAULT 'UTF8') RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	result text;
BEGIN
	PERFORM put_bytes('rules.txt', convert_to(content, encoding));
	PERFORM simd_fdw_create('t', 'sf_test/rules.txt');
	SELECT string_agg(atttypid::regtype::text, ', ' ORDER BY attnum) INTO result
		FROM pg_attribute WHERE attrelid = 't'::regclass AND attnum > 0;
	EXECUTE $q$SELECT $1 || ': ' || count(*) || ', ' || (array_agg(t::text))[count(*)] FROM t$q$
		INTO result USING result;
	DROP FOREIGN TABLE t;
	RETURN result;
END $$;

-- Two spellings of a number, in either order and far apart. The last four pairs are none.
SELECT a, b, try(E'id,v\n0,' || a || E'\n' || repeat(E'1,33\n', 3000) || '2,' || b || E'\n')
	FROM (VALUES ('+1', '1'), ('1', '+1'), ('1e3', '1000'), ('-1000', '-1E+03'), ('0.00001', '1e-05'),
				 ('0.01e5', '1000'), ('2.1', '2.10'), ('2.10', '2.1'),
				 ('+34', '-34'), ('1e1', '11'), ('2.10', '2.2'), ('2.0', '2')) AS pair (a, b);
SELECT try(E'id    v\n 1   +1\n 2    1\n 3   22\n');

-- Records stay, though a line of dashes stands below or above them. Totals go.
SELECT try(E'nut      4\nbolt    15\ncap      3\n-----  ---\nbar      7\naxle     2\nrod      1\npin      9\n');
SELECT try(E'name   qty\nnut      4\nbolt    15\ncap      3\npin      9\n-----  ---\nbar      7\naxle     2\n');
SELECT try(E'name   qty\nnut      4\nbolt    15\ncap      3\npin      9\n-----  ---\nTotal   31\nTax      2\n');

-- ! and @ mark comments only in a long run at the top.
SELECT try(repeat(E'!key = 1\n', 300) || E'id\tv\n1\t2\n3\t4\n');
SELECT try(E'place,n\nwork,1\n@ home,2\n!\nshop,3\n');
SELECT try(repeat(E'@ann,1\n', 300) || E'bob,2\n');

-- A box with round corners, and Czech that has only letters which Western languages have too.
SELECT try(E'╭────┬──────╮\n│ id │ item │\n├────┼──────┤\n│  1 │ nut  │\n│  2 │ bolt │\n╰────┴──────╯\n');
SELECT try(E'id;town\n1;Plzeň\n2;Ústí nad Labem\n3;České Budějovice\n', 'WIN1250');

SET client_min_messages = warning;
DROP SCHEMA infer_rules CASCADE;
