"""Runs a suite: many queries on a few csv files, beside the loaded tables and every peer.

Each way to read the files is a schema in PostgreSQL, and a set of views in a peer, so that all
take the same text of a query. A query has a text of its own for a peer only where it must.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from harness.comparison import Bench, Comparison, Entry, SuiteTargets
from harness.datasets import Pairs
from harness.peers import CLICKHOUSE, DUCKDB, OURS, POLARS, TABLE
from harness.sql import literal

SETTINGS = "SET work_mem = '64MB'; SET timezone = 'UTC'"
DECLARED, INFERRED, ANALYSED, LOADED = "declared", "inferred", "analysed", "loaded"
TWO_PROCESS_SHARE = 0.85  # Of the targets beside DuckDB, this much must hold with two processes.
ANALYTICS_TARGETS: SuiteTargets = {
    "Table": (3, 1),
    "DuckDB": (5, 1),
    "ClickHouse": (3, 1),
    "Polars": (3, 1),
}

# PostgreSQL's types in ClickHouse and in Polars. A product of Polars' decimals is rounded to the
# scale of its factors, which gives other answers, so Polars reads floats.
TYPES = {
    "smallint": ("Int16", "Int16"),
    "integer": ("Int32", "Int32"),
    "bigint": ("Int64", "Int64"),
    "numeric(15,2)": ("Decimal(15,2)", "Float64"),
    "float8": ("Float64", "Float64"),
    "boolean": ("Bool", "Boolean"),
    "date": ("Date", "Date"),
    "timestamp": ("DateTime", "Datetime('us')"),
    "timestamptz": ("DateTime", "Datetime('us', 'UTC')"),
    "text": ("String", "String"),
}


@dataclass(frozen=True)
class Source:
    """A csv file, and the table that it stands for."""

    name: str
    path: Path
    columns: Pairs
    header: bool = True
    nullable: tuple[str, ...] = ()
    lookup: bool = False  # Every contender holds it as a table of its own.


@dataclass(frozen=True)
class Query:
    """A query, and its text for the peers that need another. An empty one leaves the peer out."""

    name: str
    sql: str
    duckdb: str | None = None
    clickhouse: str | None = None
    polars: str | None = None

    def text(self, peer: str = "") -> str:
        own = {DUCKDB: self.duckdb, CLICKHOUSE: self.clickhouse, POLARS: self.polars}.get(peer)
        text = " ".join((self.sql if own is None else own).split())
        # ClickHouse's length() counts bytes.
        return re.sub(r"\blength\(", "lengthUTF8(", text) if peer == CLICKHOUSE else text


@dataclass
class Suite:
    """The manners are the ways to declare the foreign tables, each with its table's title."""

    name: str
    manners: dict[str, str]
    sources: list[Source]
    queries: list[Query]
    targets: SuiteTargets = field(default_factory=lambda: ANALYTICS_TARGETS)


def postgres_table(source: Source, manner: str) -> str:
    name, path = source.name, literal(source.path)
    columns = ", ".join(" ".join(column) for column in source.columns)
    options = f"format 'csv', header '{str(source.header).lower()}'"
    if manner == LOADED or source.lookup:
        return f"""BEGIN; CREATE TABLE {name} ({columns});
            COPY {name} FROM {path} (freeze, {options}); COMMIT;
            VACUUM ANALYZE {name}; SELECT public.pg_prewarm('{name}')"""
    if manner == INFERRED:
        return f"SELECT public.simd_fdw_create('{name}', {path})"
    create = f"""CREATE FOREIGN TABLE {name} ({columns})
        SERVER simd_files OPTIONS (filename {path}, {options})"""
    return f"{create}; ANALYZE {name}" if manner == ANALYSED else create


def postgres_schema(suite: Suite, manner: str) -> str:
    schema = f"{suite.name}_{manner}"
    tables = [postgres_table(source, manner) for source in suite.sources]
    return ";\n".join([f"CREATE SCHEMA {schema}", f"SET search_path = {schema}", *tables])


