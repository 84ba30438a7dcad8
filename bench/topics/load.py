"""INSERT ... SELECT into an empty logged table, beside COPY."""

import shlex
from collections.abc import Iterator

from harness import datasets as files
from harness.comparison import SHELL, Bench, Comparison, Entry
from harness.datasets import LINEITEM, Dataset
from harness.peers import OURS
from harness.sql import LOAD_CHECK, column_list, literal, option_list

# What a load goes into. The twelve partitions hold seven months each.
_BOUNDS = [f"'{1992 + month // 12}-{month % 12 + 1:02}-01'" for month in range(0, 85, 7)]
LOAD_TARGETS = {
    "load": "CREATE TABLE target ({columns})",
    "load-lz4": "CREATE TABLE target ({columns}); ALTER TABLE target ALTER t SET COMPRESSION lz4",
    "load-keyed": "CREATE TABLE target ({columns}, PRIMARY KEY (orderkey, linenumber))",
    "load-partitioned": "CREATE TABLE target ({columns}) PARTITION BY RANGE (shipdate)"
    + "".join(
        f"; CREATE TABLE target_{n} PARTITION OF target"
        f" FOR VALUES FROM ({_BOUNDS[n]}) TO ({_BOUNDS[n + 1]})"
        for n in range(12)
    ),
}
ROWS = [
    ("load", LINEITEM, 2.5),
    ("load", files.INTS, 1.8),
    ("load", files.WIDE[0], 1.5),
    ("load-lz4", files.WIDE[0], None),
    ("load", files.NARROW[0], 1.15),
    ("load", files.MANY_COLUMNS, 1.15),
    ("load-keyed", LINEITEM, 1.5),
    ("load-partitioned", LINEITEM, 1.5),
    ("load", files.LINEITEM_HALVES, 2),
]


def psql(statement: str) -> str:
    return f"psql -Xq -c {shlex.quote(statement)}"


def load(heading: str, create: str, statements: list[str], target: float | None = None) -> Entry:
    """Several statements run at once, each in a connection of its own."""
    before, after, check = f"{create}; CHECKPOINT", "DROP TABLE target", LOAD_CHECK
    if len(statements) == 1:
        return Entry(heading, statements[0], target=target, before=before, after=after, check=check)
    command = " & ".join([*map(psql, statements), "wait"])
    return Entry(heading, command, SHELL, target, 1, psql(before), psql(after), check)


def comparison(bench: Bench, query: str, data: Dataset, target: float | None) -> Comparison:
    create = LOAD_TARGETS[query].format(columns=column_list(data))
    inserts, copies = [], []
    for number, file in enumerate(bench.store.files(data)):
        table, options = f"source_{number}", option_list(*data.options)
        bench.sql(f"""DROP FOREIGN TABLE IF EXISTS {table};
            CREATE FOREIGN TABLE {table} ({column_list(data)})
            SERVER simd_files OPTIONS (filename {literal(file)}, {options})""")
        inserts.append(f"INSERT INTO target SELECT * FROM {table}")
        copies.append(f"COPY target FROM {literal(file)} ({options})")
    entries = load(OURS, create, inserts), load("COPY", create, copies, target)
    return Comparison("Loads, one connection for each file", f"{query} on {data.name}", *entries)


def comparisons(bench: Bench) -> Iterator[Comparison]:
    for query, data, target in ROWS:
        if bench.wants(f"{query} on {data.name}"):
            yield comparison(bench, query, data, target)
