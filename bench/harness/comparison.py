"""How a topic adds rows of its own to the benchmark.

Each bench/topics/NAME.py defines `comparisons(bench)`, which `bench/run NAME` runs. No other file
has to know of it.

    def comparisons(bench: Bench) -> Iterator[Comparison | Figure]:
        if bench.wants("count"):  # false if --query leaves the row out
            plain, packed = bench.foreign_table(LINEITEM), bench.foreign_table(LINEITEM_GZIP)
            yield Comparison(
                "Compressed files",
                "count",
                Entry("simd_fdw", f"SELECT count(*) FROM {packed}"),
                Entry("Plain file", f"SELECT count(*) FROM {plain}", target=0.5),
            )

The function prepares whatever it needs through `bench`, and each comparison is measured when it is
yielded: the answers are compared, and then the entries take turns.
"""

import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from harness.contenders import Contenders, table_name
from harness.datasets import Dataset
from harness.sessions import Answer
from harness.workloads import OURS, TABLE

POSTGRES, SHELL = "postgres", "shell"


@dataclass(frozen=True)
class Entry:
    """One contender's way to do the work of a comparison."""

    heading: str
    sql: str  # What is timed. SHELL takes a command of sh, and POLARS takes Python too.
    engine: str = POSTGRES  # Or SHELL, or DUCKDB, CLICKHOUSE or POLARS of workloads.py.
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
    ) -> None:
        self.title = title
        self.name = name
        self.entries = entries
        self.limit_s = limit_s  # A run that takes longer is given up.
        self.suite = suite  # If set, the table is summed up as a suite.


@dataclass(frozen=True)
class Figure:
    """A result that is not a time, such as a size, with its target in words."""

    title: str
    name: str
    value: str
    target: str = ""
    met: bool = True


class Bench:
    """What a topic prepares its comparisons with."""

    def __init__(
        self, contenders: Contenders, queries: list[str], processes: list[int], give_up_s: float
    ) -> None:
        self.contenders = contenders
        self.peers = contenders.peers
        self.store = contenders.store  # Has path(data), pattern(data), rows(data) and scale.
        self.processes = processes
        self.give_up_s = give_up_s  # The limit for a query of a suite.
        self._queries = queries
        self._scratch = Path(tempfile.mkdtemp(prefix="scratch-", dir=self.store.folder))
        self._scratch.chmod(0o755)

    def close(self) -> None:
        shutil.rmtree(self._scratch, ignore_errors=True)

    def wants(self, name: str) -> bool:
        return not self._queries or name in self._queries

    def sql(self, statements: str) -> Answer:
        """Runs on PostgreSQL, as a superuser and with default settings."""
        return self.contenders.postgres.run(f"RESET ALL; {statements}")

    def foreign_table(self, data: Dataset, wrapper: str = OURS) -> str:
        """Declares a table of simd_fdw or file_fdw, once, and gives its name. Topics share it."""
        table = table_name(data, wrapper)
        self.contenders.postgres.run("RESET ALL")
        self.contenders.declare(table, data, wrapper, self.store.pattern(data))
        return table

    def loaded_table(self, data: Dataset) -> str:
        """Loads a frozen, analysed table, once, and gives its name."""
        return self.foreign_table(data, TABLE)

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
