-- simd_fdw_infer and simd_fdw_create. test/inference/run has the many spellings of one table.
CREATE SCHEMA infer;
SET search_path = infer, public;
SET DateStyle = 'ISO, MDY';
SET TimeZone = 'UTC';
\pset format unaligned
\pset tuples_only on
\set SHOW_CONTEXT never

-- Infers a table from some content, and returns its columns, options and rows.
CREATE FUNCTION try(content text, options jsonb DEFAULT '{}', path text DEFAULT 'sf_test/infer.csv')
RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
	PERFORM put('infer.csv', content) WHERE content IS NOT NULL;
	RETURN NEXT regexp_replace(simd_fdw_infer('t', path, options),
		'CREATE FOREIGN TABLE t |\n *|SERVER simd_files |filename ''[^'']*'',', '', 'g');
	SET LOCAL client_min_messages = warning;
	PERFORM simd_fdw_create('t', path, options);
	RETURN QUERY EXECUTE 'SELECT t::text FROM t OFFSET (SELECT greatest(count(*) - 4, 0) FROM t)';
	DROP FOREIGN TABLE t;
	SET LOCAL client_min_messages = notice;
END $$;

-- More rows than the sample has.
CREATE FUNCTION many(pattern text) RETURNS text LANGUAGE sql
	RETURN (SELECT string_agg(format(pattern, n), '') FROM generate_series(1, 20000) AS n);

-- The statement as it is returned, and the table that is made.
SELECT put('infer.csv', E'Order No.,Placed,Total\n1,2024-01-31,9.50\n');
SELECT simd_fdw_infer('infer."My orders"', 'sf_test/infer.csv');
SELECT simd_fdw_create('Orders', 'sf_test/infer.csv');
SELECT * FROM orders;
SELECT simd_fdw_create('orders', 'sf_test/infer.csv');

-- A second table below a gap is an error. Groups of one table and double spacing are none.
SELECT try(E'city,land\nOslo,NO\nBern,CH\n\nriver,sea\nRhine,North\n');
SELECT try(E'id,item\n' || many(E'%s,"two\nlines"\n') || E',\nshop,town\nA,Oslo\n', '{"all_text": true}');
SELECT try(E'id,item\n1,nut\n2,bolt\n\n3,pin\n4,nail\n');
SELECT try(E'city,land\n\nOslo,NO\n\nBern,CH\n\nRome,IT\n');

-- Units above text look like data, so they stay and draw a notice. Brackets in every row do not.
SELECT try(E'part,size,grade\n-,[inch],(A to F)\nnut,M4,A\nbolt,M6,B\n');
SELECT try(NULL, '{"header": 2}');
SELECT try(E'tags,notes\n[red],(old)\n[blue],(new)\n');

-- What banks and database clients put around a header.
SELECT try(E'Account;12;\nFrom;01.01.2021;\n\nDay;Text;Sum;Left;\n' || repeat(E'13.01.2021;rent;-8,50;2;\n', 4));
SELECT try(E'id,name\n--,----\n1,a\n2,b\n\n(2 rows affected)\n');
SELECT try(E' code | name \n------+------\n x    | a\n y    | b\n(2 rows)\n');
SELECT try(E'item,qty,day\n,-,\nnut,1,2024-01-31\nbolt,2,2024-02-01\n');

-- Apostrophes and backslashes that could be data.
SELECT try(E'id,n\n1,''tis\n2,dogs''\n3,''a''\n');
SELECT try(E'id\tpath\tn\n1\tC:\\temp\t\\N\n2\tC:\\new\t4\n');
SELECT try(E'id\tpath\tn\n1\tC:\\temp\t\\N\n2\tC:\\new\t4\n', '{"format": "csv"}');

