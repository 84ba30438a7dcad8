"""The tables that the benchmark prints: their rows, contenders and targets."""

from dataclasses import dataclass, replace

from harness import datasets as files
from harness.datasets import LINEITEM, Dataset

OURS, FILE_FDW, DUCKDB, TABLE, COPY, CLICKHOUSE, POLARS = CONTENDERS = (
    "simd_fdw",
    "file_fdw",
    "duckdb",
    "table",
    "copy",
    "clickhouse",
    "polars",
)
GROUPS = ("scan", "parallel", "load", "pushdown", "dialects")
AHEAD = 1.0


@dataclass(frozen=True)
class Trial:
    """One thing to time. Equal trials in several rows are measured once."""

    query: str
    data: Dataset
    contender: str = OURS
    processes: int = 1
    pushdown: bool = True

    def __str__(self) -> str:
        manner = f"{self.processes} processes, " if self.processes > 1 else ""
        manner += "" if self.pushdown else "no pushdown, "
        return f"{self.query} on {self.data.name} ({manner}{self.contender})"

    def question(self) -> tuple[str, str, int, str]:
        """Trials with the same question must give the same answer."""
        same_values = self.data.shape == "lineitem" and self.query == "rows"
        variant = "plain" if same_values else self.data.variant
        return self.query, self.data.shape, self.data.rows, variant


@dataclass(frozen=True)
class Rival:
    """What simd_fdw is compared with; target is the least ratio of its time to simd_fdw's."""

    heading: str
    trial: Trial
    target: float | None = None


@dataclass(frozen=True)
class Row:
    group: str
    title: str
    ours: Trial
    rivals: tuple[Rival, ...]
    memory_limit_mb: int | None = None
    least_scaling: int | None = None  # processes; the first rival is then one process

    def trials(self) -> list[Trial]:
        return [self.ours, *(rival.trial for rival in self.rivals)]


def peer(ours: Trial, contender: str, target: float | None = None) -> Rival:
    """The same work done by another contender."""
    headings = {FILE_FDW: "file_fdw", DUCKDB: "DuckDB", TABLE: "Table", COPY: "COPY"}
    return Rival(headings[contender], replace(ours, contender=contender), target)


def scan_row(query: str, data: Dataset, over_file_fdw: float | None) -> Row:
    ours = Trial(query, data)
    rivals = [peer(ours, FILE_FDW, over_file_fdw)]
    if data.variant != "escaped":  # DuckDB has no backslash escapes outside quotes
        rivals.append(peer(ours, DUCKDB, AHEAD if over_file_fdw else None))
    if data in (LINEITEM, files.INTS):
        rivals.append(peer(ours, TABLE))
    return Row("scan", "Scans, one process", ours, tuple(rivals))


def scan() -> list[Row]:
    every_column = Trial("rows", LINEITEM)
    ignoring = [
        Row(
            "scan",
            "Checking a clean file for bad values",
            Trial(query, files.LINEITEM_IGNORING),
            (Rival("rows on lineitem", every_column, target),),
        )
        for query, target in (("count", AHEAD), ("rows", None))
    ]
    growth = Rival("rows on lineitem", every_column, 1 / 11)
    return [
        scan_row("count", LINEITEM, 15),
        scan_row("needle", LINEITEM, None),
        scan_row("q6", LINEITEM, 7),
        scan_row("q1", LINEITEM, None),
        scan_row("rows", LINEITEM, 4),
        scan_row("rows", files.EVENTS, 4),
        scan_row("rows", files.EVENTS_LATIN1, None),
        scan_row("sums", files.INTS, 3),
        scan_row("three", files.MANY_COLUMNS, 7),
        *(scan_row("bytes", *pair) for pair in zip(files.WIDE, (7, 3, 7, 2), strict=True)),
        *(scan_row("bytes", data, 3) for data in [*files.NARROW, files.SHIFTING]),
        *ignoring,
        Row("scan", "Ten times the data", every_column, (), 32),
        Row("scan", "Ten times the data", Trial("rows", files.LINEITEM_TENFOLD), (growth,), 32),
    ]


