-- Batched rows are stored byte for byte as the server stores them, in tables of random shapes.
-- All of this is gated.
SET client_min_messages = warning;
CREATE SCHEMA batch_tuples;
SET search_path = batch_tuples, public;
CREATE EXTENSION pageinspect;

SELECT put('batch_tuples.csv', string_agg(i || E'\n', '')) FROM generate_series(0, 299) i;
CREATE FOREIGN TABLE f (n int) SERVER simd_files OPTIONS (filename 'sf_test/batch_tuples.csv');

-- Values from a table come with short headers, or compressed.
CREATE TABLE stored AS SELECT n, repeat('s', CASE WHEN n % 50 = 0 THEN 5000 ELSE n END) AS s FROM f;

-- Every length, alignment and storage. Texts cross the limit of the one-byte header.
CREATE TABLE kinds (type text, value text);
INSERT INTO kinds VALUES
	('bool', 'n % 2 = 0'), ('int2', '-n'), ('int4', 'n * -70001'), ('int8', 'n * -5000000001'),
	('float4', 'n / 7.0'), ('float8', 'n / 7.0'), ('numeric', 'n / 7.0'),
	('uuid', 'md5(n::text)::uuid'), ('name', 'n::text'), ('interval', 'n * interval ''25 hours'''),
	('tid', 'format(''(%s,1)'', n)::tid'), ('macaddr', '(100000000000 + n)::text::macaddr'),
	('text', 'left(repeat(md5(n::text), 5), n % 140)'), ('text', 'left(md5(n::text), n % 20)'),
	('text', 's'), ('float8[]', 'array_fill(n, ARRAY[n % 16])'),
	('int2vector', 'n::text::int2vector'), ('tsquery', 'n::text::tsquery');

-- A table's tuples, but for transaction numbers, hint bits and places.
CREATE FUNCTION tuples(rel regclass) RETURNS TABLE (length int, mask int, mask2 int, start int, nulls text, data bytea)
LANGUAGE sql AS $$
	SELECT lp_len, t_infomask & 255, t_infomask2, t_hoff, t_bits, t_data
	FROM generate_series(0, pg_relation_size(rel) / current_setting('block_size')::int - 1) page,
		heap_page_items(get_raw_page(rel::text, page))
$$;

-- Loads two tables of a random shape, one each way, and counts the tuples that they share.
CREATE FUNCTION same_tuples(ncolumns int, null_share float) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
	columns text;
	query text;
	plan json;
	result bigint;
BEGIN
	SELECT string_agg(format('c%s %s', i, type), ', '),
		'SELECT ' || string_agg(format('CASE WHEN abs(hashint4(n * 99 + %s)) %% 100 >= %s THEN %s END',
			i, null_share * 100, value), ', ') || ' FROM f JOIN stored USING (n)'
	INTO columns, query
	FROM generate_series(1, ncolumns) i, LATERAL (SELECT * FROM kinds ORDER BY random() + i LIMIT 1) k;

	-- Without the high target, wide rows would get TOAST pointers, which differ.
	EXECUTE format('CREATE TABLE ours (%s) WITH (toast_tuple_target = 8160);
		CREATE TABLE theirs (%1$s) WITH (toast_tuple_target = 8160)', columns);
	SET LOCAL simd_fdw.enable_batch_insert = on;
	EXECUTE 'EXPLAIN (ANALYZE, FORMAT JSON) INSERT INTO ours ' || query INTO plan;
	ASSERT plan::text LIKE '%"Rows Batched": 300,%';
	SET LOCAL simd_fdw.enable_batch_insert = off;
	EXECUTE 'INSERT INTO theirs ' || query;

	SELECT count(*) INTO result FROM (SELECT * FROM tuples('ours') INTERSECT ALL SELECT * FROM tuples('theirs')) shared;
	DROP TABLE ours, theirs;
	RETURN result;
END $$;

SELECT setseed(0.5);
SELECT ncolumns, array_agg(same_tuples(ncolumns, null_share)) AS same
FROM unnest(ARRAY[1, 2, 3, 7, 8, 9, 17, 40, 73]) ncolumns, unnest(ARRAY[0, 0, 0.05, 0.5, 1]) null_share
GROUP BY 1 ORDER BY 1;

DROP SCHEMA batch_tuples CASCADE;
