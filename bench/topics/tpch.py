"""TPC-H's 22 queries on csv files. The generator and the queries come from DuckDB 1.1."""

import csv
import subprocess
from collections.abc import Iterator
from pathlib import Path

from harness.comparison import Bench, Comparison, SuiteTargets
from harness.datasets import Store
from harness.peers import Peers
from harness.sql import literal
from harness.suite import ANALYSED, DECLARED, Query, Source, Suite, run_suite

SCALE_FACTOR = 0.5
TABLES = ("region", "nation", "supplier", "customer", "part", "partsupp", "orders", "lineitem")
NAMES = [f"tpch-{number}" for number in range(1, 23)]
# Polars' SQL has no correlated scalar subquery, and no LIKE in the condition of an outer join.
NOT_IN_POLARS = ("tpch-2", "tpch-13", "tpch-17")
TYPES = {"VARCHAR": "text", "DECIMAL(15,2)": "numeric(15,2)"}
TARGETS: SuiteTargets = {"Table": (2.5, None), "DuckDB": (4, 1)}
RUN_SQL = """import duckdb, sys
duckdb.connect(config={"autoinstall_known_extensions": False}).execute(sys.argv[1])"""


def generate(peers: Peers, scale_factor: float, folder: Path) -> None:
    """Writes a file for each table, one with their columns, and one with the queries."""
    contents = {table: f"FROM {table}" for table in TABLES}
    contents["queries"] = "SELECT query FROM tpch_queries() ORDER BY query_nr"
    contents["columns"] = """SELECT table_name, column_name, data_type
        FROM information_schema.columns ORDER BY table_name, ordinal_position"""
    statements = ["SET enable_progress_bar = false", f"CALL dbgen(sf = {scale_factor})"]
    for name, query in contents.items():
        statements.append(f"COPY ({query}) TO {literal(folder / f'{name}.csv')} (HEADER)")
    python = peers.conda("tpch", "python-duckdb=1.1") / "bin" / "python"
    folder.mkdir()
    subprocess.run([python, "-c", RUN_SQL, "; ".join(statements)], check=True)


def read_rows(path: Path) -> list[list[str]]:
    with path.open(newline="") as file:
        return list(csv.reader(file))[1:]


def make_query(name: str, text: str) -> Query:
    sql = " ".join(text.split()).removesuffix(";")
    # Polars joins in the order of FROM, and would pair every part with every supplier.
    polars = sql.replace("part, supplier, lineitem", "part, lineitem, supplier")
    return Query(name, sql, polars="" if name in NOT_IN_POLARS else polars)


def tpch_suite(store: Store, peers: Peers) -> Suite:
    factor = SCALE_FACTOR * store.scale
    folder = store.cached(f"tpch-{factor:g}", lambda draft: generate(peers, factor, draft))
    columns: dict[str, list[tuple[str, str]]] = {table: [] for table in TABLES}
    for table, column, type_name in read_rows(folder / "columns.csv"):
        columns[table].append((column, TYPES.get(type_name, type_name.lower())))
    sources = [Source(table, folder / f"{table}.csv", tuple(columns[table])) for table in TABLES]
    texts = read_rows(folder / "queries.csv")
    queries = [make_query(name, text) for name, (text,) in zip(NAMES, texts, strict=True)]
    manners = {DECLARED: "TPC-H", ANALYSED: "TPC-H, analysed"}
    return Suite("tpch", manners, sources, queries, TARGETS)


def comparisons(bench: Bench) -> Iterator[list[Comparison]]:
    if any(map(bench.wants, NAMES)):
        yield from run_suite(bench, tpch_suite(bench.store, bench.peers))
