-- The widest table, long fields, and max_record_size.
CREATE SCHEMA limits;
SET search_path = limits, public;

SELECT put('1600.csv', repeat(string_agg(i::text, ',' ORDER BY i) || E'\n', 50)) FROM generate_series(1, 1600) i;
DO $$ BEGIN
	EXECUTE (SELECT format($f$CREATE FOREIGN TABLE widest (%s) SERVER simd_files OPTIONS (filename 'sf_test/1600.csv', format 'csv')$f$,
		string_agg('c' || i || ' smallint', ',' ORDER BY i)) FROM generate_series(1, 1600) i);
END $$;
SELECT count(*), sum(c1), sum(c1600), count(DISTINCT widest::text), max(length(widest::text)) FROM widest;

CALL shell($${ printf '1,a\n2,"'; yes 'ab""cdefgh' | head -n 5000000; printf '"\n3,c\n'; } > long.csv$$);
CREATE FOREIGN TABLE long (n int, t text, line int OPTIONS (metadata 'line_number')) SERVER simd_files OPTIONS (filename 'sf_test/long.csv', format 'csv');
SELECT n, octet_length(t), substr(t, 1, 9), line FROM long;
ALTER FOREIGN TABLE long OPTIONS (max_record_size '1MB');
SELECT n FROM long LIMIT 1;
SELECT outcome('SELECT count(*) FROM long');
CALL shell('rm long.csv');

-- The limit is exact, whatever the chunk size.
SELECT put('hundred.txt', E'a\n' || repeat('b', 100) || E'\nc\n' || repeat('d', 101) || E'\n');
CREATE FOREIGN TABLE hundred (t text) SERVER simd_files OPTIONS (filename 'sf_test/hundred.txt', max_record_size '100');
SELECT size, set_config('simd_fdw.chunk_size', size, true) IS NOT NULL AS set,
	outcome('TABLE hundred LIMIT 3') AS three, outcome('TABLE hundred') AS four
FROM unnest('{64,100,101,1MB}'::text[]) size;

SET client_min_messages = warning;
DROP SCHEMA limits CASCADE;
