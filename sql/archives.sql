-- zip, bzip2 and xz, and compressed files that are easily misjudged. The files were made with the
-- usual tools, and are given as bytes so that the test does not need those.
CREATE SCHEMA archives;
SET search_path = archives, public;
CREATE TABLE files (name text, content bytea);
INSERT INTO files VALUES
	('one.zip', decode('UEsDBBQAAAAIAAAAIQBf1D3UFwAAABUAAAAJAAAAcGFydHMuY3N2y0zRySxJzeUy1MkrLeEy0knKzynhAgBQSwECFAMUAAAACAAA
		ACEAX9Q91BcAAAAVAAAACQAAAAAAAAAAAAAAgAEAAAAAcGFydHMuY3N2UEsFBgAAAAABAAEANwAAAD4AAAAAAA==', 'base64')),
	('one.bz2', decode('QlpoOTFBWSZTWSqabJIAAAXZgAAQAAQwABYnhgAgACICbUxPSEAACyk9EoLEQcfNNb8XckU4UJAqmmyS', 'base64')),
	('one.xz', decode('/Td6WFoAAATm1rRGAgAhAQwAAACPmEGcAQAUaWQsaXRlbQoxLG51dAoyLGJvbHQKAAAAAFgCE4e2wHf/AAEtFS8LcW0ftvN9AQAA
		AAAEWVo=', 'base64')),
	('many.zip', decode('UEsDBBQAAAAIAAAAIQBf1D3UFwAAABUAAAAFAAAAYS5jc3bLTNHJLEnN5TLUySst4TLSScrPKeECAFBLAwQUAAAACAAAACEAAAAA
		AAIAAAAAAAAABAAAAHN1Yi8DAFBLAwQUAAAACAAAACEAcOazMQQAAAACAAAAEAAAAF9fTUFDT1NYLy5fYS5jc3ZjYAUAUEsDBBQA
		AAAIAAAAIQAAAAAAAgAAAAAAAAAJAAAAZW1wdHkuY3N2AwBQSwMEFAAAAAgAAAAhAGRcj20eAAAAHgAAAAkAAABzdWIvYi5jc3b7
		/y+ToYQhlSGXwZohkyGFgYvhG0MxkG/NYAxkAwBQSwMEFAAAAAgAAAAhAOQAGEgPAAAADQAAAAkAAABub3Rlcy50eHTLTOEqTk1V
		SNRLLi7jAgBQSwECFAMUAAAACAAAACEAX9Q91BcAAAAVAAAABQAAAAAAAAAAAAAAgAEAAAAAYS5jc3ZQSwECFAMUAAAACAAAACEA
		AAAAAAIAAAAAAAAABAAAAAAAAAAAAAAAgAE6AAAAc3ViL1BLAQIUAxQAAAAIAAAAIQBw5rMxBAAAAAIAAAAQAAAAAAAAAAAAAACA
		AV4AAABfX01BQ09TWC8uX2EuY3N2UEsBAhQDFAAAAAgAAAAhAAAAAAACAAAAAAAAAAkAAAAAAAAAAAAAAIABkAAAAGVtcHR5LmNz
		dlBLAQIUAxQAAAAIAAAAIQBkXI9tHgAAAB4AAAAJAAAAAAAAAAAAAACAAbkAAABzdWIvYi5jc3ZQSwECFAMUAAAACAAAACEA5AAY
		SA8AAAANAAAACQAAAAAAAAAAAAAAgAH+AAAAbm90ZXMudHh0UEsFBgAAAAAGAAYASAEAADQBAAAAAA==', 'base64')),
	('accent.zip', decode('UEsDBBQAAAgIAAAAIQBf1D3UFwAAABUAAAAIAAAAdMO8ci5jc3bLTNHJLEnN5TLUySst4TLSScrPKeECAFBLAQIUAxQAAAgIAAAA
		IQBf1D3UFwAAABUAAAAIAAAAAAAAAAAAAACAAQAAAAB0w7xyLmNzdlBLBQYAAAAAAQABADYAAAA9AAAAAAA=', 'base64')),
	('dots.zip', decode('UEsDBBQAAAAAAAAAIQDl5ULkDgAAAA4AAAAIAAAALi4vYS5jc3ZpZCxpdGVtCjEsbnV0ClBLAwQUAAAIAAAAACEAgXOgdA0AAAAN
		AAAAEQAAAF9fTUFDT1NYLy5fw6kuY3N2aWQsaXRlbQo5LG5vClBLAwQUAAAIAAAAACEAVrRmig8AAAAPAAAADQAAAC4vw6kvLi4v
		Yi5jc3ZpZCxpdGVtCjIsYm9sdApQSwMEFAAAAAAAAAAhAIFzoHQNAAAADQAAAAcAAAAuLmMuY3N2aWQsaXRlbQo5LG5vClBLAQIU
		AxQAAAAAAAAAIQDl5ULkDgAAAA4AAAAIAAAAAAAAAAAAAACAAQAAAAAuLi9hLmNzdlBLAQIUAxQAAAgAAAAAIQCBc6B0DQAAAA0A
		AAARAAAAAAAAAAAAAACAATQAAABfX01BQ09TWC8uX8OpLmNzdlBLAQIUAxQAAAgAAAAAIQBWtGaKDwAAAA8AAAANAAAAAAAAAAAA
		AACAAXAAAAAuL8OpLy4uL2IuY3N2UEsBAhQDFAAAAAAAAAAhAIFzoHQNAAAADQAAAAcAAAAAAAAAAAAAAIABqgAAAC4uYy5jc3ZQ
		SwUGAAAAAAQABADlAAAA3AAAAAAA', 'base64')),
	('zip64.zip', decode('UEsDBC0AAAAAAM1FIl7l5ULk//////////8BABQAYQEAEAAOAAAAAAAAAA4AAAAAAAAAaWQsaXRlbQoxLG51dApQSwECHgMtAAAA
		AADNRSJe5eVC5A4AAAD/////AQAMAAAAAAABAAAApIEAAAAAYQEACAAOAAAAAAAAAFBLBgYsAAAAAAAAAB4DLQAAAAAAAAAAAAEA
		AAAAAAAAAQAAAAAAAAA7AAAAAAAAAEEAAAAAAAAAUEsGBwAAAAB8AAAAAAAAAAEAAABQSwUGAAAAAAEAAQA7AAAA/////wAA', 'base64')),
	('none.zip', decode('UEsFBgAAAAAAAAAAAAAAAAAAAAAAAA==', 'base64')),
	('empty.bz2', decode('QlpoORdyRThQkAAAAAA=', 'base64')),
	('empty.xz', decode('/Td6WFoAAATm1rRGAAAAABzfRCEftvN9AQAAAAAEWVo=', 'base64')),
	('legacy.lz4', decode('AiFMGBcAAADwBmlkLGl0ZW0KMSxudXQKMixib2x0Cg==', 'base64')),
	('skipping.lz4', decode('UypNGAIAAABhYgQiTRhkQKcVAACAaWQsaXRlbQoxLG51dAoyLGJvbHQKAAAAAGzjBDU=', 'base64'));

-- The rows of a file, or the error.
CREATE FUNCTION read(content bytea, options text DEFAULT $$filename 'sf_test/archive'$$) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	result text;
BEGIN
	PERFORM put_bytes('archive', content);
	IF to_regclass('t') IS NOT NULL THEN
		DROP FOREIGN TABLE t;
	END IF;
	EXECUTE format($f$CREATE FOREIGN TABLE t (id int, item text) SERVER simd_files OPTIONS (format 'csv', header 'names', %s)$f$, options);
	SELECT string_agg(t::text, ' ') INTO result FROM t;
	RETURN coalesce(result, 'no rows');
EXCEPTION WHEN data_exception OR undefined_file THEN
	RETURN SQLSTATE || ' ' || SQLERRM;
END $$;

\pset format unaligned
\pset tuples_only on

SELECT name, read(content) FROM files;
SELECT name, read(content, $$program 'cat sf_test/archive'$$) FROM files;

-- Members are read like the files of a pattern, each with its own header and encoding.
SELECT pattern, read(content, format($$filename 'sf_test/archive', archive_members %L$$, pattern))
FROM files, unnest(ARRAY['*.csv', 'sub/*', '*.tsv']) pattern WHERE name = 'many.zip';
SELECT read(content, $$filename 'sf_test/archive', archive_members '*.tsv', allow_no_files 'true'$$) FROM files WHERE name = 'many.zip';
ALTER FOREIGN TABLE t OPTIONS (SET archive_members '*.csv'), ADD line int OPTIONS (metadata 'line_number'), ADD member text OPTIONS (metadata 'member');
SELECT * FROM t;
SELECT member, count(*) FROM t WHERE member <> 'a.csv' GROUP BY member;
ALTER FOREIGN TABLE t OPTIONS (DROP archive_members);
\set VERBOSITY default
SELECT * FROM t;

-- A zip may start with the marker for several disks, and end with a long comment.
SELECT read(zip), read(zip, $$program 'cat sf_test/archive'$$) FROM files,
	unnest(ARRAY['PK\007\010' || content, 'PK00' || content,
		substr(content, 1, length(content) - 2) || '\xffff' || repeat('c', 65535)::bytea]) zip
WHERE name = 'one.zip';

-- No damage to a header hides a member, and nor does a zip that is appended.
SELECT source, count(*) FILTER (WHERE result NOT LIKE '22%' AND result <> '(1,nut) (2,bolt)')
FROM files, unnest(ARRAY[$$filename 'sf_test/archive'$$, $$program 'cat sf_test/archive'$$]) source,
	generate_series(0, length(content) - 48) at, unnest(ARRAY[2, 3, 28, 30, 32, 42]) field,
	unnest(ARRAY[0, 46 + 17 + 46 + 13 + 46 + 7]) byte, read(set_byte(content, at + field, byte), source) result
WHERE name = 'dots.zip' AND substr(content, at + 1, 4) IN ('PK\001\002', 'PK\003\004') AND at > 0
	AND (field <= 3 OR get_byte(content, at + 2) = 1)
GROUP BY source ORDER BY source;
SELECT read(content || content), read(content || content, $$program 'cat sf_test/archive'$$) FROM files WHERE name = 'one.zip';

-- Streams may follow each other, but nothing else may follow them.
SELECT name, read(content || content, $$filename 'sf_test/archive', on_error 'ignore', log_verbosity 'silent'$$), read(content || 'some other bytes')
FROM files WHERE name IN ('one.bz2', 'one.xz');

-- A file that is cut anywhere after its first bytes is an error, and a changed byte never gives other rows.
SELECT name, array_agg(DISTINCT left(read(substr(content, 1, n)), 5)) FROM files, generate_series(10, length(content) - 1, 3) n
WHERE name LIKE 'one.%' GROUP BY name ORDER BY name;
SELECT name, count(*) FILTER (WHERE result NOT LIKE '22%' AND result NOT LIKE '58P01%' AND result <> '(1,nut) (2,bolt)')
FROM files, generate_series(0, length(content) - 1, 2) n, read(set_byte(content, n, get_byte(content, n) # 4)) result
WHERE name LIKE 'one.%' GROUP BY name ORDER BY name;

-- No compressor writes a file of no bytes.
SELECT put('nothing.csv.gz', '');
CREATE FOREIGN TABLE nothing (a int) SERVER simd_files OPTIONS (filename 'sf_test/nothing.csv.gz', format 'csv');
SELECT count(*) FROM nothing;

-- A load leaves it until it has some.
CREATE TABLE loaded (a int);
SELECT sum(rows_loaded) FROM simd_fdw_load('nothing', 'loaded');
CALL shell('touch -d yesterday nothing.csv.gz');
SELECT sum(rows_loaded) FROM simd_fdw_load('nothing', 'loaded');
CALL shell('echo 7 | gzip > nothing.csv.gz');
SELECT sum(rows_loaded) FROM simd_fdw_load('nothing', 'loaded');

SET client_min_messages = warning;
DROP SCHEMA archives CASCADE;
