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
