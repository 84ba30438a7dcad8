-- Who may choose a file, and what an error tells whom.
CREATE SCHEMA privileges;
SET search_path = privileges, public;
CREATE ROLE regress_sf_owner;
CREATE ROLE regress_sf_reader;
GRANT ALL ON SCHEMA privileges TO PUBLIC;
\pset format unaligned
\pset tuples_only
SELECT put('pay.csv', E'name,salary,note\nann,secret1,a\nbob,secret2\n');

-- Everything that an error says, but for its hint, which is only searched.
CREATE FUNCTION told(statement text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	detail text;
	hint text;
	context text;
BEGIN
	EXECUTE statement;
	RETURN 'ok';
EXCEPTION WHEN OTHERS THEN
	GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL, hint = PG_EXCEPTION_HINT, context = PG_EXCEPTION_CONTEXT;
	RETURN concat_ws(E'\n  ', SQLSTATE || ' ' || SQLERRM, nullif(detail, ''), split_part(context, E'\n', 1),
		CASE WHEN context || hint LIKE '%secret%' THEN 'tells the secret' END);
END $$;

SET ROLE regress_sf_owner;
SELECT outcome($$CREATE FOREIGN TABLE pay () SERVER simd_files OPTIONS (filename 'f')$$);
RESET ROLE;
GRANT USAGE ON FOREIGN SERVER simd_files TO regress_sf_owner;
SET ROLE regress_sf_owner;
CREATE FOREIGN TABLE pay () SERVER simd_files OPTIONS (filename 'f');
RESET ROLE;
GRANT pg_read_server_files TO regress_sf_owner;
SET ROLE regress_sf_owner;
CREATE FOREIGN TABLE pay () SERVER simd_files OPTIONS (program 'true');
CREATE FOREIGN TABLE pay (name text, salary int, note text)
	SERVER simd_files OPTIONS (filename 'sf_test/pay.csv', format 'csv', header 'true');
CREATE FOREIGN TABLE lenient (name text, salary int, note text) SERVER simd_files
	OPTIONS (filename 'sf_test/pay.csv', format 'csv', header 'true', on_error 'ignore', reject_limit '1', log_verbosity 'verbose');
CREATE FOREIGN TABLE misnamed (who text, salary int, note text)
	SERVER simd_files OPTIONS (filename 'sf_test/pay.csv', format 'csv', header 'match');
CREATE FOREIGN TABLE names (name text) SERVER simd_files OPTIONS (filename 'sf_test/pay.csv', format 'csv', header 'names');
CREATE VIEW total AS SELECT sum(salary) FROM pay;
GRANT SELECT (name) ON pay, lenient TO regress_sf_reader;
GRANT SELECT (who) ON misnamed TO regress_sf_reader;
GRANT SELECT ON total, names TO regress_sf_reader;

-- An owner who has lost the role may still change columns, but not the table's options.
RESET ROLE;
REVOKE pg_read_server_files FROM regress_sf_owner;
SET ROLE regress_sf_owner;
SELECT outcome($$ALTER FOREIGN TABLE pay OPTIONS (SET filename 'postgresql.conf')$$);
SELECT outcome($$ALTER FOREIGN TABLE pay OPTIONS (skip '1')$$);
SELECT outcome($$ALTER FOREIGN TABLE pay ALTER note OPTIONS (trim 'true')$$);

\set queries 'SELECT told(q) FROM unnest(ARRAY[''SELECT name FROM pay'', ''TABLE total'', ''SELECT name FROM lenient'', ''SELECT who FROM misnamed'', ''TABLE names'']) q'
\set SHOW_CONTEXT never
:queries;
SELECT line_number, record FROM simd_fdw_rejects('names');

SET ROLE regress_sf_reader;
:queries;
SELECT line_number, record IS NULL FROM simd_fdw_rejects('names');
SELECT * FROM simd_fdw_rejects('pay');
SELECT salary FROM pay;
SELECT sum(salary) FROM pay;

-- SELECT on a column shows its values, but no record.
RESET ROLE;
GRANT SELECT (salary) ON pay TO regress_sf_reader;
SET ROLE regress_sf_reader;
SELECT told('SELECT salary FROM pay');

-- A database's owner may ANALYZE all of its tables, which is no right to see what they hold.
RESET ROLE;
REVOKE SELECT (salary) ON pay FROM regress_sf_reader;
ALTER DATABASE :"DBNAME" OWNER TO regress_sf_reader;
SET ROLE regress_sf_reader;
SELECT told('ANALYZE pay');
RESET ROLE;
ALTER DATABASE :"DBNAME" OWNER TO CURRENT_USER;

SET client_min_messages = warning;
DROP SCHEMA privileges CASCADE;
DROP OWNED BY regress_sf_owner;
DROP ROLE regress_sf_owner, regress_sf_reader;
