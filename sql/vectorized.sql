-- Most kernels parse four fields at once, and all find four fields of adjacent rows at once.
CREATE SCHEMA vectorized;
SET search_path = vectorized, public;
SET DateStyle = ISO;
CREATE TABLE heap AS
	SELECT i, (i * 7 - 10000)::smallint AS small, nullif(i % 9, 0) * -1000000007::bigint AS sparse,
		trim_scale(round(i * -0.37 + 500, 2)) AS fixed, trim_scale(round(i * 0.125, 3)) AS bare,
		(i - 1500) / 8::float8 AS real, date '1999-01-01' + i AS day,
		timestamp '1999-12-01' + i * interval '1 hour 7 seconds' AS moment
	FROM generate_series(1, 3000) i;
SELECT put('vectorized.csv', string_agg(btrim(heap::text, '()') || E'\n', '' ORDER BY i)) FROM heap;
CREATE FOREIGN TABLE t (i int, small smallint, sparse bigint, fixed numeric(9,2), bare numeric,
	real float8, day date, moment timestamp)
	SERVER simd_files OPTIONS (filename 'sf_test/vectorized.csv', format 'csv');

-- The rows are the same with every kernel, and whether or not a condition leaves gaps among them.
\set check 'SELECT count(*) FROM ((TABLE t EXCEPT TABLE heap) UNION ALL (TABLE heap EXCEPT TABLE t)) s'
\set sums 'SELECT sum(small), sum(sparse), sum(fixed), sum(bare), sum(real), max(day), max(moment) FROM'
:check;
:sums heap WHERE i % 3 > 0;
:sums t WHERE i % 3 > 0;
SET simd_fdw.kernel = generic;
:check;
:sums t WHERE i % 3 > 0;
RESET simd_fdw.kernel;

-- Up to three rows at the end of each batch, and leap days, are taken one at a time.
SELECT name, explained(query, 'Strided Fields')::int > 2900 AS strided,
	coalesce(explained(query, 'Vectorized Fields')::int, 0) > 2600
		OR explained(query, 'Kernel') NOT LIKE '%avx%' AS vectorized
FROM unnest('{small,sparse,fixed,bare,real,day,moment}'::text[]) name,
	format('SELECT max(%I) FROM t', name) query; -- gated column 3

-- So are numbers with the affixes that are usual in their column.
SELECT put('money.csv', string_agg(format(E'"%s","%s",%s%%\n', to_char(fixed * 1000, 'FM9,999,990.00" $"PR'),
	to_char(small * (i % 3 - 1), 'FM99,990MI'), bare), '' ORDER BY i)) FROM heap;
CALL shell('tr "<>" "()" < money.csv > money2.csv');
CREATE FOREIGN TABLE spelled (amount numeric(12,2), small smallint, share float8) SERVER simd_files
	OPTIONS (filename 'sf_test/money2.csv', format 'csv', currency '$', thousands_separator ',',
		negative_parentheses 'true', trailing_minus 'true', percent 'fraction');
SELECT sum(fixed * 1000), sum(small * (i % 3 - 1)), sum((bare / 100)::float8) FROM heap;
SELECT sum(amount), sum(small), sum(share) FROM spelled;
SELECT name, coalesce(explained(query, 'Vectorized Fields')::int, 0) > 1500
	OR explained(query, 'Kernel') NOT LIKE '%avx%' AS vectorized
FROM unnest('{amount,small,share}'::text[]) name, format('SELECT max(%I) FROM spelled', name) query; -- gated column 2

-- A column whose values are too long for that is soon left to the parser of single fields.
SELECT put('hashes.csv', string_agg((CASE WHEN i > 1100 THEN i ELSE 1e17::bigint + i END) || E'\n', '' ORDER BY i))
FROM generate_series(1, 3000) i;
CREATE FOREIGN TABLE hashes (h bigint) SERVER simd_files OPTIONS (filename 'sf_test/hashes.csv', format 'csv');
SELECT sum(h), explained('SELECT sum(h) FROM hashes', 'Vectorized Fields') AS vectorized FROM hashes;

SET client_min_messages = warning;
DROP SCHEMA vectorized CASCADE;
