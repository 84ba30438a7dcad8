"""Scans of files of many shapes in one process, their memory, and the kernels beside each other."""

from collections.abc import Iterator
from dataclasses import replace

from harness import datasets as files
from harness.comparison import Bench, Comparison, Entry, Figure
from harness.datasets import LINEITEM, Dataset
from harness.peers import DUCKDB, FILE_FDW, TABLE
from harness.queries import entry, rivals
from harness.sql import literal

from topics.web import HITS

# With the target beside file_fdw.
SCANS = [
    ("count", LINEITEM, 15),
    ("needle", LINEITEM, None),
    ("q6", LINEITEM, 7),
    ("q1", LINEITEM, None),
    ("rows", LINEITEM, 4),
    ("rows", files.EVENTS, 4),
    ("rows", files.EVENTS_LATIN1, None),
    ("sums", files.INTS, 3),
    ("three", files.MANY_COLUMNS, 7),
    *(("bytes", data, target) for data, target in zip(files.WIDE, (7, 3, 7, 2), strict=True)),
    *(("bytes", data, 3) for data in [*files.NARROW, files.SHIFTING]),
]
KERNEL_SCANS = [
    ("count", LINEITEM),
    ("q6", LINEITEM),
    ("count", HITS),
    ("sums", files.INTS),
    ("three", files.MANY_COLUMNS),
    ("bytes", files.WIDE[0]),
    ("bytes", files.WIDE[1]),
    ("bytes", files.NARROW[0]),
]
KERNELS = ("avx512", "avx2", "neon", "generic")
MOST_MEMORY_MB = 32


def scan(bench: Bench, query: str, data: Dataset, target: float | None) -> Comparison:
    targets = {FILE_FDW: target}
    if data.variant != "escaped":  # DuckDB has no backslash escapes outside quotes
        targets[DUCKDB] = 1
    if data in (LINEITEM, files.INTS):
        targets[TABLE] = 1
    entries = entry(bench, query, data), *rivals(bench, query, data, targets)
    return Comparison("Scans, one process", f"{query} on {data.name}", *entries)


def usable_kernels(bench: Bench) -> list[str]:
    """A kernel that the processor lacks cannot be set."""
    bench.sql("""CREATE OR REPLACE FUNCTION can_use(kernel text) RETURNS bool AS $$ BEGIN
        RETURN set_config('simd_fdw.kernel', kernel, true) = kernel;
        EXCEPTION WHEN OTHERS THEN RETURN false; END $$ LANGUAGE plpgsql""")
    asking = "LOAD 'simd_fdw'; SELECT can_use('{}')"
    return [kernel for kernel in KERNELS if bench.sql(asking.format(kernel)) == [["t"]]]


def by_kernel(bench: Bench, query: str, data: Dataset) -> Comparison:
    """No scan can be faster than the system calls that read the file, in pieces of a chunk."""
    ours, path = entry(bench, query, data), bench.store.path(data)
    entries = [
        replace(ours, heading=kernel, before=f"SET simd_fdw.kernel = {kernel}")
        for kernel in usable_kernels(bench)
    ]
    read = literal(f"dd if={path} of=/dev/null bs=256k status=none")
    plain = Entry("Plain read", f"COPY (SELECT WHERE false) TO PROGRAM {read}", compare=False)
    name = f"{query} on {data.name}"
    return Comparison("Kernels", name, *entries, plain, size=path.stat().st_size)


def checking(bench: Bench, query: str) -> Comparison:
    ours = entry(bench, query, files.LINEITEM_IGNORING)
    plain = replace(entry(bench, "rows", LINEITEM), heading="rows on lineitem", compare=False)
    return Comparison("Checking a clean file for bad values", query, ours, plain)


def growth(bench: Bench) -> Iterator[Comparison | Figure]:
    title = "Ten times the data"
    small, large = (entry(bench, "rows", data) for data in (LINEITEM, files.LINEITEM_TENFOLD))
    tenth = replace(small, heading="A tenth", target=1 / 11, compare=False)
    yield Comparison(title, "tenfold", large, tenth)
    serial = "SET max_parallel_workers_per_gather = 0"
    sizes = [bench.peak_memory_mb(f"{serial}; {e.before}; {e.sql}") for e in (small, large)]
    value, target = "{:.1f} MB, then {:.1f} MB".format(*sizes), f"under {MOST_MEMORY_MB} MB"
    yield Figure(title, "Peak memory", value, target, max(sizes) < MOST_MEMORY_MB)


def comparisons(bench: Bench) -> Iterator[Comparison | Figure]:
    for query, data, target in SCANS:
        if bench.wants(f"{query} on {data.name}"):
            yield scan(bench, query, data, target)
    for query, data in KERNEL_SCANS:
        if bench.wants(f"{query} on {data.name}"):
            yield by_kernel(bench, query, data)
    yield from (checking(bench, query) for query in ("count", "rows") if bench.wants(query))
    if bench.wants("tenfold"):
        yield from growth(bench)
