\echo Use "CREATE EXTENSION simd_fdw" to load this file. \quit

CREATE FUNCTION simd_fdw_handler() RETURNS fdw_handler
	AS 'MODULE_PATHNAME' LANGUAGE C STRICT;

CREATE FUNCTION simd_fdw_validator(text[], oid) RETURNS void
	AS 'MODULE_PATHNAME' LANGUAGE C STRICT;

CREATE FOREIGN DATA WRAPPER simd_fdw HANDLER simd_fdw_handler VALIDATOR simd_fdw_validator;

CREATE SERVER simd_files FOREIGN DATA WRAPPER simd_fdw;

CREATE FUNCTION simd_fdw_rejects(foreign_table regclass)
	RETURNS TABLE (filename text, line_number bigint, column_name text, error_code text,
		message text, record text)
	AS 'MODULE_PATHNAME' LANGUAGE C STRICT;

CREATE FUNCTION simd_fdw_infer(table_name text, path text, options jsonb DEFAULT '{}') RETURNS text
	AS 'MODULE_PATHNAME' LANGUAGE C STRICT;

CREATE FUNCTION simd_fdw_create(table_name text, path text, options jsonb DEFAULT '{}')
	RETURNS regclass
	AS 'MODULE_PATHNAME' LANGUAGE C STRICT;
