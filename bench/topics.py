"""Finds the topics that comparison.py describes, and measures their comparisons."""

import contextlib
import importlib
import math
import statistics
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

import sessions
from comparison import POSTGRES, SHELL, Bench, Comparison, Entry, Figure
from contenders import timed
from queries import literal
from sessions import Answer, Failure, GivenUp, Session

Topic = Callable[[Bench], Iterable[Comparison | Figure]]


@dataclass
class Timing:
    """What became of an entry. One that was given up has the limit as its only time."""

    heading: str
    target: float | None = None
    times_ms: list[float] = field(default_factory=list)
    given_up: bool = False
    error: str | None = None

    def ms(self) -> float | None:
        return statistics.median(self.times_ms) if self.times_ms else None


@dataclass
class Measured:
    """What became of a comparison."""

    title: str
    name: str
    timings: list[Timing]

    def ratio(self, rival: Timing) -> float | None:
        """How many times as fast the first entry is."""
        ours, theirs = self.timings[0].ms(), rival.ms()
        return theirs / ours if ours and theirs else None


def find_topics() -> dict[str, Topic]:
    names = sorted(path.stem for path in Path(__file__).parent.glob("*.py"))
    modules = {name: importlib.import_module(name) for name in names}
    return {name: m.comparisons for name, m in modules.items() if hasattr(m, "comparisons")}


def as_number(value: str) -> float | None:
    try:
        return float(value)
    except ValueError:
        return None


def same_value(one: str, other: str) -> bool:
    """Peers divide in floats, and workers add floats in any order. Integers must be equal."""
    a, b = as_number(one), as_number(other)
    if a is None or b is None or "." not in one + other:
        return one == other
    return math.isclose(a, b, rel_tol=1e-9)


def first_difference(answer: Answer, expected: Answer) -> str | None:
    def order(row: list[str]) -> list[str]:
        return [v if (number := as_number(v)) is None else f"{number:.6g}" for v in row] + row

    if len(answer) != len(expected):
        return f"{len(answer)} rows instead of {len(expected)}"
    for row, other in zip(sorted(answer, key=order), sorted(expected, key=order), strict=True):
        if len(row) != len(other) or not all(map(same_value, row, other)):
            return f"{row} instead of {other}"
    return None


class Referee:
    """Measures comparisons. An entry that fails drops out, and the others go on."""

    def __init__(self, bench: Bench, runs: int, warm_up: bool) -> None:
        self.bench = bench
        self.runs = runs
        self.warm_up = warm_up  # Whether the round that compares the answers is left untimed.
        self.shell = sessions.shell()

    def close(self) -> None:
        self.shell.close()

    def measure(self, comparison: Comparison) -> Measured:
        print(f"Timing {comparison.title}: {comparison.name}", file=sys.stderr)
        entries = [
            entry
            for entry in comparison.entries
            if entry.engine in (POSTGRES, SHELL, *self.bench.peers.chosen)
        ]
        pairs = [(entry, Timing(entry.heading, entry.target)) for entry in entries]

        # The first answer is the standard, so PostgreSQL's own comes first.
        standard: list[Answer] = []
        for entry, timing in sorted(pairs, key=lambda p: (p[0].engine != POSTGRES, p is pairs[0])):
            self._attempt(entry, timing, comparison.limit_s, standard)
            if self.warm_up and not timing.given_up:
                timing.times_ms.clear()
        for _ in range(self.runs if self.warm_up else self.runs - 1):
            for entry, timing in pairs:
                self._attempt(entry, timing, comparison.limit_s, None)
        return Measured(comparison.title, comparison.name, [timing for _, timing in pairs])

    def _attempt(
        self, entry: Entry, timing: Timing, limit_s: float, standard: list[Answer] | None
    ) -> None:
        if timing.error or timing.given_up:
            return
        try:
            session = self._prepare(entry, limit_s)
            # The server would go on without its client, so it keeps the limit itself.
            with contextlib.nullcontext() if entry.engine == POSTGRES else session.limit(limit_s):
                ms, answer = timed([(session, entry.sql)])
            if standard is not None and entry.compare:
                self._compare(self.bench.sql(entry.check) if entry.check else answer, standard)
            if entry.after:
                session.run(entry.after)
            timing.times_ms.append(ms)
        except GivenUp:
            timing.given_up, timing.times_ms = True, [1000 * limit_s]
        except Failure as failure:
            print(f"{entry.heading}: {failure}", file=sys.stderr)
            timing.error, timing.times_ms = str(failure), []
            self.bench.contenders.await_server()

    def _prepare(self, entry: Entry, limit_s: float) -> Session:
        if entry.engine == POSTGRES:
            session = self.bench.contenders.postgres
            self.bench.sql(
                f"""SET max_parallel_workers_per_gather = {entry.processes - 1};
                SET simd_fdw.kernel = {literal(self.bench.contenders.kernel)};
                SET statement_timeout = {round(1000 * limit_s)}"""
            )
        elif entry.engine == SHELL:
            session = self.shell
        else:
            session = self.bench.peers.session(entry.engine, entry.processes)
        if entry.before:
            session.run(entry.before)
        return session

    @staticmethod
    def _compare(answer: Answer, standard: list[Answer]) -> None:
        if not standard:
            standard.append(answer)
        elif difference := first_difference(answer, standard[0]):
            raise Failure(f"wrong answer\n{difference}")
