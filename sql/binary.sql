-- COPY's binary format, whole and damaged.
CREATE SCHEMA bin;
SET search_path = bin, public;
CREATE FOREIGN TABLE b (n int, t text, number int OPTIONS (metadata 'line_number'))
	SERVER simd_files OPTIONS (filename 'sf_test/b.bin', format 'binary', max_record_size '1kB');
CREATE FUNCTION read_hex(hex text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
	PERFORM put_bytes('b.bin', decode(replace(hex, 'S', '5047434f50590aff0d0a00'), 'hex'));
	RETURN (SELECT string_agg(b::text, ' ') FROM b);
EXCEPTION WHEN OTHERS THEN
	RETURN SQLSTATE || ' ' || SQLERRM;
END $$;
SELECT what, read_hex(hex) FROM (VALUES
	('two rows', 'S 00000000 00000000 0002 00000004 00000007 00000001 61 0002 ffffffff 00000000 ffff'),
	('no trailer', 'S 00000000 00000000 0002 00000004 00000007 ffffffff'),
	('header extension', 'S 0000ffff 00000002 abcd 0002 00000004 00000007 ffffffff ffff'),
	('empty', ''),
	('short header', 'S 00000000'),
	('critical flag', 'S 00010000 00000000 ffff'),
	('short extension', 'S 00000000 00000009 ab'),
	('field count', 'S 00000000 00000000 0001 ffffffff ffff'),
	('field size', 'S 00000000 00000000 0002 fffffffe'),
	('cut in a field', 'S 00000000 00000000 0002 00000004 0000'),
	('huge field, short file', 'S 00000000 00000000 0002 7fffffff 00'),
	('too long', 'S 00000000 00000000 0002 ffffffff 00000800' || repeat('61', 2048)),
	('long value', 'S 00000000 00000000 0002 00000005 0000000700 ffffffff ffff'),
	('after the trailer', 'S 00000000 00000000 ffff 00')) c (what, hex);

SET client_min_messages = warning;
DROP SCHEMA bin CASCADE;
