-- Numerics with as many decimals as the first of their batch take a shorter loop.
CREATE SCHEMA same_scale;
SET search_path = same_scale, public;
SELECT put('same_scale.csv', string_agg(format(E'%s.25,%1$s.25,%1$s,%1$s.%2$s,%1$s.%3$s\n', i,
	CASE WHEN i % 10 = 0 THEN '5' ELSE '25' END, repeat('5', 1 + i % 4)), '' ORDER BY i))
FROM generate_series(1, 3000) i;
CREATE FOREIGN TABLE t (fixed numeric(9,2), bare numeric, whole numeric, nearly numeric, mixed numeric)
	SERVER simd_files OPTIONS (filename 'sf_test/same_scale.csv', format 'csv');

-- Only a kernel that cannot parse several fields at once needs that loop for values that are added.
SET simd_fdw.kernel = generic;

-- Values that are returned and values that are added up each have such a loop. A batch of mixed
-- scales switches it off for the next ones.
SELECT name, returned, added FROM unnest('{fixed,bare,whole,nearly}'::text[]) name,
	explained(format('SELECT %I FROM t', name), 'Same-Scale Numerics') returned,
	explained(format('SELECT sum(%I) FROM t', name), 'Same-Scale Numerics') added;
SELECT explained('SELECT sum(mixed) FROM t', 'Same-Scale Numerics')::int < 3000 / 4 AS gave_up;
SELECT sum(fixed), sum(bare), sum(whole), sum(nearly), sum(mixed) FROM t;

SET client_min_messages = warning;
DROP SCHEMA same_scale CASCADE;
