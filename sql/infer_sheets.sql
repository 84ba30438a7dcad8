-- Inference loses nothing: not a line of a sheet, and not a value that can be read in two ways.
CREATE SCHEMA sheets;
SET search_path = sheets, public;
SET DateStyle = 'ISO, MDY';
\pset format unaligned
\pset tuples_only on
\set SHOW_CONTEXT never

-- Makes t from some content, and returns its definition, its number of rows and the last of them.
CREATE FUNCTION try(content text, options jsonb DEFAULT '{}') RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
	statement text;
BEGIN
	PERFORM put('sheet.csv', content) WHERE content IS NOT NULL;
	statement := simd_fdw_infer('t', 'sf_test/sheet.csv', options);
	RETURN NEXT regexp_replace(statement, 'CREATE FOREIGN TABLE t |\n *|SERVER simd_files |'
		'filename ''[^'']*'',|format ''csv'',', '', 'g');
	IF to_regclass('t') IS NOT NULL THEN
		DROP FOREIGN TABLE t;
	END IF;
	EXECUTE statement;
	RETURN QUERY EXECUTE $q$SELECT count(*) || ': ' || regexp_replace(array_to_string(
		(array_agg(t::text))[count(*) - 3:], ' '), '"?/[^,]*/sf_test/', '') FROM t$q$;
END $$;

CREATE FUNCTION many(pattern text, count int) RETURNS text LANGUAGE sql
	RETURN (SELECT string_agg(format(pattern, n), '') FROM generate_series(1, count) AS n);

-- A last line that is cut short is a row.
SELECT try(E'room,seats\nRoom 1,3\nRoom 2,4\nRoom 3\n');
SELECT try(E'room,seats\nMain hall,3\nAnnex,4\nBlue room');
SELECT try(E'id,name\n1,"Ann"\n2,"Bo');

-- Several tables, and the options that read each.
SELECT try(E'Meetings,,\nWho,When,\nAnn,May,\n,June,\n' || many(E'Bob %s,July,\n', 38) || E',,\nTravel,,\nWho,Where,Cost\nAnn,Lima,5\n');
SELECT try(NULL, '{"skip": 1, "skip_footer": 4}');
SELECT try(NULL, '{"skip": 44}');
SELECT try(E'item,qty\nnut,4\nbolt,5\n\nday,town,sum\n2024-01-01,Oslo,7\n2024-01-02,Rome,8\n\nshop,staff\nNorth,3\n');
SELECT try(NULL, '{"skip": 4, "skip_footer": 2}');
SELECT try(E'id,qty\n' || many(E'%s,4\n', 30000) || E'\nshop,town,staff\nNorth,Oslo,3\n');
SELECT try(E'item,qty\nFruit,\napple,4\npear,5\n,\nTools,\nsaw,1\naxe,2\n');
SELECT try(E'Stock\nitem,qty\nnut,1\nbolt,2\n\nStaff\nholder,desk\nAnn,north\nBob,south\n');

-- Ctrl-Z at the end, also in parallel.
SELECT try(E'item,qty\r\nnut,4\r\nbolt,5\r\n\x1a');
SELECT try(E'1,4\r\n2,5\x1a\x1a');
SELECT try(E'item,qty\r\nnut,4\r\n\x1a\r\n');
SELECT try(E'id,qty\r\n' || many(E'%s,4\r\n', 30000) || E'\x1a');
BEGIN;
SET LOCAL simd_fdw.chunk_size = '1kB';
SET LOCAL parallel_setup_cost = 0;
SET LOCAL parallel_tuple_cost = 0;
SET LOCAL min_parallel_table_scan_size = 0;
SELECT count(*), sum(qty) FROM t;
COMMIT;
ALTER FOREIGN TABLE t OPTIONS (DROP ignore_control_z);
SELECT sum(qty) FROM t;

-- Empty fields after some rows. A value there is still an error.
SELECT try(E'id,item,qty\n1,nut,4\n2,bolt,5,\n3,cap,7,,\n');
SELECT put('sheet.csv', E'id,item,qty\n1,nut,4,,8\n');
TABLE t;
SELECT try(E'id,item,qty\n1,nut,4,,\n2,bolt,5,,\n3,cap,7,,\n');
ALTER FOREIGN TABLE t OPTIONS (DROP ignore_trailing_empty);
TABLE t;

-- Dates whose order or century is open.
SELECT try(E'day,visits\n24/03/01,100\n24/03/02,101\n24/04/01,102\n');
SELECT try(NULL, '{"date_format": "YY/MM/DD"}');
SELECT try(E'id,date_of_birth\n1,14/03/58\n2,30/11/66\n3,21/07/85\n');
SELECT try(E'start,stop\n03/04/2021,25/04/2021\n');

