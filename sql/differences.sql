-- Where we differ from file_fdw on purpose, and the corners of COPY's grammar where we must not.
CREATE SCHEMA differences;
SET search_path = differences, public;
\set VERBOSITY terse
\pset format unaligned
\pset tuples_only on

-- The bytes of a sample, in which <LF>, <CR>, <TAB> and a hexadecimal <E9> stand for one each.
CREATE FUNCTION bytes(sample text) RETURNS bytea LANGUAGE sql RETURN (
	SELECT coalesce(string_agg(
		CASE WHEN m[1] = 'LF' THEN '\x0a' WHEN m[1] = 'CR' THEN '\x0d' WHEN m[1] = 'TAB' THEN '\x09'
			ELSE coalesce(decode(m[1], 'hex'), convert_to(m[2], 'UTF8')) END, '' ORDER BY n), '')
	FROM regexp_matches(sample, '<(LF|CR|TAB|[0-9A-F]{2})>|(.)', 'g') WITH ORDINALITY AS _(m, n));

-- A sample's rows as JSON arrays, or the SQLSTATE and the line of its error.
CREATE FUNCTION read(sample text, columns text, options text, query text DEFAULT 'TABLE t')
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	result text := '';
	r record;
	context text;
BEGIN
	PERFORM put_bytes('differences', bytes(sample));
	EXECUTE format('CREATE FOREIGN TABLE t (%s) SERVER simd_files OPTIONS (%s)', columns,
		concat_ws(', ', $o$filename 'sf_test/differences'$o$, nullif(options, '')));
	FOR r IN EXECUTE query LOOP
		result := result || (SELECT coalesce(json_agg(value), '[]') FROM json_each(to_json(r)));
	END LOOP;
	DROP FOREIGN TABLE t;
	RETURN coalesce(nullif(result, ''), 'no rows');
EXCEPTION WHEN OTHERS THEN
	GET STACKED DIAGNOSTICS context = PG_EXCEPTION_CONTEXT;
	RETURN concat_ws(' at ', SQLSTATE, substring(context FROM 'differences", (line \d+)'));
END $$;

CREATE FUNCTION csv(sample text, columns text DEFAULT 'a text', options text DEFAULT NULL,
	query text DEFAULT 'TABLE t') RETURNS text LANGUAGE sql
	RETURN read(sample, columns, concat_ws(', ', $$format 'csv'$$, options), query);
CREATE FUNCTION txt(sample text, columns text DEFAULT 'a text', options text DEFAULT '')
	RETURNS text LANGUAGE sql RETURN read(sample, columns, options);
\set two '''a text, b text'''
\set ints '''a int, b int'''

--
-- The differences
--

-- A byte order mark is dropped, and selects the encoding unless one is given.
SELECT csv('<EF><BB><BF>1,2', :ints);
SELECT csv('<FF><FE><E9><00><0A><00>'), csv('<FE><FF><00><E9>');
SELECT csv('<EF><BB><BF><E9>', options => $$encoding 'LATIN1'$$);

-- LF and CRLF may be mixed. A bare CR ends records only if the first line ends so.
SELECT csv('a<LF>b<CR><LF>c<CR><CR><LF>d'), txt('a<CR><LF>b<LF>');
SELECT csv('a<CR>b<CR>'), csv('a<LF>b<CR>c<LF>'), csv('a<CR><LF>b<CR>');

-- Blank lines are skipped where they cannot be records, also ahead of a header.
SELECT csv('1,2<LF><LF>  <LF>3,4<LF><LF>', :ints);
SELECT csv('a b<LF> <LF><LF>', :two, $$delimiter ' '$$);
SELECT csv('<LF>a,b<LF>1,2', :ints, $$header 'true'$$);

-- Compression is recognised by its magic bytes.
SELECT csv('<1F><8B><08><00><00><00><00><00><00><03><33><E4><02><00><53><FC><51><67><02><00><00><00>');

-- In csv, \. is data. Before 18 that draws a warning.
SET client_min_messages = error;
SELECT csv('a<LF>\.<LF>b<LF>');
RESET client_min_messages;

-- A quote after other text is data. On request it opens quoting, with one warning.
SELECT csv('5" x,y<LF>6" z,w<LF>a"b",c', :two, options) FROM unnest(ARRAY[NULL, $$stray_quotes 'warn'$$]) options;

-- A skipped header that has a column's name elsewhere is an error.
SELECT csv('b,a<LF>1,2', :ints, $$header 'true'$$);

-- A quote that is left open is an error even in a header.
SELECT csv('"a<LF>1<LF>', options => $$header 'true'$$);

