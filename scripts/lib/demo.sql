-- What scripts/demo does inside the server.
CREATE EXTENSION file_fdw;
CREATE SERVER stock_files FOREIGN DATA WRAPPER file_fdw;
CREATE SCHEMA demo;
CREATE SCHEMA stock;

-- The sample: the same rows every time.
CREATE FUNCTION demo.trips(count int)
RETURNS TABLE (id int, started timestamp, city text, km numeric, fare numeric, note text)
LANGUAGE sql AS $$
	SELECT setseed(0.5);
	SELECT id, timestamp '2024-01-01' + floor(random() * 366 * 86400) * interval '1 second',
		('{Lagos,Lima,Oslo,São Paulo,Zürich}'::text[])[1 + floor(random() * 5)],
		(random() * 4000)::int * 0.01, (300 + random() * 9000)::int * 0.01,
		(ARRAY[NULL, 'airport', 'two bags, one dog', 'said "keep the change"'])[1 + floor(random() * 4)]
	FROM generate_series(1, count) AS id
$$;

-- Declares stock.data for file_fdw, with public.data's columns and those options that it knows.
CREATE PROCEDURE demo.declare_twin() LANGUAGE plpgsql AS $$
BEGIN
	EXECUTE format('CREATE FOREIGN TABLE IF NOT EXISTS stock.data (%s) SERVER stock_files OPTIONS (%s)',
		(SELECT string_agg(format('%I %s', attname, format_type(atttypid, atttypmod)), ', ' ORDER BY attnum)
		FROM pg_attribute WHERE attrelid = 'public.data'::regclass AND attnum > 0),
		(SELECT string_agg(format('%I %L', option_name,
			CASE WHEN (option_name, option_value) = ('header', 'names') THEN 'true' ELSE option_value END), ', ')
		FROM pg_foreign_table, pg_options_to_table(ftoptions)
		WHERE ftrelid = 'public.data'::regclass AND option_name IN
			('filename', 'format', 'header', 'delimiter', 'quote', 'escape', 'null', 'encoding')));
END $$;

-- Runs a query on the table in one schema.
CREATE FUNCTION demo.run(query text, schema text, OUT ms numeric, OUT answer text[])
LANGUAGE plpgsql SET search_path = public AS $$
DECLARE
	began timestamptz;
	line record;
BEGIN
	PERFORM set_config('search_path', schema, true);
	EXECUTE 'EXPLAIN ' || query; -- loads the library and the catalogs, off the clock
	began := clock_timestamp();
	FOR line IN EXECUTE query LOOP
		answer := answer || line::text;
	END LOOP;
	ms := 1000 * extract(epoch FROM clock_timestamp() - began);
END $$;

-- Times a query through both wrappers. A ratio is given only if their answers agree.
CREATE FUNCTION demo.race(query text) RETURNS text
LANGUAGE plpgsql SET client_min_messages = error AS $$
DECLARE
	ours record := demo.run(query, 'public');
	theirs record;
	result text := format('simd_fdw %s ms, file_fdw ', round(ours.ms, 1));
BEGIN
	CALL demo.declare_twin();
	theirs := demo.run(query, 'stock');
	IF theirs.answer IS DISTINCT FROM ours.answer THEN
		RETURN result || format('gives another answer: %s', array_to_string(theirs.answer, ' '));
	END IF;
	RETURN result || format('%s ms: %s times as fast', round(theirs.ms, 1), round(theirs.ms / ours.ms, 1));
EXCEPTION WHEN OTHERS THEN
	RETURN result || 'cannot read this file: ' || SQLERRM;
END $$;

-- Times a COPY of public.trips. One that loads the table finds it empty.
CREATE FUNCTION demo.run_copy(statement text, ours bool) RETURNS numeric LANGUAGE plpgsql AS $$
DECLARE
	began timestamptz;
BEGIN
	PERFORM set_config('simd_fdw.enable_copy', ours::text, true);
	IF statement LIKE 'COPY trips FROM %' THEN
		TRUNCATE public.trips;
	END IF;
	began := clock_timestamp();
	EXECUTE statement;
	RETURN 1000 * extract(epoch FROM clock_timestamp() - began);
END $$;

CREATE FUNCTION demo.race_copy(statement text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	ours numeric := demo.run_copy(statement, true);
	theirs numeric := demo.run_copy(statement, false);
BEGIN
	RETURN format('simd_fdw %s ms, the server alone %s ms: %s times as fast',
		round(ours, 1), round(theirs, 1), round(theirs / ours, 1));
END $$;
