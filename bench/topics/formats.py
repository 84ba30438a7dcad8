"""JSON against DuckDB and against jsonb over file_fdw; logs and fixed width against csv."""

import csv
import io
import json
import random
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from harness.comparison import Bench, Comparison, Entry
from harness.peers import DUCKDB, OURS
from harness.sql import literal

FILE_SIZE = 200_000_000
DISTINCT_ROWS = 20_000  # A file repeats this many, which is far more than a cache holds of it.
WORDS = "nut bolt washer pin rivet screw hinge bracket spring clamp gasket valve".split()

Row = dict[str, object]
Columns = dict[str, str]

EVENT: Columns = {
    **dict.fromkeys(("id", "user_id", "session", "quantity", "duration", "retries"), "bigint"),
    **dict.fromkeys(("price", "discount", "latitude", "longitude"), "float8"),
    **dict.fromkeys(("item", "country", "device", "url", "referrer", "comment"), "text"),
    **dict.fromkeys(("is_mobile", "is_new"), "boolean"),
    "day": "date",
    "seen": "timestamp",
}
REQUEST: Columns = {
    **dict.fromkeys(("remote_addr", "remote_ident", "remote_user"), "text"),
    "time_local": "timestamptz",
    "request": "text",
    "status": "int",
    "body_bytes_sent": "bigint",
    **dict.fromkeys(("http_referer", "http_user_agent"), "text"),
}
WIDTHS = {"id": 10, "quantity": 4, "price": 9, "item": 10, "day": 11, "url": 32, "comment": 50}


def moment(rng: random.Random) -> datetime:
    return datetime(2024, 1, 1) + timedelta(seconds=rng.randrange(365 * 86400))


def event(rng: random.Random) -> Row:
    seen = moment(rng)
    return {
        "id": rng.randrange(10**9),
        "seen": seen.isoformat(" "),
        "day": seen.date().isoformat(),
        "user_id": rng.randrange(10**6),
        "session": rng.randrange(10**12),
        "item": rng.choice(WORDS),
        "quantity": rng.randrange(1, 100),
        "price": rng.randrange(10**5) / 100,
        "discount": rng.randrange(30) / 100,
        "country": rng.choice(("NO", "PE", "DE", "JP", "US", "KE")),
        "device": rng.choice(("phone", "tablet", "desktop")),
        "is_mobile": rng.random() < 0.6,
        "is_new": rng.random() < 0.1,
        "url": f"/shop/{rng.choice(WORDS)}/{rng.randrange(10**6)}",
        "referrer": rng.choice((None, f"https://example.org/{rng.choice(WORDS)}")),
        "latitude": round(rng.uniform(-90, 90), 5),
        "longitude": round(rng.uniform(-180, 180), 5),
        "duration": rng.randrange(10**4),
        "retries": rng.randrange(3),
        "comment": " ".join(rng.choices(WORDS, k=rng.randrange(1, 7))),
    }


def request(rng: random.Random) -> Row:
    return {
        "remote_addr": f"192.0.2.{rng.randrange(256)}",
        "remote_ident": None,
        "remote_user": rng.choice((None, None, "ann")),
        "time_local": moment(rng).replace(tzinfo=UTC),
        "request": f"GET /shop/{rng.choice(WORDS)}/{rng.randrange(10**6)} HTTP/1.1",
        "status": rng.choice((200, 200, 200, 304, 404)),
        "body_bytes_sent": rng.randrange(10 ** rng.randrange(2, 7)),
        "http_referer": rng.choice((None, f"https://example.org/{rng.choice(WORDS)}")),
        "http_user_agent": f"Fetcher/{rng.randrange(130)}.0 (X11; Linux x86_64) Engine/537.36 "
        + rng.choice(("(KHTML, like Gecko) Viewer/120.0", "Tool/2")),
    }


def json_line(row: Row) -> str:
    return json.dumps(row, separators=(",", ":")) + "\n"


def csv_line(row: Row) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="\n").writerow(row.values())
    return line.getvalue()


def log_line(row: Row) -> str:
    values = ("-" if value is None else value for value in row.values())
    return '{} {} {} [{:%d/%b/%Y:%H:%M:%S %z}] "{}" {} {} "{}" "{}"\n'.format(*values)


def fixed_line(row: Row) -> str:
    return "".join(f"{row[name]:{width}}" for name, width in WIDTHS.items()) + "\n"


class Data:
    """Rows, repeated so often that they fill a file in the first of their formats."""

    def __init__(
        self, bench: Bench, make: Callable[[random.Random], Row], line: Callable[[Row], str]
    ) -> None:
        rng = random.Random(1)
        self.bench = bench
        self.rows = [make(rng) for _ in range(DISTINCT_ROWS)]
        size = sum(len(line(row)) for row in self.rows)
        self.repeats = max(1, round(FILE_SIZE * bench.store.scale / size))

    def file(self, name: str, line: Callable[[Row], str]) -> Path:
        def write(path: Path) -> None:
            block = "".join(map(line, self.rows))
            with path.open("w") as out:
                out.writelines([block] * self.repeats)

        return self.bench.file(f"formats-{name}", write)


