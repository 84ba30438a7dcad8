"""The index: queries with and without it, the time to build it, and its size."""

from collections.abc import Iterator
from dataclasses import replace

from harness.comparison import Bench, Comparison, Entry, Figure
from harness.datasets import Dataset

from topics.everyday import ORDERS

QUERIES, BUILDING = "Queries on an indexed file", "Building the index"
ORDERS_TENFOLD = replace(ORDERS, name="orders x 10", rows=10 * ORDERS.rows)
WITHOUT_INDEX = "SET simd_fdw.enable_index = off"


def declare(bench: Bench, data: Dataset) -> str:
    """A table of its own, so that no other topic meets the index."""
    return bench.table(data.derive(f"indexed {data.name}", header="true"))


def with_and_without(name: str, query: str, target: float) -> Comparison:
    return Comparison(
        QUERIES,
        name,
        Entry("simd_fdw", query),
        Entry("Without the index", query, target=target, before=WITHOUT_INDEX),
    )


def one_id(bench: Bench, table: str) -> str:
    """The query for the order in the middle of the file."""
    middle = f"SELECT (min(order_id) + max(order_id)) / 2 FROM {table}"
    found = bench.sql(f"SELECT min(order_id) FROM {table} WHERE order_id >= ({middle})")
    return f"SELECT * FROM {table} WHERE order_id = {found[0][0]}"


def queries(bench: Bench) -> Iterator[Comparison]:
    names = [name for name in ("id", "week", "lookup", "count") if bench.wants(f"index-{name}")]
    if not names:
        return
    table = declare(bench, ORDERS)
    bench.sql(f"SELECT simd_fdw_index('{table}', '{{email}}')")
    email = bench.sql(f"SELECT email FROM {table} OFFSET {bench.store.rows(ORDERS) // 2} LIMIT 1")[
        0
    ][0]
    texts = {
        "id": one_id(bench, table),
        "week": f"""SELECT count(*), sum(amount) FROM {table}
            WHERE ordered_at >= '2024-06-03' AND ordered_at < '2024-06-10'""",
        "lookup": f"SELECT * FROM {table} WHERE email = '{email}' ORDER BY order_id",
        "count": f"SELECT count(*) FROM {table}",
    }
    for name in names:
        yield with_and_without(f"index-{name}", texts[name], 20 if name == "lookup" else 10)


def building(bench: Bench) -> Iterator[Comparison | Figure]:
    table = declare(bench, ORDERS)
    build, drop = f"SELECT simd_fdw_index('{table}')", f"SELECT simd_fdw_drop_index('{table}')"
    counts = ", ".join(f"count({name})" for name, _ in ORDERS.columns)
    yield Comparison(
        BUILDING,
        "index-build",
        Entry("simd_fdw", build, before=drop),
        Entry("Converting all columns", f"SELECT {counts} FROM {table}", target=0.5, compare=False),
    )
    bench.sql(build)
    stored = bench.sql(f"""SELECT sum(length(record)) FROM simd_fdw_index_data
        WHERE foreign_table = '{table}'::regclass""")
    share = float(str(stored[0][0])) / bench.store.path(ORDERS).stat().st_size
    yield Figure(BUILDING, "Size of the index", f"{share:.2%}", "under 1%", share < 0.01)


def comparisons(bench: Bench) -> Iterator[Comparison | Figure]:
    yield from queries(bench)
    if bench.wants("index-id-tenfold"):
        table = declare(bench, ORDERS_TENFOLD)
        bench.sql(f"SELECT simd_fdw_index('{table}')")
        yield with_and_without("index-id-tenfold", one_id(bench, table), 100)
    if bench.wants("index-build"):
        yield from building(bench)
