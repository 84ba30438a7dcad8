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

-- The index. Only the extension's C code reads and writes these tables. They are left out of dumps.
CREATE TABLE simd_fdw_indexes (
	foreign_table oid PRIMARY KEY,
	lookup_columns smallint[] NOT NULL
);

CREATE TABLE simd_fdw_index_data (
	foreign_table oid,
	path_hash uuid,
	number integer,
	record bytea NOT NULL,
	PRIMARY KEY (foreign_table, path_hash, number)
);
ALTER TABLE simd_fdw_index_data ALTER record SET STORAGE EXTERNAL;

-- Row security with no policy keeps out pg_read_all_data and pg_write_all_data, which need no grant.
ALTER TABLE simd_fdw_indexes ENABLE ROW LEVEL SECURITY;
ALTER TABLE simd_fdw_index_data ENABLE ROW LEVEL SECURITY;

-- Take back whatever ALTER DEFAULT PRIVILEGES has granted.
DO $$
DECLARE
	revocation text;
BEGIN
	FOR revocation IN
		SELECT DISTINCT format('REVOKE ALL ON %s FROM %s', c.oid::regclass,
			CASE a.grantee WHEN 0 THEN 'PUBLIC' ELSE a.grantee::regrole::text END)
		FROM pg_class c, aclexplode(c.relacl) a
		WHERE c.oid IN ('simd_fdw_indexes'::regclass, 'simd_fdw_index_data'::regclass)
			AND a.grantee <> c.relowner
	LOOP
		EXECUTE revocation;
	END LOOP;
END $$;

CREATE FUNCTION simd_fdw_index(foreign_table regclass, lookup_columns text[] DEFAULT NULL)
	RETURNS bigint
	AS 'MODULE_PATHNAME' LANGUAGE C;

CREATE FUNCTION simd_fdw_drop_index(foreign_table regclass) RETURNS void
	AS 'MODULE_PATHNAME' LANGUAGE C STRICT;

CREATE FUNCTION simd_fdw_index_cleanup() RETURNS event_trigger
	AS 'MODULE_PATHNAME' LANGUAGE C;

CREATE EVENT TRIGGER simd_fdw_index_cleanup ON sql_drop EXECUTE FUNCTION simd_fdw_index_cleanup();
ALTER EVENT TRIGGER simd_fdw_index_cleanup ENABLE ALWAYS;

CREATE FUNCTION simd_fdw_load(source regclass, target regclass, options jsonb DEFAULT '{}')
	RETURNS TABLE (filename text, status text, rows_loaded bigint, rows_rejected bigint)
	AS 'MODULE_PATHNAME' LANGUAGE C STRICT;