def declare(bench: Bench, table: str, columns: Columns, path: Path, options: str) -> None:
    server = "stock_files" if table == "documents" else "simd_files"
    bench.sql(
        f"""CREATE FOREIGN TABLE IF NOT EXISTS {table}
        ({", ".join(f"{name} {kind}" for name, kind in columns.items())})
        SERVER {server} OPTIONS (filename {literal(path)}, {options})"""
    )


def touch_all(columns: Columns) -> str:
    """Aggregates that need each column's values, and that do next to nothing with them."""
    return ", ".join(
        f"count({name})" if kind in ("text", "boolean") else f"max({name})"
        for name, kind in columns.items()
    )


def json_comparisons(bench: Bench) -> Iterator[Comparison]:
    path = Data(bench, event, json_line).file("events.jsonl", json_line)
    declare(bench, "events", EVENT, path, "format 'json'")
    whole_lines = r"format 'csv', delimiter E'\x01', quote E'\x02'"
    declare(bench, "documents", {"doc": "jsonb"}, path, whole_lines)
    schema = ", ".join(f"{name}: {literal(kind)}" for name, kind in EVENT.items())
    duckdb = f"read_json({literal(path)}, format = 'newline_delimited', columns = {{{schema}}})"
    documents = """(SELECT doc ->> 'country' AS country, (doc ->> 'quantity')::bigint AS quantity,
        (doc ->> 'price')::float8 AS price FROM documents) d"""

    three = "SELECT sum(quantity), max(price) FROM {} WHERE country = 'NO'".format
    every = f"SELECT {touch_all(EVENT)} FROM {{}}".format
    if bench.wants("three keys"):
        yield Comparison(
            "JSON Lines",
            "three keys",
            Entry(OURS, three("events")),
            Entry("DuckDB", three(duckdb), DUCKDB, target=2.5),
            Entry("jsonb over file_fdw", three(documents), target=10),
        )
    if bench.wants("all keys"):
        yield Comparison(
            "JSON Lines",
            "all keys",
            Entry(OURS, every("events")),
            Entry("DuckDB", every(duckdb), DUCKDB, target=2.5),
        )


def against_csv(
    bench: Bench, table: str, paths: tuple[Path, Path], queries: dict[str, str]
) -> Iterator[Comparison]:
    """The target is half the bytes a second, which the sizes turn into a ratio of times."""
    target = round(0.5 * paths[1].stat().st_size / paths[0].stat().st_size, 2)
    for name, query in queries.items():
        if bench.wants(name):
            yield Comparison(
                "Logs and fixed width",
                name,
                Entry(OURS, query.format(table)),
                Entry("The same as csv", query.format(f"{table}_csv"), target=target),
            )


def log_comparisons(bench: Bench) -> Iterator[Comparison]:
    data = Data(bench, request, log_line)
    paths = data.file("requests.log", log_line), data.file("requests.csv", csv_line)
    declare(bench, "requests", REQUEST, paths[0], "format 'log', log_format 'combined'")
    declare(bench, "requests_csv", REQUEST, paths[1], "format 'csv'")
    queries = {
        "log, two fields": "SELECT sum(body_bytes_sent) FROM {} WHERE status = 200",
        "log, all fields": f"SELECT {touch_all(REQUEST)} FROM {{}}",
    }
    yield from against_csv(bench, "requests", paths, queries)


def fixed_comparisons(bench: Bench) -> Iterator[Comparison]:
    def narrow(rng: random.Random) -> Row:
        row = event(rng)
        return {name: row[name] for name in WIDTHS}

    data = Data(bench, narrow, fixed_line)
    paths = data.file("report.txt", fixed_line), data.file("report.csv", csv_line)
    columns = {name: EVENT[name] for name in WIDTHS}
    placed = {name: f"{EVENT[name]} OPTIONS (width '{width}')" for name, width in WIDTHS.items()}
    declare(bench, "report", placed, paths[0], "format 'fixed'")
    declare(bench, "report_csv", columns, paths[1], "format 'csv'")
    queries = {
        "fixed, two fields": "SELECT sum(quantity) FROM {} WHERE item = 'nut'",
        "fixed, all fields": f"SELECT {touch_all(columns)} FROM {{}}",
    }
    yield from against_csv(bench, "report", paths, queries)


def comparisons(bench: Bench) -> Iterator[Comparison]:
    yield from json_comparisons(bench)
    yield from log_comparisons(bench)
    yield from fixed_comparisons(bench)
