-- A read that an option would mend names that option, and following the hint gives the rows.
CREATE SCHEMA hints;
SET search_path = hints, public;
SET client_min_messages = warning;
SET DateStyle = 'ISO, MDY';
SET TimeZone = 'UTC';
SET simd_fdw.chunk_size = 64;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET max_parallel_workers_per_gather = 0;
\pset format unaligned
\pset tuples_only on

-- The rows of t, or the SQLSTATE and the hint of its error.
CREATE FUNCTION outcome(query text DEFAULT 'SELECT * FROM t') RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	result text;
BEGIN
	EXECUTE format('SELECT string_agg(r::text, '' '') FROM (%s) r', query) INTO result;
	RETURN coalesce(result, 'no rows');
EXCEPTION WHEN OTHERS THEN
	GET STACKED DIAGNOSTICS result = PG_EXCEPTION_HINT;
	RETURN SQLSTATE || ' ' || coalesce(nullif(result, ''), 'no hint');
END $$;

-- Sets the options that a hint's first choice names.
CREATE FUNCTION follow(hint text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
	setting text[];
	target text := coalesce('ALTER ' || substring(hint FROM 'on column ("\w+")'), '');
BEGIN
	FOR setting IN SELECT regexp_matches(regexp_replace(hint, '(, or |program|If \S+ means|If the \w+ comes).*', ''),
										 $r$([a-z_]+) (E?'(?:[^']|'')*')$r$, 'g') LOOP
		BEGIN
			EXECUTE format('ALTER FOREIGN TABLE t %s OPTIONS (ADD %I %s)', target, setting[1], setting[2]);
		EXCEPTION WHEN duplicate_object THEN
			EXECUTE format('ALTER FOREIGN TABLE t %s OPTIONS (SET %I %s)', target, setting[1], setting[2]);
		END;
	END LOOP;
	RETURN FOUND;
END $$;

-- Each outcome, as the hints are followed. The first must not depend on compression.
CREATE FUNCTION try_bytes(content bytea, columns text, options text DEFAULT $$format 'csv'$$)
RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
	result text;
BEGIN
	PERFORM put_bytes('hints', content);
	COPY (SELECT WHERE false) TO PROGRAM 'gzip -c sf_test/hints > sf_test/hints.gz';
	DROP FOREIGN TABLE IF EXISTS t;
	EXECUTE format($f$CREATE FOREIGN TABLE t (%s) SERVER simd_files
		OPTIONS (filename 'sf_test/hints.gz', %s)$f$, columns, options);
	result := outcome();
	ALTER FOREIGN TABLE t OPTIONS (SET filename 'sf_test/hints');
	IF result <> outcome() THEN
		RETURN NEXT 'compressed: ' || result;
	END IF;
	FOR i IN 1..4 LOOP
		result := outcome();
		RETURN NEXT result;
		EXIT WHEN result LIKE '(%' OR NOT follow(result);
	END LOOP;
END $$;

CREATE FUNCTION try(content text, columns text DEFAULT 'id int, item text',
					options text DEFAULT $$format 'csv'$$) RETURNS SETOF text LANGUAGE sql AS
$$ SELECT try_bytes(convert_to(content, 'UTF8'), columns, options) $$;

-- The same for some values of one column.
CREATE FUNCTION try_values(type text, VARIADIC vals text[]) RETURNS SETOF text LANGUAGE sql AS
$$ SELECT try(array_to_string(vals, E'|x\n') || E'|x\n', 'v ' || type || ', x text',
			  $o$format 'csv', delimiter '|'$o$) $$;

-- The whole error.
SELECT put('hints', E'nut;1.234,50\n');
CREATE FOREIGN TABLE t (item text, price numeric) SERVER simd_files
	OPTIONS (filename 'sf_test/hints', format 'csv', delimiter ';');
SELECT * FROM t;

-- Headers and titles read as data.
SELECT try(E'id,item\n1,nut\n');
SELECT try(E'Item;ID\nnut;1\n');
SELECT try(E'Nummer,Artikel\n1,nut\n');
SELECT try(E'Stock list\n\nid,item\n1,nut\n');
SELECT try(E'Stock list\n\nid,item\n1,nut\n', options => $$format 'csv', header 'true'$$);
SELECT try(E'Stock list\nid,item\n1,nut\n', options => $$format 'csv', header 'match'$$);
SELECT try(E'Stock list,\nMay,\n\nNummer,Artikel\n1,nut\n');
SELECT try(E'Stock list\nid,item\n1,nut\n', 'id int', $$format 'csv', header 'names'$$);
SELECT try(E'id,item\nnumber,name\n1,nut\n', options => $$format 'csv', header 'true'$$);
SELECT try(E'id,item\n1,nut\nid,item\n2,bolt\n', options => $$format 'csv', header 'names'$$);

-- Another delimiter, where decimal commas give the right number of fields by chance.
SELECT try(E'1;2,5\n2;3,75\n', 'id int, price numeric');

-- Names that the header lacks.
SELECT try(E'id,Unit Price (EUR)\n1,2\n', 'id int, unit_price int', $$format 'csv', header 'names'$$);
SELECT try(E'Title\nid;quantity\n1;2\n', 'id int, qty int', $$format 'csv', header 'names'$$);
SELECT try(E'id,item''s\n1,nut\n', options => $$format 'csv', header 'names'$$);
SELECT try(E'id~item\n1~nut\n', options => $$format 'csv', header 'names'$$);
SELECT try(E'id,item\n1,nut\n', options => $$header 'names'$$);
SELECT try(E'item,id\nnut,1\n', options => $$format 'csv', header 'match'$$);
SELECT try(E'1,nut\n2,bolt\n', options => $$format 'csv', header 'names'$$);
SELECT try(E'id,item,item\n1,nut,x\n', options => $$format 'csv', header 'names'$$) LIMIT 1;
SELECT try(E'id,colour\n1,red\n', options => $$format 'csv', header 'names'$$) LIMIT 1;

-- Format, delimiter and quoting.
SELECT try(E'1,nut\n2,"bolt, long"\n', options => $$format 'text'$$);
SELECT try(E'id;item\n1;nut\n', options => $$format 'text'$$);
SELECT try(E'1,nut\n2,"bolt, long"\n', options => $$delimiter ','$$);
SELECT try(E'"1"\t"nut"\n', options => $$format 'text'$$);
SELECT try(replace(E'1_nut\n2_bolt\n', '_', d)) FROM unnest(ARRAY[';', E'\t', '|', '||', ' ', E'\x01']) d;
SELECT try(E'1;nut;x\n2;bolt;y\n') LIMIT 1;
SELECT try(E'1,nut,\n2,bolt,\n');
SELECT try(E'1|nut|\n2|bolt|\n');
SELECT try(E'1,"3\\" nail"\n2,bolt\n');
SELECT try(E'1,''nut, small''\n2,bolt\n');
SELECT try(E'1,nut\n2\n3,nail\n');
SELECT try(E'1,nut\n2,bolt,long\n3,nail\n');

SELECT try(E'1,="007"\n', 'id int, code int', $$format 'csv', stray_quotes 'error'$$);
SELECT try(E'1,nut\\, zinc\n2,\\N\n');

-- A hint is given only if it makes the record read, and so never shifts its values.
SELECT try(E'id,name,city,note\n1,Ann,York,x\n3,Smith, John,Bath,\n', 'id int, name text, city text, note text',
	$$format 'csv', header 'names'$$) LIMIT 1;
SELECT try(E'size 5",b\n1,2\n3,4\n', $$size int OPTIONS (header_name 'size 5"'), b int$$, $$format 'csv', header 'names'$$);
SELECT try(E'"a","b"\n"1",10,20\n"2",30,40\n', 'a int, b int', $$format 'csv', header 'names'$$);
SELECT try(E'id,item\n--,----\n1,nut\n', options => $$format 'csv', header 'names'$$);
SELECT try(E'{"id":1,"item":"nut"}\n{"id":2,"item":"bolt"}\n');

-- A last line that is still being written.
SELECT try(E'1,100\n2', 'a int, b int');
SELECT try(E'1,2024-01-31\n2,2024-0', 'a int, b date');

-- Lines that are no rows.
SELECT try(E'# made today\n1,nut\n# more, later\n2,bolt\n');
SELECT try(E'1,nut\n// gone,x\n2,bolt\n');
SELECT try(E'1,nut\n,,,\n2,bolt\n');
SELECT try(E'1,nut\n2,bolt\nTotal,2\n');
SELECT try(E'1,nut\n2,bolt\nTotal,2\n\nSource: the shop\n\n');
SELECT try(E'1,nut\n2,bolt\n(2 rows)');
SELECT try(E'1,nut\nTotal,2\n2,bolt\n');
SELECT try(E'1,nut\n2x,bolt\n');

-- Numbers.
SELECT try_values('numeric', '2,50', '3');
SELECT try_values('numeric', '2,50', '1.234,50');
SELECT try_values('float8', '1,234.5');
SELECT try_values('numeric', '1,200');
SELECT try_values('numeric', '1,200', '2,5');
SELECT try_values('numeric', '1,200', '1,200,300');
SELECT try_values('numeric', '1 234,5');
SELECT try_values('numeric', U&'1\202F234,5');
SELECT try_values('int', '1''234');
SELECT try_values('int', '1.234.567');
SELECT try_values('int', '2,5');
SELECT try_values('int', '12.0');
SELECT try_values('numeric(3,1)', '1.234,5');
SELECT try(E'2.5\n', 'v numeric', $$decimal_separator ','$$) LIMIT 1;

SELECT try_values('numeric', '$1,200.50', '($3)');
SELECT try_values('int', '5%');
SELECT try_values('numeric', '5.00-');
SELECT try_values('boolean', 'ja', 'nein');
SELECT try_values('numeric', U&'\22127.25');
SELECT try_values('int', 'about 12');

-- Dates and timestamps.
SELECT try_values('date', '45376');
SELECT try_values('timestamptz', '1709634902123');
SELECT try_values('timestamptz', '05/Mar/2024:10:15:02 UTC');
SELECT try_values('date', '03/04/2021', '25/04/2021');
SELECT try_values('date', '25.4.21');
SELECT try_values('date', '25042021');
SELECT try_values('date', '2021-04');
SELECT try_values('timestamp', '25/04/2021 17:30');
SELECT try_values('timestamp', '25-04-2021 5:30:10 PM');
SELECT try_values('timestamptz', '25.04.2021 17:30:10 +0200');
SELECT try(E'04/25/2021\n', 'v date', $$date_format 'DD/MM/YYYY'$$);
SELECT try_values('date', '2021-02-30');

-- Markers and padding.
SELECT try_values('int', '1', 'NA', 'n/a', '');
SELECT try_values('int', '#N/A', '1');
SELECT try_values('date', '\N');
SELECT try_values('int', '"NULL"');
SELECT try_values('int', '""');
SELECT try_values('int', '  ');
SELECT try_values('int', ' NA ');
SELECT try_values('varchar(3)', '  abc');
SELECT try_values('uuid', ' a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11');
SELECT try(E'1\t\n', 'a int, b int', $$format 'text'$$);
SELECT try(E'-\nNA\n', 'v int', $$null_values '{-}'$$);

-- Encodings.
SELECT try_bytes('1,caf\351\0122,\200 5\012', 'id int, item text');
SELECT try_bytes('1,caf\303\251\0122,b\377d\0123,th\303\251\012', 'id int, item text');
SELECT try_bytes('1,\303\201\012', 'id int, item text', $$format 'csv', encoding 'WIN1252'$$);
SELECT try_bytes('1,\317\360\350\342\345\362\012', 'id int, item text') LIMIT 1;
SELECT try_bytes('\x31002c006e00750074000a00', 'id int, item text');
SELECT try_bytes('\x0031002c006e00750074000d000a', 'id int, item text');
SELECT try_bytes('\x690064002c0076000a0031002c0078000a00', 'id int, v text', $$format 'csv', header 'names'$$);

-- UTF-32 in both byte orders, with and without a mark. The last is UTF-16 that nearly looks so.
SELECT h FROM unnest(ARRAY['\xfffe0000310000002c000000610000000a000000', '\x310000002c000000610000000a000000',
	'\x0000feff000000310000002c000000610000000a', '\x000000310000002c000000610000000a', '\x31000a0032000a00']::bytea[]) b,
	try_bytes(b, 'id int, item text') h;

-- A tar archive starts with a name, and has its mark further on.
SELECT try_bytes('a.csv' || decode(repeat('00', 252), 'hex') || 'ustar\00000\0121,a\012', 'id int, item text');

-- Files that are not text, whatever the header option and on_error.
SELECT h FROM unnest(ARRAY['PK\003\004\024\000[Content_Types].xml',
	'PAR1\025\004\000', '\320\317\021\340\241\261\032\341']::bytea[]) b,
	LATERAL (SELECT DISTINCT h FROM unnest(ARRAY['false', 'true', 'names']) header,
			 try_bytes(b, 'id int, item text', format('format ''csv'', header %L', header)) h
			 WHERE h NOT LIKE 'compressed:%') hints;
ALTER FOREIGN TABLE t OPTIONS (SET header 'false', ADD on_error 'ignore');
SELECT * FROM t;

-- Damage further on does not take the place of the error in hand.
SELECT put('hints', E'NA\n' || string_agg(i::text, E'\n')) FROM generate_series(1, 5000) i;
COPY (SELECT WHERE false) TO PROGRAM 'gzip -c sf_test/hints | head -c 8000 > sf_test/hints.gz';
CREATE FOREIGN TABLE cut (v int) SERVER simd_files OPTIONS (filename 'sf_test/hints.gz');
SELECT outcome('TABLE cut');

-- A worker gives the same hint.
SELECT try(repeat(E'1,nut\n', 500) || E'Total,500\nEnd\n') LIMIT 1;
ALTER FOREIGN TABLE t OPTIONS (DROP footer_labels);
SET max_parallel_workers_per_gather = 2;
SET parallel_leader_participation = off;
SELECT outcome('SELECT max(id) FROM t WHERE id % 2 = 1');
SET max_parallel_workers_per_gather = 0;

-- A value that only a domain refuses is not blamed on the file's layout.
CREATE DOMAIN small AS int CHECK (VALUE < 3);
CREATE FOREIGN TABLE checked (a small) SERVER simd_files OPTIONS (filename 'sf_test/hints', format 'csv');
SELECT FROM put('hints', E'1\n2\n3\n');
SELECT outcome('TABLE checked');
SELECT FROM put('hints', E'3\n2\n1\n');
SELECT outcome('TABLE checked');

-- What is dropped or kept by default is named when an option has changed that.
SELECT try(E'id,item\n1,nut\nid,item\n2,bolt\n', options => $$format 'csv', header 'names', repeated_header 'keep'$$);
SELECT try(E'id,item\n1,nut\nid,item\n2,bolt\n', options => $$format 'csv', header '1'$$);
-- An option that drops last lines does not make every bad record look like the header.
SELECT try(E'id,item\n1,nut\n2\n3,bolt\nend\n', options => $$format 'csv', header 'names', skip_footer '1'$$);
SELECT try(E'id,item\n1,nut\n2\n3,bolt\n', options => $$format 'csv', header 'names', unfinished_line 'skip'$$);
SELECT try(E'1,3" nail\n2,bolt\n', options => $$format 'csv', stray_quotes 'copy'$$);
SELECT try(E'id,item\n1,nut\n# old\n,\n2,bolt\n', 'id int NOT NULL, item text', $$format 'csv', header 'names'$$);

-- A column that two files name differently needs both names.
SELECT FROM put('hints_1', E'id,qty\n1,2\n') a, put('hints_2', E'id,Quantity\n3,4\n') b, put('hints_3', E'id,QTY.\n5,6\n') c;
DROP FOREIGN TABLE t;
CREATE FOREIGN TABLE t (id int, qty int) SERVER simd_files OPTIONS (filename 'sf_test/hints_?', format 'csv', header 'names');
SELECT hint, follow(hint) FROM outcome() hint;
SELECT hint, follow(hint) FROM outcome() hint;
SELECT outcome();

-- The search for a hint catches errors, so it runs no user's code: no value is checked twice.
CREATE SEQUENCE checks;
CREATE DOMAIN counted AS int CHECK (nextval('checks') > 0);
SELECT FROM put('hints', E'{x}\n{1}\n{2}\n');
CREATE FOREIGN TABLE lists (list counted[]) SERVER simd_files OPTIONS (filename 'sf_test/hints', format 'csv');
SELECT outcome('TABLE lists');
SELECT last_value <= 2 FROM checks;

-- A hint tells a role nothing of the columns, records and headers that it may not see.
CREATE ROLE regress_hints;
GRANT USAGE ON SCHEMA hints TO regress_hints;
CREATE FOREIGN TABLE private (open numeric, secret numeric) SERVER simd_files
	OPTIONS (filename 'sf_test/hints', format 'csv', delimiter ';', header 'names');
GRANT SELECT (open) ON private TO regress_hints;
CREATE VIEW shown AS TABLE private;
GRANT SELECT ON shown TO regress_hints;
CREATE FUNCTION as_both(content text) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
	PERFORM put('hints', content);
	RETURN NEXT 'owner: ' || outcome('TABLE shown');
	SET ROLE regress_hints;
	RETURN NEXT 'other: ' || outcome('TABLE shown');
	RESET ROLE;
END $$;
SELECT as_both(E'open;secret\n2,5;1\n');
SELECT as_both(E'open;secret\n1;2,5\n');
SELECT as_both(E'open;secret\n1;NA\n');
SELECT as_both(E'open;secrets\n1;2\n');
SELECT as_both(E'open;secret\n1;2;\n');
SELECT as_both(E'open;secret\n1;2\nx;Total\n');

DROP SCHEMA hints CASCADE;
DROP ROLE regress_hints;
