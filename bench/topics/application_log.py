"""Counting errors by hour in a log with stack traces, against DuckDB and ClickHouse.

Neither can read entries of several lines. The question does not need them, so they are spared that:
they read lines, and look for the level in the quickest ways that they have.
"""

import random
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

from harness.comparison import Bench, Comparison, Entry
from harness.peers import CLICKHOUSE, DUCKDB, OURS
from harness.sql import literal

from topics.formats import WORDS

FILE_SIZE = 250_000_000
NAME = "errors by hour"
LEVELS = {"INFO": 70, "DEBUG": 18, "WARN": 8, "ERROR": 4}


def class_name(rng: random.Random) -> str:
    return f"org.example.{rng.choice(WORDS)}.{rng.choice(WORDS).title()}Service"


def entry(rng: random.Random) -> str:
    """What follows the time, as log4j writes it. Most errors have a stack trace."""
    level = rng.choices(list(LEVELS), list(LEVELS.values()))[0]
    words = " ".join(rng.choices(WORDS, k=rng.randrange(3, 12)))
    text = f" {level:5} [pool-{rng.randrange(1, 17)}] {class_name(rng)} - Order "
    text += f"{rng.randrange(10**6)}: {words}\n"
    if level == "ERROR" and rng.random() < 0.8:
        text += f"java.lang.IllegalStateException: {words}\n"
        for _ in range(rng.randrange(5, 30)):
            text += (
                f"\tat {class_name(rng)}.{rng.choice(WORDS)}(Service.java:{rng.randrange(900)})\n"
            )
    return text


def write_log(path: Path, size: float) -> None:
    rng = random.Random(1)
    entries = [entry(rng) for _ in range(50_000)]
    second = datetime(2024, 3, 5)
    with path.open("w") as out:
        while size > 0:
            stamp = second.isoformat(" ")
            moments = sorted(rng.sample(range(1000), rng.randrange(20)))
            size -= out.write("".join(f"{stamp},{ms:03}{rng.choice(entries)}" for ms in moments))
            second += timedelta(seconds=1)


def rivals(path: Path) -> Iterator[Entry]:
    hour = "substring(line, 1, 13)"
    file = literal(path)
    plain = "header = false, auto_detect = false, quote = '', escape = ''"
    lines = f"read_csv({file}, {plain}, delim = '\x01', columns = {{line: 'text'}})"
    for test in ("substring(line, 25, 5) = 'ERROR'", "line LIKE '% ERROR [%'"):
        counts = f"SELECT {hour} AS hour, count(*) AS n FROM {{}} WHERE {test} GROUP BY 1"
        query = f"SELECT concat(hour, ':00:00'), n FROM ({counts}) ORDER BY 1"
        yield Entry("DuckDB", query.format(lines), DUCKDB, target=3)
        yield Entry("ClickHouse", query.format(f"file({file}, LineAsString)"), CLICKHOUSE, target=3)


def comparisons(bench: Bench) -> Iterator[Comparison]:
    if not bench.wants(NAME):
        return
    size = FILE_SIZE * bench.store.scale
    path = bench.file("application.log", lambda path: write_log(path, size))
    bench.sql(
        f"""DROP FOREIGN TABLE IF EXISTS application_log;
        SELECT simd_fdw_create('application_log', {literal(path)})"""
    )
    query = """SELECT date_trunc('hour', time), count(*) FROM application_log
        WHERE level = 'ERROR' GROUP BY 1 ORDER BY 1"""
    yield Comparison("Application logs", NAME, Entry(OURS, query), *rivals(path))
