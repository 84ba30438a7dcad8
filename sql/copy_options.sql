-- COPY with simd_fdw's options. \copy ... PROGRAM runs in psql, so its data comes from the client.
LOAD 'simd_fdw';
CREATE SCHEMA copy_options;
SET search_path = copy_options, public;
SET datestyle = ISO;
CREATE TABLE orders (id int GENERATED ALWAYS AS IDENTITY, gone int, name text, unit_price numeric(8, 2),
	day date, twice numeric GENERATED ALWAYS AS (unit_price * 2) STORED);
ALTER TABLE orders DROP gone;
CREATE FUNCTION taken() RETURNS SETOF orders LANGUAGE sql AS 'DELETE FROM orders RETURNING *';

-- A table's options, from a file, a program and the client
SELECT put('german.csv', E'Export\nDay;Unit Price;Name\n31.01.2024;1.234,50;Käse\n01.02.2024;2,00;\n');
CALL shell('gzip -k german.csv && cp german.csv "g*.csv"');
COPY orders (name, unit_price, day) FROM 'sf_test/german.csv.gz'
	(FORMAT csv, HEADER 'names', decimal_separator ',', thousands_separator '.', date_format 'DD.MM.YYYY');
COPY orders (day) FROM PROGRAM 'cat sf_test/german.csv'
	(FORMAT csv, DELIMITER ';', skip 1, HEADER, date_format 'DD.MM.YYYY', ignore_extra_fields);
\copy orders (id, name) FROM PROGRAM 'echo ''{"name": "json", "id": 70}'' | gzip' (FORMAT 'json')
\copy orders (name, day) FROM PROGRAM 'printf "a,-\n,?\n"' (FORMAT csv, null_values ('-', '?'), FORCE_NOT_NULL (name))
\copy orders (name, day) FROM PROGRAM 'printf "x\t2024-01-01\ny\t2025-01-01\n\\\\.\nrest\n"' (trim) WHERE day > '2024-06-01'
\copy orders (name) FROM PROGRAM 'echo never' (trim) WHERE false
SELECT *, name IS NULL AS is_null FROM taken();
\copy orders (unit_price) FROM PROGRAM 'printf "1\nx\n3\n"' (trim)
\copy orders (unit_price) FROM PROGRAM 'printf "1\nx\n3\n"' (trim, ON_ERROR ignore)
COPY orders (name) FROM PROGRAM 'echo a; exit 3' (trim);
SELECT unit_price FROM taken();

-- The client's encoding holds unless the bytes show another
SET client_encoding = LATIN2;
\copy orders (name) FROM PROGRAM 'printf "\261\n"' (trim)
\copy orders (name) FROM PROGRAM 'printf "name\n\346\n"' (FORMAT auto)
\copy orders (name) FROM PROGRAM 'printf "name\n\303\251\n"' (FORMAT auto)
\copy orders (name) FROM PROGRAM 'printf "\377\376z\0\n\0"' (trim)
RESET client_encoding;
SELECT name FROM taken();

-- FORMAT auto
ALTER TABLE orders ALTER id RESTART;
COPY orders FROM 'sf_test/german.csv.gz' (FORMAT auto);
COPY orders FROM 'sf_test/g*.csv' (FORMAT auto) WHERE name IS NOT NULL;
\copy orders (name, day, unit_price) FROM PROGRAM 'printf "name\tremark\tday\tunit-price\r\n007\tx\t12/31/2024\t1.50\r\n" | iconv -t UTF-16 | gzip' (FORMAT auto)
\copy orders FROM PROGRAM 'printf "50|no header|1.5|2024-05-06\n51|b|2|2024-05-07\n"' (FORMAT auto)
\copy orders (name, day) FROM PROGRAM 'printf "Was,Wann\nby position,2024-01-01\n"' (FORMAT auto, HEADER)
\copy orders FROM PROGRAM 'echo ''[{"Name": "json", "unitPrice": 3}]''' (FORMAT auto)
\copy orders FROM PROGRAM 'true' (FORMAT auto)
SELECT * FROM taken();
CREATE TABLE fees (id int, fee money);
\copy fees FROM PROGRAM 'printf "id;fee\n1;2,50\n"' (FORMAT auto)
SELECT fee::numeric FROM fees;
CREATE TABLE words (one text, two text);
\copy words FROM PROGRAM 'printf "two,one\nsix,ten\ntwo,six\n"' (FORMAT auto)
TABLE words;
\copy orders FROM PROGRAM 'printf "name,preis\na,1\n"' (FORMAT auto)
\copy orders (name, day) FROM PROGRAM 'printf "name\na\n"' (FORMAT auto)
\copy orders FROM PROGRAM 'printf "1,2\n3,4\n"' (FORMAT auto)
\copy words FROM PROGRAM 'printf "two,one\na,b\n"' (FORMAT auto, HEADER match)
\copy orders (name, unit_price) FROM PROGRAM 'printf "name;unit_price\na;1,5\nb;dear\n"' (FORMAT auto)

