"""Two processes beside one, what a worker costs to start, and compressed and many files."""

from collections.abc import Iterator
from dataclasses import replace

from harness import datasets as files
from harness.comparison import Bench, Comparison
from harness.datasets import LINEITEM, Dataset
from harness.peers import DUCKDB, FILE_FDW
from harness.queries import entry, rivals

FREE_WORKERS = """SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;
    SET min_parallel_table_scan_size = 0; SET simd_fdw.chunk_size = 1024"""
SHORT = replace(LINEITEM, name="lineitem of 1,000 rows", rows=1000)


def two_processes(bench: Bench, query: str, data: Dataset) -> Comparison:
    return Comparison(
        "Two processes",
        f"{query} on {data.name}",
        entry(bench, query, data, processes=2),
        replace(entry(bench, query, data, target=1.7), heading="One process"),
        *rivals(bench, query, data, {DUCKDB: 1}, processes=2),
    )


def starting(bench: Bench) -> Comparison:
    """The difference is the time that a worker takes to start and to end."""
    alone = replace(entry(bench, "count", SHORT), heading="One process", before=FREE_WORKERS)
    helped = replace(alone, heading="simd_fdw", processes=2)
    return Comparison("Two processes", f"count on {SHORT.name}", helped, alone)


def compressed(bench: Bench, data: Dataset) -> Comparison:
    entries = entry(bench, "q6", data), *rivals(bench, "q6", data, {FILE_FDW: 3, DUCKDB: 1})
    return Comparison("Compressed files (file_fdw runs a program)", f"q6 on {data.name}", *entries)


def many_files(bench: Bench, query: str) -> Comparison:
    whole = replace(entry(bench, query, LINEITEM, target=1 / 1.2), heading="One file")
    return Comparison("1,000 files", query, entry(bench, query, files.LINEITEM_PIECES), whole)


def comparisons(bench: Bench) -> Iterator[Comparison]:
    scans = [(query, LINEITEM) for query in ("count", "needle", "q6", "q1", "rows")]
    for query, data in [*scans, ("sums", files.INTS), ("q6", files.LINEITEM_TENFOLD)]:
        if bench.wants(f"{query} on {data.name}"):
            yield two_processes(bench, query, data)
    if bench.wants(f"count on {SHORT.name}"):
        yield starting(bench)
    for data in (files.LINEITEM_GZIP, files.LINEITEM_ZSTD):
        if bench.wants(f"q6 on {data.name}"):
            yield compressed(bench, data)
    yield from (many_files(bench, query) for query in ("q6", "rows") if bench.wants(query))