def duckdb_table(source: Source) -> str:
    columns = ", ".join(f"{name}: '{type_name}'" for name, type_name in source.columns)
    return f"""CREATE OR REPLACE {"TABLE" if source.lookup else "VIEW"} {source.name} AS
        FROM read_csv({literal(source.path)}, auto_detect = false, columns = {{{columns}}},
        header = {source.header}, delim = ',', quote = '"', escape = '"',
        allow_quoted_nulls = false)"""


def clickhouse_table(source: Source) -> str:
    columns = ", ".join(
        f"{name} Nullable({TYPES[kind][0]})"
        if name in source.nullable
        else f"{name} {TYPES[kind][0]}"
        for name, kind in source.columns
    )
    what = f"TABLE {source.name} ENGINE = Memory" if source.lookup else f"VIEW {source.name}"
    form = "CSVWithNames" if source.header else "CSV"
    return f"""CREATE OR REPLACE {what} AS
        SELECT * FROM file({literal(source.path)}, {form}, '{columns}')"""


def polars_table(source: Source) -> str:
    columns = ", ".join(f"{name!r}: pl.{TYPES[kind][1]}" for name, kind in source.columns)
    scan = f"pl.scan_csv({str(source.path)!r}, has_header={source.header}, schema={{{columns}}})"
    return f"{source.name} = {scan}{'.collect().lazy()' if source.lookup else ''}"


def postgres_entry(suite: Suite, query: Query, manner: str, processes: int = 1) -> Entry:
    before = f"{SETTINGS}; SET search_path = {suite.name}_{manner}"
    heading = "Table" if manner == LOADED else OURS
    return Entry(heading, query.text(), before=before, processes=processes)


def duckdb_entry(suite: Suite, query: Query, threads: int = 1) -> Entry:
    before = "; ".join(["SET timezone = 'UTC'", *map(duckdb_table, suite.sources)])
    return Entry("DuckDB", query.text(DUCKDB), DUCKDB, before=before, processes=threads)


def rivals(bench: Bench, suite: Suite, query: Query) -> list[Entry]:
    """The views are made before each run, since a peer that is given up is started afresh."""
    found = [postgres_entry(suite, query, LOADED)] if TABLE in bench.peers.chosen else []
    views = "; ".join(map(clickhouse_table, suite.sources))
    found.append(duckdb_entry(suite, query))
    found.append(Entry("ClickHouse", query.text(CLICKHOUSE), CLICKHOUSE, before=views))
    for engine in ("in-memory", "streaming"):
        frames = "; ".join([f"engine = {engine!r}", *map(polars_table, suite.sources)])
        found.append(Entry("Polars", query.text(POLARS), POLARS, before=frames))
    return [entry for entry in found if entry.sql]


def heat(bench: Bench, suite: Suite, query: Query) -> list[Comparison]:
    """One query in every manner. Two processes are measured in the first manner alone."""

    def comparison(title: str, targets: SuiteTargets, *entries: Entry) -> Comparison:
        return Comparison(title, query.name, *entries, limit_s=bench.give_up_s, suite=targets)

    found = []
    if 1 in bench.processes:
        for manner, title in suite.manners.items():
            ours = postgres_entry(suite, query, manner)
            found.append(comparison(title, suite.targets, ours, *rivals(bench, suite, query)))
    if 2 in bench.processes:
        manner, title = next(iter(suite.manners.items()))
        mean, worst = (TWO_PROCESS_SHARE * (target or 0) for target in suite.targets["DuckDB"])
        entries = postgres_entry(suite, query, manner, 2), duckdb_entry(suite, query, 2)
        found.append(comparison(f"{title}, two processes", {"DuckDB": (mean, worst)}, *entries))
    return found


def run_suite(bench: Bench, suite: Suite) -> Iterator[list[Comparison]]:
    queries = [query for query in suite.queries if bench.wants(query.name)]
    if not queries:
        return
    loaded = [LOADED] if TABLE in bench.peers.chosen and 1 in bench.processes else []
    manners = [*suite.manners, *loaded]
    for manner in manners:
        bench.sql(postgres_schema(suite, manner))
    bench.sql("CHECKPOINT")
    for query in queries:
        yield heat(bench, suite, query)
    for manner in manners:
        bench.sql(f"DROP SCHEMA {suite.name}_{manner} CASCADE")
