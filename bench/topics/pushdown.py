"""Queries on batches, beside the same scans under the server's own nodes."""

from collections.abc import Iterator
from dataclasses import replace

from harness.comparison import Bench, Comparison
from harness.datasets import INTS, LINEITEM
from harness.peers import DUCKDB, TABLE
from harness.queries import entry, rivals

NO_PUSHDOWN = """LOAD 'simd_fdw'; SELECT set_config(name, 'off', false) FROM pg_settings
    WHERE name LIKE 'simd_fdw.enable_%_pushdown'"""
# With the targets beside the table and beside DuckDB.
ROWS = [
    ("q1", LINEITEM, 5, 4),
    ("q6", LINEITEM, 1, 4),
    ("sums", INTS, 1, 4),
    ("count", LINEITEM, 1, 8),
    ("needle", LINEITEM, 1, 8),
    ("groups", LINEITEM, None, None),
    ("like", LINEITEM, None, None),
]


def comparisons(bench: Bench) -> Iterator[Comparison]:
    for query, data, over_table, over_duckdb in ROWS:
        if bench.wants(name := f"{query} on {data.name}"):
            ours = entry(bench, query, data)
            off = replace(ours, heading="Pushdown off", target=1, before=NO_PUSHDOWN)
            others = rivals(bench, query, data, {TABLE: over_table, DUCKDB: over_duckdb})
            yield Comparison("Pushdown, one process", name, ours, off, *others)
