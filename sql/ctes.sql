-- Subqueries and materialized CTEs over files, as sources of batches.
SET jit = off;
SET simd_fdw.kernel = generic;
SET max_parallel_workers_per_gather = 0;
CREATE SCHEMA cte_files;
CREATE SCHEMA cte_tables;
CREATE TABLE cte_tables.sales AS
	SELECT i AS id, nullif(i % 37, 5) AS k, 'name number ' || i % 11 AS name,
		CASE i WHEN 77 THEN 'NaN' ELSE round(i % 101 / 4.0, i % 3) END AS price
	FROM generate_series(1, 3000) i;
COPY cte_tables.sales TO PROGRAM 'cat > sf_test/cte_sales' (FORMAT csv);
CREATE FOREIGN TABLE cte_files.sales (id int, k int, name text, price numeric)
	SERVER simd_files OPTIONS (filename 'sf_test/cte_sales', format 'csv');

-- Runs a query on the table and on the file, and shows a line of the latter's EXPLAIN.
CREATE FUNCTION cte_files.compare(query text, key text, OUT rows int, OUT same bool, OUT line text)
	LANGUAGE plpgsql SET search_path = cte_tables, public AS $$
DECLARE
	digest text := format('SELECT count(*), sum(hashtext(q::text)) FROM (%s) q', query);
	expected record;
	found record;
BEGIN
	EXECUTE digest INTO expected;
	SET LOCAL search_path = cte_files, public;
	EXECUTE digest INTO found;
	SELECT expected.count, found = expected, explained(query, key) INTO rows, same, line;
END $$;
SET search_path = cte_files, public;

-- Conditions on a subquery are tested on its batches, so the join above is ours too.
EXPLAIN (COSTS false)
	SELECT count(*) FROM (SELECT id, k FROM sales OFFSET 0) a
	JOIN (SELECT k, 2 * id AS twice FROM sales OFFSET 0) b USING (k) WHERE a.id < 9 AND twice > 7; -- gated
SELECT c.* FROM unnest(ARRAY[
	'SELECT a.id, twice FROM (SELECT id, k FROM sales OFFSET 0) a
		JOIN (SELECT k, 2 * id AS twice FROM sales OFFSET 0) b USING (k) WHERE a.id < 9 AND twice > 7',
	'SELECT a.id, (SELECT count(*) FROM (SELECT * FROM sales OFFSET 0) b JOIN sales c USING (id)
		WHERE b.k = a.k AND initcap(b.name) LIKE ''%1'') FROM sales a WHERE id < 9']) query,
	compare(query, 'Pushed Join') c;

-- Scans share the batches, unless one of them is the server's.
CREATE TEMP TABLE cte_queries (n serial, query text);
INSERT INTO cte_queries (query) VALUES
	('SELECT a.*, b.price AS p FROM c a JOIN c b ON b.id = a.id + 1 WHERE a.k < 9'),
	('SELECT count(*) FROM c UNION ALL SELECT count(*) FROM c WHERE k = 3'),
	('SELECT a.id, b::text FROM c a JOIN c b USING (id)'),
	('(SELECT id FROM c LIMIT 3) UNION ALL (SELECT id FROM c LIMIT 2500) UNION ALL SELECT id FROM c'),
	('SELECT id FROM c a WHERE k < 3 AND price > (SELECT avg(price) FROM c b WHERE b.k = a.k)'),
	('SELECT id, (SELECT name FROM c b WHERE b.id = a.id * 2 AND b.k > 3) FROM c a WHERE id % 9 = 0'),
	('SELECT id, (SELECT id FROM c b WHERE initcap(b.name) = initcap(a.name) LIMIT 1) FROM c a WHERE id < 50'),
	('SELECT * FROM (WITH RECURSIVE r AS (SELECT id FROM c WHERE id = 1 UNION ALL
		SELECT c.id FROM r JOIN c ON c.id IN (2 * r.id) ) TABLE r) r'),
	('SELECT id, (WITH d AS MATERIALIZED (SELECT * FROM sales s WHERE s.k = c.k)
		SELECT sum((SELECT max(e.id) FROM d e WHERE e.name = d.name)) FROM d) FROM c WHERE id < 9');
CREATE TEMP VIEW cte_results AS
	SELECT n, c.* FROM cte_queries,
		compare('WITH c AS MATERIALIZED (SELECT * FROM sales) ' || query, 'CTE Storage') c;
TABLE cte_results; -- gated column 4
SET work_mem = '64kB';
TABLE cte_results; -- gated column 4
RESET work_mem;
SET simd_fdw.enable_cte_pushdown = off;
SELECT * FROM cte_results WHERE n < 3;
RESET simd_fdw.enable_cte_pushdown;

