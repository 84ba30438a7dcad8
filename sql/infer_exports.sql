-- Inference on files as real programs export them. sql/infer.sql has the basics.
CREATE SCHEMA exports;
SET search_path = exports, public;
SET DateStyle = 'ISO, MDY';
SET TimeZone = 'UTC';
\pset format unaligned
\pset tuples_only on
\set SHOW_CONTEXT never

-- The rows of t, after its file has been replaced if there is new content.
CREATE FUNCTION rows_of(content text DEFAULT NULL) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
	PERFORM put('export.csv', content) WHERE content IS NOT NULL;
	RETURN QUERY EXECUTE 'SELECT string_agg(t::text, '' '') FROM t';
END $$;

-- Makes t from some content, and returns its columns, options and rows.
CREATE FUNCTION try(content text, options jsonb DEFAULT '{}', path text DEFAULT 'sf_test/export.csv')
RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
	statement text;
BEGIN
	PERFORM put('export.csv', content) WHERE content IS NOT NULL;
	statement := simd_fdw_infer('t', path, options);
	RETURN NEXT regexp_replace(statement, 'CREATE FOREIGN TABLE t |\n *|SERVER simd_files |'
		'filename ''[^'']*'',|format ''csv'',', '', 'g');
	IF to_regclass('t') IS NOT NULL THEN
		DROP FOREIGN TABLE t;
	END IF;
	EXECUTE statement;
	RETURN QUERY SELECT rows_of();
END $$;

CREATE FUNCTION try_values(VARIADIC vals text[]) RETURNS SETOF text LANGUAGE sql AS
$$ SELECT try(E'id|v\n' || string_agg(i || '|' || v, E'\n')) FROM unnest(vals) WITH ORDINALITY u (v, i) $$;

-- Numbers with marks around them.
SELECT try(E'id,amount\n1,$2.50\n2,-$1.80\n3,"$1,200.00"\n4,($5)\n');
SELECT try_values('2,50 €', '-1.200,00 €', '3');
SELECT try_values('USD 5.10', 'USD -2');
SELECT try_values('$5', '€5');
SELECT try_values('CAD100', 'CAD200');
SELECT try_values('12.5%', '100%', '5 %');
SELECT try(E'id,rate\n1,12.5%\n', '{"percent": "fraction"}');
SELECT try_values('100.00', '(7.25)', '(20.00)');
SELECT try_values('(1995)', '(2001)');
SELECT try_values('5.00-', '2000.00', '1200.00-');

-- Totals in other words or places and dates as numbers draw a notice.
SELECT try(E'shop,n\na,10\nb,20\nc,5\nRazem,35\n');
SELECT try(E'state,n\na,10\nb,20\nc,5\nAll states,35\n');
SELECT try(E'name,n\na,10\nb,20\nTotal,30\nAverage,15\n');
SELECT try(E'Order Date,n\n44289,1\n44290,2\n');

-- A zip gets the columns of all its members.
SELECT put_bytes('export.csv', decode('UEsDBBQAAAAAAAAAIQDLO8jXCQAAAAkAAAAFAAAAYS5jc3ZpZCxuCjEsYQpQSwMEFAAAAAAAAAAhACxmU8INAAAADQAAAAUAAABiLmNzdm4saWQseApiLDIsNQpQSwECFAMUAAAAAAAAACEAyzvI1wkAAAAJAAAABQAAAAAAAAAAAAAAgAEAAAAAYS5jc3ZQSwECFAMUAAAAAAAAACEALGZTwg0AAAANAAAABQAAAAAAAAAAAAAAgAEsAAAAYi5jc3ZQSwUGAAAAAAIAAgBmAAAAXAAAAAAA', 'base64'));
SELECT try(NULL);

-- A value is not admitted just because it is nearly of the same shape as those above it.
SELECT try_values('$1.50', '$12.50', '$13.50', '$03.50');
SELECT try_values('1,5 €', '2,5 €', '3,5 €', '3.5 €');
SELECT try_values('01/02/2024', '03/04/2024', '25/04/2024', '31/04/2024');
SELECT try_values('10:00:00', '11:00:00', '25:00:00');

