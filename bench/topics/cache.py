"""The column cache: the suites repeated and on their first run, other formats, and its size."""

import gzip
import shutil
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from harness.comparison import Bench, Comparison, Entry, Figure, SuiteTargets
from harness.peers import DUCKDB
from harness.sql import literal
from harness.suite import (
    DECLARED,
    Query,
    Source,
    Suite,
    duckdb_table,
    postgres_entry,
    postgres_schema,
)

from topics import analyst, everyday, tpch, web

PARQUET, LOADED, UNCACHED, PLAIN = "DuckDB on Parquet", "DuckDB loaded", "Uncached", "Plain csv"
REPEATED_TARGETS: SuiteTargets = {PARQUET: (2, None), LOADED: (1.5, 0.5)}
FIRST_TARGETS: SuiteTargets = {UNCACHED: (1 / 1.5, None)}
FORMAT_TARGETS: SuiteTargets = {PLAIN: (0.95, None)}
LARGEST_SHARE = 0.4


def suites(bench: Bench) -> Iterator[Suite]:
    def wants(queries: list[Query]) -> bool:
        return any(bench.wants(query.name) for query in queries)

    if wants(everyday.QUERIES):
        yield everyday.everyday_suite(bench.store)
    if wants(analyst.QUERIES):
        sources = everyday.everyday_sources(bench.store)
        yield Suite("analyst", {DECLARED: "Analyst"}, sources, analyst.QUERIES)
    if wants(web.QUERIES):
        yield web.web_suite(bench.store)
    if any(map(bench.wants, tpch.NAMES)):
        yield tpch.tpch_suite(bench.store, bench.peers)


def files_of(suite: Suite) -> list[Source]:
    return [source for source in suite.sources if not source.lookup]


def declare(bench: Bench, suite: Suite, manner: str, change: str = "") -> None:
    """A schema of cached tables. The change is to the options of the suite's first file."""
    statements = [postgres_schema(suite, manner)]
    statements += [f"ALTER TABLE {file.name} OPTIONS (cache 'true')" for file in files_of(suite)]
    if change:
        statements.append(f"ALTER TABLE {suite.sources[0].name} OPTIONS ({change})")
    bench.sql("; ".join(statements))


def convert_for_duckdb(bench: Bench, suite: Suite) -> dict[str, str]:
    """Writes Parquet files and a database, and returns what makes DuckDB read each."""
    if DUCKDB not in bench.peers.chosen:
        return {}
    folder = bench.scratch(f"cache-{suite.name}")
    attach = f"ATTACH IF NOT EXISTS {literal(folder / 'loaded.duckdb')} AS {suite.name}"
    statements = ["SET timezone = 'UTC'", attach, *map(duckdb_table, suite.sources)]
    views = {PARQUET: ["SET timezone = 'UTC'"], LOADED: ["SET timezone = 'UTC'", attach]}
    for source in suite.sources:
        name, parquet = source.name, literal(folder / f"{source.name}.parquet")
        statements += [
            f"COPY {name} TO {parquet}",
            f"CREATE TABLE {suite.name}.{name} AS FROM {name}",
        ]
        for heading, origin in ((PARQUET, parquet), (LOADED, f"{suite.name}.{name}")):
            view = f"CREATE OR REPLACE VIEW {name} AS FROM {origin}"
            views[heading].append(duckdb_table(source) if source.lookup else view)
    bench.peers.session(DUCKDB, 1).run("; ".join([*statements, f"DETACH {suite.name}"]))
    attach_to_read = f"{attach} (READ_ONLY)"
    return {name: "; ".join(each).replace(attach, attach_to_read) for name, each in views.items()}


def fill(bench: Bench, table: str, source: Source) -> None:
    counts = ", ".join(f"count({name})" for name, _ in source.columns)
    bench.sql(f"SET timezone = 'UTC'; SELECT {counts} FROM {table}")


