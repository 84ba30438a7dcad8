"""simd_fdw_export against COPY TO, from tables in shared buffers.

An export flushes its file to disk if the server's fsync is on, and COPY TO never does.
"""

import json
from collections.abc import Iterator
from pathlib import Path

from harness.comparison import Bench, Comparison, Entry, Figure
from harness.datasets import EVENTS, INTS, LINEITEM, MANY_COLUMNS, NARROW, WIDE, Dataset
from harness.peers import TABLE
from harness.sql import literal

TITLE = "Writing"
TARGETS = [
    (LINEITEM, 2.0),
    (INTS, 2.0),
    *((data, 1.0) for data in (*WIDE, EVENTS, MANY_COLUMNS, *NARROW)),
]


def export(query: str, path: Path, file_format: str) -> str:
    options = json.dumps({"format": file_format})
    return f"SELECT simd_fdw_export({literal(query)}, {literal(str(path))}, {literal(options)})"


def entry(heading: str, sql: str, path: Path, target: float | None = None) -> Entry:
    """The answer is the checksum of the file's uncompressed bytes. Each run makes a new file."""
    return Entry(
        heading,
        sql,
        target=target,
        before=f"COPY (SELECT WHERE false) TO PROGRAM 'rm -f {path.parent}/*'",
        check=f"""COPY (SELECT WHERE false) TO PROGRAM 'gzip -dcf {path} | cksum > {path}.sum';
            SELECT rtrim(pg_read_file('{path}.sum'), E'\\n')""",
    )


def table_in_buffers(bench: Bench, data: Dataset) -> str:
    table = bench.table(data, TABLE)
    bench.sql(
        f"""SELECT pg_prewarm(relation) FROM pg_class, unnest(ARRAY[oid, reltoastrelid]) relation
        WHERE oid = {literal(table)}::regclass AND relation <> 0"""
    )
    return table


def against_copy(bench: Bench, data: Dataset, file_format: str, target: float) -> Comparison:
    table, path = table_in_buffers(bench, data), bench.scratch("writing") / "out"
    return Comparison(
        TITLE,
        data.name + (f" as {file_format}" if file_format != data.option("format") else ""),
        entry("simd_fdw", export(f"TABLE {table}", path, file_format), path),
        entry("COPY TO", f"COPY {table} TO '{path}' (FORMAT {file_format})", path, target),
    )


def against_gzip(bench: Bench) -> Iterator[Comparison | Figure]:
    table, path = table_in_buffers(bench, LINEITEM), bench.scratch("writing") / "out.gz"
    ours = export(f"TABLE {table}", path, "csv")
    theirs = f"COPY {table} TO PROGRAM 'gzip > {path}' (FORMAT csv)"
    entries = entry("simd_fdw", ours, path), entry("COPY TO", theirs, path, 4)
    yield Comparison(TITLE, "gzip", *entries)
    for name, sql in (("simd_fdw", ours), ("COPY TO PROGRAM", theirs)):
        bench.sql(sql)
        yield Figure(TITLE, f"gzip size, {name}", f"{path.stat().st_size / 1e6:.1f} MB")


def memory(bench: Bench) -> Figure:
    """The rows are computed, because reading shared buffers would count as resident memory."""
    path, rows = bench.scratch("writing") / "out.csv.gz", bench.store.rows(LINEITEM)
    query = "SELECT n, n / 7.0, 'row ' || n, ARRAY[n] FROM (SELECT generate_series(1, {})) g (n)"
    small, large = (
        bench.peak_memory_mb(export(query.format(count), path, "csv"))
        for count in (rows // 2, rows * 5)
    )
    value = f"{small:.1f} MB, then {large:.1f} MB"
    return Figure(TITLE, "memory at ten times the rows", value, "flat", large <= small + 2)


def comparisons(bench: Bench) -> Iterator[Comparison | Figure]:
    for data, target in TARGETS:
        if bench.wants(data.shape):
            yield against_copy(bench, data, data.option("format") or "text", target)
    if bench.wants("binary"):
        yield against_copy(bench, LINEITEM, "binary", 1)
    if bench.wants("gzip"):
        yield from against_gzip(bench)
    if bench.wants("memory"):
        yield memory(bench)
