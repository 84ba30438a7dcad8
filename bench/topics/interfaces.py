"""Each way to call simd_fdw, on a file of 1 kB and on one of 1 MB, beside the server's own way.

One statement is too short to time, so a row repeats it, all in one message and one transaction.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from harness.comparison import Bench, Comparison, Entry
from harness.datasets import EVENTS, Dataset
from harness.peers import FILE_FDW, OURS
from harness.sql import LOAD_CHECK, column_list, literal

# The rows of a file, and how often a statement is repeated on it.
SIZES = {"1 kB": (6, 500), "1 MB": (6000, 10)}
GROUPED = "SELECT success, count(*), max(amount) FROM {table} GROUP BY 1 ORDER BY 1"
FILTERED = "SELECT id, message FROM {table} WHERE success AND latency > 1"


@dataclass(frozen=True)
class Way:
    """A statement, and the server's if that is not the same on a table of file_fdw."""

    sql: str
    theirs: str = ""
    before: str = ""
    after: str = ""


WAYS = {
    "count": Way("SELECT count(*) FROM {table}"),
    "all rows": Way("SELECT * FROM {table}"),
    "filter": Way(FILTERED),
    "group": Way(GROUPED),
    "top": Way("SELECT id FROM {table} ORDER BY amount DESC, id LIMIT 3"),
    "join": Way("SELECT count(*) FROM {table} a JOIN {table} b USING (id)"),
    "window": Way("SELECT id, rank() OVER (PARTITION BY success ORDER BY amount) FROM {table}"),
    "prepared": Way("EXECUTE query", before=f"PREPARE query AS {GROUPED}", after="DEALLOCATE ALL"),
    "cursor": Way(f"DECLARE c CURSOR FOR {FILTERED}; FETCH 2 FROM c; FETCH ALL FROM c; CLOSE c"),
    "insert": Way("INSERT INTO target SELECT * FROM {table}"),
    "copy": Way(
        "COPY target FROM {path} (FORMAT csv)", before="SET simd_fdw.enable_copy = {is_ours}"
    ),
    "export": Way(
        "SELECT FROM simd_fdw_export('TABLE {table}', {out})",
        "COPY (TABLE {table}) TO {out} (FORMAT csv, HEADER)",
    ),
}


def repeated(bench: Bench, way: Way, data: Dataset, count: int, contender: str) -> Entry:
    """psql sends statements that are joined by \\; as one message."""
    words = {
        "table": bench.table(data, contender),
        "path": literal(bench.store.path(data)),
        "out": literal(bench.scratch("interfaces") / "out.csv"),
        "is_ours": contender == OURS,
    }
    sql = (way.sql if contender == OURS else way.theirs or way.sql).format(**words)
    return Entry(
        contender,
        "\\o /dev/null\n" + "; ".join([sql] * count).replace(";", "\\;") + ";\n\\o\n",
        before=f"""LOAD 'simd_fdw'; DROP TABLE IF EXISTS target;
            CREATE TABLE target ({column_list(data)}); {way.before.format(**words)}""",
        after=f"DROP TABLE target; {way.after}",
        check=f"BEGIN; {sql}; {LOAD_CHECK}; COMMIT",
        compare=not way.theirs,
    )


def comparisons(bench: Bench) -> Iterator[Comparison]:
    for size, (rows, count) in SIZES.items():
        data = replace(EVENTS, name=f"events of {size}", rows=round(rows / bench.store.scale))
        cached = data.derive(f"cached {data.name}", cache="true")
        for name, way in WAYS.items():
            if bench.wants(f"{name} on {size}"):
                theirs = repeated(bench, way, data, count, FILE_FDW)
                entries = [
                    repeated(bench, way, data, count, OURS),
                    replace(theirs, heading="file_fdw or COPY", target=1),
                ]
                if "{table}" in way.sql + way.before:
                    again = repeated(bench, way, cached, count, OURS)
                    entries.append(replace(again, heading="Cached"))
                title = f"Interfaces, {count} statements on {size}"
                yield Comparison(title, f"{name} on {size}", *entries)