def compress(source: Path, draft: Path) -> None:
    with source.open("rb") as plain, gzip.open(draft, "wb", 1) as packed:
        shutil.copyfileobj(plain, packed)


def declare_other_formats(bench: Bench, suite: Suite) -> dict[str, str]:
    """The suite's first file in gzip and in JSON Lines. Returns each one's name by its manner."""
    source = suite.sources[0]
    packed = bench.file(f"{source.name}.csv.gz", partial(compress, source.path))
    lines = bench.scratch("cache-json") / f"{source.name}.jsonl"
    bench.sql(
        f"SELECT simd_fdw_export('TABLE {suite.name}_cached.{source.name}', {literal(lines)})"
    )
    declare(bench, suite, "gzip", f"SET filename {literal(packed)}")
    declare(bench, suite, "json", f"SET filename {literal(lines)}, SET format 'json', DROP header")
    bench.sql("SELECT pg_sleep(0.3)")  # A file that has only just been written is not cached.
    names = {"gzip": "gzip", "json": "JSON Lines"}
    for manner in names:
        fill(bench, f"{suite.name}_{manner}.{source.name}", source)
    return names


def heat(
    bench: Bench, suite: Suite, query: Query, peers: dict[str, str], formats: dict[str, str]
) -> Iterator[Comparison]:
    """The repeated run has tables of its own, which the first run's clearing leaves alone."""
    clear = "; ".join(f"SELECT public.simd_fdw_clear_cache('{f.name}')" for f in files_of(suite))
    for count in bench.processes:
        title = suite.manners[DECLARED] + ", two processes" * (count == 2)
        repeated = postgres_entry(suite, query, "cached", count)
        first = postgres_entry(suite, query, "cleared", count)
        uncached = f"{first.before}; SET simd_fdw.enable_cache = off"
        rivals = [
            Entry(heading, query.text(DUCKDB), DUCKDB, before=before, processes=count)
            for heading, before in peers.items()
        ]
        cold = replace(first, before=f"{first.before}; {clear}")
        rows = {
            "repeated": (REPEATED_TARGETS, [repeated, *rivals]),
            "first run": (FIRST_TARGETS, [cold, replace(first, heading=UNCACHED, before=uncached)]),
        }
        for manner, name in formats.items():
            pair = [postgres_entry(suite, query, manner, count), replace(repeated, heading=PLAIN)]
            rows[f"repeated on {name}"] = (FORMAT_TARGETS, pair)
        for kind, (targets, entries) in rows.items():
            whole = f"Cached: {title}, {kind}"
            yield Comparison(whole, query.name, *entries, limit_s=bench.give_up_s, suite=targets)


def size(bench: Bench, suite: Suite) -> Figure:
    stored = text = 0
    for source in files_of(suite):
        table = f"{suite.name}_cached.{source.name}"
        fill(bench, table, source)
        own = f"SELECT sum(size) FROM simd_fdw_cache() WHERE foreign_table = '{table}'::regclass"
        stored += int(bench.sql(own)[0][0] or 0)
        text += source.path.stat().st_size
    share, title = stored / text, "Cached: size of all columns, beside the csv"
    target = f"at most {LARGEST_SHARE:.0%}"
    return Figure(title, suite.manners[DECLARED], f"{share:.1%}", target, share <= LARGEST_SHARE)


def comparisons(bench: Bench) -> Iterator[list[Comparison] | Figure]:
    for suite in suites(bench):
        for manner in ("cached", "cleared"):
            declare(bench, suite, manner)
        peers = convert_for_duckdb(bench, suite)
        formats = declare_other_formats(bench, suite) if suite.name == "everyday" else {}
        yield size(bench, suite)
        for query in suite.queries:
            if bench.wants(query.name):
                yield list(heat(bench, suite, query, peers, formats))
        for manner in ("cached", "cleared", *formats):
            bench.sql(f"DROP SCHEMA {suite.name}_{manner} CASCADE")
