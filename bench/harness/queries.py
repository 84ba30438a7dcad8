"""Single queries on one file, in SQL that PostgreSQL and DuckDB both take, and who runs them."""

from harness.comparison import Bench, Entry
from harness.datasets import Dataset
from harness.peers import DUCKDB, FILE_FDW, OURS, TABLE
from harness.sql import literal

HEADINGS = {OURS: OURS, FILE_FDW: FILE_FDW, TABLE: "Table", DUCKDB: "DuckDB"}
QUERIES = {
    "count": "SELECT count(*) FROM {table}",
    "needle": "SELECT * FROM {table} WHERE orderkey = {needle}",
    "q6": """SELECT sum(extendedprice * discount) FROM {table}
        WHERE shipdate >= date '1994-01-01' AND shipdate < date '1994-01-01' + interval '1 year'
        AND discount BETWEEN 0.06 - 0.01 AND 0.06 + 0.01 AND quantity < 24""",
    "q1": """SELECT returnflag, linestatus, sum(quantity), sum(extendedprice),
        sum(extendedprice * (1 - discount)), sum(extendedprice * (1 - discount) * (1 + tax)),
        avg(quantity), avg(extendedprice), avg(discount), count(*) FROM {table}
        WHERE shipdate <= date '1998-12-01' - interval '90 days'
        GROUP BY returnflag, linestatus ORDER BY returnflag, linestatus""",
    # The planner takes an unquoted 0 for a real offset, and then aggregates in the leader alone.
    "rows": "SELECT {counts} FROM (SELECT * FROM {table} OFFSET '0') AS every_value",
    "sums": "SELECT {sums} FROM {table}",
    "three": "SELECT sum(c7), sum(c150), sum(c290) FROM {table}",
    "bytes": "SELECT sum(octet_length(t)) FROM {table}",
    "groups": """SELECT count(*), sum(lines * lines), max(total) FROM (
        SELECT partkey, count(*) AS lines, sum(quantity) AS total FROM {table} GROUP BY partkey
        ) AS parts""",
    "like": "SELECT count(*), sum(quantity) FROM {table} WHERE comment LIKE '%final deposits%'",
}


def query_text(bench: Bench, query: str, data: Dataset, table: str) -> str:
    text = QUERIES[query].format(
        table=table,
        needle=bench.store.rows(data) // 8 + 1,  # an order has at most 7 lines, so this one exists
        counts=", ".join(f"count({name})" for name, _ in data.columns),
        sums=", ".join(f"sum({name})" for name, _ in data.columns),
    )
    return " ".join(text.split())


def duckdb_reader(bench: Bench, data: Dataset) -> str:
    schema = ", ".join(f"{name}: {literal(type_name)}" for name, type_name in data.columns)
    is_csv = data.option("format") == "csv"
    arguments = [
        literal(bench.store.pattern(data)),
        f"auto_detect = false, columns = {{{schema}}}",
        f"header = {data.option('header') or 'false'}",
        """delim = ',', quote = '"', escape = '"'""" if is_csv else r"delim = '\t', quote = ''",
        "encoding = " + ("'latin-1'" if data.option("encoding") == "LATIN1" else "'utf-8'"),
    ]
    return f"read_csv({', '.join(arguments)})"


def entry(
    bench: Bench,
    query: str,
    data: Dataset,
    contender: str = OURS,
    target: float | None = None,
    processes: int = 1,
) -> Entry:
    """One contender's run of a query on a file."""
    if contender == DUCKDB:
        sql = query_text(bench, query, data, duckdb_reader(bench, data))
        return Entry("DuckDB", sql.replace("octet_length(", "strlen("), DUCKDB, target, processes)
    sql = query_text(bench, query, data, bench.table(data, contender))
    # Our own aggregate would take this query's values as batches, and the executor none.
    before = "SET simd_fdw.enable_aggregate_pushdown = off" if query == "rows" else ""
    return Entry(HEADINGS[contender], sql, target=target, processes=processes, before=before)


def rivals(
    bench: Bench, query: str, data: Dataset, targets: dict[str, float | None], processes: int = 1
) -> list[Entry]:
    """The runs of those of some contenders that take part."""
    return [
        entry(bench, query, data, contender, target, processes)
        for contender, target in targets.items()
        if contender in bench.peers.chosen
    ]
