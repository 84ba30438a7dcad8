"""Finds the topics that comparison.py describes, and measures their comparisons."""

import contextlib
import importlib
import math
import pkgutil
import statistics
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import topics

from harness import sessions
from harness.answers import first_difference
from harness.comparison import POSTGRES, SHELL, Bench, Comparison, Entry, Figure, SuiteTargets
from harness.sessions import Answer, Failure, GivenUp, Session
from harness.sql import literal

Topic = Callable[[Bench], Iterable[Comparison | list[Comparison] | Figure]]
Standard = list[tuple[Entry, Answer]]  # The first answer that was given, once there is one.
SUITE_BUDGET_SHARE = 0.1  # A suite has many queries, and their mean evens out the noise.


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
    suite: SuiteTargets | None = None
    size: int | None = None

    def ratio(self, rival: Timing) -> float | None:
        """How many times as fast the first entry is."""
        ours, theirs = self.timings[0].ms(), rival.ms()
        return theirs / ours if ours and theirs else None


def find_topics() -> dict[str, Topic]:
    names = sorted(module.name for module in pkgutil.iter_modules(topics.__path__))
    return {name: importlib.import_module(f"topics.{name}").comparisons for name in names}


def compare(entry: Entry, answer: Answer, standard: Standard) -> None:
    if not standard:
        standard.append((entry, answer))
    first, expected = standard[0]
    if difference := first_difference(answer, expected, entry.engine == first.engine):
        raise Failure(f"another answer than {first.heading}'s\n{difference}")


def fastest_alternatives(comparison: Comparison, timings: dict[Entry, Timing]) -> list[Entry]:
    """For each heading, the entry that has been fastest so far."""
    entries = [entry for entry in comparison.entries if entry in timings]
    return [
        min((e for e in entries if e.heading == heading), key=lambda e: timings[e].ms() or math.inf)
        for heading in dict.fromkeys(entry.heading for entry in entries)
    ]


class Referee:
    """Measures comparisons. An entry that fails drops out, and the others go on."""

    def __init__(self, bench: Bench, runs: int, budget_s: float, kernel: str) -> None:
        self.bench = bench
        self.runs = runs
        self.budget_s = budget_s  # An entry whose runs have taken this long is not run again.
        self.kernel = kernel
        self.shell = sessions.shell()

    def close(self) -> None:
        self.shell.close()

    def measure(self, heat: list[Comparison]) -> list[Measured]:
        """Measures comparisons that have one answer. Their entries take turns."""
        print(f"Timing {heat[0].title}: {heat[0].name}", file=sys.stderr)
        limit_s = max(comparison.limit_s for comparison in heat)
        engines = (POSTGRES, SHELL, *self.bench.peers.chosen)
        timings = {
            entry: Timing(entry.heading, entry.target)
            for comparison in heat
            for entry in comparison.entries
            if entry.engine in engines
        }
        self._compare_answers(timings, {comparison.entries[0] for comparison in heat}, limit_s)
        rows = [fastest_alternatives(comparison, timings) for comparison in heat]
        running = {entry: timings[entry] for row in rows for entry in row}
        budget_s = self.budget_s * (1 if heat[0].suite is None else SUITE_BUDGET_SHARE)
        for turn in range(self.runs):
            for entry, timing in running.items():
                if sum(timing.times_ms) < 1000 * budget_s:
                    if turn == 0:
                        timing.times_ms.clear()  # The run that gave the answer was a warm-up.
                    self._attempt(entry, timing, limit_s, None)
        return [
            Measured(
                each.title, each.name, [timings[entry] for entry in row], each.suite, each.size
            )
            for each, row in zip(heat, rows, strict=True)
        ]

    def _compare_answers(
        self, timings: dict[Entry, Timing], ours: set[Entry], limit_s: float
    ) -> None:
        """The first answer is the standard, so a rival inside PostgreSQL runs first."""
        standard: Standard = []
        for entry in sorted(timings, key=lambda entry: (entry.engine != POSTGRES, entry in ours)):
            self._attempt(entry, timings[entry], limit_s, standard)

    def _attempt(
        self, entry: Entry, timing: Timing, limit_s: float, standard: Standard | None
    ) -> None:
        if timing.error or timing.given_up:
            return
        try:
            session = self._prepare(entry, limit_s)
            # The server would go on without its client, so it keeps the limit itself.
            with contextlib.nullcontext() if entry.engine == POSTGRES else session.limit(limit_s):
                began = time.perf_counter()
                answer = session.run(entry.sql)
                ms = 1000 * (time.perf_counter() - began)
            if standard is not None and entry.compare:
                compare(entry, self.bench.sql(entry.check) if entry.check else answer, standard)
            if entry.after:
                session.run(entry.after)
            timing.times_ms.append(ms)
        except GivenUp:
            timing.given_up, timing.times_ms = True, [1000 * limit_s]
        except Failure as failure:
            print(f"{entry.heading}: {failure}", file=sys.stderr)
            timing.error, timing.times_ms = str(failure), []
            self.bench.await_server()

    def _prepare(self, entry: Entry, limit_s: float) -> Session:
        if entry.engine == POSTGRES:
            session = self.bench.postgres
            self.bench.sql(
                f"""SET max_parallel_workers_per_gather = {entry.processes - 1};
                SET simd_fdw.kernel = {literal(self.kernel)};
                SET statement_timeout = {round(1000 * limit_s)}"""
            )
        elif entry.engine == SHELL:
            session = self.shell
        else:
            session = self.bench.peers.session(entry.engine, entry.processes)
        if entry.before:
            session.run(entry.before)
        return session
