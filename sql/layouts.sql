-- Layouts of real exports: footers, short and renamed headers, escapes, and unfinished lines.
CREATE SCHEMA layouts;
SET search_path = layouts, public;

-- The rows of a file under some columns and options, or the error.
CREATE FUNCTION read(content text, options text, columns text DEFAULT 'item text, qty int, price numeric') RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
	result text;
BEGIN
	PERFORM put('layouts.csv', content);
	IF to_regclass('t') IS NOT NULL THEN
		DROP FOREIGN TABLE t;
	END IF;
	EXECUTE format($f$CREATE FOREIGN TABLE t (%s) SERVER simd_files OPTIONS (filename 'sf_test/layouts.csv', format 'csv', %s)$f$, columns, options);
	SELECT string_agg(replace(replace(replace(t::text, E'\n', '<LF>'), E'\r', '<CR>'), E'\t', '<TAB>'), ' ') INTO result FROM t;
	RETURN coalesce(result, 'no rows');
EXCEPTION WHEN data_exception OR feature_not_supported THEN
	RETURN SQLSTATE || ' ' || SQLERRM;
END $$;

-- Do all ways to cut the last file into reads and chunks give the rows of an ordinary scan?
CREATE FUNCTION same_in_chunks() RETURNS bool LANGUAGE plpgsql SET client_min_messages = error AS $$
DECLARE
	query text := 'SELECT string_agg(t::text, '' '' ORDER BY t::text) FROM t';
	serial text;
	small text;
	parallel text;
BEGIN
	EXECUTE query INTO serial;
	SET simd_fdw.chunk_size = 64;
	EXECUTE query INTO small;
	SET parallel_setup_cost = 0;
	SET parallel_tuple_cost = 0;
	SET min_parallel_table_scan_size = 0;
	SET max_parallel_workers = 0;
	EXECUTE query INTO parallel;
	IF explained(query, 'Chunks')::int < 2 THEN
		RAISE 'the file was not cut';
	END IF;
	RESET simd_fdw.chunk_size;
	RESET parallel_setup_cost;
	RESET parallel_tuple_cost;
	RESET min_parallel_table_scan_size;
	RESET max_parallel_workers;
	RETURN serial = small AND serial = parallel;
END $$;

\pset format unaligned
\pset tuples_only on
\set VERBOSITY terse

-- One table reads files with any footer or none. What may be a record is never dropped.
CREATE TABLE endings AS SELECT * FROM unnest(ARRAY['', E'End of report\n', 'End of report', E'\r\n(2 rows affected)\r\n\r\n',
	E'Total,30,3\nEnd of report\nPrinted by,Ann\n', E'TOTAL ,30,3\nChecked,,\n', E',30,3\n', E'"Balance:","3,00"\n', E',,,\nSource: us,,\n',
	E'End of page 1,,\n', E'pin,,\n', E'pin,,\nEnd of report\n', E'Totally,1,1\n', E'"two\nlines",1,"1\n"\n',
	E'Total,1,1\npin,2,2\n']) WITH ORDINALITY AS u(ending, n);
SELECT to_json(ending), read(E'item,qty,price\nnut,10,1\nbolt,20,2\n' || ending,
	$$header 'names', footer_notes 'true', footer_labels '{Total,End of *,""}'$$) FROM endings ORDER BY n;
SELECT count(*) FILTER (WHERE read(E'item,qty,price\n' || repeat(E'nut,10,1\n', 100) || ending,
	$$header 'names', footer_notes 'true', footer_labels '{Total,End of *,""}'$$) LIKE '(nut%' AND same_in_chunks()), count(*) FROM endings;
