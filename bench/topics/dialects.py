"""The same rows in other dialects, and their inference, beside a scan of the plain file."""

from collections.abc import Iterator
from dataclasses import replace

from harness.comparison import Bench, Comparison, Entry
from harness.datasets import LINEITEM, LINEITEM_DIALECTS
from harness.peers import OURS
from harness.queries import entry
from harness.sql import literal


def plain(bench: Bench, target: float) -> Entry:
    return replace(entry(bench, "rows", LINEITEM, target=target), heading="rows on lineitem")


def comparisons(bench: Bench) -> Iterator[Comparison]:
    for data in LINEITEM_DIALECTS:
        if bench.wants(name := f"rows on {data.name}"):
            yield Comparison("Dialects", name, entry(bench, "rows", data), plain(bench, 0.5))
    if bench.wants("infer"):
        infer = f"SELECT simd_fdw_infer('t', {literal(bench.store.path(LINEITEM))})"
        yield Comparison(
            "Inference", "infer", Entry(OURS, infer, compare=False), plain(bench, 1 / 3)
        )