-- A bare date is at midnight, unless the others have a zone.
SELECT try(E'id;seen\n1;25.03.2024 23:00\n2;26.03.2024\n');
SELECT try(E'id,seen\n1,03/04/2024\n2,3/25/2024 9:30:00 PM\n3,3/26/2024\n');
SELECT try(E'id;seen\n1;25.03.2024 23:00 UTC\n2;26.03.2024\n');
SELECT try(E'id;seen\n1;25.03.2024 23:00\n2;26.03.2024 23\n');

-- Headers of several rows or of numbers, and none.
SELECT try(E'day;pressure;flow\ndate;bar;m3/h\n;north well;south well\n2024-03-05;45.5;7\n2024-03-06;44.25;8\n2024-03-07;43.0;9\n');
SELECT try(E'region,2023,2022,2021\nnorth,10,20,30\nsouth,5,6,7\nwest,41,38,52\n');
SELECT try(E'product,10,20,50\nnut,1.5,2.5,4\nbolt,2,3.5,6\n');
SELECT try(E'north,10,20,30\nsouth,5,6,7\nwest,41,38,52\n');
SELECT try(E'ann@example.org\nbob@example.org\ncy@example.org\n');
SELECT try(E'Contact\nann@example.org\nbob@example.org\n');
SELECT try(E'Ann,York\nBob,Bath\nCy,Leeds\n');

-- Comments, and headers and rows that start like them.
SELECT try(many(E'##contig=<ID=s%s,length=9001>\n', 300) || E'#CHROM\tPOS\tREF\ns1\t101\tA\ns1\t250\tC\n');
SELECT try(many(E'# setting %s\n', 300) || E'# x,y\n1,2\n3,4\n');
SELECT try(E'colour,n\n# warm\n#ff0000,1\n# cold\n# colder\nblue,2\n');
SELECT try(E'colour,n\n# warm\n' || many(E'red,%s\n', 30000) || E'#0000ff,2\n');

-- Aligned and boxed tables.
SELECT try(E'Example Point\nValues are monthly means.\n\n  year  month   tmax   rain\n  2023     11    9.5   80.2\n  2023     12    6.1  112.0\n  2024      1   -0.4   64.7\n');
SELECT try(E'Example Point\nLat 51.7 Lon -1.2\nValues are monthly means.\n  year  month   tmax   rain\n                degC     mm\n  2023     11    9.5   80.2\n  2023     12    6.1  112.0\n  2024      1   -0.4   64.7\n');
SELECT try(E'+----+---------+\n| id | item    |\n+----+---------+\n|  1 | hex nut |\n|  2 | bolt    |\n+----+---------+\n');
SELECT try(E'+----+---------+\n| id | item    |\n+====+=========+\n|  1 | hex nut |\n+----+---------+\n|  2 | bolt    |\n+----+---------+\n2 rows in set (0.00 sec)\n');
SELECT try(E'┌────┬─────────┐\n│ id │ item    │\n├────┼─────────┤\n│  1 │ hex nut │\n│  2 │ bolt    │\n└────┴─────────┘\n');
SELECT try(E'| id | item |\n|---:|:-----|\n| 1 | hex nut |\n| 2 | bolt |\n');
SELECT try(E'+------+\n| town |\n+------+\n| York |\n+------+\n');
SELECT try(E'Run 7\nx y z\n1 2 3\n4 5 6\n7 8 9\n');
SELECT try(E'Example Point\nA month that lacks more than 2 days is marked by  ---.\n  year  mm   rain   sun\n'
	'  2023  11   80.2   ---\n  2023  12  112.0   ---\n  2024   1   64.7   ---\n');

-- Latin code pages other than the Western one.
SELECT put_bytes('sheet.csv', convert_to(E'id;miasto;opis\r\n1;Łódź;Opłata za usługę pocztową\r\n2;Gdańsk;Przelew środków własnych\r\n', 'WIN1250'));
SELECT try(NULL);

-- Numbers that may be lists, and the minus sign of typesetters.
SELECT try(E'id,options,price\n1,"1,2",2.50\n2,3,1.75\n3,"2,10",4.00\n4,"2,1",0.25\n');
SELECT try(E'id,options\n1,"2,10"\n2,"2,1"\n');
SELECT try(E'id,version\n1,1.1\n2,1.10\n');
SELECT try(E'id,price\n1,"$1,200"\n2,$7\n');
SELECT try(E'id,delta\n1,\u22122.5\n2,4.0\n');
ALTER FOREIGN TABLE t ALTER delta OPTIONS (DROP unicode_minus);
TABLE t;

