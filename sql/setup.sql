-- What every other file relies on. Test files live in sf_test/ below the data directory, so that
-- paths in messages are the same everywhere.
CREATE EXTENSION simd_fdw;
COPY (SELECT WHERE false) TO PROGRAM 'rm -rf sf_test && mkdir sf_test';

-- Writes exactly these bytes to sf_test/NAME.
CREATE FUNCTION put_bytes(name text, content bytea) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
	object oid := lo_from_bytea(0, content);
BEGIN
	PERFORM lo_export(object, 'sf_test/' || name);
	PERFORM lo_unlink(object);
END $$;

CREATE FUNCTION put(name text, content text) RETURNS void LANGUAGE sql
	RETURN put_bytes(name, convert_to(content, 'UTF8'));

-- Runs a shell command in sf_test/.
CREATE PROCEDURE shell(command text) LANGUAGE plpgsql AS $$
BEGIN
	EXECUTE format('COPY (SELECT WHERE false) TO PROGRAM %L', 'cd sf_test && ' || command);
END $$;

-- The SQLSTATE and message of a statement, or "ok".
CREATE FUNCTION outcome(statement text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
	EXECUTE statement;
	RETURN 'ok';
EXCEPTION WHEN OTHERS THEN
	RETURN SQLSTATE || ' ' || SQLERRM;
END $$;

-- The first value of a key in a query's EXPLAIN.
CREATE FUNCTION explained(query text, key text, options text DEFAULT 'ANALYZE, VERBOSE')
	RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	plan jsonb;
BEGIN
	EXECUTE format('EXPLAIN (%s, FORMAT JSON) %s', options, query) INTO plan;
	RETURN jsonb_path_query_first(plan, format('strict $.**."%s"', key)::jsonpath, silent => true) #>> '{}';
END $$;
