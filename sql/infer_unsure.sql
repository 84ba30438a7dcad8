-- Inference changes no value: what can be read in two ways stays text, or is refused.
CREATE SCHEMA infer_unsure;
SET search_path = infer_unsure, public;
SET DateStyle = 'ISO, MDY';
\pset format unaligned
\pset tuples_only on
\set SHOW_CONTEXT never

-- Infers a column from some values, and returns its type and what it reads.
CREATE FUNCTION try(items bytea[], options jsonb DEFAULT '{}') RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	result text;
BEGIN
	PERFORM put_bytes('unsure.csv', E'id;v\n'::bytea || string_agg((n || ';')::bytea || item || '\x0a', '' ORDER BY n))
		FROM unnest(items) WITH ORDINALITY AS u (item, n);
	PERFORM simd_fdw_create('t', 'sf_test/unsure.csv', options);
	EXECUTE $q$SELECT min(pg_typeof(v)::text) || ': ' || string_agg(v::text, ' | ') FROM t$q$ INTO result;
	DROP FOREIGN TABLE t;
	RETURN result;
END $$;

-- Two spellings of one number stay apart, and an address is no number.
SELECT try('{+1,1}');
SELECT try('{+1,-1,2}');
SELECT try('{1000,1e3}');
SELECT try('{1000,1e4,1e4}');
SELECT try('{192.168.100.200,172.116.200.254}');
SELECT try('{192.168.100.200,1.500.000}');

-- Leading zeros make a code after a hyphen too.
SELECT try('{-007,-7}');
SELECT try('{-007,-7}', '{"types": {"v": "int"}}');
SELECT try('{-0.5,-7}');

-- 5% is not 5, even if the bare number comes after others of one shape.
SELECT try('{5%,6%,7%,5}');
SELECT try('{5%,0.06}', '{"percent": "fraction"}');
SELECT try('{5%,6%,7%}');

-- An infinity is a number only beside numbers.
SELECT try('{INF,INF}');
SELECT try('{INF,2}');

-- Versions are no dates.
SELECT try('{1.2.10,1.3.11}');

-- CP850, with and without a byte that WIN1252 lacks.
SELECT try(ARRAY['M\201ller', 'Z\201rich']::bytea[]);
SELECT try(ARRAY['caf\202', 'th\202']::bytea[]);
SELECT try(ARRAY['K\224ln', 'B\204r']::bytea[]);

-- The same bytes as WIN1252's quotation marks.
SELECT try(ARRAY['\204K\366ln\223', '\223caf\351\224', '\202gut\221', '\223no\224space']::bytea[]);

-- LATIN2's letters beside a byte that it leaves to a control character.
SELECT try(ARRAY['\266rodk\363w w\263asnych', 'ksi\261\277ki']::bytea[]);
SELECT try(ARRAY['\266rodk\363w w\263asnych', 'ksi\261\277ki \226 tak']::bytea[]) ~ '[\x80-\x9f]';

SET client_min_messages = warning;
DROP SCHEMA infer_unsure CASCADE;
