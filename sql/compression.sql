-- gzip, zstd and lz4. Each sample holds the lines 1 and 2.
CREATE SCHEMA compression;
SET search_path = compression, public;
CREATE TABLE samples (codec text, packed bytea);
INSERT INTO samples VALUES
	('gzip', '\x1f8b080000000000000333e432e202006178e16904000000'),
	('zstd', '\x28b52ffd0458210000310a320a9147a739'),
	('lz4', '\x04224d186440a704000080310a320a000000005ef34d7e');
CREATE FOREIGN TABLE packed (n int) SERVER simd_files OPTIONS (filename 'sf_test/packed');

-- The libraries word their complaints as they like, so only ours is kept.
CREATE FUNCTION unpack(content bytea) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
	PERFORM put_bytes('packed', content);
	RETURN (SELECT string_agg(n::text, ' ') FROM packed);
EXCEPTION WHEN OTHERS THEN
	RETURN SQLSTATE || ' ' || split_part(SQLERRM, ':', 1);
END $$;

SELECT codec, unpack(packed) AS one, unpack(packed || packed) AS two_frames FROM samples;
SELECT unpack(packed || '\x000000' || packed || '\x0000') AS zero_padded FROM samples WHERE codec = 'gzip';

-- Cut anywhere, damaged or followed by junk, a stream is an error and never a short result.
SELECT DISTINCT codec, unpack(substr(packed, 1, len)) AS cut FROM samples, generate_series(4, length(packed) - 1) len ORDER BY 1;
SELECT DISTINCT codec, unpack(packed || substr(packed, 1, len)) AS second_cut FROM samples, generate_series(1, length(packed) - 1) len ORDER BY 1;
SELECT codec, unpack(set_byte(packed, length(packed) - 1, 255)) AS damaged FROM samples;
SELECT codec, unpack(packed || 'junk after the end') AS junk FROM samples;

-- A gzip header with every optional part, read in two pieces: the file's first bytes are peeked
-- at, and each later read takes 64 kB.
SELECT '\x1f8b081e0000000000030200780061006200eddd'::bytea || substr(packed, 11) AS member FROM samples WHERE codec = 'gzip' \gset
SELECT DISTINCT unpack(:'member' || decode(repeat('00', 65540 - length(:'member'::bytea) - ahead), 'hex') || :'member') AS split_header
FROM generate_series(0, 32) ahead;

-- Larger than any buffer, from a program too, and mixed in one pattern.
CALL shell('mkdir gz && seq 300000 | gzip -1 > gz/a.gz && seq 5 > gz/b && : | gzip > gz/c.gz');
CREATE FOREIGN TABLE mixed (n int) SERVER simd_files OPTIONS (filename 'sf_test/gz/*');
CREATE FOREIGN TABLE piped (n int) SERVER simd_files OPTIONS (program 'cat sf_test/gz/a.gz');
SELECT count(*), sum(n) FROM mixed;
SET simd_fdw.chunk_size = 64;
SELECT count(*), sum(n) FROM piped;
SELECT explained('TABLE mixed', 'Plan Rows', 'COSTS')::int BETWEEN 200000 AND 450000 AS estimate_is_near;

SET client_min_messages = warning;
DROP SCHEMA compression CASCADE;
