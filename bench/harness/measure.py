"""The method: compare answers, then time the contenders in turn."""

import math
import re
import statistics
import sys
from dataclasses import dataclass, field

from harness.contenders import Contenders
from harness.sessions import Answer, Failure
from harness.workloads import DUCKDB, OURS, Row, Trial


@dataclass
class Outcome:
    """What became of a trial. One with an error has no times."""

    times_ms: list[float] = field(default_factory=list)
    memory_mb: float | None = None
    serial_ms: list[float] | None = None  # the scan's own, and the server's
    error: str | None = None


Outcomes = dict[str, Outcome]  # by str(trial)


def same_value(one: str, other: str, approximate: bool) -> bool:
    """DuckDB's avg() is a float. Counts and texts must be equal even there."""
    fractions = all(re.fullmatch(r"-?\d+\.\d+", value) for value in (one, other))
    if approximate and fractions:
        return math.isclose(float(one), float(other), rel_tol=1e-13)
    return one == other


def same_answer(one: Answer, other: Answer, approximate: bool) -> bool:
    return [len(row) for row in one] == [len(row) for row in other] and all(
        same_value(a, b, approximate)
        for row, other_row in zip(one, other, strict=True)
        for a, b in zip(row, other_row, strict=True)
    )


def heats(rows: list[Row], contenders: list[str]) -> list[list[Trial]]:
    """Trials that must take turns: those of a row, and of any row that shares one with it."""
    found: list[list[Trial]] = []
    for row in rows:
        trials = [trial for trial in row.trials() if trial.contender in contenders]
        joined = [heat for heat in found if set(heat) & set(trials)]
        found = [heat for heat in found if heat not in joined]
        found.append(list(dict.fromkeys(sum(joined, []) + trials)))
    return [heat for heat in found if heat]


class Race:
    """Gathers outcomes. A trial that fails drops out, and the others go on."""

    def __init__(self, contenders: Contenders) -> None:
        self.contenders = contenders
        self.outcomes: Outcomes = {}
        self.first_answers: dict[object, tuple[Trial, Answer]] = {}

    def run_heat(self, trials: list[Trial], runs: int) -> None:
        print(f"Timing {'; '.join(map(str, trials))}", file=sys.stderr)
        # This untimed round also fills the page cache. PostgreSQL's own answers are the standard.
        for trial in sorted(trials, key=lambda t: (t.contender == DUCKDB, t.contender == OURS)):
            self.outcomes[str(trial)] = Outcome()
            self._attempt(trial, check=True)
        for _ in range(runs):
            for trial in trials:
                self._attempt(trial, check=False)

    def weigh(self, trial: Trial) -> None:
        outcome = self.outcomes.get(str(trial))
        if outcome and not outcome.error:
            try:
                outcome.memory_mb = self.contenders.peak_memory_mb(trial)
            except Failure as failure:
                self._fail(trial, failure)

    def time_serial_work(self, trial: Trial, runs: int) -> None:
        outcome = self.outcomes.get(str(trial))
        if outcome and not outcome.error:
            try:
                parts = zip(*(self.contenders.serial_ms(trial) for _ in range(runs)), strict=True)
                outcome.serial_ms = [statistics.median(part) for part in parts]
            except Failure as failure:
                self._fail(trial, failure)

    def _attempt(self, trial: Trial, check: bool) -> None:
        outcome = self.outcomes[str(trial)]
        if outcome.error:
            return
        try:
            ms, answer = self.contenders.run(trial, want_answer=check)
            if check:
                self._compare(trial, sorted(answer))
            else:
                outcome.times_ms.append(ms)
        except Failure as failure:
            self._fail(trial, failure)

    def _compare(self, trial: Trial, answer: Answer) -> None:
        first, expected = self.first_answers.setdefault(trial.question(), (trial, answer))
        if not answer:
            raise Failure("no rows")
        if not same_answer(answer, expected, DUCKDB in (trial.contender, first.contender)):
            raise Failure(f"wrong answer\n{answer}, but {first} gave {expected}")

    def _fail(self, trial: Trial, failure: Failure) -> None:
        print(f"{trial}: {failure}", file=sys.stderr)
        self.outcomes[str(trial)] = Outcome(error=str(failure))
        self.contenders.await_server()


def measure(contenders: Contenders, rows: list[Row], chosen: list[str], runs: int) -> Outcomes:
    race = Race(contenders)
    for heat in heats(rows, chosen):
        race.run_heat(heat, runs)
    for row in rows:
        if row.memory_limit_mb:
            race.weigh(row.ours)
        if row.least_scaling:
            race.time_serial_work(row.ours, runs)
    return race.outcomes