SELECT read(E'nut,10,1\n' || ending, $$footer_notes 'true'$$) FROM unnest(ARRAY[E'pin,3\n', E'17\n', E'pin,3,3,3\n']) ending;
SELECT read(E'nut,10,1\nEnd of report\n', $$footer_labels 'Total'$$);
SELECT read(E'nut,10,1\npin\n\nEnd of report\n', $$footer_notes 'true', null_padding 'true'$$);
SELECT read(E'nut\nbolt\n2 rows\n', $$footer_notes 'true', footer_labels '* rows'$$, 'item text');
SELECT read(E'item,qty,price\nNo data\n', $$header 'names', footer_notes 'true'$$);
SELECT read(E'1,a\\\nnote\n', $$backslash_escapes 'true', footer_notes 'true'$$, 'id int, item text');
SELECT length(read(repeat(E'pin,,\n', 3000) || E'End\n', $$footer_notes 'true'$$)) / 8 + 1, same_in_chunks();

-- skip_footer warns if it drops what looks like a record.
SELECT read(E'nut,10,1\n' || ending, $$skip_footer '1'$$) FROM unnest(ARRAY[E'End of report\n', E'Total,10,1\n', E'Mean,unknown,\n', E',10,1\n']) ending;
SELECT read(E'nut,10,1\nbolt,20,2\n', $$skip_footer '1'$$);

-- Under header 'names', totals are not taken for the last row.
SELECT read(E'item,qty,price\nnut,10,1\n' || ending, $$header 'names'$$) FROM unnest(ARRAY[E'Total,10,\n\n', E'Total,1,1\npin,1,1\n']) ending;

-- Headers.
SELECT read(E'"a","b"\n"1",10,20\n"2",30,40\n', $$header 'names', row_names 'true'$$, $$b int, a int, row text OPTIONS (header_name '')$$);
SELECT read(E'"","a","b"\n"1",10,20\n', $$header 'names', row_names 'true'$$, 'a int, b int');
SELECT read(E'"a" "b"\n"1" 10 20\n', $$header 'match', row_names 'true', delimiter ' '$$, $$row text OPTIONS (header_name ''), a int, b int$$);
SELECT read(names || E'\n1,2\n', $$header 'names'$$, $$id int, qty int OPTIONS (header_name '{qty, Units sold,"a,b"}')$$)
FROM unnest(ARRAY['id,qty', 'UNITS_SOLD,id', 'id,"a,b"', 'id,amount']) names;
SELECT read(E'id,"{a,b}",a\n1,2,3\n', $$header 'names'$$, $$id int, qty int OPTIONS (header_name '{a,b}')$$);
SELECT read(E'id,{a\n1,2\n', $$header 'names'$$, $$id int, qty int OPTIONS (header_name '{a')$$);
SELECT read(E'id,b\n1,2\n', $$header 'match'$$, $$id int, qty int OPTIONS (header_name '{a,b}')$$);
SELECT read(E'id,name,qty\r\n--,----,---\r\n1,nut,4\r\n2,NULL,NULL\r\n\r\n(2 rows affected)\r\n',
	$$header 'names', skip_after_header '1', footer_notes 'true', null_values '{NULL}'$$, 'id int, name text, qty int');

-- A row of bare delimiters is dropped under header 'names', unless skip_empty_rows says otherwise.
SELECT read(E'item,qty,price\nnut,1,1\n,,\n,,\n', $$header 'names'$$);
SELECT count(*) FROM t;
SELECT read(E'item,qty,price\r\n,,\r\nnut,1,1\r\n', $$header 'names'$$);
SELECT read(E'item,qty,price\n,,1\n', $$header 'names'$$);
SELECT read(E'item,qty,price\nnut,1,1\n,,\n', $$header 'names', skip_empty_rows 'false'$$);

-- Lines that an open quote swallows are told of.
SELECT read(E'1,"a\n2,b\n3,c\n4,"d",x\n5,e\n', $$stray_quotes 'literal', on_error 'ignore'$$, 'a int, b text');
SELECT read(E'1,"a\n2,b\n3,c\n4,"d"\n5,e\n', $$stray_quotes 'literal'$$, 'a int, b text');
SELECT count(*) FROM t;
SELECT read(E'1,"a\n""b"", 3" c\n"\n', $$stray_quotes 'literal'$$, 'a int, b text');
SELECT read(E'1,"a\n2,b\n3,c",x\n5,e\n', $$on_error 'ignore'$$, 'a int, b text');

