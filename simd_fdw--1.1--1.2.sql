\echo Use "ALTER EXTENSION simd_fdw UPDATE TO '1.2'" to load this file. \quit

-- Keep the old files of tables with write_to readable when their columns change. A column is also
-- dropped with its type or its collation.
CREATE FUNCTION simd_fdw_follow_columns() RETURNS event_trigger
	AS 'MODULE_PATHNAME' LANGUAGE C;

CREATE EVENT TRIGGER simd_fdw_columns_start ON ddl_command_start
	WHEN TAG IN ('ALTER TABLE', 'ALTER FOREIGN TABLE', 'DROP COLLATION', 'DROP DOMAIN',
		'DROP EXTENSION', 'DROP FUNCTION', 'DROP OWNED', 'DROP SCHEMA', 'DROP TABLE', 'DROP TYPE',
		'DROP VIEW')
	EXECUTE FUNCTION simd_fdw_follow_columns();
CREATE EVENT TRIGGER simd_fdw_columns_end ON ddl_command_end
	WHEN TAG IN ('ALTER TABLE', 'ALTER FOREIGN TABLE')
	EXECUTE FUNCTION simd_fdw_follow_columns();
ALTER EVENT TRIGGER simd_fdw_columns_start ENABLE ALWAYS;
ALTER EVENT TRIGGER simd_fdw_columns_end ENABLE ALWAYS;

CREATE FUNCTION simd_fdw_cache()
	RETURNS TABLE (foreign_table regclass, filename text, column_name name, size bigint,
		last_used timestamptz)
	AS 'MODULE_PATHNAME' LANGUAGE C;

CREATE FUNCTION simd_fdw_clear_cache(foreign_table regclass) RETURNS void
	AS 'MODULE_PATHNAME' LANGUAGE C STRICT;
