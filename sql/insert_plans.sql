-- Batched inserts in EXPLAIN, in cached plans and in error messages.
-- All of this is gated.
SET client_min_messages = warning;
CREATE SCHEMA batch_plans;
SET search_path = batch_plans, public;

SELECT put('batch_plans_1.csv', string_agg(format(E'%s,%s\n', i, i % 2), '')) FROM generate_series(1, 3000) i;
SELECT put('batch_plans_2.csv', E'id,kind\n3001,1\n"3002\n",0\n3003,\n1,1\n');
CREATE TABLE files (id int, kind int);
CREATE FOREIGN TABLE f () INHERITS (files)
	SERVER simd_files OPTIONS (filename 'sf_test/batch_plans_1.csv', format 'csv');
CREATE FOREIGN TABLE g () INHERITS (files)
	SERVER simd_files OPTIONS (filename 'sf_test/batch_plans_2.csv', format 'csv', header 'true');
CREATE TABLE t (id int, kind int) PARTITION BY LIST (kind);
CREATE TABLE even PARTITION OF t FOR VALUES IN (0);
CREATE TABLE odd PARTITION OF t FOR VALUES IN (1);

-- Runs the statement, and shows what EXPLAIN says about the node below the Insert.
CREATE FUNCTION below_insert(statement text) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
	plan jsonb;
BEGIN
	EXECUTE 'EXPLAIN (ANALYZE, FORMAT JSON) ' || statement INTO plan;
	RETURN (SELECT jsonb_object_agg(key, value) FROM jsonb_each(plan #> '{0,Plan,Plans,0}')
		WHERE key ~ '^Node Type|Batch|Singly');
END $$;
\pset format unaligned
\pset tuples_only on

-- A connection's first statement is batched.
\c
SELECT batch_plans.below_insert('INSERT INTO batch_plans.even SELECT * FROM batch_plans.f WHERE kind = 0');
SET client_min_messages = warning;
SET search_path = batch_plans, public;

-- A cached plan notices a new trigger on a leaf, and the setting.
PREPARE load (int) AS INSERT INTO t SELECT * FROM f WHERE id <= $1;
SET plan_cache_mode = force_generic_plan;
TRUNCATE t;
SELECT below_insert('EXECUTE load(10)');
CREATE FUNCTION negate() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.id := -NEW.id; RETURN NEW; END';
CREATE TRIGGER negate BEFORE INSERT ON odd FOR EACH ROW EXECUTE FUNCTION negate();
SELECT below_insert('EXECUTE load(10)');
DROP TRIGGER negate ON odd;
SELECT below_insert('EXECUTE load(10)');
SET simd_fdw.enable_batch_insert = off;
SELECT below_insert('EXECUTE load(10)');
SELECT below_insert('INSERT INTO t SELECT * FROM f WHERE id <= 10');
RESET simd_fdw.enable_batch_insert;
SELECT count(*), count(*) FILTER (WHERE id < 0) FROM t;

-- PL/pgSQL sees the row count and the rows, also after a load that failed.
TRUNCATE t;
ALTER TABLE t ADD UNIQUE (id, kind);
DO $$
DECLARE
	count bigint;
BEGIN
	FOR i IN 1..8 LOOP
		BEGIN
			INSERT INTO t SELECT id + 3000 * (i / 2), kind FROM f;
			GET DIAGNOSTICS count = ROW_COUNT;
			RAISE WARNING 'added %, now %', count, (SELECT count(*) FROM t);
		EXCEPTION WHEN unique_violation THEN
		END;
	END LOOP;
END $$;

-- Runs a statement that fails, and shows where the error says the row came from.
CREATE FUNCTION blame(statement text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	context text;
BEGIN
	EXECUTE statement;
EXCEPTION WHEN OTHERS THEN
	GET STACKED DIAGNOSTICS context = PG_EXCEPTION_CONTEXT;
	RETURN concat_ws(': ', SQLSTATE, regexp_replace(substring(context FROM 'row from [^\n]*'), '".*/', '"'));
END $$;
TRUNCATE t;
CREATE TABLE strict (id int PRIMARY KEY CHECK (id > 0), kind int NOT NULL);
CREATE TABLE kinds AS SELECT generate_series(0, 1) kind;
ANALYZE kinds;
SELECT blame('INSERT INTO strict SELECT * FROM g');
SELECT blame('INSERT INTO strict SELECT 2500 - id, kind FROM f');
SELECT blame('INSERT INTO strict SELECT id % 1500 + 1, kind FROM f');
SELECT blame('INSERT INTO t SELECT * FROM g');
SELECT blame('INSERT INTO odd SELECT * FROM g');
SELECT blame('INSERT INTO t SELECT * FROM files WHERE kind >= 0');
SELECT blame('INSERT INTO strict SELECT id % 1500 + 1, kind FROM (SELECT * FROM f LIMIT 2000) some_rows');
SELECT blame('INSERT INTO strict SELECT id % 1500 + 1, kind FROM f LEFT JOIN kinds USING (kind)');
CREATE DOMAIN small AS int CHECK (VALUE < 1200);
CREATE TABLE typed (id small, digits varchar(3));
SELECT blame('INSERT INTO typed (id) SELECT id FROM f');
SELECT blame('INSERT INTO typed (digits) SELECT id FROM f WHERE kind = 1');
-- After a sort the line is unknown, and no other is named. Nor is a row blamed for the next one's error.
SELECT blame('INSERT INTO strict SELECT id % 1500 + 1, kind FROM f ORDER BY id DESC');
SELECT blame('INSERT INTO strict SELECT id, kind FROM f WHERE 1 / (id - 2000) < 2');

-- Memory stays bounded: 30 MB of wide rows go to 100 partitions. The last row measures.
CREATE FUNCTION executor_bytes(int) RETURNS bigint STABLE LANGUAGE plpgsql AS $$
BEGIN
	RETURN (SELECT sum(total_bytes) FROM pg_backend_memory_contexts
		WHERE name IN ('ExecutorState', 'ExprContext', 'simd_fdw insert'));
END $$;
CREATE TABLE wide (id int, body text, bytes bigint, size int GENERATED ALWAYS AS (length(body)) STORED)
	PARTITION BY HASH (id);
DO $$
BEGIN
	FOR i IN 0..99 LOOP
		EXECUTE format('CREATE TABLE wide%s PARTITION OF wide FOR VALUES WITH (MODULUS 100, REMAINDER %1$s)', i);
	END LOOP;
END $$;
SELECT below_insert($$INSERT INTO wide SELECT id, repeat('x', 100000), CASE WHEN id = 300 THEN executor_bytes(id) END
	FROM f WHERE id <= 300$$) -> 'Rows Batched';
SELECT max(bytes) < 10000000, sum(size) FROM wide;

DROP SCHEMA batch_plans CASCADE;