-- Times, zones and other dates.
SELECT try_values('2024-03-05 21:34:02 UTC', '2024-03-05 21:34:02.125 UTC');
SELECT try_values('2024-03-05 12:00:00 Europe/Berlin', '2024-03-05 12:00:00 America/New_York');
SELECT try_values('2024-03-05 12:00:00 CET', '2024-07-05 12:00:00 CEST');
SELECT try_values('2024-03-05 12:00:00 UTC', '2024-03-05 12:00:00 Nowhere');
SELECT try_values('2024-03-05 09:00:00 AM', '2024-03-05 09:00:00 PM');
SELECT try_values('Tue, 05 Mar 2024 10:15:02 +0100', 'Wed, 6 Mar 2024 10:15:02 GMT');
SELECT try_values('05/Mar/2024:10:15:02 +0100');
SELECT try_values('09:03', '17:30');
SELECT try_values('9:03 AM', '5:30:10 PM');
SELECT try_values('3:45', '4:10');
SELECT try_values('2024-03-05', '0000-00-00');
SELECT try(E'id,at\n1,1709634902\n', '{"timestamp_format": "epoch"}');
SELECT try(E'id,at,day\n1,1709634902123,20240305\n', '{"types": {"at": "timestamptz", "day": "date"}}');

-- Words for true, false and NULL, and Excel's way to keep zeros.
SELECT try(E'a;b;c;d\nja;Y;WAHR;N\nnein;N;FALSCH;N\n');
SELECT try(E'id,ok\n1,pass\n2,fail\n', '{"true_values": ["pass"], "false_values": ["fail"]}');
SELECT try(E'id,item,qty\n1,nut,NULL\n2,NULL,20\n');
SELECT try(E'id,item\n1,nut\n2,NULL\n');
SELECT try(E'"id","land"\n1,"NA"\n2,NA\n');
SELECT try(E'id,code,serial\n1,="000123",="123"\n2,"=""004500""",="456"\n');

-- SQL Server and MySQL.
SELECT try(E'id,name,qty,made\r\n--,----,---,----\r\n1,nut,4,2024-03-05 10:00:00.000\r\n2,NULL,NULL,NULL\r\n'
	'3,pin,6,2024-03-06 11:30:00.000\r\n\r\n(3 rows affected)\r\n');
SELECT try(E'1,"c\\\\d",\\N\n2,"a",5\n');
SELECT try(E'1,"e\\\nf",\\N\n2,"a\\"b",5\n');
SELECT try(E'1,nut\\, zinc,\\N\n2,bolt,5\n3,pin,6\n');
SELECT try(E'1,nut\\, zinc,4\n2,bolt,5\n3,pin,6\n');
SELECT try(E'1\tnut\t4\n2\ttwo\\\nlines\t\\N\n3\ta\\\tb\t6\n4\tC:\\\\tmp\t7\n');
SELECT try(E'1,C:\\data\\,\\N\n2,C:\\temp\\,5\n');

-- A footer is known by its content, so another file loses no row and gains none.
SELECT try(E'id,qty\n1,10\n2,20\n3,30\nEnd of report\n');
SELECT rows_of(E'id,qty\n1,10\n2,20\n3,30\n');
SELECT rows_of(E'id,qty\n1,10\n2,20\nTotal,30\n\nEnd of report\nPage 1\n');
SELECT try(E'item,qty,price\nnut,10,1\nbolt,20,2\nEnd of report,,\n');
SELECT try(E'item,qty,price\nnut,10,1\nbolt,20,2\nwasher,,\n');
SELECT try(E'id,item,qty\n1,nut,10\n2,bolt,20\n,,30\n');
SELECT try(E'id,item,qty\n1,nut,10\n2,bolt,20\n,,7\n');
SELECT try(E'item,qty\nnut,10\nbolt,20\nTotal,30\n');
SELECT try(E'symbol|lot|note\nA|1|x\nB|2|y\nFile Creation Time: 1010202421:31||\n');
SELECT rows_of(E'symbol|lot|note\nC|3|z\nFile Creation Time: 1111202409:00||\n');

-- Titles of any shape, which another file may have more or fewer of.
SELECT put_bytes('export.csv', convert_to(E'"Konto:";"0000000000 / Giro";\n\n"Von:";"01.03.2024";\n'
	'"Saldo:";"1.000,00 EUR";\n\n"Tag";"Empfänger";"Zweck";"Betrag";\n"04.03.2024";"Bäcker";"Brot";"-3,50";\n'
	'"15.03.2024";"Firma";"Lohn";"2.100,00";\n"28.03.2024";"Verein";"";"-20,00";\n\n'
	'"Endsaldo:";"3.076,50 EUR";\n', 'WIN1252'));
