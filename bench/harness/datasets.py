"""The benchmark's files: what is in them, how to read them, and where they are cached."""

import hashlib
import itertools
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

Pairs = tuple[tuple[str, str], ...]
GENERATOR = sorted(Path(__file__).parents[1].glob("generator/*.[ch]"))
COMPRESSORS = {".gz": "gzip", ".zst": "zstd"}


@dataclass(frozen=True)
class Dataset:
    """A file, or a set of files, with the options that read it."""

    name: str
    shape: str
    rows: int
    columns: Pairs
    variant: str = "plain"
    options: Pairs = (("format", "csv"),)
    compression: str = ""  # a key of COMPRESSORS
    parts: int = 1

    def option(self, name: str) -> str | None:
        return dict(self.options).get(name)

    def derive(self, name: str, variant: str = "plain", **options: str) -> "Dataset":
        """The same shape in another spelling, or with other options."""
        merged = tuple((dict(self.options) | options).items())
        return replace(self, name=name, variant=variant, options=merged)


def columns(type_name: str, names: str) -> Pairs:
    return tuple((name, type_name) for name in names.split())


def numbered(count: int) -> Pairs:
    return tuple((f"c{number}", "int") for number in range(1, count + 1))


def one_column(shape: str, rows: int) -> list[Dataset]:
    """Plain csv, quoted csv, plain text and escaped text."""
    csv = Dataset(f"{shape} plain csv", shape, rows, columns("text", "t"))
    return [
        csv,
        csv.derive(f"{shape} quoted csv", "quoted"),
        csv.derive(f"{shape} plain text", format="text"),
        csv.derive(f"{shape} escaped text", "escaped", format="text"),
    ]


LINEITEM = Dataset(
    "lineitem",
    "lineitem",
    2_000_000,
    columns("bigint", "orderkey")
    + columns("int", "partkey suppkey linenumber")
    + columns("numeric(15,2)", "quantity extendedprice discount tax")
    + columns("char(1)", "returnflag linestatus")
    + columns("date", "shipdate commitdate receiptdate")
    + columns("text", "shipinstruct shipmode comment"),
    options=(("format", "csv"), ("header", "true")),
)
EVENTS = Dataset(
    "events",
    "events",
    1_400_000,
    (("happened", "timestamptz"), ("id", "uuid"), ("success", "bool"))
    + columns("float8", "amount latency score")
    + columns("text", "message"),
)
INTS = Dataset("ints", "ints", 3_000_000, numbered(10))
MANY_COLUMNS = Dataset("many-columns", "many-columns", 190_000, numbered(300))
SHIFTING = Dataset("shifting", "shifting", 98_000, columns("text", "t"))
WIDE = one_column("wide", 50_000)
NARROW = one_column("narrow", 15_000_000)

EVENTS_LATIN1 = EVENTS.derive("events in Latin-1", "latin1", encoding="LATIN1")
LINEITEM_IGNORING = LINEITEM.derive("lineitem, on_error 'ignore'", on_error="ignore")
LINEITEM_TENFOLD = replace(LINEITEM, name="lineitem x 10", rows=10 * LINEITEM.rows)
LINEITEM_GZIP = replace(LINEITEM, name="lineitem.csv.gz", compression=".gz")
LINEITEM_ZSTD = replace(LINEITEM, name="lineitem.csv.zst", compression=".zst")
LINEITEM_HALVES = replace(LINEITEM, name="lineitem in 2 files", parts=2)
LINEITEM_PIECES = replace(LINEITEM, name="lineitem in 1,000 files", parts=1000)
LINEITEM_DIALECTS = [
    LINEITEM.derive(
        "European numbers",
        "european",
        delimiter=";",
        decimal_separator=",",
        thousands_separator=".",
    ),
    LINEITEM.derive("DD/MM/YYYY dates", "day-first", date_format="DD/MM/YYYY"),
    LINEITEM.derive("padded fields", "padded", trim="true"),
    LINEITEM.derive("comment lines", "commented", comment="#"),
    LINEITEM.derive("stray quotes", "stray-quotes", stray_quotes="literal"),
]


def bring_into_page_cache(path: Path) -> None:
    for file in path.iterdir() if path.is_dir() else [path]:
        with file.open("rb") as opened:
            while opened.read(1 << 20):
                pass


class Store:
    """Makes each file on first use. A changed generator gets a new folder."""

    def __init__(self, root: Path, scale: float) -> None:
        self.scale = scale
        source = b"".join(file.read_bytes() for file in GENERATOR)
        self.folder = root.resolve() / hashlib.sha256(source).hexdigest()[:8]
        self.folder.mkdir(parents=True, exist_ok=True)

    def rows(self, data: Dataset) -> int:
        return max(1, round(data.rows * self.scale))

    def pattern(self, data: Dataset) -> str:
        """What to give as filename."""
        path = self.path(data)
        return str(path / "*.csv" if data.parts > 1 else path)

    def files(self, data: Dataset) -> list[Path]:
        path = self.path(data)
        return sorted(path.iterdir()) if data.parts > 1 else [path]

    def path(self, data: Dataset) -> Path:
        """The file, or the folder of its parts."""
        ending = f"-in-{data.parts}" if data.parts > 1 else f".csv{data.compression}"
        name = f"{data.shape}-{data.variant}-{self.rows(data)}{ending}"
        return self.cached(name, lambda draft: self._write(data, draft))

    def cached(self, name: str, write: Callable[[Path], object]) -> Path:
        """A file or folder that write() makes. It takes its name only once it is whole."""
        path = self.folder / name
        if not path.exists():
            print(f"Writing {path}", file=sys.stderr)
            draft = path.with_name(f"draft-{os.getpid()}-{path.name}")
            try:
                write(draft)
                draft.rename(path)
            finally:
                shutil.rmtree(draft, ignore_errors=True)
                draft.unlink(missing_ok=True)
        bring_into_page_cache(path)
        return path

    def _write(self, data: Dataset, path: Path) -> None:
        if data.parts > 1:
            self._cut(data, path)
            return
        if data.compression:
            plain = self.path(replace(data, compression=""))
            command = [COMPRESSORS[data.compression], "-c", str(plain)]
        else:
            command = [self._generator(), data.shape, data.variant, str(self.rows(data))]
        with path.open("wb") as output:
            subprocess.run(command, stdout=output, check=True)
            os.fsync(output.fileno())  # or write-back would compete with the first runs

    def _cut(self, data: Dataset, folder: Path) -> None:
        """Only for files with a header and one line a record."""
        folder.mkdir()
        rows_each = -(-self.rows(data) // data.parts)
        with self.path(replace(data, parts=1)).open("rb") as whole:
            header = whole.readline()
            for part in range(data.parts):
                lines = b"".join(itertools.islice(whole, rows_each))
                (folder / f"{part:04}.csv").write_bytes(header + lines)

    def _generator(self) -> str:
        program = self.folder / "generate"
        if not program.exists():
            sources = [file for file in GENERATOR if file.suffix == ".c"]
            subprocess.run(["gcc", "-O2", "-o", program, *sources], check=True)
        return str(program)
