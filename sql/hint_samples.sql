-- A hint tries many dialects on the file. Under one with a long delimiter, backslashes and single
-- quotes, these lines seem to be one record, and then split into several.
CREATE SCHEMA hint_samples;
SET search_path = hint_samples, public;
SELECT put('hint_samples.csv', E'zx''\\\n966213 ::  \t\n\n 96330 ::\n477729::\r\r\n\t892591::\t \t\r\nz\n\n#');
CREATE FOREIGN TABLE t (id int) SERVER simd_files
	OPTIONS (filename 'sf_test/hint_samples.csv', format 'csv', delimiter '::', quote '', skip '1',
		skip_footer '1', comment '#', trailing_delimiter 'true', null_padding 'true',
		ignore_extra_fields 'true', skip_empty_rows 'true', trim 'true');
SELECT left(outcome('TABLE t'), 5) AS sqlstate;

SET client_min_messages = warning;
DROP SCHEMA hint_samples CASCADE;