-- Text that a spreadsheet is to keep as it is.
SELECT read(E'="id",code\n="1",="000123"\n2,"=""004500"""\n3,="a,b"\n4,=""\n5,=A1\n', $$header 'names', formula_text 'true'$$, 'id int, code text');
SELECT explained('SELECT * FROM t', 'Inspected Records');
SELECT read(E'1,="007"\n2,="a"&"b"\n', $$formula_text 'true', stray_quotes 'literal'$$, 'id int, code text');
SELECT read(E'1,a="007"\n', $$formula_text 'true'$$, 'id int, code text');

-- MySQL's escapes, with quotes and without.
SELECT read(E'1,"c\\\\d",\\N\n2,"e\\\nf",5\n3,"a\\"b ""c""",6\n4,nut\\, zinc,7\n5,g\\\nh\\th\\.\\1,8\n6,"\\N",9\n7,i\rj\\\\,10\n',
	$$backslash_escapes 'true'$$, 'id int, item text, qty int');
SELECT read(E'1\tnut\t4\n2\ttwo\r\\\nlines\t\\N\n3\ta\\\tb "c\t6\n4\tC:\\\\tmp\t7\n', $$backslash_escapes 'true', delimiter E'\t', quote ''$$, 'id int, item text, qty int');
SELECT read(repeat(E'1,a\\\nb\\\\\n', 100), $$backslash_escapes 'true', quote ''$$, 'id int, item text') LIKE '(1,%', same_in_chunks();
SELECT read(E'1,a\\0b\n', $$backslash_escapes 'true'$$, 'id int, item text');
SELECT read(E'1,a\\\n', $$backslash_escapes 'true'$$, 'id int, item text');
SELECT read('', $$backslash_escapes 'true', escape '\'$$);

-- A last record that is still being written.
SELECT to_json(ending), read(E'a,b\r\n1,100\r\n' || ending, $$header 'names', unfinished_line 'skip'$$, 'a int, b text')
FROM unnest(ARRAY['', '2', '2,20', E'2,200\r', E'2,"x\n', E'2,"x\ny"', E'2,"x\ny"\n']) ending;
SELECT read(content, format($$header %L, unfinished_line 'skip'$$, header), 'a int, b text')
FROM unnest(ARRAY['a', E'a,b\r', E'title\na,']) content, unnest(ARRAY['names', 'true']) header;
SELECT read('a,', $$header 'match', unfinished_line 'skip'$$, 'a int, b text');
SELECT length(read(repeat(E'1,"x\ny"\n', 100) || ending, $$unfinished_line 'skip'$$ || options, 'a int, b text')), same_in_chunks()
FROM (VALUES ('2,2', ''), (E'2,"x\n' || repeat(E'3,3\n', 50), ''), (E'End\n2,2', $$, skip_footer '1'$$), (E'End\n2,2', $$, footer_notes 'true'$$)) v(ending, options);
SELECT read(E'1,1\n2,"x\n' || repeat(E'3,3\n', 200), $$unfinished_line 'skip'$$, 'a int, b text');

-- Invalid bytes are found wherever they stand among valid characters.
SELECT put_bytes('layouts.csv', string_agg(convert_to(n || ',' || repeat('€', n), 'UTF8') || CASE WHEN n % 3 = 0 THEN '\xe2' ELSE ''::bytea END
	|| convert_to(repeat('é', n % 7) || E'\n', 'UTF8'), '')) FROM generate_series(1, 600) n;
ALTER FOREIGN TABLE t OPTIONS (on_error 'ignore');
SELECT count(*), count(*) FILTER (WHERE a % 3 = 0) FROM t;

SET client_min_messages = warning;
DROP SCHEMA layouts CASCADE;