-- Names, and columns that tell where a row is from.
SELECT try(E'orderId,XMLFile,userIDs,pH,User\n1,2,3,4,5\n', '{"add_filename": true, "add_line_number": true}');

-- Text that is no table has a row for each line, whatever bytes that holds.
SELECT try(E'Dear Ann,\n\nthe nuts have come, but the "bolts" have not.\n# Call me\n');
SELECT try(E'[main] starting up, please wait\n[main] loaded the plugins, all of them\n[db] connected to it, at last\n');
SELECT try(E'fetching it\nhalf done\rall done\n  and\x1fsaved\n');

-- Common names make a header of text in many languages, but not as a part of another name.
SELECT try(E'Author,Book\nAusten,Emma\nJoyce,Ulysses\n');
SELECT try(E'Apellido;Ciudad\nRuiz;Lima\nSoto;Quito\n');
SELECT try(E'Имя,Город\nАнна,Москва\nИван,Тверь\n');
SELECT try(E'Full Name\nAnn Lee\nBob Ray\n');
SELECT try(E'Pet Name,Breed\nOld Rex,Pug\nTom,Manx\n');
SELECT try(E'a,b\nx,y\n');
SELECT try(E'Mexico City\nOslo\nRome\n');
SELECT try(E'Kansas City,Missouri\nOslo,Norway\nRome,Italy\n');

-- A long name is a record that is cut short, and the years of a header are no part of a sum.
SELECT try(E'city,shops\nOslo,3\nRome,4\nSan Luis Obispo\n');
SELECT try(E'region,2023,2022\nnorth,10,20\nsouth,5,6\nTotal,15,26\n');

-- One bad field does not make data of the quotes around all others.
SELECT try(E'id,n\n' || string_agg(format(E'%s,"x%1$s"\n', i), '') || E'50,"Big" Al\n') FROM generate_series(0, 49) i;
SELECT try(NULL, '{"stray_quotes": "copy"}');
SELECT try(E'id,n\n1,"Big" Al\n2,"x"\n3,"y"\n4,"z"\n');

-- The hint for a quote within a quoted field keeps the other fields' quoting.
SELECT try(E'id,item\n1,nut\n');
SELECT put('sheet.csv', E'id,item\n1,"big" nut\n');
TABLE t;
SELECT put('sheet.csv', E'id,item\n1,"a "big" nut"\n');
TABLE t;
ALTER FOREIGN TABLE t OPTIONS (stray_quotes 'literal');
TABLE t;
SELECT put('sheet.csv', E'id,item\n1,"big" nut\n');
TABLE t;

-- Aligned rows that end in many words are no titles.
SELECT try(E'total 12\n-rw-r--r-- 1 ann ann   120 Mar  5 10:00 a b.txt\n'
	'drwxr-xr-x 2 ann ann  4096 Mar 15  2023 dir\n-rw-r--r-- 1 ann ann 51120 Mar  5 10:00 c\n');
SELECT try(E'WARNING the disk is nearly full\nINFO    job 1 of 9 has begun\n' ||
	many(E'INFO    job %s is done\n', 4));

-- The table of lines has the blank ones too, and reads whatever the file gains.
SELECT try(E'fetching it\rgot it all\nit is done\n\n\\.\n');
SELECT try(E'it has begun\n\nit is done\n\x1a');
SELECT FROM put('sheet.csv', E'it has begun\n  \n10%\r100%\nit is\x1fdone\n');
SELECT to_json(line) FROM t;
SELECT try(E'it has\rbegun, and\ris done\r');
SELECT try(E'it has begun\nit is done\n', '{"quote": ""}');

-- A progress bar on a log's first line does not make CR the line end.
SELECT try(E'2024-03-05 10:00:00 INFO 10%\r50%\r100%\n' ||
	many(E'2024-03-05 10:00:0%s WARN slow\n', 2));

-- The kernel's log and Squid's, and an access log with a line of something else.
SELECT try(E'[    0.000000] Linux version 6.1\n[    1.250000] usb 1-1: new device\n  more\n'
	'[12345.000001] eth0: link up, full duplex\n');
SELECT try(many(E'1709632801.120 %6s 192.0.2.1 TCP_MISS/200 512 GET http://example.org/ - '
	'HIER_NONE/- text/html\n', 2));
SELECT try(many(E'192.0.2.%s - - [05/Mar/2024:10:00:01 +0000] "GET / HTTP/1.1" 200 5\n', 3) ||
	E'stopped here\n');

SET client_min_messages = warning;
DROP SCHEMA sheets CASCADE;
