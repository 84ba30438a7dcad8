SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA calls;
CREATE EXTENSION IF NOT EXISTS simd_fdw WITH SCHEMA public;
COMMENT ON EXTENSION simd_fdw IS 'query CSV and text files in place, fast';
CREATE SERVER own FOREIGN DATA WRAPPER simd_fdw;
CREATE VIEW calls.infer AS
 SELECT public.simd_fdw_infer('made'::text, '/data/parts.csv'::text) AS simd_fdw_infer;
CREATE VIEW calls.make AS
 SELECT public.simd_fdw_create(table_name => 'made'::text, path => '/data/plain.txt'::text, options => '{"header": "false"}'::jsonb) AS simd_fdw_create;
CREATE FOREIGN TABLE public.braces (
    id integer,
    name text
)
SERVER simd_files
OPTIONS (
    filename '/data/plain.{txt,txt.gz}'
);
CREATE FOREIGN TABLE public.copied (
    id integer,
    name text
)
SERVER simd_files
OPTIONS (
    filename '/data/copy.bin',
    format 'binary'
);
CREATE FOREIGN TABLE public.counted_footer (
    id integer,
    name text
)
SERVER simd_files
OPTIONS (
    filename '/data/plain.txt',
    skip_footer '1'
);
CREATE FOREIGN TABLE public.rides (
    fare numeric,
    file text,
    line integer,
    year integer,
    town text
)
SERVER simd_files
OPTIONS (
    filename '/data/rides/**/*.csv',
    format 'csv',
    header 'true'
);
ALTER FOREIGN TABLE public.rides ALTER COLUMN file OPTIONS (
    metadata 'filename'
);
ALTER FOREIGN TABLE public.rides ALTER COLUMN line OPTIONS (
    metadata 'line_number'
);
ALTER FOREIGN TABLE public.rides ALTER COLUMN year OPTIONS (
    metadata 'partition'
);
ALTER FOREIGN TABLE public.rides ALTER COLUMN town OPTIONS (
    header_name 'city',
    metadata 'partition'
);
CREATE VIEW public.fares AS
 SELECT rides.year,
    count(*) AS count,
    sum(rides.fare) AS sum
   FROM public.rides
  WHERE (rides.fare > (1)::numeric)
  GROUP BY rides.year;