-- Dialects.
SELECT try(E'1|nut|4|\n2|bolt|5|\n');
SELECT try(E'id,item\n1,nut\r\n\n2,bolt\n\n');
SELECT try(E'code,name\nx,a\ncode,name\nz,c\n');
SELECT try(E'"id","qty"\n' || many(E'%s,2\n') || E'"id","qty"\n1,2\n');
SELECT try(E'id,item\n1,3" nail\n2,bolt\n3,5" nail\n');
SELECT try(E'id|title\n1|"Weird" Al\n2|plain\n3|12" single\n');
SELECT try(E'id,say\n1,"a \\"b\\", c"\n2,"d"\n');
SELECT try(E'id,name\n1,''a, b''\n2,''c''\n');
SELECT try(E'sep=;\nid;name\n1;a,b\n2;c,d\n');
SELECT try(E'id, name\n1, "a, b"\n2, c\n');
SELECT try(E'1\ta\\tb\n2\t\\N\n');
SELECT try(E'id\tpath\n1\tC:\\temp\\new\n');
SELECT try(E'price\n2,50\n3,75\n');
SELECT try(E'at\n2024-01-31 10:00:00\n2024-02-01 11:30:00\n');
SELECT try(E'room name\nRoom 12\nRoom 13\n');
SELECT try(E'"id","note"\n"1","a"\n"2",""\n');

-- Titles, headers, comments and footers.
SELECT try(E'Stock list\n\nItem;ID\nnut;1\nbolt;2\n# checked\nwasher;3\n\nPrinted by the shop\n');
SELECT try(E'#id,colour\n1,red\n2,blue\n');
SELECT try(E'colour,n\n#ff0000,1\n#00ff00,2\n');
SELECT try(E'colour,n\n#ff0000,1\n# pale\n#00ff00,2\n');
SELECT try(E'Oslo,x,3\nLima,4,5\nRome,6,7\n');
SELECT try(E'nut,<5\nbolt,4\nnail,6\n');
SELECT try(E'land,2019,2020\nPeru,5,6\nChad,7,8\n');
SELECT try(E'id,mass,speed\n,kg,m/s\n1,2.5,3\n2,4.5,6\n');
SELECT try(E'name,city\nAna,Lima\nBob,Oslo\n');
SELECT try(E'name,city\nAna,Lima\nBob,Oslo\n', '{"header": false}');
SELECT try(E'id,qty\n1,4\n2,5\nTotal,9\n');
SELECT try(E'firm,qty\nShell,4\nTotal,9\n');
SELECT try(E'item,qty\nnut,4\n,\nhex bolt,\n');

-- Numbers, dates and NULLs.
SELECT try(E'id;price\n1;2,50\n2;1.234,50\n');
SELECT try(E'id,n\n1,"1,200"\n2,7\n');
SELECT try(E'id,n\n1,"1,200"\n2,7\n', '{"decimal_separator": ","}');
SELECT try(E'id,n\n1,1.200\n2,1e5\n');
SELECT try(E'n;price\n1.200;2,5\n7;3\n');
SELECT try(E'zip,id,edge,over,phone\n01234,1234567890123456789012345,-9223372036854775808,9223372036854775808,+4930123456\n');
SELECT try(E'code,number\n123456,1E5\n12E345,12e+3\n');
SELECT try(E'host;phone\n192.168.100.200;555 123 456\n');
SELECT try(E'host;phone\n192.168.100.200;555 123 456\n', '{"thousands_separator": ""}');
SELECT try(E'id,day\n1,03/04/2021\n2,25/04/2021\n');
SELECT try(E'id,day\n1,03/04/2021\n2,05/04/2021\n');
SELECT try(E'id,day\n1,03/04/2021\n2,05/04/2021\n', '{"date_format": "DD/MM/YYYY"}');
SELECT try(E'a,b,c,d\n2021-02-28,2021-01-01T10:00:00+02:00,2021-01-01 10:00:00.123456789,2021-01-01 10:00:00Z\n'
	'2021-02-30,2021-01-01T10:00:00Z,2021-01-01 10:00:00,2021-01-01 10:00:00\n');
SELECT try(E'a,b,c,d,e\n2021-01-01T10:00:00Z,25.04.2021 10:00:00.1234567,10:00:00.12345678,2021-01-01 10:00:00.123456000,2021-01-01 10:00:00.1234567891\n'
	'2021-01-01T23:59:59.999999999Z,26.04.2021 10:00:00.5,10:00:01,2021-01-01 10:00:00,\n');
