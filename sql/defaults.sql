-- With no option set, a file gives the rows that a person sees in it, or an error.
CREATE SCHEMA defaults;
SET search_path = defaults, public;
\pset format unaligned
\pset tuples_only on
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;

-- A query's one value, or its error with the line and the hint.
CREATE FUNCTION answer(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	result text;
	hint text;
	context text;
BEGIN
	EXECUTE query INTO result;
	RETURN coalesce(result, 'no rows');
EXCEPTION WHEN data_exception OR feature_not_supported THEN
	GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT, context = PG_EXCEPTION_CONTEXT;
	RETURN concat_ws(' | ', SQLSTATE || ' ' || SQLERRM, substring(context FROM '", (line \d+)'), nullif(hint, ''));
END $$;

-- The last rows of a file, or its error. All ways to read it and to count it must agree.
CREATE FUNCTION read(content text, options text DEFAULT $$header 'names'$$, columns text DEFAULT 'item text, qty text')
RETURNS text LANGUAGE plpgsql SET simd_fdw.chunk_size = 64 SET max_parallel_workers_per_gather = 0 AS $$
DECLARE
	listing text := $q$SELECT count(*) || ': ' || right(string_agg(translate((to_jsonb(t) - 'line')::text, E'\n', '~'), ' ' ORDER BY line), 140) FROM t$q$;
	wanted text;
	got text;
	way record;
BEGIN
	PERFORM put('defaults', content);
	CALL shell('gzip < defaults > defaults.gz');
	IF to_regclass('t') IS NOT NULL THEN
		DROP FOREIGN TABLE t;
	END IF;
	EXECUTE format($f$CREATE FOREIGN TABLE t (%s, line int OPTIONS (metadata 'line_number')) SERVER simd_files OPTIONS (filename 'sf_test/defaults', %s)$f$,
		columns, concat_ws(', ', CASE WHEN options !~ 'format' THEN $o$format 'csv'$o$ END, nullif(options, '')));
	FOR way IN VALUES ('', '256kB', '0'), ('.gz', '64', '0'), ('', '64', '0'), ('', '64', '1'), ('', '1000', '1') LOOP
		CONTINUE WHEN way.column3 = '1' AND length(content) < 200;
		EXECUTE format($f$ALTER FOREIGN TABLE t OPTIONS (SET filename %L)$f$, 'sf_test/defaults' || way.column1);
		PERFORM set_config('simd_fdw.chunk_size', way.column2, true), set_config('max_parallel_workers_per_gather', way.column3, true);
		got := answer(listing);
		wanted := coalesce(wanted, got);
		IF got <> wanted OR answer('SELECT count(*) FROM t') NOT IN (wanted, coalesce(substring(wanted FROM '^(\d+):'), '0')) THEN
			RETURN format('%s differs: %s', way, got);
		END IF;
	END LOOP;
	RETURN wanted;
END $$;
CREATE FUNCTION many(line text DEFAULT E'nut,%s\n') RETURNS text LANGUAGE sql
	RETURN (SELECT string_agg(format(line, i), '' ORDER BY i) FROM generate_series(1, 3000) i);

-- A quote inside an unquoted field is data.
SELECT read(E'3" nail,1\n5" nail,2\n', '');
SELECT read(E'the "big" nut,="007"\na""b,"x,""y"""\n', '');
SELECT read(many(E'%s" nail,"two\n""lines"",\n"\n') || many(E'%s" x 2",3"\n'), '');
SELECT read(E'3" nail,"a\\"b"\n', $$escape '\'$$), read(E'3" nail\\, zinc,"a\\"b"\n', $$backslash_escapes 'true'$$);
SELECT read(E'3" nail::"a::b"\n', $$delimiter '::'$$), read(E'="a,b",x="c"\n', $$formula_text 'true'$$);
SELECT read(E'3" nail,1\n5" nail,2\n', $$stray_quotes 'copy'$$);
SELECT read(E'a,1\n3" x,4" y\nEnd of "report"\n', $$footer_notes 'true'$$);

-- Nobody can tell what one means that has text after it, or only spaces before it.
SELECT read(content, '') FROM unnest(ARRAY[E'"big" nut,1\n', E'"a 3" nail",1\n', E'1, "a,b"\n', E'"a" ,1\n',
	many() || E'"open,1\n"b",2\n' || many()]) content;
SELECT read(E'"big" nut,1\n', $$on_error 'ignore'$$) ~ '^22P04';
SELECT read(E' "a" ,\t"b,c"\n', $$trim 'true'$$), read(E'"big" nut, "1"\n', $$stray_quotes 'copy'$$);

-- Inch marks leave a file's chunks to one pass of any process.
SELECT put('defaults', many(E'%s" nail,"a,b"\n'));
DROP FOREIGN TABLE t;
CREATE FOREIGN TABLE t (item text, qty text) SERVER simd_files OPTIONS (filename 'sf_test/defaults', format 'csv');
SET simd_fdw.chunk_size = 256;
SET parallel_leader_participation = off;
SELECT explained('TABLE t', 'Worker Chunks')::int > 100, explained('TABLE t', 'One-Pass Chunks') = explained('TABLE t', 'Chunks'),
	explained('TABLE t', 'Inspected Records');
RESET parallel_leader_participation;
RESET simd_fdw.chunk_size;

-- The header again is dropped, also as another file of a cat had it.
SELECT read(E'item,qty\na,1\nitem,qty\nb,2\n', format('header %L', header)) FROM unnest('{true,match,names,1}'::text[]) header;
SELECT read(E'item,qty\n' || many() || header || many()) FROM unnest(ARRAY[E'item,qty\n', E'\uFEFFitem,qty\r\n', E'"item","qty"\n',
	E'\uFEFF"item",qty\n', E'item,qtys\n', E'items,qty\n', E'Item,Qty\n']) header;
SELECT read(E'"item","q\nty"\n' || many(E'"item%s",1\n') || E'"item","q\nty"\nitem,q\n', $$header 'true'$$);
SELECT read(E'item\tqty\na\t1\nitem\tqty', $$format 'text', header 'true'$$), read(E'item,qty\ritem,qty\ra,1\r');
SELECT read(content, $$header 'true', trailing_delimiter 'true'$$) FROM unnest(ARRAY[E'item,qty\na,1,\nitem,qty,\n', E'item,qty,\nitem,qty\n']) content;
SELECT read(E'item,qty\nitem,qty\n', $$header 'names', repeated_header 'keep'$$), read(E'item\nitem\n', columns => 'item text');
SELECT read(E'item qty\nnut  1\nitem qty\n', $$format 'fixed', header 'true'$$ || options, $$item text OPTIONS (width '5'), qty text$$)
FROM unnest(ARRAY['', $$, repeated_header 'keep'$$]) options;

-- So are empty rows under header 'names', unless an empty line is the only way to write a NULL.
SELECT read(E'item,qty\n' || many() || empty || many()) FROM unnest(ARRAY[E',\n', E',\r\n', E'"",""\n', E',,,\n', E',1\n', E' ,\n']) empty;
SELECT read(E'item,qty\n,\n', options) FROM unnest(ARRAY[$$header 'names', skip_empty_rows 'false'$$, $$header 'true'$$]) options;
SELECT read(E'item\n\na\n', columns => 'item text'), read(many(E'%s\n\n') || E'""\n', $$skip_empty_rows 'true'$$, 'item text');

-- Rows that only start like those take no closer look.
SELECT read(E'item,qty\n' || many(E'item%s,1\n,2\n'));
SELECT explained('TABLE t', 'Inspected Records'), explained('SELECT count(*) FROM t', 'Inspected Records');

-- A space after each delimiter, in the header too, is padding.
SELECT read(content) FROM unnest(ARRAY[E'item, qty\nnut, 1\n', E'"item", "a,b", "qty"\n"x,y", 2, " 1"\n', E'item, qty\nnut,\nbolt, 2\n',
	E'Stock, May\n\nitem; qty\n ; \n' || many(E'nut; %s\n') || E'item; qty\n', E'item, qty\nnut ,1\n', E'item,qty\nnut, 1\n']) content;
SELECT read(E'item, qty\nnut, 1\n', $$header 'names', trim 'false'$$), read(E'item, qty\nnut, 1\n', $$header 'true'$$),
	read(E'item, qty\nnut , 1\n', columns => $$item text, qty text OPTIONS (trim 'false')$$);

-- A last row of totals is an error.
SELECT read(E'item,qty\n' || many() || ending) FROM unnest(ARRAY[E'Total,30\n', 'TOTAL:,30', E'"Grand Total","$1,250"\r\n\r\n,\r\n,',
	E'Summe,30\n' || repeat(E',\n', 40000), E'Total,30\nbolt,2', E'Total,30\n' || repeat(E',\n', 400) || E'bolt,2\n', E'Total,France\n',
	E'Totality,30\n', E'"a\nTotal,30\n",1\n', E'Total (2 items),30 €\nEnd of report', E'Total Recall,1990\n', E'Total,Москва 5\n']) ending;
SELECT read(E'item,qty\n' || many(E'Total,%s\n"two\nlines",1\n'));
SELECT read(E'id,item,note,qty\n1,nut,,4\n' || ending, columns => 'id int, item text, note text, qty int')
FROM unnest(ARRAY[E',Total,,4\n', E',Total,oil,4\n']) ending;
SELECT read(E'item,qty\nnut,30\nTotal,30\n', $$header 'names', $$ || options)
FROM unnest(ARRAY[$$footer_labels 'Total'$$, $$footer_labels '{}'$$, $$footer_labels 'Grand total'$$, $$footer_labels 'Page *'$$,
	$$on_error 'ignore', log_verbosity 'silent'$$]) options;
SELECT line_number, message, record FROM simd_fdw_rejects('t');
SELECT read(E'item,qty\n' || many() || E'Total,30\nEnd of report\n', $$header 'names', footer_notes 'true'$$);

-- So is a label that matches rows.
SELECT read(E'item,qty\n' || content, $$header 'names', footer_labels '{"Room *","Total *"}'$$)
FROM unnest(ARRAY[E'Room 1,4\nRoom 2\n', E'Hall,1\n' || (SELECT string_agg(format(E'Room %s,4\n', i), '') FROM generate_series(1, 899) i),
	E'Hall,1\n' || many(E'Room %s,\n'), E'Hall,1\nRoom 1,4\nRoom 2,5\nRoom 3,6\n', E'Hall,1\nRoom 1,4\n', E'Total of none,0\n', many(E'Room %s,4\n') || E'Hall,1\n']) content;

-- A header that shows the columns in another order is an error, unless it is only a record to skip.
SELECT read(E'qty,item\n1,nut\n', format('header %L', header)) FROM unnest('{true,1,names}'::text[]) header;
SELECT read(E'Unit Price,name\n1,nut\n', $$header 'true'$$, 'item text, unit_price text'), read(E'a,b\nnut,1\n', $$header 'true'$$);

-- A column that a file lacks.
SELECT read(E'a;b\n1;2\n', columns => $$item text OPTIONS (optional 'true')$$);
SELECT read(E'item\nnut\n', columns => $$item text, qty int OPTIONS (optional 'true') NOT NULL$$);
SELECT read(content, columns => $$item text, qty int OPTIONS (missing_value '7') NOT NULL, note text OPTIONS (missing_value '')$$)
FROM unnest(ARRAY[E'item\nnut\n', E'note,item,qty\n,nut,1\n']) content;
SELECT read(E'item\n' || many(E'%s\n'), $$header 'names', decimal_separator ','$$, $$item int, qty numeric OPTIONS (missing_value '2,5')$$);
SELECT sum(qty) FROM t WHERE qty > 2;
SELECT read(E'item\nnut\n', $$header 'names', on_error 'ignore'$$, $$item text, qty int OPTIONS (missing_value 'none')$$);
SELECT read(E'nut,1\n', '', $$item text, qty int OPTIONS (missing_value '0')$$);

-- Text that goes on after the end-of-copy marker.
SELECT read(many(E'nut\t%s\n') || E'\\.\n' || ending, $$format 'text'$$)
FROM unnest(ARRAY[E'\n\n', E'bolt\t1\n', 'bolt', repeat(E'\n', 300) || E'bolt\t1\n']) ending;
SELECT read(E'nut\t1\n\\.\nbolt\t2\n', $$format 'text', comment '\.'$$);
ALTER FOREIGN TABLE t OPTIONS (DROP comment, DROP filename, ADD program 'cat sf_test/defaults');
TABLE t;

-- What a table has written itself is all data.
CREATE FOREIGN TABLE written (item text, " qty" text) SERVER simd_files
	OPTIONS (filename 'sf_test/defaults_written/*.csv', write_to 'sf_test/defaults_written/*.csv', format 'csv', header 'names');
INSERT INTO written VALUES ('nut', ' 1'), (NULL, NULL), ('', ''), ('item', ' qty'), ('Total', '30');
SELECT written FROM written;

SET client_min_messages = warning;
DROP SCHEMA defaults CASCADE;
