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
CREATE SCHEMA indexed;
CREATE SCHEMA loads;
CREATE EXTENSION IF NOT EXISTS simd_fdw WITH SCHEMA public;
COMMENT ON EXTENSION simd_fdw IS 'query CSV and text files in place, fast';
CREATE SERVER own FOREIGN DATA WRAPPER simd_fdw;
CREATE SERVER team FOREIGN DATA WRAPPER simd_fdw OPTIONS (
    directory '/data/team'
);
CREATE VIEW calls.infer AS
 SELECT public.simd_fdw_infer('made'::text, '/data/parts.csv'::text) AS simd_fdw_infer;
CREATE VIEW calls.make AS
 SELECT public.simd_fdw_create(table_name => 'made'::text, path => '/data/plain.txt'::text, options => '{"header": "false"}'::jsonb) AS simd_fdw_create;
CREATE FOREIGN TABLE indexed.inches (
    id text,
    item text
)
SERVER team
OPTIONS (
    format 'csv',
    header 'names',
    path 'inches.csv'
);
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE loads.busy (
    n integer
);
CREATE TABLE loads.busy_loads (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    filename text NOT NULL,
    state text NOT NULL,
    loaded_bytes bigint NOT NULL,
    next_line bigint NOT NULL,
    rows_loaded bigint NOT NULL,
    rows_rejected bigint NOT NULL,
    first_loaded timestamp with time zone NOT NULL,
    last_loaded timestamp with time zone NOT NULL,
    first_filename text NOT NULL,
    pattern text NOT NULL,
    size bigint NOT NULL,
    mtime_ns bigint NOT NULL,
    ctime_ns bigint NOT NULL,
    inode bigint NOT NULL,
    fingerprint bytea NOT NULL
);
CREATE FOREIGN TABLE loads.busy_log (
    n integer
)
SERVER simd_files
OPTIONS (
    filename '/data/out/busy/app.log*'
);
CREATE TABLE loads.copied (
    n integer,
    item text
);
CREATE TABLE loads.copied_loads (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    filename text NOT NULL,
    state text NOT NULL,
    loaded_bytes bigint NOT NULL,
    next_line bigint NOT NULL,
    rows_loaded bigint NOT NULL,
    rows_rejected bigint NOT NULL,
    first_loaded timestamp with time zone NOT NULL,
    last_loaded timestamp with time zone NOT NULL,
    first_filename text NOT NULL,
    pattern text NOT NULL,
    size bigint NOT NULL,
    mtime_ns bigint NOT NULL,
    ctime_ns bigint NOT NULL,
    inode bigint NOT NULL,
    fingerprint bytea NOT NULL
);
CREATE FOREIGN TABLE loads.copied_log (
    n integer,
    item text
)
SERVER simd_files
OPTIONS (
    filename '/data/out/copied/app.log*',
    format 'csv',
    header 'names'
);
CREATE TABLE loads.quiet (
    n integer
);
CREATE TABLE loads.quiet_loads (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    filename text NOT NULL,
    state text NOT NULL,
    loaded_bytes bigint NOT NULL,
    next_line bigint NOT NULL,
    rows_loaded bigint NOT NULL,
    rows_rejected bigint NOT NULL,
    first_loaded timestamp with time zone NOT NULL,
    last_loaded timestamp with time zone NOT NULL,
    first_filename text NOT NULL,
    pattern text NOT NULL,
    size bigint NOT NULL,
    mtime_ns bigint NOT NULL,
    ctime_ns bigint NOT NULL,
    inode bigint NOT NULL,
    fingerprint bytea NOT NULL
);
CREATE FOREIGN TABLE loads.quiet_log (
    n integer
)
SERVER simd_files
OPTIONS (
    filename '/data/out/quiet/app.log*'
);
CREATE FOREIGN TABLE public.after_quote (
    id integer,
    item text
)
SERVER simd_files
OPTIONS (
    filename '/data/after_quote.csv',
    format 'csv'
);
CREATE TABLE public.awkward (
    item text,
    note text,
    qty integer
);
CREATE FOREIGN TABLE public.braces (
    id integer,
    name text
)
SERVER simd_files
OPTIONS (
    filename '/data/plain.{txt,txt.gz}'
);
CREATE FOREIGN TABLE public.confined (
    id integer,
    item text,
    bytes bigint
)
SERVER team
OPTIONS (
    format 'csv',
    header 'names',
    path 'item*.csv'
);
ALTER FOREIGN TABLE public.confined ALTER COLUMN bytes OPTIONS (
    metadata 'size'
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
CREATE FOREIGN TABLE public.dated (
    at timestamp with time zone,
    id integer,
    item text
)
SERVER simd_files
OPTIONS (
    filename '/data/plain.txt'
);
ALTER FOREIGN TABLE public.dated ALTER COLUMN at OPTIONS (
    metadata 'modified'
);
CREATE FOREIGN TABLE public.empties_kept (
    id integer,
    item text
)
SERVER simd_files
OPTIONS (
    filename '/data/empty_rows.csv',
    format 'csv',
    header 'names',
    skip_empty_rows 'false'
);
CREATE FOREIGN TABLE public.empty_rows (
    id integer,
    item text
)
SERVER simd_files
OPTIONS (
    filename '/data/empty_rows.csv',
    format 'csv',
    header 'names'
);
CREATE FOREIGN TABLE public.ended (
    id integer,
    item text
)
SERVER simd_files
OPTIONS (
    filename '/data/ended.txt'
);
CREATE FOREIGN TABLE public.euros (
    item text,
    price money
)
SERVER simd_files
OPTIONS (
    decimal_separator ',',
    delimiter ';',
    filename '/data/euros.csv',
    format 'csv'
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
CREATE FOREIGN TABLE public.fixed_bytes (
    id integer,
    name text,
    rest text
)
SERVER simd_files
OPTIONS (
    filename '/data/bytes.txt',
    format 'fixed',
    width_unit 'bytes'
);
ALTER FOREIGN TABLE public.fixed_bytes ALTER COLUMN id OPTIONS (
    width '1'
);
ALTER FOREIGN TABLE public.fixed_bytes ALTER COLUMN name OPTIONS (
    width '6'
);
CREATE FOREIGN TABLE public.fixed_characters (
    id integer,
    name text,
    price numeric
)
SERVER simd_files
OPTIONS (
    filename '/data/stock.txt',
    format 'fixed',
    skip '1'
);
ALTER FOREIGN TABLE public.fixed_characters ALTER COLUMN id OPTIONS (
    width '2'
);
ALTER FOREIGN TABLE public.fixed_characters ALTER COLUMN name OPTIONS (
    "position" '4',
    width '7'
);
ALTER FOREIGN TABLE public.fixed_characters ALTER COLUMN price OPTIONS (
    implied_decimals '2'
);
CREATE FOREIGN TABLE public.formulas (
    id integer,
    code text
)
SERVER simd_files
OPTIONS (
    filename '/data/formulas.csv',
    format 'csv',
    formula_text 'true',
    header 'true'
);
CREATE FOREIGN TABLE public.growing (
    a integer,
    b integer
)
SERVER simd_files
OPTIONS (
    filename '/data/unfinished.csv',
    format 'csv',
    unfinished_line 'skip'
);
CREATE FOREIGN TABLE public.header_again (
    id text,
    item text
)
SERVER simd_files
OPTIONS (
    filename '/data/again.csv',
    format 'csv',
    header 'true'
);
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
CREATE FOREIGN TABLE public.inches (
    id integer,
    item text
)
SERVER simd_files
OPTIONS (
    filename '/data/stray.csv',
    format 'csv'
);
CREATE FOREIGN TABLE public.inferred_after_quote (
    column_1 bigint,
    column_2 text
)
SERVER simd_files
OPTIONS (
    delimiter ',',
    encoding 'UTF8',
    filename '/data/after_quote.csv',
    format 'csv',
    quote ''
);
CREATE FOREIGN TABLE public.inferred_again (
    id text,
    item text
)
SERVER simd_files
OPTIONS (
    delimiter ',',
    encoding 'UTF8',
    filename '/data/again.csv',
    format 'csv',
    header 'names'
);
CREATE FOREIGN TABLE public.inferred_empty_rows (
    id bigint,
    item text
)
SERVER simd_files
OPTIONS (
    delimiter ',',
    encoding 'UTF8',
    filename '/data/empty_rows.csv',
    format 'csv',
    header 'names',
    skip_empty_rows 'false'
);
CREATE FOREIGN TABLE public.inferred_fixed (
    id bigint,
    name text,
    cents text
)
SERVER simd_files
OPTIONS (
    encoding 'UTF8',
    filename '/data/stock.txt',
    format 'fixed',
    header 'true'
);
ALTER FOREIGN TABLE public.inferred_fixed ALTER COLUMN id OPTIONS (
    "position" '1',
    width '3'
);
ALTER FOREIGN TABLE public.inferred_fixed ALTER COLUMN name OPTIONS (
    "position" '4',
    width '7'
);
ALTER FOREIGN TABLE public.inferred_fixed ALTER COLUMN cents OPTIONS (
    "position" '11'
);
CREATE FOREIGN TABLE public.inferred_formulas (
    id bigint,
    code text
)
SERVER simd_files
OPTIONS (
    delimiter ',',
    encoding 'UTF8',
    filename '/data/formulas.csv',
    format 'csv',
    formula_text 'true',
    header 'names'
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
CREATE FOREIGN TABLE public.inferred_inches (
    id text,
    item text
)
SERVER simd_files
OPTIONS (
    delimiter ',',
    encoding 'UTF8',
    filename '/data/team/inches.csv',
    format 'csv',
    header 'names',
    skip_empty_rows 'false',
    stray_quotes 'literal'
);
CREATE FOREIGN TABLE public.inferred_json (
    id bigint,
    buyer jsonb,
    tags jsonb
)
SERVER simd_files
OPTIONS (
    encoding 'UTF8',
    filename '/data/orders.jsonl',
    format 'json'
);
CREATE FOREIGN TABLE public.inferred_log (
    remote_addr text,
    remote_ident text,
    remote_user text,
    time_local timestamp with time zone,
    request text,
    status integer,
    body_bytes_sent bigint,
    http_referer text,
    http_user_agent text
)
SERVER simd_files
OPTIONS (
    encoding 'UTF8',
    filename '/data/access.log',
    format 'log',
    log_format 'combined'
);
CREATE FOREIGN TABLE public.inferred_no_total (
    company text,
    city text,
    staff bigint
)
SERVER simd_files
OPTIONS (
    delimiter ',',
    encoding 'UTF8',
    filename '/data/no_total.csv',
    footer_labels '{Total,"Grand total"}',
    footer_notes 'true',
    format 'csv',
    header 'names'
);
CREATE FOREIGN TABLE public.inferred_noted (
    id bigint,
    qty bigint
)
SERVER simd_files
OPTIONS (
    delimiter ',',
    encoding 'UTF8',
    filename '/data/noted.csv',
    footer_labels '{Total,"Grand total"}',
    footer_notes 'true',
    format 'csv',
    header 'names'
);
CREATE FOREIGN TABLE public.inferred_packed (
    column_1 bigint,
    column_2 text
)
SERVER simd_files
OPTIONS (
    delimiter '	',
    encoding 'UTF8',
    filename '/data/plain.txt.gz',
    format 'text'
);
CREATE FOREIGN TABLE public.inferred_renamed (
    id bigint,
    qty bigint,
    quantity bigint
)
SERVER simd_files
OPTIONS (
    delimiter ',',
    encoding 'UTF8',
    filename '/data/renamed/*.csv',
    format 'csv',
    header 'names'
);
ALTER FOREIGN TABLE public.inferred_renamed ALTER COLUMN qty OPTIONS (
    optional 'true'
);
ALTER FOREIGN TABLE public.inferred_renamed ALTER COLUMN quantity OPTIONS (
    header_name 'Quantity',
    optional 'true'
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
    header 'names'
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
CREATE FOREIGN TABLE public.inferred_rooms (
    room text,
    beds text
)
SERVER simd_files
OPTIONS (
    delimiter ',',
    encoding 'UTF8',
    filename '/data/rooms.csv',
    footer_labels '{"Room *",Total,"Grand total"}',
    footer_notes 'true',
    format 'csv',
    header 'names'
);
CREATE FOREIGN TABLE public.inferred_spaced (
    id bigint,
    item text,
    qty bigint
)
SERVER simd_files
OPTIONS (
    delimiter ',',
    encoding 'UTF8',
    filename '/data/spaced.csv',
    format 'csv',
    header 'names',
    "trim" 'true'
);
CREATE FOREIGN TABLE public.inferred_total (
    item text,
    note text,
    qty bigint
)
SERVER simd_files
OPTIONS (
    delimiter ',',
    encoding 'UTF8',
    filename '/data/total.csv',
    footer_labels '{Total,"Grand total"}',
    footer_notes 'true',
    format 'csv',
    header 'names'
);
CREATE FOREIGN TABLE public.inferred_western (
    item text,
    price numeric
)
SERVER simd_files
OPTIONS (
    delimiter ';',
    encoding 'WIN1252',
    filename '/data/western.csv',
    format 'csv',
    header 'names'
);
ALTER FOREIGN TABLE public.inferred_western ALTER COLUMN price OPTIONS (
    decimal_separator ','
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
CREATE FOREIGN TABLE public.json_array (
    id integer,
    paid boolean
)
SERVER simd_files
OPTIONS (
    filename '/data/orders.json',
    format 'json'
);
CREATE FOREIGN TABLE public.json_lines (
    id integer,
    city text,
    tags text[],
    whole jsonb
)
SERVER simd_files
OPTIONS (
    filename '/data/orders.jsonl',
    format 'json'
);
ALTER FOREIGN TABLE public.json_lines ALTER COLUMN city OPTIONS (
    json_path '$.buyer.city'
);
ALTER FOREIGN TABLE public.json_lines ALTER COLUMN whole OPTIONS (
    json_path '$'
);
CREATE FOREIGN TABLE public.labelled (
    item text,
    qty integer
)
SERVER simd_files
OPTIONS (
    filename '/data/total.csv',
    footer_labels '{Total}',
    format 'csv',
    header 'names'
);
CREATE FOREIGN TABLE public.latin (
    name text
)
SERVER simd_files
OPTIONS (
    encoding 'LATIN1',
    filename '/data/latin1.txt'
);
CREATE FOREIGN TABLE public.linked (
    id integer,
    item text
)
SERVER simd_files
OPTIONS (
    filename '/data/linked/*.txt'
);
CREATE FOREIGN TABLE public.log_combined (
    remote_addr inet,
    remote_user text,
    time_local timestamp with time zone,
    request text,
    status integer,
    body_bytes_sent bigint,
    http_user_agent text
)
SERVER simd_files
OPTIONS (
    filename '/data/access.log',
    format 'log',
    log_format 'combined'
);
CREATE FOREIGN TABLE public.log_template (
    at timestamp without time zone,
    level text,
    message text
)
SERVER simd_files
OPTIONS (
    filename '/data/padded.log',
    format 'log',
    log_format '$at $level $message'
);
CREATE FOREIGN TABLE public.log_w3c (
    date date,
    "time" time without time zone,
    status integer
)
SERVER simd_files
OPTIONS (
    filename '/data/iis.log',
    format 'log',
    log_format 'w3c'
);
ALTER FOREIGN TABLE public.log_w3c ALTER COLUMN status OPTIONS (
    header_name 'sc-status'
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
CREATE FOREIGN TABLE public.members (
    id integer,
    item text,
    member text
)
SERVER simd_files
OPTIONS (
    archive_members '*.csv',
    filename '/data/members.zip',
    format 'csv'
);
ALTER FOREIGN TABLE public.members ALTER COLUMN member OPTIONS (
    metadata 'member'
);
CREATE FOREIGN TABLE public.missing (
    n integer
)
SERVER simd_files
OPTIONS (
    filename '/data/none/*.csv'
);
CREATE FOREIGN TABLE public.mysql (
    id integer,
    a text,
    b text
)
SERVER simd_files
OPTIONS (
    backslash_escapes 'true',
    filename '/data/mysql.csv',
    format 'csv'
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
CREATE FOREIGN TABLE public.none_found (
    a text,
    b text
)
SERVER simd_files
OPTIONS (
    filename '/data/team/items.csv',
    format 'csv',
    header 'names'
);
ALTER FOREIGN TABLE public.none_found ALTER COLUMN a OPTIONS (
    optional 'true'
);
ALTER FOREIGN TABLE public.none_found ALTER COLUMN b OPTIONS (
    optional 'true'
);
CREATE FOREIGN TABLE public.noted (
    id integer,
    qty integer
)
SERVER simd_files
OPTIONS (
    filename '/data/noted.csv',
    footer_notes 'true',
    format 'csv',
    header 'names'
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
CREATE FOREIGN TABLE public.outward (
    id integer,
    item text
)
SERVER simd_files
OPTIONS (
    filename '/data/outward/*.txt'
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
CREATE FOREIGN TABLE public.renamed (
    id integer,
    qty integer
)
SERVER simd_files
OPTIONS (
    filename '/data/renamed/*.csv',
    format 'csv',
    header 'names'
);
ALTER FOREIGN TABLE public.renamed ALTER COLUMN qty OPTIONS (
    header_name '{qty,Quantity}'
);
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
CREATE FOREIGN TABLE public.required (
    id integer,
    qty integer NOT NULL
)
SERVER simd_files
OPTIONS (
    filename '/data/team/items.csv',
    format 'csv',
    header 'names'
);
ALTER FOREIGN TABLE public.required ALTER COLUMN qty OPTIONS (
    optional 'true'
);
CREATE FOREIGN TABLE public.signs_by_column (
    a numeric,
    b numeric,
    c numeric,
    d numeric,
    e boolean,
    f timestamp without time zone
)
SERVER simd_files
OPTIONS (
    filename '/data/money.csv',
    format 'csv'
);
ALTER FOREIGN TABLE public.signs_by_column ALTER COLUMN a OPTIONS (
    currency '{$,EUR}'
);
ALTER FOREIGN TABLE public.signs_by_column ALTER COLUMN b OPTIONS (
    percent 'number'
);
ALTER FOREIGN TABLE public.signs_by_column ALTER COLUMN c OPTIONS (
    negative_parentheses 'true'
);
ALTER FOREIGN TABLE public.signs_by_column ALTER COLUMN d OPTIONS (
    trailing_minus 'true'
);
ALTER FOREIGN TABLE public.signs_by_column ALTER COLUMN e OPTIONS (
    false_values 'nein',
    true_values 'ja'
);
ALTER FOREIGN TABLE public.signs_by_column ALTER COLUMN f OPTIONS (
    timestamp_format 'epoch_ms'
);
CREATE FOREIGN TABLE public.signs_by_table (
    a numeric,
    b numeric,
    c numeric,
    d double precision,
    e boolean,
    f timestamp with time zone
)
SERVER simd_files
OPTIONS (
    currency '{$,EUR}',
    false_values '{nein,nö}',
    filename '/data/money.csv',
    format 'csv',
    negative_parentheses 'true',
    percent 'fraction',
    timestamp_format 'epoch',
    trailing_minus 'true',
    true_values 'ja'
);
CREATE FOREIGN TABLE public.spaced (
    id integer,
    item text
)
SERVER simd_files
OPTIONS (
    filename '/data/spaced.csv',
    format 'csv',
    header 'names'
);
CREATE FOREIGN TABLE public.spaces_kept (
    id integer,
    item text
)
SERVER simd_files
OPTIONS (
    filename '/data/spaced.csv',
    format 'csv',
    header 'names',
    "trim" 'false'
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
CREATE FOREIGN TABLE public.swapped (
    item text,
    id text
)
SERVER simd_files
OPTIONS (
    filename '/data/team/items.csv',
    format 'csv',
    header 'true'
);
CREATE FOREIGN TABLE public.total (
    item text,
    note text,
    qty integer
)
SERVER simd_files
OPTIONS (
    filename '/data/total.csv',
    format 'csv',
    header 'names'
);
CREATE FOREIGN TABLE public.total_kept (
    item text,
    note text,
    qty integer
)
SERVER simd_files
OPTIONS (
    filename '/data/total.csv',
    footer_labels '{}',
    format 'csv',
    header 'names'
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
CREATE FOREIGN TABLE public.units (
    name text,
    length integer,
    mass integer
)
SERVER simd_files
OPTIONS (
    filename '/data/units.csv',
    format 'csv',
    header 'names',
    row_names 'true',
    skip_after_header '1'
);
ALTER FOREIGN TABLE public.units ALTER COLUMN name OPTIONS (
    header_name ''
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
CREATE FOREIGN TABLE public.written_binary (
    item text,
    note text,
    qty integer
)
SERVER simd_files
OPTIONS (
    filename '/data/out/binary/*',
    format 'binary',
    write_to '/data/out/binary/*.bin'
);
CREATE FOREIGN TABLE public.written_by_client (
    name text
)
SERVER simd_files
OPTIONS (
    filename '/data/out/client/*.txt',
    write_to '/data/out/client/*.txt'
);
CREATE FOREIGN TABLE public.written_header (
    a text,
    b text
)
SERVER simd_files
OPTIONS (
    filename '/data/out/header/*.csv',
    format 'csv',
    header 'names',
    write_to '/data/out/header/*.csv'
);
CREATE FOREIGN TABLE public.written_header_true (
    a text,
    b text
)
SERVER simd_files
OPTIONS (
    filename '/data/out/true/*.csv',
    format 'csv',
    header 'true',
    write_to '/data/out/true/*.csv'
);
CREATE FOREIGN TABLE public.written_json (
    item text,
    note text,
    qty integer
)
SERVER simd_files
OPTIONS (
    filename '/data/out/json/*',
    format 'json',
    write_to '/data/out/json/*.jsonl.zst'
);
CREATE FOREIGN TABLE public.written_names (
    item text,
    note text,
    qty integer
)
SERVER simd_files
OPTIONS (
    filename '/data/out/names/*.csv',
    format 'csv',
    header 'names',
    write_to '/data/out/names/part-*.csv'
);
CREATE FOREIGN TABLE public.written_parts (
    item text,
    note text,
    qty integer
)
SERVER team
OPTIONS (
    delimiter ';',
    encoding 'LATIN1',
    format 'csv',
    header 'true',
    "null" 'nil',
    path 'out/**/*.csv',
    quote '''',
    write_to 'out/*.csv'
);
ALTER FOREIGN TABLE public.written_parts ALTER COLUMN qty OPTIONS (
    metadata 'partition'
);
CREATE FOREIGN TABLE public.written_single (
    a text
)
SERVER simd_files
OPTIONS (
    filename '/data/out/single/*.csv',
    format 'csv',
    header 'names',
    write_to '/data/out/single/*.csv'
);
CREATE FOREIGN TABLE public.written_spaces (
    id text,
    " item" text,
    note text
)
SERVER simd_files
OPTIONS (
    filename '/data/out/spaces/*.csv',
    format 'csv',
    header 'names',
    write_to '/data/out/spaces/*.csv'
);
ALTER FOREIGN TABLE public.written_spaces ALTER COLUMN note OPTIONS (
    header_name ' note'
);
CREATE FOREIGN TABLE public.written_text (
    item text,
    note text,
    qty integer
)
SERVER simd_files
OPTIONS (
    filename '/data/out/text/*.gz',
    header 'match',
    write_to '/data/out/text/*.gz'
);
CREATE FOREIGN TABLE public.written_typed (
    price money,
    tags text[],
    at timestamp with time zone,
    doc xml
)
SERVER simd_files
OPTIONS (
    filename '/data/out/typed/*.csv',
    format 'csv',
    write_to '/data/out/typed/*.csv'
);
COPY loads.busy (n) FROM stdin;
1
2
3
5
6
4
7
8
9
\.
COPY loads.busy_loads (id, filename, state, loaded_bytes, next_line, rows_loaded, rows_rejected, first_loaded, last_loaded, first_filename, pattern, size, mtime_ns, ctime_ns, inode, fingerprint) FROM stdin;
7b2ca4fd-2511-4b9a-bbbd-e0a05235302d	/data/out/busy/app.log	waiting	6	4	3	0	2027-01-02 09:14:14.83311+00	2027-01-02 09:14:14.83311+00	/data/out/busy/app.log	/data/out/busy/app.log*	7	1798881254826444117	1798881254826444117	11009228	\\x97841fa23a1b745a97841fa23a1b745a000000000000000097841fa23a1b745a
7a13d948-87c3-4be4-b644-7e6e929d7d7b	/data/out/busy/app.log.1	loaded	4	3	2	0	2027-01-02 09:14:14.823379+00	2027-01-02 09:14:14.823379+00	/data/out/busy/app.log	/data/out/busy/app.log*	4	1798881254821602183	1798881254826444117	11009210	\\xc64a52827b0f760cc64a52827b0f760c0000000000000000c64a52827b0f760c
83bf2681-be44-4c2f-aabd-278f875a5df3	/data/out/busy/app.log.2.gz	loaded	8	5	4	0	2027-01-02 09:14:14.815371+00	2027-01-02 09:14:14.823379+00	/data/out/busy/app.log	/data/out/busy/app.log*	28	1798881254818799973	1798881254822444116	11009208	\\x2ee5cf406d90787f2ee5cf406d90787f00000000000000002ee5cf406d90787f
\.
COPY loads.copied (n, item) FROM stdin;
1	a
2	b
4	d
3	c
\.
COPY loads.copied_loads (id, filename, state, loaded_bytes, next_line, rows_loaded, rows_rejected, first_loaded, last_loaded, first_filename, pattern, size, mtime_ns, ctime_ns, inode, fingerprint) FROM stdin;
a37cedfa-5b1d-4769-b9c0-5582a1b3bc96	/data/out/copied/app.log	loaded	11	3	1	0	2027-01-02 09:14:14.83311+00	2027-01-02 09:14:14.83311+00	/data/out/copied/app.log	/data/out/copied/app.log*	11	1798881254832752118	1798881254832752118	11009226	\\x5478b153e17743e15478b153e17743e100000000000000005478b153e17743e1
78f402ef-c9f9-4d39-b26f-44af30874993	/data/out/copied/app.log.1	loaded	19	5	3	0	2027-01-02 09:14:14.815371+00	2027-01-02 09:14:14.83311+00	/data/out/copied/app.log	/data/out/copied/app.log*	19	1798881254832752118	1798881254832752118	11009206	\\x5db60f0ad4fdee885db60f0ad4fdee8800000000000000005db60f0ad4fdee88
\.
COPY loads.quiet (n) FROM stdin;
1
2
\.
COPY loads.quiet_loads (id, filename, state, loaded_bytes, next_line, rows_loaded, rows_rejected, first_loaded, last_loaded, first_filename, pattern, size, mtime_ns, ctime_ns, inode, fingerprint) FROM stdin;
389ddc08-8b22-4cd2-bb1a-3ee7d59af802	/data/out/quiet/app.log	loaded	0	1	0	0	2027-01-02 09:14:14.823379+00	2027-01-02 09:14:14.823379+00	/data/out/quiet/app.log	/data/out/quiet/app.log*	0	1798881254826444117	1798881254826444117	11009207	\\x0000000000000000000000000000000000000000000000000000000000000000
21b6ba35-c4df-4ef1-80d0-dbfdccc4fc4a	/data/out/quiet/app.log.1	loaded	0	1	0	0	2027-01-02 09:14:14.83311+00	2027-01-02 09:14:14.83311+00	/data/out/quiet/app.log.1	/data/out/quiet/app.log*	0	1798881254821602183	1798881254826444117	11009209	\\x0000000000000000000000000000000000000000000000000000000000000000
8e6742e7-82a7-4f1a-9b47-5f21124a9db0	/data/out/quiet/app.log.2	loaded	4	3	2	0	2027-01-02 09:14:14.815371+00	2027-01-02 09:14:14.815371+00	/data/out/quiet/app.log	/data/out/quiet/app.log*	4	1798881254815111352	1798881254826444117	11009227	\\x9dc5cef91ba42b849dc5cef91ba42b8400000000000000009dc5cef91ba42b84
\.
COPY public.awkward (item, note, qty) FROM stdin;
 nut	 small	4
\N	\N	\N
		\N
3" nail	"big" one	1
\\.	two\nlines	2
Zoë	=1+1	3
Total	\N	10
\.
ALTER TABLE ONLY loads.busy_loads
    ADD CONSTRAINT busy_loads_pkey PRIMARY KEY (id);
ALTER TABLE ONLY loads.copied_loads
    ADD CONSTRAINT copied_loads_pkey PRIMARY KEY (id);
ALTER TABLE ONLY loads.quiet_loads
    ADD CONSTRAINT quiet_loads_pkey PRIMARY KEY (id);
CREATE INDEX busy_loads_filename_idx ON loads.busy_loads USING hash (filename);
CREATE INDEX copied_loads_filename_idx ON loads.copied_loads USING hash (filename);
CREATE INDEX quiet_loads_filename_idx ON loads.quiet_loads USING hash (filename);