SELECT try(NULL);
SELECT try(E'Monthly means\nStation,12,North,5,m\nFrom,2001\nUnit,mm,,\nMonth   ,  Rain,  Days\n'
	'JAN-2001,  12.5,     3\nFEB-2001, 100.0,    11\n');
SELECT rows_of(E'Month   ,  Rain,  Days\nMAR-2001,   1.0,     1\n');
SELECT try(E'Account,123\nOpened,2021\n\nday,sum\n2021-01-01,5\n2021-01-02,6\n');

-- Headers that are one name short, or have quotes inside names.
SELECT try(E'"a","b"\n"1",10,20\n"2",30,40\n');
SELECT try(E'"a" "b"\n"1" 10 20\n"2" 30 40\n');
SELECT try(E'mpg\tcyl\nMazda\t21\t6\nFiat\t32.4\t4\n');
SELECT try(E'day,mean\n2024-01-01,1,2\n2024-01-02,3,4\n');
SELECT try(E'size 5",b\n1,2\n3,4\n');
SELECT try(E'a,b "x" c\n1,2\n3,4\n');

-- A long record is no trailing delimiter just because its last field is empty.
SELECT try(E'id,name,city,note\n1,Ann,York,x\n3,Smith, John,Bath,\n');

-- A column that changed its name, and an encoded key of a partition.
CALL shell('mkdir -p renamed keyed/my%20key=1');
SELECT put('renamed/a.csv', E'id,qty,price\n1,2,3\n'), put('renamed/b.csv', E'id,Quantity,colour\n4,5,red\n'),
	put('keyed/my%20key=1/a.csv', E'a,b\n1,2\n');
SELECT try(NULL, path => 'sf_test/renamed/*.csv');
SELECT try(NULL, path => 'sf_test/keyed/*/*.csv');
SELECT try(NULL, '{"types": {"my_key": "smallint"}}', 'sf_test/keyed/*/*.csv');

-- types and all_text.
SELECT try(E'Zip Code;n;price\n12345;007;2,50\n54321;NA;1\n',
	'{"types": {"Zip Code": "text", "n": "int", "price": "numeric(9,1)"}}');
SELECT try(E'id,day\n1,2024-01-31\nNA,\n', '{"all_text": true}');
SELECT try(E'id,day\n1,2024-01-31\n', '{"all_text": true, "types": {"id": "int"}}');
SELECT try(E'id,n\n' || repeat(E'1,2\n', 30000) || E'1,x\n', '{"types": {"n": "int"}}');
SELECT try(E'id,n\n1,2\n', '{"types": {"m": "int"}}');
SELECT try(E'id,n\n1,2\n', '{"types": ["int"]}');
SELECT left(outcome($$SELECT try(NULL, '{"types": {"n": "int); DROP TABLE x; --"}}')$$), 5);

