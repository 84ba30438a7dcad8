-- Symbolic links that patterns match.
CREATE SCHEMA links;
SET search_path = links, public;
CALL shell($$mkdir links && cd links && mkdir in in/day=1 in/_old in2 beside hard &&
	echo 1 > in/a.csv && echo 2 > in/day=1/b.csv && echo 3 > in/_old/c.csv && echo 666 > beside/b.csv && echo 666 > in2/x.csv &&
	ln -s a.csv in/0.csv && ln -s "$PWD/in/a.csv" in/absolute.csv && ln -s ../in/_old/c.csv in/c1.csv && ln -s c1.csv in/c2.csv &&
	ln -s day=1 in/current && ln -s none in/dangling.csv && ln -s loop.csv in/loop.csv && ln -s in alias &&
	ln -s ../beside/b.csv in/out.txt && ln -s out.txt in/chain.log && ln -s ../in2/x.csv in/near.dat && ln -s ../beside/b.csv 'in/*.tsv' &&
	ln -s ../in/a.csv beside/back.csv && echo 4 > hard/a && ln hard/a hard/b && ln -s b hard/0$$);

CREATE FOREIGN TABLE t (n int, file text OPTIONS (metadata 'filename')) SERVER simd_files OPTIONS (filename 'none', follow_links 'false');
CREATE FUNCTION read_all(pattern text, follow boolean DEFAULT false) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
	EXECUTE format('ALTER FOREIGN TABLE t OPTIONS (SET filename %L, SET follow_links %L)', 'sf_test/links/' || pattern, follow::text);
	RETURN (SELECT string_agg(regexp_replace(file, '.*/links/', '') || ':' || n, ' ') FROM t);
EXCEPTION WHEN OTHERS THEN
	RETURN SQLSTATE || ' ' || SQLERRM;
END $$;

-- A file is read once, under its own name if that matches. Hard links are files of their own.
SELECT pattern, read_all(pattern) FROM unnest(ARRAY['in/*.csv', 'in/[0c]*.csv', 'in/*/b.csv', 'in/c*/*', 'alias/*.csv', '{alias,in}/a.csv',
	'{beside/back*,in/a*}', 'hard/*']) pattern;

-- Only a link that the pattern spells out may lead anywhere.
SELECT pattern, read_all(pattern), read_all(pattern, true) AS followed FROM unnest(ARRAY['in/out.txt', 'in/{out.txt,a.cs?}', 'in/*.txt',
	'in/**/out.txt', 'in/*.log', 'in/*.dat', 'in/*.tsv', 'alias//*.tsv', '\in/*.txt', '{in,hard}/*.txt']) pattern;
CALL shell('ln -s ../beside links/in/folder');
SELECT pattern, read_all(pattern), read_all(pattern, true) AS followed
FROM unnest(ARRAY['in/*/b.csv', 'in/f*/b.*', 'in/folder/b.*', 'in/{folder,day=1}/b.*', 'in/**/b.csv']) pattern;

-- Planning passes over such a link, and all that reads refuses it.
ALTER FOREIGN TABLE t OPTIONS (SET filename 'sf_test/links/in/*.txt', DROP follow_links);
SELECT explained('TABLE t', 'Files', 'COSTS');
TABLE t;
CREATE TABLE loaded (n int);
SELECT statement, left(outcome(statement), 5) FROM unnest(ARRAY['ANALYZE t', $$SELECT simd_fdw_files('t')$$, $$SELECT simd_fdw_rejects('t')$$,
	$$SELECT simd_fdw_index('t')$$, $$SELECT simd_fdw_load('t', 'loaded')$$]) statement;

-- So does inference, and an import passes over it.
SET client_min_messages = warning;
SELECT options, left(outcome(format($$SELECT simd_fdw_create('inferred', 'sf_test/links/in/*.txt', %L)$$, options)), 5)
FROM unnest(ARRAY['{}', '{"follow_links": true}']) options;
TABLE inferred;
IMPORT FOREIGN SCHEMA "sf_test/links/beside" FROM SERVER simd_files INTO links;
SELECT to_regclass('b'), to_regclass('back');
RESET client_min_messages;

-- A link that is swapped in after the listing is not followed, be it a file or a folder.
CREATE FUNCTION read_swapped(swap text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	r record;
BEGIN
	CALL shell('cd links && rm -rf swap && mkdir -p swap/1 swap/2 && echo 1 > swap/1/b.csv && echo 2 > swap/2/b.csv');
	ALTER FOREIGN TABLE t OPTIONS (SET filename 'sf_test/links/swap/*/b.csv');
	FOR r IN SELECT n, CASE n WHEN 1 THEN outcome(format('CALL shell(%L)', 'cd links/swap && ' || swap)) END FROM t LOOP
	END LOOP;
	RETURN r.n;
EXCEPTION WHEN OTHERS THEN
	RETURN SQLSTATE;
END $$;
SELECT swap, read_swapped(swap) FROM unnest(ARRAY['true', 'ln -sf ../../beside/b.csv 2/b.csv', 'rm -r 2 && ln -s ../beside 2']) swap;

-- The folder of write_to is spelled out too.
CREATE FOREIGN TABLE written (n int) SERVER simd_files
	OPTIONS (filename 'sf_test/links/in/f*/new/*', write_to 'sf_test/links/in/folder/new/*');
BEGIN;
INSERT INTO written VALUES (5);
TABLE written;
COMMIT;
TABLE written;

SET client_min_messages = warning;
DROP SCHEMA links CASCADE;