def parallel() -> list[Row]:
    rows = []
    for query, over_one, over_duckdb in (
        ("count", None, AHEAD),
        ("q6", 1.7, AHEAD),
        ("q1", 1.7, None),
        ("rows", 1.7, None),
    ):
        ours = Trial(query, LINEITEM, processes=2)
        one = Rival("One process", Trial(query, LINEITEM), over_one)
        rivals = (one, peer(ours, DUCKDB, over_duckdb))
        rows.append(Row("parallel", "Two processes", ours, rivals, least_scaling=16))
    longer = Trial("q6", files.LINEITEM_TENFOLD)
    ours, one = replace(longer, processes=2), Rival("One process", longer)
    rows.append(Row("parallel", "Two processes", ours, (one,), least_scaling=16))
    for data, over_file_fdw, over_duckdb in (
        (files.LINEITEM_GZIP, 3, AHEAD),
        (files.LINEITEM_ZSTD, None, None),
    ):
        ours = Trial("q6", data)
        rivals = (peer(ours, FILE_FDW, over_file_fdw), peer(ours, DUCKDB, over_duckdb))
        rows.append(Row("parallel", "Compressed files (file_fdw runs a program)", ours, rivals))
    for query in ("q6", "rows"):
        whole = Rival("One file", Trial(query, LINEITEM), 1 / 1.2)
        rows.append(Row("parallel", "Many files", Trial(query, files.LINEITEM_PIECES), (whole,)))
    return rows


def load() -> list[Row]:
    targets = (
        (Trial("load", LINEITEM), 2.5),
        (Trial("load", files.INTS), 1.8),
        (Trial("load", files.WIDE[0]), 1.5),
        (Trial("load-lz4", files.WIDE[0]), None),
        (Trial("load", files.NARROW[0]), 1.15),
        (Trial("load", files.MANY_COLUMNS), 1.15),
        (Trial("load-keyed", LINEITEM), 1.5),
        (Trial("load-partitioned", LINEITEM), 1.5),
        (Trial("load", files.LINEITEM_HALVES), 2),
    )
    title = "Loads, one connection for each file"
    return [Row("load", title, ours, (peer(ours, COPY, target),)) for ours, target in targets]


def pushdown_row(ours: Trial, over_table: float | None, over_duckdb: float | None) -> Row:
    off = Rival("Pushdown off", replace(ours, pushdown=False), AHEAD)
    rivals = (off, peer(ours, TABLE, over_table), peer(ours, DUCKDB, over_duckdb))
    return Row("pushdown", "Pushdown, one process", ours, rivals)


def pushdown() -> list[Row]:
    targets = (
        (Trial("q1", LINEITEM), 5, 4),
        (Trial("q6", LINEITEM), AHEAD, 4),
        (Trial("sums", files.INTS), AHEAD, 4),
        (Trial("count", LINEITEM), AHEAD, 8),
        (Trial("needle", LINEITEM), AHEAD, 8),
    )
    rows = [pushdown_row(*target) for target in targets]
    rows += [pushdown_row(Trial(query, LINEITEM), None, None) for query in ("groups", "like")]
    for trial, _, over_duckdb in targets:
        ours = replace(trial, processes=2)
        rival = peer(ours, DUCKDB, 0.85 * over_duckdb)
        rows.append(Row("pushdown", "Pushdown, two processes", ours, (rival,)))
    return rows


def dialects() -> list[Row]:
    def row(title: str, ours: Trial, target: float) -> Row:
        plain = Rival("rows on lineitem", Trial("rows", LINEITEM), target)
        return Row("dialects", title, ours, (plain,))

    return [
        *(row("Dialects of lineitem", Trial("rows", d), 0.5) for d in files.LINEITEM_DIALECTS),
        row("Inference", Trial("infer", LINEITEM), 1 / 3),
    ]


ROWS = scan() + parallel() + load() + pushdown() + dialects()
