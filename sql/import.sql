-- IMPORT FOREIGN SCHEMA.
CREATE SCHEMA import_all;
CREATE SCHEMA import_some;
\pset format unaligned
\pset tuples_only on
\set SHOW_CONTEXT never

COPY (SELECT WHERE false) TO PROGRAM 'mkdir -p sf_test/import/folder.csv';
SELECT put('import/Sales 2024.csv', E'id;price\n1;2,50\n'), put('import/sales-2024.tsv', E'id\tn\n2\t3\n'),
	put('import/it''s [x].TXT', E'id,n\n4,5\n'), put('import/empty.csv', ''),
	put('import/.hidden.csv', 'a'), put('import/_SUCCESS', ''), put('import/README.md', 'Text'),
	put_bytes('import/book.xlsx', '\x504b0304'::bytea || '[Content_Types].xml'),
	put_bytes('import/disguised.csv', '\x504152311500');
COPY (SELECT 6 AS id, 7 AS n) TO PROGRAM 'gzip > sf_test/import/packed.csv.gz' (FORMAT csv, HEADER);
COPY (SELECT WHERE false) TO PROGRAM 'gzip > sf_test/import/nothing.csv.gz';
SELECT put('import/blank.csv', E'\uFEFF\r\n \n');

CREATE VIEW import_all.tables AS
SELECT foreign_table_schema::text AS schema, string_agg(foreign_table_name, ' ' ORDER BY foreign_table_name)
FROM information_schema.foreign_tables WHERE foreign_table_schema LIKE 'import%' GROUP BY 1 ORDER BY 1;

IMPORT FOREIGN SCHEMA "sf_test/import" FROM SERVER simd_files INTO import_all;
TABLE import_all.sales_2024;
TABLE import_all.sales_2024_2;
TABLE import_all.it_s_x;
TABLE import_all.packed;

-- A table's name does not depend on which others are imported. Options go to every table.
IMPORT FOREIGN SCHEMA ignored LIMIT TO (sales_2024_2, absent) FROM SERVER simd_files INTO import_some
	OPTIONS (directory 'sf_test/import/', header 'false', sample_rows '10');
TABLE import_some.sales_2024_2;

-- One bad file stops the import, until it is left out.
SELECT put('import/bad.csv', E'id,n\n1,2\n3,4\n5,6,7\n');
SET client_min_messages = warning;
\set VERBOSITY terse
IMPORT FOREIGN SCHEMA "sf_test/import" EXCEPT (sales_2024_2) FROM SERVER simd_files INTO import_some;
\set VERBOSITY default
IMPORT FOREIGN SCHEMA "sf_test/import" EXCEPT (bad, sales_2024_2, packed) FROM SERVER simd_files INTO import_some;
TABLE import_all.tables;

IMPORT FOREIGN SCHEMA "sf_test/none" FROM SERVER simd_files INTO import_some;
IMPORT FOREIGN SCHEMA "sf_test/import" FROM SERVER simd_files INTO import_some OPTIONS (program 'true');

-- A folder of partitions is one table, whether it is the imported folder or lies in it.
CALL shell('mkdir -p "lake/rides [x]/year=2023" "lake/rides [x]/year=2024/day=1" lake/other');
SELECT put('lake/rides [x]/year=2023/a.csv', E'a,b\n1,2\n'), put('lake/rides [x]/year=2023/_SUCCESS', ''),
	put('lake/rides [x]/year=2024/day=1/b.txt', E'a,b\n3,4\n'), put('lake/other/c.csv', E'a\n1\n');
RESET client_min_messages;
IMPORT FOREIGN SCHEMA "sf_test/lake" FROM SERVER simd_files INTO import_some
	OPTIONS (types '{"b": "text", "absent": "int"}');
SELECT *, pg_typeof(b) FROM import_some.rides_x;
IMPORT FOREIGN SCHEMA "sf_test/lake/rides [x]" FROM SERVER simd_files INTO import_all;
TABLE import_all.rides_x;
SET client_min_messages = warning;

-- The right is checked before the folder is.
CREATE ROLE regress_sf_import;
GRANT ALL ON SCHEMA import_some TO regress_sf_import;
GRANT USAGE ON FOREIGN SERVER simd_files TO regress_sf_import;
SET ROLE regress_sf_import;
IMPORT FOREIGN SCHEMA "sf_test/none" FROM SERVER simd_files INTO import_some;
RESET ROLE;

DROP SCHEMA import_all, import_some CASCADE;
DROP OWNED BY regress_sf_import;
DROP ROLE regress_sf_import;
