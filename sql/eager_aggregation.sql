-- From PostgreSQL 19 on, the planner may group one side of a join before it joins. Such a side has
-- partial states for columns, so our join and aggregate must leave it alone. Every version must
-- give the rows that the same query gives on tables.
CREATE TABLE sale_rows AS
	SELECT i AS id, nullif(i % 12, 0) AS shop, i % 5 AS item, (i % 97)::numeric / 4 AS price
	FROM generate_series(1, 6000) i;
CREATE TABLE shop_rows AS SELECT i % 10 AS shop, 'town ' || i % 3 AS town FROM generate_series(1, 14) i;
SELECT put('eager_sales.csv', string_agg(format(E'%s,%s,%s,%s\n', id, shop, item, price), '')) FROM sale_rows;
SELECT put('eager_shops.csv', string_agg(format(E'%s,%s\n', shop, town), '')) FROM shop_rows;
CREATE FOREIGN TABLE sale_file (id int, shop int, item int, price numeric)
	SERVER simd_files OPTIONS (filename 'sf_test/eager_sales.csv', format 'csv');
CREATE FOREIGN TABLE shop_file (shop int, town text)
	SERVER simd_files OPTIONS (filename 'sf_test/eager_shops.csv', format 'csv');
ANALYZE sale_rows, shop_rows, sale_file, shop_file;

-- %1$s stands for the sales, and %2$s for the shops.
CREATE TABLE grouped_joins (name text, query text);
INSERT INTO grouped_joins VALUES
	('inner', 'SELECT town, sum(price), avg(id), count(id) FROM %1$s a JOIN %2$s b USING (shop) GROUP BY town'),
	('left', 'SELECT town, sum(price), min(id) FROM %1$s a LEFT JOIN %2$s b USING (shop) GROUP BY town'),
	('right', 'SELECT town, sum(price), count(id) FROM %1$s a RIGHT JOIN %2$s b USING (shop) GROUP BY town'),
	('semi', 'SELECT shop, avg(price) FROM %1$s a WHERE shop IN (SELECT shop FROM %2$s) GROUP BY shop'),
	('three', 'SELECT b.town, c.town, avg(price) FROM %1$s a JOIN %2$s b USING (shop)
		JOIN %2$s c ON c.shop = item GROUP BY 1, 2 HAVING sum(id) > 0');

CREATE FUNCTION sorted_rows(query text, sales text, shops text, OUT result text) LANGUAGE plpgsql AS $$
BEGIN
	EXECUTE format('SELECT array_agg(q::text ORDER BY q::text) FROM (%s) q', format(query, sales, shops))
		INTO result;
END $$;
CREATE VIEW agreement AS
	SELECT name, bool_and(sorted_rows(query, sales, shops) = sorted_rows(query, 'sale_rows', 'shop_rows')) AS agrees
	FROM grouped_joins,
		(VALUES ('sale_file', 'shop_file'), ('sale_file', 'shop_rows'), ('sale_rows', 'shop_file')) v (sales, shops)
	GROUP BY name ORDER BY name;

SET max_parallel_workers_per_gather = 0;
TABLE agreement;

-- Without our aggregate, the grouped side wins, although our join is still on offer.
SET simd_fdw.enable_aggregate_pushdown = off;
TABLE agreement;
SELECT (explained(format(query, 'sale_file', 'shop_file'), 'Partial Mode') = 'Finalize')
	= (current_setting('enable_eager_aggregate', true) IS NOT NULL) AS is_eager_where_possible
FROM grouped_joins WHERE name = 'inner';
RESET simd_fdw.enable_aggregate_pushdown;

SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SELECT name, sorted_rows(query, 'sale_file', 'shop_file') = sorted_rows(query, 'sale_rows', 'shop_rows') AS agrees
FROM grouped_joins;

DROP VIEW agreement;
DROP FUNCTION sorted_rows;
DROP FOREIGN TABLE sale_file, shop_file;
DROP TABLE sale_rows, shop_rows, grouped_joins;
