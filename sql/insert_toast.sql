-- Long values are stored as the server stores them, whether or not pglz is spared its attempt.
-- All of this is gated.
CREATE SCHEMA batch_toast;
SET search_path = batch_toast, public;
SET default_toast_compression = pglz;

SELECT put('batch_toast.csv', E'1\n2\n3\n');
CREATE FOREIGN TABLE f (n int) SERVER simd_files OPTIONS (filename 'sf_test/batch_toast.csv');

CREATE FUNCTION letters(count int, alphabet int) RETURNS text LANGUAGE sql AS $$
	SELECT string_agg(chr(33 + floor(random() * alphabet)::int), '') FROM generate_series(1, count)
$$;

-- Small alphabets and repeated parts cross the limit of what pglz can compress.
SELECT setseed(0.5);
CREATE TABLE samples (id serial, a text, b text);
ALTER TABLE samples ALTER a SET STORAGE EXTERNAL, ALTER b SET STORAGE EXTERNAL;
INSERT INTO samples (a, b)
SELECT part || left(part, size * repeated / 100), letters(size / 3, 90)
FROM unnest(ARRAY[1500, 2100, 4000]) size, unnest(ARRAY[4, 8, 26, 90]) alphabet,
	unnest(ARRAY[0, 25, 35, 45, 55, 100]) repeated, letters(size + repeated, alphabet) part;

CREATE TABLE ours (id int, a text, b text);
CREATE TABLE theirs (LIKE ours);
CREATE FUNCTION load(target regclass, id int) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
	EXECUTE format($q$INSERT INTO %s SELECT id, a || '', b || '' FROM f, samples WHERE id = %s$q$, target, id);
END $$;

SELECT count(load('ours', id)) FROM samples;
SET simd_fdw.enable_batch_insert = off;
SELECT count(load('theirs', id)) FROM samples;
RESET simd_fdw.enable_batch_insert;

CREATE FUNCTION stored(t text) RETURNS text LANGUAGE sql AS $$
	SELECT concat_ws(' ', pg_column_size(t), pg_column_compression(t), md5(t))
$$;
SELECT count(*) FROM (SELECT ctid, id, stored(a), stored(b) FROM ours
	INTERSECT SELECT ctid, id, stored(a), stored(b) FROM theirs) same;
SELECT DISTINCT pg_column_compression(a) FROM ours ORDER BY 1;
SELECT pg_table_size('ours') = pg_table_size('theirs');

-- The attempt is spared, and the column compresses as before afterwards.
INSERT INTO samples VALUES (-1, letters(4000, 26));
SET client_min_messages = debug2;
INSERT INTO ours SELECT -1, a || '' FROM f, samples WHERE id = -1;
RESET client_min_messages;
INSERT INTO ours VALUES (-2, repeat('x', 5000));
SELECT pg_column_compression(a) FROM ours WHERE id = -2;

SET client_min_messages = warning;
DROP SCHEMA batch_toast CASCADE;
