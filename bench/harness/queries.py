"""The benchmark's statements, in SQL that PostgreSQL and DuckDB both take."""

from harness.datasets import Dataset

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
LOAD_CHECK = "SELECT count(*), sum(hashtext(target::text)) FROM target"


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def column_list(data: Dataset) -> str:
    return ", ".join(f"{name} {type_name}" for name, type_name in data.columns)


def query_text(query: str, data: Dataset, table: str, rows: int) -> str:
    text = QUERIES[query].format(
        table=table,
        needle=rows // 8 + 1,  # an order has at most 7 lines, so this one exists
        counts=", ".join(f"count({name})" for name, _ in data.columns),
        sums=", ".join(f"sum({name})" for name, _ in data.columns),
    )
    return " ".join(text.split())