SELECT try(E'id,at\n' || many(E'%s,2021-01-01 10:00:00.5\n') || E'0,2021-01-01 10:00:00.0000019\n');
SELECT try(E'id,qty\n1,4\n2,NA\n3,\n');
SELECT try(E'land,qty\nNA,"4"\nNO,""\nSE,"n/a"\nDK, - \n');
SELECT try(E'ok,sex,at,key\ntrue,F,10:00:00,a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11\nFALSE,F,23:59:59,\n');
SELECT try(E'id,qty\n1,4\n2,-999\n3,none given\n', '{"null_values": [-999, "none given"]}');

-- What only the last line shows.
SELECT try(E'id,n\n' || many(E'%s,1\n') || E'0,2.6\n');
SELECT try(E'id,n\n' || many(E'%s,1\n') || E'0,many\n');
SELECT try(E'id,s\n' || many(E'%s,abc\n') || E'0,5" nail\n');
SELECT try(E'id,s\n' || many(E'%s,abc\n') || E'0,"Weird" Al\n0,x\n');
SELECT try(E'id,s\n0,5" nail\n' || many(E'%s,abc\n') || E'0,"open\n0,a" b\n0,shut"\n');
SELECT try(E'id,s\n' || many(E'%s,abc\n') || E'0,\\N\n');
SELECT try(many(E'%s\ta\\\\b\n') || E'\\.\n');
SELECT try(E'0\t\\N\n' || many(E'%s\tabc\n') || E'0\tC:\\data\n');
SELECT try(E'#id,s\n' || many(E'%s,abc\n') || E'#note\n0,x\n');
SELECT try(E'tag,n\n' || many(E'a,%s\n') || E'#b,1\n#c\nd,2\n');
SELECT try(many(E'%s,abc,\n') || E'0,abc,late\n');
SELECT try(E'id,s,\n' || many(E'%s,abc,\n') || E'0,abc,late\n');
SELECT try(E'id,s\n' || many(E'%s,abc,\n') || E'0,abc,late\n');
SELECT try(E'id,s\n' || many(E'%s,abc\n') || E'0\n');
SELECT try(E'id,s\n' || many(E'%s,abc\n') || E'0,a,b\n');
SELECT put_bytes('infer.csv', convert_to(E'id,s\n' || many(E'%s,abc\n') || E'0,café\n', 'LATIN1'));
SELECT try(NULL);
SELECT put('infer.csv', E'id,n\n1,1\n2,2\n3,2.6\n');
SELECT simd_fdw_infer('t', 'sf_test/infer.csv', '{"sample_rows": 2}') ~ 'n bigint';

-- Names stay text, and become distinct identifiers.
SELECT try(E'"x'');DROP TABLE y;--",xmin,2nd,select,"a\\b",' || repeat('é', 40) || ',' || repeat('é', 41) || E'\n1,2,3,4,5,6,7\n');
SELECT try(E'a,A,,a_2\n1,2,3,4\n');
SELECT put('infer''; --.csv', E'id,n\n1,2\n');
SELECT simd_fdw_create('quoted', 'sf_test/infer''; --.csv');
SELECT * FROM quoted;

-- Patterns: columns are matched by name, and folders give columns too.
COPY (SELECT WHERE false) TO PROGRAM 'mkdir -p sf_test/infer/year=2023 sf_test/infer/year=2024';
SELECT put('infer/year=2023/a.csv', ''), put('infer/year=2023/b.csv', E'id,qty\n1,4\n'),
	put('infer/year=2024/c.csv', E'Title\nQTY,id,note\n5.5,2,é\n');
SELECT try(NULL, path => 'sf_test/infer/*/*.csv');
SELECT put('infer/year=2024/d.csv', E'x,y\n1,2\n');
SELECT try(NULL, path => 'sf_test/infer/*/*.csv');
SELECT put_bytes('infer/year=2024/d.csv', convert_to(E'id,qty,note\n3,1,é\n', 'LATIN1'));
SELECT try(NULL, path => 'sf_test/infer/*/*.csv');

-- What only another file shows.
CREATE FUNCTION try_files(a text, b text, c text DEFAULT '') RETURNS SETOF text LANGUAGE sql AS $$
	SELECT put('infer/a.csv', a), put('infer/b.csv', b), put('infer/c.csv', c);
	SELECT try(NULL, path => 'sf_test/infer/*.csv');
