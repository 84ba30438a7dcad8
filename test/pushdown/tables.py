"""The tables of a round. Two schemas have the same names, one over files and one over heaps.

    t        the large table, over one file or three
    parted   the same rows, in two foreign partitions and one heap partition
    united   the same rows, as UNION ALL of those three
    s        a small table with values of the same pools
    sh, th   the rows of s and t, in a heap in both schemas
"""

from dataclasses import dataclass

from harness import literal, options_clause
from values import Column, make_columns, make_csv

SIZES = [2500, 700, 40, 300, 0, 2500, 300, 3, 700, 100, 1200, 300]
ZONES = ["UTC", "America/New_York", "Pacific/Apia", "Asia/Kolkata", "Europe/Berlin"]
ZONES += ["America/Sao_Paulo", "Australia/Lord_Howe"]
COLLATIONS = ["default", "C", "C.utf8", "en_US.utf8", "tr_TR.utf8", "en-x-icu", "tr-x-icu"]
COLLATIONS += ["pg_c_utf8", "pg_unicode_fast"]
SHARED = """
    DROP SCHEMA IF EXISTS pushdown CASCADE;
    CREATE SCHEMA pushdown;
    SET search_path = pushdown;
    CREATE TYPE mood AS ENUM ('sad', 'ok', 'happy');
    CREATE DOMAIN score AS integer CHECK (VALUE > -50000);
    CREATE DOMAIN label AS text;
    CREATE COLLATION caseless {caseless};
    CREATE FUNCTION digits(bigint) RETURNS integer IMMUTABLE STRICT PARALLEL SAFE
        LANGUAGE plpgsql AS 'BEGIN RETURN length($1::text); END';
    CREATE FUNCTION shown(anyelement) RETURNS text STABLE PARALLEL SAFE
        LANGUAGE plpgsql AS $$BEGIN RETURN coalesce($1::text, 'none'); END$$;
    CREATE FUNCTION fussy(bigint) RETURNS bigint IMMUTABLE PARALLEL SAFE
        LANGUAGE plpgsql AS $$BEGIN IF $1 % 50 = 7 THEN RAISE 'no'; END IF; RETURN $1; END$$;
    CREATE FUNCTION restless(bigint) RETURNS bigint VOLATILE
        LANGUAGE plpgsql AS 'BEGIN RETURN $1; END';
    CREATE FUNCTION halved(numeric) RETURNS numeric IMMUTABLE PARALLEL SAFE RETURN $1 * 0.5;
    CREATE AGGREGATE total(numeric) (sfunc = numeric_add, stype = numeric, parallel = safe)"""


@dataclass
class Tables:
    files: str  # The names of the two schemas.
    heaps: str
    columns: list[Column]
    rows: int
    collations: list[str]
    settings: str


def make_shared_objects(server):
    """Makes types and functions. Gives COLLATIONS, with "C" in place of those that are missing."""
    present = {name for (name,) in server.run("SELECT collname FROM pg_collation")}
    icu = "(provider = icu, locale = 'und-u-ks-level2', deterministic = false)"
    server.run(SHARED.format(caseless=icu if "en-x-icu" in present else 'FROM "C"'))
    return [name if name in present else "C" for name in COLLATIONS]


def column_list(columns, collation):
    def declared(column):
        if column.type == "caseless":
            return "text COLLATE caseless"
        return column.type + (f' COLLATE "{collation}"' if column.kind in ("text", "char") else "")

    return "id integer, part integer, " + ", ".join(f"{c.name} {declared(c)}" for c in columns)


def write_files(rng, folder, columns, rows):
    cuts = [0, rows // 3, rows // 2, rows]
    parts = [make_csv(rng, columns, range(*cuts[n : n + 2]), n) for n in range(3)]
    texts = {f"part{number}": text for number, text in enumerate(parts)}
    texts["whole"] = "".join(parts)
    texts["small"] = make_csv(rng, columns, range(rng.choice([0, 1, 8, 8, 20, 20, 20])), 0)
    folder.mkdir(exist_ok=True)
    for name, text in texts.items():
        (folder / f"{name}.csv").write_text(text, encoding="utf-8")


def schema_statements(schema, declared, folder, options, whole):
    """Without options, every table is a heap."""

    def heap(name, file):
        # Only in a table that is new in its transaction does COPY keep the order of the rows.
        return f"""CREATE TABLE {name} ({declared})
                WITH (parallel_workers = 0, autovacuum_enabled = off);
            COPY {name} FROM {literal(folder / f"{file}.csv")} (FORMAT csv)"""

    def foreign(name, file):
        clause = options_clause({"filename": folder / f"{file}.csv", **options})
        return f"CREATE FOREIGN TABLE {name} ({declared}) SERVER simd_files {clause}"

    table = foreign if options else heap
    return [
        f"DROP SCHEMA IF EXISTS {schema} CASCADE; CREATE SCHEMA {schema}",
        f"SET search_path = {schema}, pushdown",
        *(table("t", whole), table("s", "small"), heap("th", "whole"), heap("sh", "small")),
        *(table("p0", "part0"), table("p1", "part1"), heap("p2", "part2")),
        f"CREATE TABLE parted ({declared}) PARTITION BY LIST (part)",
        *(f"ALTER TABLE parted ATTACH PARTITION p{n} FOR VALUES IN ({n})" for n in range(3)),
        "CREATE VIEW united AS TABLE p0 UNION ALL TABLE p2 UNION ALL TABLE p1",
    ]


def make_tables(server, rng, seed, folder, collations):
    columns, rows = make_columns(rng), SIZES[(seed - 1) % len(SIZES)]
    settings = f"""SET timezone = '{rng.choice(ZONES)}';
        SET work_mem = '{rng.choice(["64kB", "4MB"])}';
        SET simd_fdw.chunk_size = {rng.choice([4096, 65536, 262144])}"""
    tables = Tables(f"files_{seed}", f"heaps_{seed}", columns, rows, collations, settings)
    declared = column_list(columns, rng.choice(["default"] * 4 + collations))
    options = {"format": "csv", "on_error": rng.choice(["stop"] * 4 + ["ignore", "set_null"])}
    if seed % 5 == 1:  # Only cached strings have dictionaries.
        options["cache"] = "true"
    whole = rng.choice(["whole", "whole", "part[012]"])
    write_files(rng, folder, columns, rows)
    server.run(settings)
    server.run(";".join(schema_statements(tables.heaps, declared, folder, None, "whole")))
    server.run(";".join(schema_statements(tables.files, declared, folder, options, whole)))
    if rng.random() < 0.3:
        server.run("ANALYZE t, s, sh, th")
    return tables