-- FORMAT auto stores no row that the input does not have
CREATE TABLE stock (id serial, item text, quantity int DEFAULT 0, weight float8, price numeric, day date);
\copy stock (item, quantity) FROM PROGRAM 'printf "item,qty\na,5\n"' (FORMAT auto)
\copy stock FROM PROGRAM 'printf "item,qty,weight,price,day\na,5,1,2,2024-01-01\n"' (FORMAT auto)
\copy stock FROM PROGRAM 'printf "quantity,price,item\n1,10.5,a\n2,20.5,b\n3,3"' (FORMAT auto)
\copy stock FROM PROGRAM 'printf "quantity,item\n1,\"a\"\n2,\"b\"\n3,\"c"' (FORMAT auto)
\copy cut FROM PROGRAM 'seq 50000 | sed "s/.*/&,&,&/"; printf 1,2' (FORMAT auto, CREATE_TABLE)
\copy stock FROM PROGRAM 'printf "quantity,price,item\n1,10.5,padded\n3,3"' (FORMAT auto, null_padding 1)
\copy stock FROM PROGRAM 'printf "quantity,price,item\n4,4\n5,5,unended"' (FORMAT auto)
\copy stock FROM PROGRAM 'printf "quantity;weight;price\n6;1,5;2,5\nNaN;NaN;NaN\n7;N/A;N/A\n"' (FORMAT auto)
SET datestyle = DMY;
\copy stock FROM PROGRAM 'printf "item,day\nFebruary,01/02/2024\n"' (FORMAT auto)
SET datestyle = MDY;
\copy stock FROM PROGRAM 'printf "item,day\nJanuary,01/02/2024\n"' (FORMAT auto)
TABLE stock;
CREATE TABLE no_columns ();
\copy no_columns FROM PROGRAM 'printf "a,b\n1,2\n"' (FORMAT auto)

-- CREATE_TABLE sees all rows first, and leaves no table if it fails
COPY made FROM 'sf_test/german.csv.gz' (FORMAT auto, CREATE_TABLE true);
SELECT *, pg_typeof(day), pg_typeof(unit_price) FROM made;
\copy "La""te" FROM PROGRAM '(echo "a,select"; seq 60000 | sed "s/.*/&,&/"; echo odd,1.5) | gzip' (FORMAT auto, CREATE_TABLE)
SELECT count(*), max(a), pg_typeof(max("select")) FROM "La""te";
\copy pg_temp.typed FROM PROGRAM 'printf "a,b\n1,2\n3,4\n"' (CREATE_TABLE, types '{"a": "text"}') WHERE b > 2
SELECT a, pg_typeof(a) FROM typed;
\copy failed FROM PROGRAM 'printf "a,b\n1,0\n"' (FORMAT auto, CREATE_TABLE) WHERE a / b > 0
SELECT to_regclass('failed');

-- Rules are ignored; triggers, partitions and constraints apply
CREATE TABLE parted (a int PRIMARY KEY, b text DEFAULT 'default') PARTITION BY RANGE (a);
CREATE TABLE low PARTITION OF parted FOR VALUES FROM (0) TO (10);
CREATE TABLE high PARTITION OF parted FOR VALUES FROM (10) TO (20);
CREATE RULE nothing AS ON INSERT TO parted DO INSTEAD NOTHING;
CREATE FUNCTION mark() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.b = NEW.b || '!'; RETURN NEW; END $$;
CREATE TRIGGER mark BEFORE INSERT ON high FOR EACH ROW EXECUTE FUNCTION mark();
\copy parted (a) FROM PROGRAM 'seq 9 11' (trim)
\copy parted FROM PROGRAM 'printf "1,D\n12,x\n2,y\n"' (FORMAT csv, trim, DEFAULT 'D')
\copy parted (a) FROM PROGRAM 'seq 7 9' (trim)
SELECT tableoid::regclass, * FROM parted ORDER BY a;