$$;
SELECT try_files(E'Title\na,b\n1,2\n', E'Title\nb,c\n3,4\n');
SELECT try_files(E'Title\na,b\n1,2\n', E'Title\nb,c\n3,4\n', E'Title\nc,a\n5,6\n');
SELECT try_files(E'a,b\n1,2\n', E'Title\nb,c\n3,4\n', E'c,a\n5,6\n');
SELECT try_files(E'id,unit_price\n1,2\n', E'ID,Unit Price\n3,4\n');
SELECT try_files(E'item,n\nnut,1\nbolt,2\n', E'item,n\nnail,1\nscrew,2\nTotal,3\n');
SELECT try_files(E'id,n\n1,2\n', E'id,n\n3,x\n4\n');
SELECT try_files(E'id,v\n1,2\n', E'id,v,V\n3,4,5\n');
SELECT try_files(E'id,v,w\n,kg,m\n1,2,3\n2,3,4\n', E'id,v,w\n3,4,5\n4,5,6\n');
SELECT try_files(E'id,v,w\n,kg,m\n1,2,3\n2,3,4\n', E'id,v,w\n,kg,m\n3,4,5\n');
SELECT try_files(E'id,v\n--,---\n1,2\n', E'id,v\n---,-----\n3,4\n');
SELECT put_bytes('infer/a.csv', convert_to(E'id,v\n1,été\n', 'LATIN1')),
	put('infer/b.csv', E'id,v\n' || many(E'%s,plain\n') || E'0,été\n');
SELECT try(NULL, path => 'sf_test/infer/*.csv');
SELECT put_bytes('infer/a.csv', '\xfffe31002c0061000a00'), put('infer/b.csv', E'2,ab\n3,cd\n');
SELECT try(NULL, path => 'sf_test/infer/*.csv');
SELECT put_bytes('infer/b.csv', '\xfffe32002c0062000a00');
SELECT try(NULL, path => 'sf_test/infer/*.csv');

-- Refusals.
SELECT put_bytes('infer.csv', '\xfffe0000310000002c000000610000000a000000');
SELECT try(NULL);
SELECT put_bytes('infer.csv', '\x000000310000002c000000610000000a');
SELECT try(NULL);
SELECT try('');
SELECT try(NULL, path => 'sf_test/infer');
SELECT try(NULL, path => 'sf_test/none*.csv');
SELECT put_bytes('infer.csv', '\x504b0304'::bytea || '[Content_Types].xml');
SELECT try(NULL);
SELECT try('a', '{"program": "true"}');
SELECT try('a', '{"filename": "other"}');
SELECT try('a', '{"format": "binary"}');
SELECT try('a', '{"delimiter ''x'', quote": "y"}');
SELECT try('a', '{"header": null}');
SELECT try('a', '[]');
SELECT try(repeat('1,', 1600) || '1');
SELECT try(E'id,n\n' || many(E'%s,2\n') || '1,2,' || repeat('x', 100000));

-- The right is checked before the path is, so the error does not tell whether it exists.
CREATE ROLE regress_sf_infer;
GRANT ALL ON SCHEMA infer TO regress_sf_infer;
SELECT put('infer.csv', E'id,n\n1,2\n');
SET ROLE regress_sf_infer;
SELECT simd_fdw_infer('t', 'sf_test/none.csv');
SELECT simd_fdw_create('t', 'sf_test/infer.csv');
RESET ROLE;
GRANT pg_read_server_files TO regress_sf_infer;
SET ROLE regress_sf_infer;
SELECT simd_fdw_create('t', 'sf_test/infer.csv');
RESET ROLE;
GRANT USAGE ON FOREIGN SERVER simd_files TO regress_sf_infer;
SET ROLE regress_sf_infer;
SELECT simd_fdw_create('t', 'sf_test/infer.csv');
RESET ROLE;
SELECT relowner::regrole FROM pg_class WHERE oid = 't'::regclass;

SET client_min_messages = warning;
DROP SCHEMA infer CASCADE;
DROP OWNED BY regress_sf_infer;
DROP ROLE regress_sf_infer;