CREATE FOREIGN TABLE public.ignored (
    id integer,
    item text,
    price numeric
)
SERVER simd_files
OPTIONS (
    filename '/data/bad.csv',
    format 'csv',
    log_verbosity 'verbose',
    on_error 'ignore',
    reject_limit '3'
);
CREATE FOREIGN TABLE public.inferred_german (
    column_1 numeric,
    column_2 numeric,
    column_3 bigint,
    column_4 date,
    column_5 timestamp without time zone,
    column_6 timestamp without time zone
)
SERVER simd_files
OPTIONS (
    delimiter ';',
    encoding 'UTF8',
    filename '/data/german.csv',
    format 'csv',
    header 'false'
);
ALTER FOREIGN TABLE public.inferred_german ALTER COLUMN column_1 OPTIONS (
    decimal_separator ',',
    thousands_separator '.'
);
ALTER FOREIGN TABLE public.inferred_german ALTER COLUMN column_2 OPTIONS (
    decimal_separator ','
);
ALTER FOREIGN TABLE public.inferred_german ALTER COLUMN column_3 OPTIONS (
    decimal_separator ',',
    thousands_separator '.'
);
ALTER FOREIGN TABLE public.inferred_german ALTER COLUMN column_4 OPTIONS (
    date_format 'DD.MM.YYYY'
);
ALTER FOREIGN TABLE public.inferred_german ALTER COLUMN column_5 OPTIONS (
    timestamp_format 'DD.MM.YY HH24:MI'
);
ALTER FOREIGN TABLE public.inferred_german ALTER COLUMN column_6 OPTIONS (
    timestamp_format 'DD.MM.YY HH24:MI'
);
CREATE FOREIGN TABLE public.inferred_report (
    item text,
    size_weight text,
    a_b text,
    price numeric
)
SERVER simd_files
OPTIONS (
    delimiter ';',
    encoding 'UTF8',
    filename '/data/titled.csv',
    format 'csv',
    header 'names',
    skip '2'
);
ALTER FOREIGN TABLE public.inferred_report ALTER COLUMN item OPTIONS (
    header_name 'Item'
);
ALTER FOREIGN TABLE public.inferred_report ALTER COLUMN size_weight OPTIONS (
    header_name 'size, weight'
);
ALTER FOREIGN TABLE public.inferred_report ALTER COLUMN a_b OPTIONS (
    header_name '{a,b}'
);
ALTER FOREIGN TABLE public.inferred_report ALTER COLUMN price OPTIONS (
    header_name 'Price'
);
CREATE FOREIGN TABLE public.inferred_rides (
    fare numeric,
    year bigint,
    city text
)
SERVER simd_files
OPTIONS (
    delimiter ',',
    encoding 'UTF8',
    filename '/data/rides/*/*/*.csv',
    format 'csv',
    header 'names'
);
ALTER FOREIGN TABLE public.inferred_rides ALTER COLUMN year OPTIONS (
    metadata 'partition'
);
ALTER FOREIGN TABLE public.inferred_rides ALTER COLUMN city OPTIONS (
    metadata 'partition'
);
CREATE FOREIGN TABLE public.invalid (
    name text
)
SERVER simd_files
OPTIONS (
    encoding 'UTF8',
    filename '/data/latin1.txt',
    invalid_bytes 'error'
);
CREATE FOREIGN TABLE public.latin (
    name text
)
SERVER simd_files
OPTIONS (
    encoding 'LATIN1',
    filename '/data/latin1.txt'
);
CREATE FOREIGN TABLE public.marked (
    id integer,
    name text
)
SERVER simd_files
OPTIONS (
    filename '/data/utf16.csv',
    format 'csv'
);
CREATE FOREIGN TABLE public.missing (
    n integer
)
SERVER simd_files
OPTIONS (
    filename '/data/none/*.csv'
);
CREATE FOREIGN TABLE public.named (
    price numeric,
    name text,
    absent integer,
    comma text,
    braces text
)
SERVER simd_files
OPTIONS (
    filename '/data/titled.csv',
    format 'csv',
    header 'names'
);
ALTER FOREIGN TABLE public.named ALTER COLUMN name OPTIONS (
    header_name 'Item'
);
ALTER FOREIGN TABLE public.named ALTER COLUMN absent OPTIONS (
    optional 'true'
);
ALTER FOREIGN TABLE public.named ALTER COLUMN comma OPTIONS (
    header_name 'size, weight'
);
ALTER FOREIGN TABLE public.named ALTER COLUMN braces OPTIONS (
    header_name '{a,b}'
);
CREATE FOREIGN TABLE public.nothing (
    n integer
)
SERVER simd_files
OPTIONS (
    allow_no_files 'true',
    filename '/data/none/*.csv'
);
CREATE FOREIGN TABLE public.nulled (
    id integer,
    item text,
    price numeric
)
SERVER simd_files
OPTIONS (
    filename '/data/parts.csv',
    format 'csv',
    header 'true',
    log_verbosity 'default',
    on_error 'set_null'
);
CREATE FOREIGN TABLE public.nulls_by_column (
    a text,
    b text,
    c text,
    d text
)
SERVER simd_files
OPTIONS (
    filename '/data/nulls.csv',
    format 'csv'
);
ALTER FOREIGN TABLE public.nulls_by_column ALTER COLUMN a OPTIONS (
    force_not_null 'true'
);
ALTER FOREIGN TABLE public.nulls_by_column ALTER COLUMN b OPTIONS (
    force_null 'true'
);
ALTER FOREIGN TABLE public.nulls_by_column ALTER COLUMN c OPTIONS (
    null_values '{NA}'
);
ALTER FOREIGN TABLE public.nulls_by_column ALTER COLUMN d OPTIONS (
    "trim" 'true'
);
CREATE FOREIGN TABLE public.nulls_by_table (
    a text,
    b text,
    c text,
    d text
)
SERVER simd_files
OPTIONS (
    filename '/data/nulls.csv',
    force_not_null 'true',
    force_null 'true',
    format 'csv',
    null_values '{NA,NULL}',
    "trim" 'true'
);
CREATE FOREIGN TABLE public.over_limit (
    id integer,
    item text,
    price numeric
)
SERVER simd_files
OPTIONS (
    filename '/data/bad.csv',
    format 'csv',
    log_verbosity 'silent',
    on_error 'ignore',
    reject_limit '2'
);
CREATE FOREIGN TABLE public.oversized (
    name text
)
SERVER simd_files
OPTIONS (
    filename '/data/long.txt',
    max_record_size '1kB'
);
CREATE FOREIGN TABLE public.packed (
    id integer,
    name text
)
SERVER simd_files
OPTIONS (
    filename '/data/plain.txt.gz'
);
CREATE FOREIGN TABLE public.piped (
    n integer
)
SERVER own
OPTIONS (
    parallel 'false',
    program 'seq 3'
);
CREATE FOREIGN TABLE public.plain (
    id integer,
    name text
)
SERVER simd_files
OPTIONS (
    filename '/data/plain.txt'
);
CREATE FOREIGN TABLE public.quoted (
    id integer,
    name text,
    note text DEFAULT 'usual'::text
)
SERVER simd_files
OPTIONS (
    "default" 'D',
    delimiter '||',
    escape E'\\',
    filename '/data/quoted.csv',
    format 'csv',
    "null" 'nil',
    quote ''''
);
CREATE FOREIGN TABLE public.ragged (
    a integer,
    b integer
)
SERVER simd_files
OPTIONS (
    filename '/data/ragged.csv',
    format 'csv',
    ignore_extra_fields 'true',
    null_padding 'true'
);
CREATE VIEW public.rejects AS
 SELECT simd_fdw_rejects.filename,
    simd_fdw_rejects.line_number,
    simd_fdw_rejects.column_name,
    simd_fdw_rejects.error_code,
    simd_fdw_rejects.message,
    simd_fdw_rejects.record
   FROM public.simd_fdw_rejects('public.ignored'::regclass) simd_fdw_rejects(filename, line_number, column_name, error_code, message, record);
CREATE FOREIGN TABLE public.replaced (
    name text
)
SERVER simd_files
OPTIONS (
    encoding 'UTF8',
    filename '/data/latin1.txt',
    invalid_bytes 'replace'
);
CREATE FOREIGN TABLE public.report (
    id integer,
    name text
)
SERVER simd_files
OPTIONS (
    comment '#',
    filename '/data/report.csv',
    format 'csv',
    header 'match',
    skip '1',
    skip_empty_rows 'true',
    skip_footer '1',
    trailing_delimiter 'true'
);
CREATE FOREIGN TABLE public.spelt_by_column (
    n numeric(9,1),
    f text,
    i text,
    d date,
    t text,
    z timestamp with time zone
)
SERVER simd_files
OPTIONS (
    delimiter ';',
    filename '/data/german.csv',
    format 'csv'
);
ALTER FOREIGN TABLE public.spelt_by_column ALTER COLUMN n OPTIONS (
    decimal_separator ',',
    thousands_separator '.'
);
ALTER FOREIGN TABLE public.spelt_by_column ALTER COLUMN d OPTIONS (
    date_format 'MM.DD.YYYY'
);
ALTER FOREIGN TABLE public.spelt_by_column ALTER COLUMN z OPTIONS (
    timestamp_format 'DD.MM.YY HH24:MI',
    timezone '+05:30'
);
CREATE FOREIGN TABLE public.spelt_by_table (
    n numeric,
    f double precision,
    i integer,
    d date,
    t timestamp without time zone,
    z timestamp with time zone
)
SERVER simd_files
OPTIONS (
    date_format 'DD.MM.YYYY',
    decimal_separator ',',
    delimiter ';',
    filename '/data/german.csv',
    format 'csv',
    thousands_separator '.',
    timestamp_format 'DD.MM.YY HH24:MI',
    timezone 'Europe/Berlin'
);
CREATE FOREIGN TABLE public.stopped (
    id integer,
    item text,
    price numeric
)
SERVER simd_files
OPTIONS (
    filename '/data/parts.csv',
    format 'csv',
    header 'true',
    on_error 'stop'
);
CREATE FOREIGN TABLE public.stray_copy (
    id integer,
    name text
)
SERVER simd_files
OPTIONS (
    filename '/data/stray.csv',
    format 'csv',
    stray_quotes 'copy'
);
CREATE FOREIGN TABLE public.stray_error (
    id integer,
    name text
)
SERVER simd_files
OPTIONS (
    filename '/data/stray.csv',
    format 'csv',
    stray_quotes 'error'
);
CREATE FOREIGN TABLE public.stray_literal (
    id integer,
    name text
)
SERVER simd_files
OPTIONS (
    filename '/data/stray.csv',
    format 'csv',
    stray_quotes 'literal'
);
CREATE FOREIGN TABLE public.stray_warn (
    id integer,
    name text
)
SERVER simd_files
OPTIONS (
    filename '/data/stray.csv',
    format 'csv',
    stray_quotes 'warn'
);
CREATE FOREIGN TABLE public.two_headers (
    id integer,
    item text,
    price text
)
SERVER simd_files
OPTIONS (
    filename '/data/parts.csv',
    format 'csv',
    header '2'
);
CREATE FOREIGN TABLE public.typed (
    a smallint,
    b bigint,
    c real,
    d boolean,
    e uuid,
    f character varying(3),
    g character(3),
    h jsonb,
    i integer[],
    j interval
)
SERVER simd_files
OPTIONS (
    filename '/data/typed.txt'
);
CREATE FOREIGN TABLE public.unfinished (
    a integer,
    b integer
)
SERVER simd_files
OPTIONS (
    filename '/data/unfinished.csv',
    format 'csv'
);
CREATE FOREIGN TABLE public.unquoted (
    id integer,
    name text
)
SERVER simd_files
OPTIONS (
    filename '/data/stray.csv',
    format 'csv',
    quote ''
);
