"""COPY, pg_dump and pg_restore, with simd_fdw.enable_copy on and off."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from harness.comparison import SHELL, Bench, Comparison, Entry
from harness.datasets import INTS, LINEITEM, NARROW, WIDE, Dataset
from harness.peers import TABLE
from harness.sql import LOAD_CHECK, column_list, literal

from topics.tpch import tpch_suite
from topics.writing import table_in_buffers

# The targets from a file, and through \copy.
LOADS = [
    (LINEITEM, 3.0, 2.5),
    (INTS, 2.5, 2.0),
    *((data, 2.0, 1.5) for data in NARROW),
    *((data, 1.5, 1.2) for data in WIDE),
]
SHARE = 4  # There are so many rows to time that each file has a quarter of its usual size.
SMALL_COPIES = 5_000


def both(title: str, name: str, entry: Entry, target: float) -> Comparison:
    """An entry with the setting on and off. Programs get it from PGOPTIONS."""

    def switched(heading: str, value: str) -> Entry:
        if entry.engine == SHELL:
            options = f"-c session_preload_libraries=simd_fdw -c simd_fdw.enable_copy={value}"
            return replace(entry, heading=heading, sql=f"PGOPTIONS='{options}' {entry.sql}")
        before = f"LOAD 'simd_fdw'; SET simd_fdw.enable_copy = {value}; {entry.before}"
        return replace(entry, heading=heading, before=before)

    theirs = replace(switched("The server's", "off"), target=target)
    return Comparison(title, name, switched("simd_fdw", "on"), theirs)


def checksum(path: Path) -> str:
    """A query for that of a file. A dump has a line with a random key."""
    return f"""COPY (SELECT WHERE false) TO PROGRAM
            'grep -av ^.u*n*restrict {path} | cksum > {path}.sum';
        SELECT rtrim(pg_read_file('{path}.sum'), E'\\n')"""


def copy_command(table: str, direction: str, path: Path, options: str, by_client: bool) -> str:
    """psql ends \\copy at the line's end."""
    words = f"{table} {direction} {literal(str(path))} ({options})"
    return f"\\copy {words}\n" if by_client else f"COPY {words}"


def spellings(bench: Bench, data: Dataset) -> Iterator[tuple[str, Path, str]]:
    """A dataset's name, file and options, and those of its twin in text unless that is one too."""
    options = ", ".join(f"{name} {value}" for name, value in data.options)
    yield data.name, bench.store.path(data), options
    if len(data.columns) > 1:
        table = bench.table(data, TABLE)

        def write(path: Path) -> None:
            bench.sql(copy_command(table, "TO", path, "format text", by_client=True))

        yield (
            f"{data.name} as text",
            bench.file(f"{data.shape}-{data.rows}.txt", write),
            "format text",
        )


def loads(bench: Bench, data: Dataset, targets: list[float]) -> Iterator[Comparison]:
    key = "orderkey, linenumber" if data.shape == "lineitem" else "id"
    keyed = "" if data.shape == "lineitem" else ", id bigint GENERATED ALWAYS AS IDENTITY"
    table = f"target ({', '.join(name for name, _ in data.columns)})"
    for name, path, options in spellings(bench, data):
        for way, by_client, target in zip(("file", "\\copy"), (False, True), targets, strict=True):
            sql = copy_command(table, "FROM", path, options, by_client)
            tables = [(f"COPY FROM, {way}", "", target)]
            if not by_client:
                tables.append(("COPY FROM, with a primary key", f"{keyed}, PRIMARY KEY ({key})", 1))
            for title, more, least in tables:
                create = f"CREATE TABLE target ({column_list(data)}{more}); CHECKPOINT"
                entry = Entry("", sql, before=create, after="DROP TABLE target", check=LOAD_CHECK)
                yield both(title, name, entry, least)


def unloads(bench: Bench, data: Dataset) -> Iterator[Comparison]:
    table, path = table_in_buffers(bench, data), bench.scratch("copying") / "out"
    remove = f"COPY (SELECT WHERE false) TO PROGRAM 'rm -f {path}'"
    for file_format in ("csv", "text") if len(data.columns) > 1 else (data.option("format"),):
        name = data.name + (f" as {file_format}" if file_format != data.option("format") else "")
        for way, by_client, target in (("file", False, 2.5), ("\\copy", True, 2.0)):
            sql = copy_command(table, "TO", path, f"format {file_format}", by_client)
            entry = Entry("", sql, before=remove, check=checksum(path))
            yield both(f"COPY TO, {way}", name, entry, target if data.shape == "lineitem" else 1)


def small_copies(bench: Bench) -> Iterator[Comparison]:
    """Statements of ten rows each, in one transaction so that no commit is timed."""
    folder, count = bench.scratch("copying"), max(1, round(SMALL_COPIES * bench.store.scale))
    rows = "".join(f"{n}\t2024-01-{n}\t{n}.50\trow {n}\n" for n in range(10, 20))
    create = "CREATE TABLE target (n int, day date, price numeric, note text)"
    load = f"COPY target FROM STDIN;\n{rows}\\.\n"
    scripts = {"in": load * count, "out": load + "COPY target TO STDOUT;\n" * count}
    for name, script in scripts.items():
        (folder / name).write_text(f"BEGIN;\n{script}COMMIT;\n")
        sql = f"\\o /dev/null\n\\i {folder / name}\n\\o\n"
        entry = Entry("", sql, before=create, after="DROP TABLE target", check=LOAD_CHECK)
        yield both("COPYs of ten rows", f"small-{name}", entry, 1)


def dumps(bench: Bench) -> Iterator[Comparison]:
    """The data section of TPC-H's tables, uncompressed."""
    folder, tables = bench.scratch("copying"), []
    bench.sql("CREATE SCHEMA dumped")
    for source in tpch_suite(bench.store, bench.peers).sources:
        tables.append(f"dumped.{source.name}")
        columns = ", ".join(f"{name} {type_name}" for name, type_name in source.columns)
        bench.sql(
            f"""BEGIN; CREATE TABLE {tables[-1]} ({columns});
            COPY {tables[-1]} FROM {literal(str(source.path))} (format csv, header, freeze);
            COMMIT"""
        )
    title, dump = "pg_dump and pg_restore", "pg_dump --no-sync --section=data -n dumped"
    plain = Entry("", f"{dump} -f {folder}/plain", SHELL, check=checksum(folder / "plain"))
    yield both(title, "pg_dump", plain, 2)

    archive = folder / "archive"
    empty = f"psql -Xqc 'TRUNCATE {', '.join(tables)}' -c CHECKPOINT"
    before = f"test -e {archive} || {dump} -Fc -Z0 -f {archive}; {empty}"
    restore = f'pg_restore --exit-on-error -d "$PGDATABASE" {archive}'
    check = " UNION ALL ".join(
        LOAD_CHECK.replace("FROM target", f"FROM {t} target") for t in tables
    )
    yield both(title, "pg_restore", Entry("", restore, SHELL, before=before, check=check), 2)
    bench.sql("DROP SCHEMA dumped CASCADE")


def comparisons(bench: Bench) -> Iterator[Comparison]:
    for whole, *targets in LOADS:
        data = replace(whole, rows=whole.rows // SHARE)
        if bench.wants(data.name) or bench.wants(f"{data.name} as text"):
            yield from loads(bench, data, targets)
            yield from unloads(bench, data)
    if bench.wants("small-in") or bench.wants("small-out"):
        yield from small_copies(bench)
    if bench.wants("pg_dump") or bench.wants("pg_restore"):
        yield from dumps(bench)