-- Only needed values are converted, but fields, quotes and bytes are always checked.
SELECT csv('1,x<LF>2,3', :ints, query => 'SELECT count(*) FROM t');
SELECT csv('1,x<LF>2,3', :ints, query => 'SELECT b FROM t WHERE a = 2');
SELECT csv('1,x<LF>2,3', :ints, query => 'SELECT a FROM t WHERE b = 3');
SELECT csv(sample, :ints, query => 'SELECT count(*) FROM t')
	FROM unnest(ARRAY['1,2<LF>3<LF>', '1,2<LF>3,"4<LF>', '1,2<LF>3,<FF><LF>']) sample;
CREATE SEQUENCE numbers;
SELECT csv('1,D<LF>2,D<LF>3,D', $$a int, b int DEFAULT nextval('numbers')$$, $$default 'D'$$,
	'SELECT b FROM t WHERE a = 3');

-- on_error 'ignore' also skips wrong field counts and invalid bytes, whatever is selected.
SELECT csv('1,x<LF>2<LF>3,4,5<LF>6,<FF><LF>7,8', :ints, $$on_error 'ignore'$$, 'SELECT a FROM t');
SELECT csv('1;2<LF>', :ints, $$on_error 'ignore', log_verbosity 'silent'$$);

-- A record's line is the physical one on which it starts.
SELECT csv('"x<LF>y<LF>z",bad', 'a text, b int'), csv('"<LF>",1<LF><LF>"x<LF>y",bad', 'a text, b int');
SELECT txt('a\<LF>b<TAB>1<LF>c<TAB>bad', 'a text, b int');

-- Records have a limit.
SELECT csv('a<LF>' || repeat('x', 2000), options => $$max_record_size '1kB'$$);

--
-- As in COPY
--

-- Rows ahead of a fault are returned, and a record's shape is checked before its values.
SELECT csv('1,2<LF>"', :ints, query => 'TABLE t LIMIT 1');
SELECT csv('x', :ints), csv('x,2,3', :ints), csv('1', :ints), csv('1,2,', :ints);

-- Line ends
SELECT csv(''), csv('a'), csv('a<LF>'), csv('a<CR>b<CR><LF>');
SELECT csv('"a<CR>b<CR><LF>c<LF>"<CR><LF>d'), txt('a<LF>b<CR>c'), txt('a<CR>b<LF>');

-- The end marker of text
SELECT txt('a<LF>\.<LF>b<FF>'), txt('a<CR><LF>\.<CR><LF>b'), txt('a<CR>\.<CR>b'), txt('\.<CR>b<LF>');
SELECT txt('a<LF>\.'), txt('\.x<LF>'), txt('x\.y<LF>'), txt('x\.<LF>'), txt('\\.<LF>');
SELECT txt('a<LF>\.<CR>b'), txt('a<CR>\.<LF>'), txt('a<CR><LF>\.<CR>');
SELECT txt('\.<LF>a<LF>', options => $$header 'true'$$);
SELECT csv('\.x<LF>x\.<LF>"\."<LF>"<LF>\.<LF>"');

