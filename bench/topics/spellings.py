"""Values as people write them, each against the same values in their plain spelling.

A file has only an id and the value, so that the spelling's cost is not hidden by other columns.
"""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from harness.comparison import Bench, Comparison, Entry
from harness.sql import literal

ROWS = 5_000_000
DISTINCT = 50_000  # Too many for a branch predictor to learn; drawing more would only take time.
ZONES = [ZoneInfo(name) for name in ("Europe/Berlin", "America/New_York", "Asia/Tokyo")]

Speller = Callable[[int], str]  # Writes the value that a random number stands for.


@dataclass(frozen=True)
class Spelling:
    name: str
    type: str
    aggregate: str
    plain: Speller
    written: Speller
    options: str = ""


def amount(n: int, form: str = "{}", negative: str = "-{}", grouping: str = "") -> str:
    """One amount in five is negative, and they have from one to six whole digits."""
    digits = format(n // 30 % 10 ** (3 + n % 6) / 100, grouping + ".2f")
    return (negative if n // 6 % 5 == 0 else form).format(digits)


def moment(n: int) -> datetime:
    return datetime(2020, 1, 1, tzinfo=UTC) + timedelta(seconds=n % 150_000_000)


def iso(n: int) -> str:
    return f"{moment(n):%Y-%m-%d %H:%M:%S}+00"


def in_zone(n: int) -> str:
    zone = ZONES[n % len(ZONES)]
    return f"{moment(n).astimezone(zone):%Y-%m-%d %H:%M:%S} {zone.key}"


def number(name: str, written: Speller, options: str) -> Spelling:
    return Spelling(name, "numeric(12,2)", "sum(v)", amount, written, options)


def timestamp(name: str, written: Speller, template: str = "") -> Spelling:
    options = f"timestamp_format '{template}'" if template else ""
    return Spelling(name, "timestamptz", "max(v)", iso, written, options)


SPELLINGS = [
    number("currency", lambda n: amount(n, "${}", "-${}"), "currency '$'"),
    number(
        "currency-thousands",
        lambda n: amount(n, "${}", "(${})", ","),
        "currency '$', thousands_separator ',', negative_parentheses 'true'",
    ),
    number("percent", lambda n: amount(n) + "%", "percent 'number'"),
    number("parentheses", lambda n: amount(n, negative="({})"), "negative_parentheses 'true'"),
    number("trailing-minus", lambda n: amount(n, negative="{}-"), "trailing_minus 'true'"),
    timestamp("utc", lambda n: f"{moment(n):%Y-%m-%d %H:%M:%S} UTC"),
    timestamp("zone-name", in_zone),
    timestamp(
        "web-log", lambda n: f"{moment(n):%d/%b/%Y:%H:%M:%S %z}", "DD/Mon/YYYY:HH24:MI:SS TZ"
    ),
    timestamp(
        "rfc-2822",
        lambda n: f"{moment(n):%a, %d %b %Y %H:%M:%S} GMT",
        "Dy, DD Mon YYYY HH24:MI:SS TZ",
    ),
    timestamp("epoch", lambda n: f"{moment(n).timestamp():.0f}000", "epoch_ms"),
    Spelling(
        "no-seconds",
        "time",
        "count(v)",
        lambda n: f"{moment(n):%H:%M}:00",
        lambda n: f"{moment(n):%H:%M}",
    ),
    Spelling(
        "truth-words",
        "boolean",
        "count(*) FILTER (WHERE v)",
        lambda n: "true" if n % 2 else "false",
        lambda n: "Ja" if n % 2 else "Nein",
        "true_values 'ja', false_values 'nein'",
    ),
    Spelling(
        "formula-text",
        "text",
        "count(*) FILTER (WHERE v LIKE '00%')",
        lambda n: f"{n % 1_000_000:06}",
        lambda n: f'="{n % 1_000_000:06}"',
        "formula_text 'true'",
    ),
    Spelling(
        "backslash-escapes",
        "text",
        "count(*) FILTER (WHERE v LIKE '%nail')",
        lambda n: f'"box of {n % 1000}' + ('"" nail"' if n % 10 == 0 else ' pins"'),
        lambda n: f'"box of {n % 1000}' + ('\\" nail"' if n % 10 == 0 else ' pins"'),
        "backslash_escapes 'true'",
    ),
]


def write_values(path: Path, speller: Speller, rows: int) -> None:
    draw = random.Random(1)
    values = [speller(draw.getrandbits(40)) for _ in range(min(rows, DISTINCT))]
    with path.open("w") as file:
        file.writelines(f"{row};{values[row % len(values)]}\n" for row in range(rows))


def declare(bench: Bench, spelling: Spelling, is_plain: bool) -> str:
    """Makes the table of a spelling's plain or written values, and gives the query on it."""
    name = f"spelling_{spelling.name.replace('-', '_')}{'_plain' if is_plain else ''}"
    speller = spelling.plain if is_plain else spelling.written
    rows = max(1000, int(ROWS * bench.store.scale))
    path = bench.file(f"{name}.csv", lambda path: write_values(path, speller, rows))
    options = "" if is_plain or not spelling.options else f", {spelling.options}"
    bench.sql(
        f"DROP FOREIGN TABLE IF EXISTS {name};"
        f"CREATE FOREIGN TABLE {name} (id int, v {spelling.type}) SERVER simd_files"
        f" OPTIONS (filename {literal(str(path))}, format 'csv', delimiter ';'{options})"
    )
    return f"SELECT {spelling.aggregate} FROM {name}"


def comparisons(bench: Bench) -> Iterator[Comparison]:
    for spelling in SPELLINGS:
        if bench.wants(spelling.name):
            yield Comparison(
                "Values as people write them",
                spelling.name,
                Entry("simd_fdw", declare(bench, spelling, is_plain=False)),
                Entry("Plain spelling", declare(bench, spelling, is_plain=True), target=0.5),
            )
