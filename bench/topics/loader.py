"""simd_fdw_load: what its bookkeeping and its rejects cost."""

import json
import shutil
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from harness.comparison import Bench, Comparison, Entry
from harness.datasets import LINEITEM
from harness.sql import literal

TITLE = "Loading exactly once"
COLUMNS = ", ".join(f"{name} {type_name}" for name, type_name in LINEITEM.columns)
DROP = "DROP TABLE IF EXISTS once, once_loads, once_rejects"
COUNT = "SELECT count(*), sum(quantity) FROM once"
BAD_ROW_INTERVAL = 1000
QUANTITY = [name for name, _ in LINEITEM.columns].index("quantity")
UPSERTED_ROWS = 1_000_000
KEY = ["orderkey", "linenumber"]
FOLDER_FILES = 10_000
LOG_BYTES = 2_000_000_000
APPENDED_BYTES = 1_000_000


def load(source: str, **options: str | list[str]) -> str:
    arguments = f"'{source}', 'once', {literal(json.dumps(options))}"
    return f"SELECT count(*) FROM simd_fdw_load({arguments})"


def fresh_target(constraint: str = "") -> str:
    return f"{DROP}; CREATE TABLE once ({COLUMNS}{constraint}); CHECKPOINT"


def declare(bench: Bench, name: str, path: Path) -> str:
    bench.sql(f"""DROP FOREIGN TABLE IF EXISTS {name};
        CREATE FOREIGN TABLE {name} ({COLUMNS}) SERVER simd_files
        OPTIONS (filename {literal(str(path))}, format 'csv', header 'true')""")
    return name


def lineitem_path(bench: Bench) -> Path:
    return Path(bench.store.pattern(LINEITEM))


def copy(bench: Bench) -> str:
    return f"COPY once FROM {literal(str(lineitem_path(bench)))} (FORMAT csv, HEADER)"


def first_load(bench: Bench) -> Comparison:
    source = bench.table(LINEITEM)

    def entry(heading: str, sql: str, target: float | None = None) -> Entry:
        return Entry(heading, sql, target=target, before=fresh_target(), check=COUNT)

    return Comparison(
        TITLE,
        "first-load",
        entry("simd_fdw", load(source)),
        entry("INSERT ... SELECT", f"INSERT INTO once SELECT * FROM {source}", 1 / 1.15),
        entry("COPY", copy(bench)),
    )


def with_rejects(bench: Bench, name: str, constraint: str) -> Comparison:
    """The clean file, with a spoilt copy of every thousandth row after that row."""

    def write(path: Path) -> None:
        with lineitem_path(bench).open("rb") as clean, path.open("wb") as dirty:
            for number, line in enumerate(clean, start=1):
                dirty.write(line)
                if number % BAD_ROW_INTERVAL == 0:
                    fields = line.split(b",")
                    fields[QUANTITY] = b"-1"
                    dirty.write(b",".join(fields))

    source = declare(bench, "once_dirty", bench.file("lineitem-with-bad-rows.csv", write))
    before = fresh_target(f", {constraint}")
    return Comparison(
        TITLE,
        name,
        Entry("simd_fdw", load(source, on_error="reject"), before=before, check=COUNT),
        Entry("COPY", copy(bench), target=1, before=before, check=COUNT),
    )


def upsert(bench: Bench) -> Comparison:
    """The target has every other row of the file, with another quantity."""

    def write(path: Path) -> None:
        with lineitem_path(bench).open("rb") as whole, path.open("wb") as part:
            part.writelines(islice(whole, 1 + int(UPSERTED_ROWS * min(bench.store.scale, 1))))

    path = bench.file("lineitem-to-upsert.csv", write)
    source = declare(bench, "once_upserted", path)
    names = [name for name, _ in LINEITEM.columns]
    older = ", ".join("quantity + 1" if name == "quantity" else name for name in names)
    before = f"""{fresh_target(f", PRIMARY KEY ({', '.join(KEY)})")};
        INSERT INTO once SELECT {older}
            FROM (SELECT *, row_number() OVER () AS n FROM {source}) s WHERE n % 2 = 0;
        ANALYZE once; CHECKPOINT"""
    updates = ", ".join(f"{name} = excluded.{name}" for name in names if name not in KEY)
    by_hand = f"""BEGIN; CREATE TEMPORARY TABLE staged (LIKE once) ON COMMIT DROP;
        COPY staged FROM {literal(str(path))} (FORMAT csv, HEADER);
        INSERT INTO once SELECT * FROM staged
            ON CONFLICT ({", ".join(KEY)}) DO UPDATE SET {updates};
        COMMIT"""
    return Comparison(
        TITLE,
        "upsert",
        Entry("simd_fdw", load(source, key=KEY), before=before, check=COUNT),
        Entry("COPY and ON CONFLICT", by_hand, target=2, before=before, check=COUNT),
    )


def sample(bench: Bench, size: int) -> tuple[bytes, bytes]:
    """The header of lineitem, and its first whole lines of about that size."""
    with lineitem_path(bench).open("rb") as file:
        return file.readline(), b"".join(file.readlines(size))


def nothing_new(bench: Bench) -> Comparison:
    header, line = sample(bench, 1)
    folder = bench.scratch("loaded-folder")
    for number in range(FOLDER_FILES):
        (folder / f"{number:05}.csv").write_bytes(header + line)
    source = declare(bench, "once_folder", folder / "*.csv")
    bench.sql(f"{fresh_target()}; {load(source)}")
    listing = f"SELECT count(*) FROM simd_fdw_files('{source}')"
    return Comparison(
        TITLE,
        "nothing-new",
        Entry("simd_fdw", load(source)),
        Entry("Listing the files", listing, target=0.5, compare=False),
    )


def appended(bench: Bench) -> Iterator[Comparison]:
    """Each run is rolled back, so that the same megabyte is new to the next."""
    header, lines = sample(bench, APPENDED_BYTES)
    folder = bench.scratch("loaded-log")
    with (folder / "log.csv").open("wb") as log:
        log.write(header)
        for _ in range(max(1, int(LOG_BYTES * bench.store.scale) // len(lines))):
            log.write(lines)
    (folder / "small.csv").write_bytes(header + lines)
    source = declare(bench, "once_log", folder / "log.csv")
    small = declare(bench, "once_small", folder / "small.csv")

    # The ledger must know the log, but the target need not hold its rows.
    discard = f"INSERT INTO once SELECT * FROM {source} WHERE orderkey < 0"
    bench.sql(f"{fresh_target()}; {load(source, statement=discard)}")
    with (folder / "log.csv").open("ab") as log:
        log.write(lines)
    yield Comparison(
        TITLE,
        "append-1MB",
        Entry("simd_fdw", f"BEGIN; {load(source)}; ROLLBACK"),
        Entry("A file of 1 MB", f"BEGIN; {load(small)}; ROLLBACK", target=0.8),
    )
    shutil.rmtree(folder)


def comparisons(bench: Bench) -> Iterator[Comparison]:
    if bench.wants("first-load"):
        yield first_load(bench)
    if bench.wants("reject-check"):
        yield with_rejects(bench, "reject-check", "CHECK (quantity > 0)")
    if bench.wants("reject-unique"):
        yield with_rejects(bench, "reject-unique", "PRIMARY KEY (orderkey, linenumber)")
    if bench.wants("upsert"):
        yield upsert(bench)
    if bench.wants("nothing-new"):
        yield nothing_new(bench)
    if bench.wants("append-1MB"):
        yield from appended(bench)
    bench.sql(DROP)