-- Escapes of text
SELECT txt('\b\f\n\r\t\v'), txt('\101\501\1011'), txt('\x41\x4g\xg'), txt('"a<TAB>b"', :two);
SELECT txt('\x4AAb', :two, $$delimiter 'A'$$);
SELECT txt('\\\<TAB>\<LF>\a\8\X41\u0041'), txt('a\<CR><LF>b<LF>');
SELECT txt('ab\'), txt('\N\'), txt('\');
SELECT txt('\N<LF>\\N<LF>\Nx'), txt('NULL<LF>\116ULL<LF>null', options => $$null 'NULL'$$);
SELECT txt('\0'), txt('\400'), txt('\351'), txt('\303\251', options => $$encoding 'LATIN1'$$);

-- Quotes of csv
\set quiet '$$stray_quotes ''copy''$$'
SELECT csv('"a""b"<LF>a""b<LF>"a"b', options => :quiet);
SELECT csv('a"b,c"d,e<LF>"a" , "b"', :two, :quiet);
SELECT csv('"a\"b"<LF>"a""b"<LF>"a\\"<LF>"a\xb"<LF>a\\b', options => :quiet || $$, escape '\'$$);
SELECT csv('a\"b,c",d', :two, :quiet || $$, escape '\'$$);
SELECT csv('a<LF>"b<LF>c<LF>');

-- Invalid bytes are reported ahead of the open quote that they follow, even a stray one.
SELECT csv('"a<FF>'), csv('a"b<FF>');

-- The quote or the escape may be a line break.
SELECT csv('a<CR><LF>b<CR><LF>', options => $$quote E'\n'$$), csv('a<LF>', options => $$quote E'\n', stray_quotes 'copy'$$);
SELECT csv('"a<LF>"<CR><LF><LF>"<LF>b<LF>', options => $$escape E'\n'$$);

-- NULL markers of csv: plain, force_not_null, force_null, and both
\set forced '$$a text, b text OPTIONS (force_not_null ''true''), c text OPTIONS (force_null ''true''), d text OPTIONS (force_not_null ''true'', force_null ''true'')$$'
SELECT csv('NA,NA,NA,NA<LF>"NA","NA","NA","NA"<LF>N""A,N""A,N""A,N""A', :forced,
	:quiet || $$, null 'NA'$$);
SELECT csv(',,,<LF>"","","",""', :forced);
SELECT csv('<LF>', $$a int OPTIONS (force_not_null 'true')$$);

-- Columns
SELECT txt('<LF>'), csv('<LF>'), csv('<LF><LF>', ''), csv('x<LF>', '');
SELECT csv('1,2', 'a int, g int GENERATED ALWAYS AS (a + 1) STORED, b int');
SELECT csv('<LF>', 'a int NOT NULL CHECK (a > 0)');

-- The default marker
SELECT csv('D<LF>"D"', $$a text DEFAULT 'd'$$, $$default 'D'$$);
SELECT txt('D<LF>\104', $$a text DEFAULT 'd'$$, $$default 'D'$$);
SELECT csv('D', 'a text', $$default 'D'$$), csv('D', 'a text DEFAULT NULL', $$default 'D'$$);

-- Headers
SELECT csv('"x<LF>y",,,<LF>1', 'a int', $$header 'true'$$), csv('<FF><LF>1', 'a int', $$header 'true'$$);
SELECT sample, csv(sample, :ints, $$header 'match'$$)
	FROM unnest(ARRAY['"a",b<LF>1,2', '', 'a', 'A,b', 'a,', 'b,a', 'a, b']) sample;
SELECT txt('\141<LF>1', options => $$header 'match'$$), txt('\351<LF>1', options => $$header 'match'$$);
SELECT csv('<LF><LF>', '', $$header 'match'$$), csv('', '', $$header 'match'$$),
	csv('a<LF>', '', $$header 'match'$$);

-- Encodings: bytes are converted before they are split.
SELECT txt('<95><5C>|<83><7C>', :two, $$delimiter '|', encoding 'SJIS'$$);
SELECT csv('<81><30><84><36>0a', :two, $$delimiter '0', encoding 'GB18030'$$);
SELECT sample, csv(sample) FROM unnest(ARRAY['<00>', 'a<LF><E2><82>', '<E2><82><LF>', '<C0><80>',
	'<ED><A0><80>', '<F4><90><80><80>']) sample;
SELECT csv('<EF><BF><BF>', query => 'SELECT to_hex(ascii(a)) FROM t');
SELECT csv('<81>', options => $$encoding 'WIN1252'$$), csv('<00>', options => $$encoding 'LATIN1'$$);
SELECT csv('<FF>', 'a text', $$encoding 'SQL_ASCII'$$, 'SELECT octet_length(a) FROM t');
SET client_encoding = 'LATIN1';
SELECT csv('<E9>'), csv('<C3><A9>', query => 'SELECT to_hex(ascii(a)) FROM t');
RESET client_encoding;

-- A stray first byte does not take the delimiter, quote or line end after it along.
SELECT encoding, csv('a<A5>,"b<A5>"<LF>c,d<A5><LF>e,f', :two,
		format($$encoding %L, invalid_bytes 'replace'$$, encoding))
	FROM unnest(ARRAY['BIG5', 'GBK', 'UHC', 'GB18030', 'EUC_KR', 'UTF8']) encoding;
SELECT csv('a<A5><LF>b<LF>', options => $$encoding 'BIG5', on_error 'ignore'$$);

-- In binary too, a bad value is reported ahead of damage later in its row.
SELECT read('PGCOPY<LF><FF><CR><LF>' || repeat('<00>', 10) || '<02><00><00><00><01>' || rest, :two,
		$$format 'binary'$$)
	FROM unnest(ARRAY['a<FF><FF><FF><FF>', 'a<00>', '<00><00>', '<00><FF><FF><FF><00>']) rest;

SET client_min_messages = warning;
DROP SCHEMA differences CASCADE;
