-- UTF-8 is checked in bulk, on a copy of the 64-byte blocks that are not ASCII.
CREATE SCHEMA utf8;
SET search_path = utf8, public;
CREATE FOREIGN TABLE t (t text) SERVER simd_files OPTIONS (filename 'sf_test/utf8.csv', format 'csv');

-- Reads a line that has some bytes at an offset and others 200 bytes later, or says that it is bad.
CREATE FUNCTION read(place int, bytes bytea, later bytea) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	line bytea := repeat('a', place)::bytea || bytes || repeat('a', 200 - length(bytes))::bytea || later;
BEGIN
	PERFORM put_bytes('utf8.csv', line || '\x0a');
	RETURN CASE WHEN convert_to((TABLE t), 'UTF8') = line THEN 'same' ELSE 'different' END;
EXCEPTION WHEN character_not_in_repertoire THEN
	RETURN 'bad';
END $$;

-- Every place around the end of a block, and around the end of a round of 256 blocks.
SELECT bytes, later, string_agg(DISTINCT read(place, bytes, later), ', ') AS outcome
FROM (VALUES ('\xc3a9'::bytea, '\xe282ac'::bytea), ('\xf09f9880', '\xf48fbfbf'), ('\x00', ''), ('\xc3a9', '\x00'),
		('\xc3', '\xa9'), ('\xe282', '\xac'), ('\xf09f98', ''), ('\xc3a9a9', ''), ('\xc080', ''),
		('\xeda080', ''), ('\xf4908080', ''), ('\xc3a9', '\xe282')) AS v (bytes, later),
	unnest('{64,16384}'::int[]) AS edge, generate_series(edge - 9, edge + 1) AS place
GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2;

-- A character that is cut short at a block's end is not completed by a later block's first byte.
SELECT put_bytes('utf8.csv', repeat('a', 63)::bytea || '\xc3' || repeat('a', 128)::bytea || '\xa9' || repeat('a', 99)::bytea || '\x0a');
\set VERBOSITY terse
TABLE t;
\set VERBOSITY default

-- As in COPY, an invalid byte just after a misplaced end marker is the error, and a later one is not.
CREATE FOREIGN TABLE marked (t text) SERVER simd_files OPTIONS (filename 'sf_test/utf8.txt');
SELECT bytes, outcome('TABLE marked') FROM unnest(ARRAY['\x615c2eff0a', '\x615c2e61ff0a']::bytea[]) AS bytes
WHERE put_bytes('utf8.txt', bytes) IS NOT NULL;

-- In a table with no columns, data is an error before its escapes are.
CREATE FOREIGN TABLE bare () SERVER simd_files OPTIONS (filename 'sf_test/utf8.txt');
SELECT put('utf8.txt', E'\\303\n');
SELECT outcome('TABLE bare') AS bare, outcome('TABLE marked') AS marked;

-- Valid text needs no second check, even where characters lie across every end of a round.
SELECT put('utf8.csv', repeat(repeat('é€😀', 111) || E'\n', 200));
SELECT sum(length(t)), explained('TABLE t', 'Bulk-Verified Bytes') AS verified FROM t;

SET client_min_messages = warning;
DROP SCHEMA utf8 CASCADE;