-- A correlated subquery finds its rows by key, and an aggregate is computed once for each key.
SELECT key, c.* FROM unnest(ARRAY['Cache Keys', 'Cached Rescans', 'Cache Hits', 'Cache Misses']) key,
	compare('WITH c AS (SELECT * FROM sales)
		SELECT id FROM c a WHERE id < 400 AND price > (SELECT avg(price) FROM c b WHERE b.k = a.k)', key) c; -- gated column 4
SELECT condition, c.* FROM unnest(ARRAY['true', 'random() < 2', 'b.id > (SELECT -random() WHERE b.id > 0)']) condition,
	compare(format('SELECT (SELECT count(*) FROM sales b WHERE b.k = a.k AND %s) FROM sales a WHERE id < 80',
		condition), 'Cache Hits') c; -- gated column 4

-- So it does in the result of a window or a grouping, unless that may differ from run to run.
CREATE TEMP VIEW lookups AS SELECT n, c.* FROM unnest(ARRAY[
	'place FROM (SELECT id, rank() OVER (ORDER BY price) AS place FROM sales) w WHERE w.id = a.id * 7',
	'name FROM (SELECT name, lag(id) OVER (ORDER BY -id) AS n FROM sales) w WHERE w.n = a.id',
	'sum(id) FROM (SELECT id, min(id) OVER (PARTITION BY k) AS n FROM sales) w WHERE a.k = n',
	'max(all_k) FROM (SELECT price, string_agg(k::text, name) OVER (ORDER BY id ROWS 1 PRECEDING) AS all_k
		FROM sales) w WHERE w.price = a.price',
	'id FROM (SELECT * FROM sales ORDER BY id DESC LIMIT 2000) w WHERE w.k = a.k LIMIT 1',
	'sum(part) FROM (SELECT id / 3 AS part, max(k) AS top FROM sales GROUP BY 1) g WHERE top = a.k',
	'count(*) FROM (SELECT FROM sales GROUP BY ROLLUP (k, name) HAVING count(*) = a.id) g',
	'sum(r) FROM (SELECT rank(a.id * 50) WITHIN GROUP (ORDER BY id) AS r FROM sales GROUP BY k HAVING min(id) = a.k) g',
	'sum(r) FROM (SELECT k, rank(a.id * 50) WITHIN GROUP (ORDER BY id) AS r FROM sales GROUP BY k OFFSET 0) g WHERE g.k = a.k',
	'sum(l) FROM (SELECT k, lag(id, 200, a.id) OVER (ORDER BY id) AS l FROM sales) w WHERE w.k = a.k',
	'sum(id) FROM (SELECT * FROM sales ORDER BY id LIMIT a.id * 9) w WHERE w.k = a.k',
	'sum(id) FROM (SELECT id, rank() OVER (ORDER BY id) AS n FROM sales) w WHERE n = a.id',
	'sum(n) FROM (SELECT k, row_number() OVER () AS n FROM (SELECT k FROM sales ORDER BY id) s) w
		WHERE w.k = a.k AND n <= a.id',
	'sum(n) FROM (SELECT k, rank() OVER (ORDER BY id) AS n FROM sales WHERE id > a.id) w WHERE w.k = a.k',
	'count(*) FROM (SELECT k FROM sales WHERE random() < 2 OFFSET 0) w WHERE w.k = a.k'
	]) WITH ORDINALITY q (query, n),
	compare(format('SELECT id, (SELECT %s) FROM sales a WHERE id < 45', query), 'Cache Keys') c;
SELECT n, rows, same, line IS NOT DISTINCT FROM '1' AS by_key FROM lookups; -- gated column 4
SET work_mem = '64kB';
SELECT bool_and(same) FROM (TABLE lookups LIMIT 7) l;
RESET work_mem;

-- Equal parameters that look different have results of their own.
SELECT (SELECT v::text || count(*) FROM sales WHERE price = v) FROM unnest('{1, 1.0, 1.00, 1}'::numeric[]) v;

-- A scan within a CTE tells why a step above that was left to the server.
SELECT c.* FROM unnest(ARRAY[
	'WITH c AS MATERIALIZED (TABLE sales) SELECT count(random()) FROM c',
	'WITH c AS MATERIALIZED (SELECT * FROM sales WHERE ascii(name) > 0), d AS MATERIALIZED (TABLE c)
		SELECT count(random()) FROM d']) query,
	compare(query, 'Not Pushed') c; -- gated column 3

-- A wrong estimate does not lead to a loop over all pairs.
SELECT line FROM compare('WITH c AS (SELECT * FROM sales) SELECT a.id FROM c a JOIN c b USING (id)
	WHERE a.k % 1 = 0 AND a.id % 1 = 0 AND b.k % 1 = 0 AND b.id % 1 = 0', 'Pushed Join'); -- gated

-- Nothing is computed for rows that no scan comes to.
WITH c AS MATERIALIZED (SELECT 10 / (id - 4) AS x FROM sales) SELECT x FROM c LIMIT 3;
WITH c AS MATERIALIZED (SELECT 10 / (id - 4) AS x FROM sales) SELECT x FROM c LIMIT 4;

-- Cursors may be open together, and go backwards.
BEGIN;
DECLARE one SCROLL CURSOR FOR WITH c AS MATERIALIZED (SELECT id FROM sales) SELECT id FROM c WHERE id % 7 = 0;
DECLARE other CURSOR FOR WITH c AS (SELECT id FROM sales) SELECT id FROM c UNION ALL SELECT -id FROM c;
FETCH ABSOLUTE 400 FROM one;
FETCH ABSOLUTE 3002 FROM other;
FETCH BACKWARD 2 FROM one;
COMMIT;

-- A CTE of tables alone is left as it is.
EXPLAIN (COSTS false) WITH c AS MATERIALIZED (SELECT id FROM cte_tables.sales) SELECT id FROM c;

RESET search_path;
SET client_min_messages = warning;
DROP SCHEMA cte_files, cte_tables CASCADE;