-- What is refused
SELECT statement, outcome('COPY ' || statement) FROM unnest(ARRAY[
	$$orders FROM 'sf_test/germa?.csv' (FORMAT auto)$$,
	$$orders FROM 'sf_test' (FORMAT auto)$$,
	$$orders FROM 'x' (filename 'y')$$,
	$$orders FROM 'x' (FORMAT auto, program 'y')$$,
	$$orders FROM 'x' (trim, trim)$$,
	$$orders FROM 'x' (trim, FREEZE)$$,
	$$orders FROM 'x' (trim, nonsense)$$,
	$$orders FROM 'x' (nonsense)$$,
	$$orders FROM 'x' (DELIMITER '||')$$,
	$$orders FROM 'x' (FORMAT auto, all_text)$$,
	$$orders FROM 'x' (FORMAT auto, CREATE_TABLE)$$,
	$$fresh (a) FROM 'x' (FORMAT auto, CREATE_TABLE)$$,
	$$orders FROM 'x' (trim) WHERE twice > 0$$,
	$$orders (name) FROM '/dev/null' (trim) WHERE id > 0$$,
	$$orders TO 'x' (byte_order_mark)$$,
	$$(DELETE FROM orders) TO PROGRAM 'cat' (byte_order_mark)$$]) statement;
BEGIN READ ONLY;
SELECT outcome($$COPY orders FROM 'x' (trim)$$), outcome($$COPY fresh FROM 'x' (CREATE_TABLE)$$);
ROLLBACK;
BEGIN;
SET LOCAL client_min_messages = warning;
DROP EXTENSION simd_fdw CASCADE;
COPY orders FROM 'x' (FORMAT auto);
ROLLBACK;

-- From the client, INSERT or CREATE is all that it takes
CREATE ROLE regress_copier;
GRANT USAGE ON SCHEMA copy_options TO regress_copier;
GRANT INSERT (one), SELECT (one) ON words TO regress_copier;
SET ROLE regress_copier;
\copy words (one) FROM PROGRAM 'printf "one\nmine\n"' (FORMAT auto)
\copy words FROM PROGRAM 'true' (FORMAT auto)
\copy own FROM PROGRAM 'true' (FORMAT auto, CREATE_TABLE)
COPY words (one) FROM 'sf_test/german.csv' (FORMAT auto);
COPY words (one) TO PROGRAM 'cat' (escape_formulas);
COPY words TO STDOUT (escape_formulas);
RESET ROLE;
GRANT CREATE ON SCHEMA copy_options TO regress_copier;
ALTER TABLE words ENABLE ROW LEVEL SECURITY;
CREATE POLICY mine ON words USING (one = 'mine');
SET ROLE regress_copier;
\copy own FROM PROGRAM 'printf "a,b\n1,2\n"' (FORMAT auto, CREATE_TABLE)
\copy words (one) FROM PROGRAM 'true' (trim)
COPY words (one) TO STDOUT (escape_formulas);
RESET ROLE;

-- An export's options
COPY (SELECT '=1+1' AS f, -2 AS n) TO STDOUT (FORMAT csv, HEADER, escape_formulas, FORCE_QUOTE (n));
COPY parted (b) TO STDOUT (FORMAT csv, escape_formulas, FORCE_QUOTE *);
SELECT current_setting('data_directory') || '/sf_test/made.csv.gz' AS path \gset
COPY made TO :'path' (byte_order_mark);
CALL shell('gunzip made.csv.gz');
SELECT pg_read_binary_file('sf_test/made.csv') =
	convert_to(E'\uFEFFday,unit_price,name\n2024-01-31,1234.50,Käse\n2024-02-01,2.00,\n', 'UTF8');
COPY made TO PROGRAM 'cat >sf_test/made.bin' (FORMAT binary, escape_formulas false);
COPY made FROM 'sf_test/made.bin' (FORMAT binary);
SELECT count(*), count(DISTINCT made) FROM made;

SET client_min_messages = warning;
DROP SCHEMA copy_options CASCADE;
DROP ROLE regress_copier;
