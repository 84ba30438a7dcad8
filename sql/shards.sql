-- A table can take a share of its pattern's files.
CALL shell('mkdir -p shards/a shards/b; for i in $(seq 20); do echo $i >shards/a/$i.csv; echo $((i + 20)) >shards/b/$i.csv; done; cp -r shards mounted');
CREATE FUNCTION make_shard(name text, pattern text, shard int, count int) RETURNS text LANGUAGE sql
	RETURN outcome(format('CREATE FOREIGN TABLE %I (n int) SERVER simd_files
		OPTIONS (filename %L, shard %L, shard_count %L)', name, pattern, shard, count));
SELECT make_shard('shard' || i, 'sf_test/shards/*/*.csv', i, 3) FROM generate_series(1, 3) i;

-- Each file is in one shard. Nodes of different releases must agree, so these lists never change.
SELECT shard, array_agg(n ORDER BY n) FROM (SELECT 1 AS shard, n FROM shard1
	UNION ALL SELECT 2, n FROM shard2 UNION ALL SELECT 3, n FROM shard3) s GROUP BY 1 ORDER BY 1;

-- The folder above the wildcards does not count.
SELECT make_shard('mounted', 'sf_test/mounted/*/*.csv', 2, 3);
SELECT array(TABLE mounted) = array(TABLE shard2) AS same;

-- The listing, ANALYZE and a load see the same files.
CREATE TABLE shard_target (n int);
ANALYZE shard2;
SELECT (SELECT count(*) FROM shard2) AS scanned, (SELECT count(*) FROM simd_fdw_files('shard2')) AS listed,
	(SELECT reltuples FROM pg_class WHERE oid = 'shard2'::regclass) AS analyzed,
	(SELECT count(*) FROM simd_fdw_load('shard2', 'shard_target')) AS loaded;

-- A shard may be empty, but the pattern must still match.
SELECT make_shard('empty_shard', 'sf_test/shards/*/*.csv', 1, 1000000), make_shard('no_files', 'sf_test/shards/*.none', 1, 2);
SELECT count(*) FROM empty_shard;
SELECT count(*) FROM no_files;

SELECT make_shard('bad', 'x', 0, 2) UNION ALL SELECT make_shard('bad', 'x', 3, 2);
CREATE FOREIGN TABLE bad (n int) SERVER simd_files OPTIONS (filename 'x', shard '1');
CREATE FOREIGN TABLE bad (n int) SERVER simd_files OPTIONS (filename 'x', shard_count '2');
CREATE FOREIGN TABLE bad (n int) SERVER simd_files OPTIONS (program 'true', shard '1', shard_count '2');

DROP FOREIGN TABLE shard1, shard2, shard3, mounted, empty_shard, no_files;
DROP FUNCTION make_shard;
