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
CREATE EXTENSION IF NOT EXISTS simd_fdw WITH SCHEMA public;
COMMENT ON EXTENSION simd_fdw IS 'query CSV and text files in place, fast';
CREATE FOREIGN TABLE public.declared (
    name text
)
SERVER simd_files
OPTIONS (
    encoding 'LATIN1',
    filename '/data/latin1.txt'
);
CREATE FOREIGN TABLE public.undeclared (
    name text
)
SERVER simd_files
OPTIONS (
    filename '/data/latin1.txt'
);
CREATE FOREIGN TABLE public.undeclared_utf8 (
    name text
)
SERVER simd_files
OPTIONS (
    filename '/data/utf8.txt'
);
CREATE FOREIGN TABLE public.written_binary (
    client text,
    name text
)
SERVER simd_files
OPTIONS (
    filename '/data/out/binary/*',
    format 'binary',
    write_to '/data/out/binary/*.bin'
);
CREATE FOREIGN TABLE public.written_csv (
    client text,
    "größe" text
)
SERVER simd_files
OPTIONS (
    filename '/data/out/csv/*',
    format 'csv',
    header 'names',
    write_to '/data/out/csv/*.csv'
);
CREATE FOREIGN TABLE public.written_json (
    client text,
    name text
)
SERVER simd_files
OPTIONS (
    filename '/data/out/json/*',
    format 'json',
    write_to '/data/out/json/*.jsonl'
);
CREATE FOREIGN TABLE public.written_text (
    client text,
    name text
)
SERVER simd_files
OPTIONS (
    filename '/data/out/text/*',
    write_to '/data/out/text/*.txt.gz'
);
