\echo Use "ALTER EXTENSION simd_fdw UPDATE TO '1.1'" to load this file. \quit

CREATE FUNCTION simd_fdw_files(foreign_table regclass)
	RETURNS TABLE (filename text, size bigint, modified timestamptz)
	AS 'MODULE_PATHNAME' LANGUAGE C STRICT;

CREATE FUNCTION simd_fdw_rejects(foreign_table regclass, filename text, OUT filename text,
		OUT line_number bigint, OUT column_name text, OUT error_code text, OUT message text,
		OUT record text)
	RETURNS SETOF record
	AS 'MODULE_PATHNAME' LANGUAGE C STRICT;

CREATE FUNCTION simd_fdw_export(query text, path text, options jsonb DEFAULT '{}') RETURNS bigint
	AS 'MODULE_PATHNAME' LANGUAGE C STRICT;
