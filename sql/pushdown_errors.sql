-- Expressions are tried ahead, with their errors caught, only if they can hold nothing but memory.
CREATE SCHEMA pushdown_errors;
SET search_path = pushdown_errors, public;
SET max_parallel_workers_per_gather = 0;

CALL shell('mkdir -p tried/k=1 tried/k=x && echo 1 > tried/k=1/a && echo x > tried/k=x/a');
CREATE FOREIGN TABLE p (b text, k text OPTIONS (metadata 'partition')) SERVER simd_files OPTIONS (filename 'sf_test/tried/*/a');

-- A built-in function can reach a domain's check, which runs a query. This one counts its failures.
CREATE SEQUENCE failures;
CREATE FUNCTION is_code(value text) RETURNS bool LANGUAGE plpgsql AS $$
BEGIN
	PERFORM nextval('failures') WHERE value = 'x';
	RETURN (SELECT value::int > 0 FROM pg_class LIMIT 1);
END $$;
CREATE DOMAIN code AS text CHECK (is_code(VALUE));
CREATE FUNCTION count_of(condition text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	result text;
BEGIN
	EXECUTE 'SELECT count(*) FROM p WHERE ' || condition INTO result;
	RETURN result;
END $$;
SELECT count_of($$b <> 'x' AND $$ || CASE WHEN to_regproc('pg_input_is_valid') IS NOT NULL
	THEN $$pg_input_is_valid(k, 'code')$$ ELSE $$domain_in(textout(k), 'code'::regtype, -1) IS NOT NULL$$ END);
SELECT count_of($$b <> 'x' AND array_in(textout('{' || k || '}'), 'code'::regtype, -1) IS NOT NULL$$);
SELECT is_called AS was_tried FROM failures;

-- Plain functions still skip files, although they fail for one. One that reads the catalog does not.
SELECT condition, count_of(condition), explained('SELECT * FROM p WHERE ' || condition, 'Files Skipped') AS skipped
FROM unnest(ARRAY[$$b <> 'x' AND k::int > 1$$, $$b <> 'x' AND to_date(k, 'YYYY') > current_date - 1$$,
	$$b <> 'x' AND to_number(k, '9') > extract(year FROM now() - interval '1 day')$$,
	$$b <> 'x' AND to_regclass('t' || k) IS NOT NULL$$]) AS condition;

SET client_min_messages = warning;
DROP SCHEMA pushdown_errors CASCADE;
