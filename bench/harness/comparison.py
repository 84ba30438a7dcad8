"""How a topic adds rows of its own to the benchmark.

Each bench/topics/NAME.py defines `comparisons(bench)`, which `bench/run NAME` runs. No other file
has to know of it.

    def comparisons(bench: Bench) -> Iterator[Comparison | Figure]:
        if bench.wants("count"):  # false if --query leaves the row out
            plain, packed = bench.table(LINEITEM), bench.table(LINEITEM_GZIP)
            yield Comparison(
                "Compressed files",
                "count",
                Entry("simd_fdw", f"SELECT count(*) FROM {packed}"),
                Entry("Plain file", f"SELECT count(*) FROM {plain}", target=0.5),
            )

The function prepares whatever it needs through `bench`, and each comparison is measured when it is
yielded: the answers are compared, and then the entries take turns.
"""

import contextlib
import re
import shlex
import shutil
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from harness import sessions
from harness.datasets import COMPRESSORS, Dataset, Store
from harness.peers import FILE_FDW, OURS, TABLE, Peers
from harness.sessions import Answer
from harness.sql import column_list, literal, option_list

SETUP = """CREATE EXTENSION simd_fdw; CREATE EXTENSION file_fdw; CREATE EXTENSION pg_prewarm;
    CREATE SERVER stock_files FOREIGN DATA WRAPPER file_fdw;
    CREATE SCHEMA simd_fdw; CREATE SCHEMA file_fdw; CREATE SCHEMA loaded"""
POSTGRES, SHELL = "postgres", "shell"


@dataclass(frozen=True)
class Entry:
    """One contender's way to do the work of a comparison."""

    heading: str
    sql: str  # What is timed. SHELL takes a command of sh, and POLARS takes Python too.
    engine: str = POSTGRES  # Or SHELL, or DUCKDB, CLICKHOUSE or POLARS of peers.py.
    target: float | None = None  # The least ratio of this entry's time to the first entry's.
    processes: int = 1
    before: str = ""  # Runs on the same engine before each run, untimed. SET lasts for that run.
    after: str = ""  # Runs on the same engine after each run, untimed.
    check: str = ""  # A query on PostgreSQL whose rows are the answer, in place of those of sql.
    compare: bool = True  # False if the entry does other work, and so has another answer.


# By a rival's heading: the least geometric mean of a table's ratios, and the least ratio.
SuiteTargets = dict[str, tuple[float | None, float | None]]


class Comparison:
    """A row of the table with that title. The first entry is simd_fdw's, the others its rivals.

    Entries with one heading are alternatives, of which the fastest counts. Comparisons that are
    yielded in one list must have one answer, and an entry that they share is measured once.
    """

    def __init__(
        self,
        title: str,
        name: str,
        *entries: Entry,
        limit_s: float = 600,
        suite: SuiteTargets | None = None,
        size: int | None = None,
    ) -> None:
        self.title = title
        self.name = name
        self.entries = entries
        self.limit_s = limit_s  # A run that takes longer is given up.
        self.suite = suite  # If set, the table is summed up as a suite.
        self.size = size  # If set, each time is also given as so many bytes' speed.


@dataclass(frozen=True)
class Figure:
    """A result that is not a time, such as a size, with its target in words."""

    title: str
    name: str
    value: str
    target: str = ""
    met: bool = True


class Bench:
    """What a topic prepares its comparisons with, on the cluster that the environment names."""

    def __init__(
        self, store: Store, peers: Peers, queries: list[str], processes: list[int], give_up_s: float
    ) -> None:
        self.store = store  # Has path(data), pattern(data), rows(data) and scale.
        self.peers = peers
        self.processes = processes
        self.give_up_s = give_up_s  # The limit for a query of a suite.
        self.postgres = sessions.psql()
        self.postgres.run(SETUP)
        self._queries = queries
        self._declared: set[str] = set()
        self._scratch = Path(tempfile.mkdtemp(prefix="scratch-", dir=store.folder))
        self._scratch.chmod(0o755)

    def close(self) -> None:
        self.postgres.close()
        shutil.rmtree(self._scratch, ignore_errors=True)

    def await_server(self) -> None:
        """After a crash the connection is dead, and the server takes a while to recover."""
        self.postgres.close()
        for _ in range(600):
            with contextlib.suppress(sessions.Failure):
                self.postgres.run("SELECT")
                return
            time.sleep(0.2)

    def wants(self, name: str) -> bool:
        """A row such as "count on lineitem" is also chosen by either half of its name."""
        return not self._queries or not {name, *name.split(" on ")}.isdisjoint(self._queries)

    def sql(self, statements: str) -> Answer:
        """Runs on PostgreSQL, as a superuser and with default settings."""
        return self.postgres.run(f"RESET ALL; {statements}")

    def peak_memory_mb(self, statements: str) -> float:
        """How far a new backend's resident memory rises during some statements."""
        peak = r"SELECT substring(pg_read_file('/proc/self/status') FROM 'VmHWM:\s*(\d+)')"
        self.postgres.close()
        before = self.sql(f"LOAD 'simd_fdw'; {peak}")[-1][0]
        return (int(self.sql(f"{statements}; {peak}")[-1][0]) - int(before)) / 1024

    def table(self, data: Dataset, contender: str = OURS) -> str:
        """Makes a table of simd_fdw or file_fdw, or a loaded one, once. Topics share it."""
        schema = "loaded" if contender == TABLE else contender
        table = schema + "." + re.sub(r"\W+", "_", f"{data.name} {data.rows}".lower())
        if table not in self._declared:
            self.sql(self._ddl(table, data, contender))
            self._declared.add(table)
        return table

    def _ddl(self, table: str, data: Dataset, contender: str) -> str:
        path = self.store.pattern(data)
        if contender == TABLE:
            return f"""BEGIN; CREATE TABLE {table} ({column_list(data)});
                COPY {table} FROM {literal(path)} (freeze, {option_list(*data.options)}); COMMIT;
                VACUUM ANALYZE {table}; SELECT pg_prewarm('{table}'); CHECKPOINT"""
        source = ("filename", path)
        if contender == FILE_FDW and data.compression:
            source = ("program", shlex.join([COMPRESSORS[data.compression], "-dc", path]))
        server = "simd_files" if contender == OURS else "stock_files"
        return f"""CREATE FOREIGN TABLE {table} ({column_list(data)})
            SERVER {server} OPTIONS ({option_list(source, *data.options)})"""

    def file(self, name: str, write: Callable[[Path], object]) -> Path:
        """A cached file or folder, which write() makes if it is not there for this scale."""
        return self.store.cached(f"scale-{self.store.scale:g}-{name}", write)

    def scratch(self, name: str) -> Path:
        """An empty folder that the server may write to. It is removed when the run ends."""
        folder = self._scratch / name
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        folder.chmod(0o777)
        return folder