-- A zip of README.txt, parts.csv and more.csv, and one of parts.csv and towns.csv.
SELECT put_bytes('parts.zip',
	decode('UEsDBBQAAAAAAAAAIQD6iIGoBQAAAAUAAAAKAAAAUkVBRE1FLnR4dFBhcnRzUEsDBBQAAAAAAAAAIQDl5ULkDgAAAA4A
	AAAJAAAAcGFydHMuY3N2aWQsaXRlbQoxLG51dApQSwMEFAAAAAAAAAAhAHvYoOUPAAAADwAAAAgAAABtb3JlLmNzdml0
	ZW0saWQKYm9sdCwyClBLAQIUAxQAAAAAAAAAIQD6iIGoBQAAAAUAAAAKAAAAAAAAAAAAAACAAQAAAABSRUFETUUudHh0
	UEsBAhQDFAAAAAAAAAAhAOXlQuQOAAAADgAAAAkAAAAAAAAAAAAAAIABLQAAAHBhcnRzLmNzdlBLAQIUAxQAAAAAAAAA
	IQB72KDlDwAAAA8AAAAIAAAAAAAAAAAAAACAAWIAAABtb3JlLmNzdlBLBQYAAAAAAwADAKUAAACXAAAAAAA=', 'base64'));
SELECT put_bytes('mixed.zip',
	decode('UEsDBBQAAAAAAAAAIQDl5ULkDgAAAA4AAAAJAAAAcGFydHMuY3N2aWQsaXRlbQoxLG51dApQSwMEFAAAAAAAAAAhAC7I
	wsURAAAAEQAAAAkAAAB0b3ducy5jc3Z0b3duLHNpemUKT3Nsbyw3ClBLAQIUAxQAAAAAAAAAIQDl5ULkDgAAAA4AAAAJ
	AAAAAAAAAAAAAACAAQAAAABwYXJ0cy5jc3ZQSwECFAMUAAAAAAAAACEALsjCxREAAAARAAAACQAAAAAAAAAAAAAAgAE1
	AAAAdG93bnMuY3N2UEsFBgAAAAACAAIAbgAAAG0AAAAAAA==', 'base64'));
SELECT try(NULL, path => 'sf_test/parts.zip');
SELECT try(NULL, path => 'sf_test/mixed.zip');
SELECT try(NULL, '{"archive_members": "towns.csv"}', 'sf_test/mixed.zip');

-- A label that would also match rows is no footer's, even if those are in another file.
SELECT try(E'a,b\nR 1,4\nR 2\n');
SELECT put('rooms1.csv', E'room,seats\nRoom 1,3\nRoom 2,4\n'), put('rooms2.csv', E'room,seats\nHall,9\nRoom 3\n');
SELECT try(NULL, path => 'sf_test/rooms?.csv');
SELECT try(E'shop,town,n\n,Oslo,5\nb,Rome,7\nTotal,Bern,1\nc,Bonn,2\n\nSource: the shops\n');

-- Units with a dash for none, and spaces after the delimiters but for one before a quote.
SELECT try(E'id,item,price,qty\n,,$,-\n1,nut,2.50,4\n2,bolt,0.25,5\n');
SELECT try(E'name, note\nAnn, tea\nBob,"a, b"\n');

-- One word above numbers could be a value, so the row stays and draws a notice.
SELECT try(E'Details,Values\nname,n\nAnn,1\nBob,2\n');
SELECT try(NULL, '{"skip": 1}');

-- The table says what a scan would not do by itself, and no more.
SELECT try(E'id,item\n1,3" nail\n,\n2,the "big" nut\n');
SELECT try(E'id, item\n1, "a, b"\n2, c\n');
SELECT try(E'id,item\n1, a\n2, b\n');
SELECT try(E'firm,listed\nShell,no\nTotal,yes\n');
SELECT try(repeat(E'id,n\n1,2\n', 6));
SELECT try(E'"a","a","b"\n"x",1,2,3\n"y",4,5,6\n');
SELECT try(E'1,a\n,\n2,b\n');
SELECT put('export.csv', E'id,item\n' || repeat(E'1,nut\n', 30000) || E'2, "a, b"\n');
SELECT simd_fdw_create('late', 'sf_test/export.csv');
SELECT * FROM late WHERE id = 2;

-- Very long lines.
SELECT outcome($$SELECT try(E'a,b\n' || repeat('1,', 100000) || E'\n')$$);
CALL shell('head -c 9000000 /dev/zero | tr "\0" a > export.csv');
SELECT try(NULL);

-- On a server with a directory, USAGE is enough, and paths stay beneath it.
CALL shell('mkdir -p shared/sales/year=2023');
SELECT put('shared/items.csv', E'id,n\n1,2\n'), put('shared/sales/year=2023/a.csv', E'id,n\n3,4\n');
SELECT format('CREATE SERVER exports FOREIGN DATA WRAPPER simd_fdw OPTIONS (directory %L)',
	current_setting('data_directory') || '/sf_test/shared') AS statement \gset
:statement;
CREATE ROLE regress_sf_exports;
GRANT ALL ON SCHEMA exports TO regress_sf_exports;
SET ROLE regress_sf_exports;
SELECT simd_fdw_infer('u', 'items.csv', '{"server": "exports"}');
RESET ROLE;
GRANT USAGE ON FOREIGN SERVER exports TO regress_sf_exports;
SET ROLE regress_sf_exports;
SELECT simd_fdw_infer('u', 'items.csv', '{"server": "exports"}');
SELECT left(outcome($$SELECT simd_fdw_infer('u', '../export.csv', '{"server": "exports"}')$$), 5);
SELECT simd_fdw_infer('u', 'items.csv', '{"server": "none"}');
SELECT simd_fdw_infer('u', 'sf_test/shared/items.csv');
IMPORT FOREIGN SCHEMA "." FROM SERVER exports INTO exports;
TABLE items;
TABLE sales;
SELECT left(outcome('IMPORT FOREIGN SCHEMA ".." FROM SERVER exports INTO exports'), 5);
RESET ROLE;

SET client_min_messages = warning;
DROP SCHEMA exports CASCADE;
DROP SERVER exports;
DROP ROLE regress_sf_exports;
