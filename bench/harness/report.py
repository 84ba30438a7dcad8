"""Results as JSON and as Markdown."""

import json
import statistics
from dataclasses import asdict, dataclass, field
from pathlib import Path

from harness.comparison import Figure
from harness.measure import Outcome, Outcomes
from harness.referee import Measured, Timing
from harness.workloads import Rival, Row, Trial

WORDY_COLUMNS = ("Query", "File", "Suite", "Beside", "Worst query", "Targets")


@dataclass
class Results:
    conditions: dict[str, str]
    outcomes: Outcomes
    measured: list[Measured] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=1) + "\n")

    @staticmethod
    def load(path: Path) -> "Results":
        saved = json.loads(path.read_text())
        outcomes = {trial: Outcome(**fields) for trial, fields in saved["outcomes"].items()}
        measured = [
            Measured(**row | {"timings": [Timing(**fields) for fields in row["timings"]]})
            for row in saved.get("measured", [])
        ]
        figures = [Figure(**fields) for fields in saved.get("figures", [])]
        return Results(saved["conditions"], outcomes, measured, figures)

    def failed(self) -> bool:
        errors = [timing.error for row in self.measured for timing in row.timings]
        return any(errors) or any(outcome.error for outcome in self.outcomes.values())

    def of(self, trial: Trial) -> Outcome:
        return self.outcomes.get(str(trial), Outcome())

    def ms(self, trial: Trial) -> float | None:
        times = self.of(trial).times_ms
        return statistics.median(times) if times else None

    def ratio(self, ours: Trial, theirs: Trial) -> float | None:
        """How many times as fast ours is."""
        our_ms, their_ms = self.ms(ours), self.ms(theirs)
        return their_ms / our_ms if our_ms and their_ms else None


@dataclass
class Line:
    """A line of the table with that title, and its targets, each with whether it is met."""

    title: str
    cells: dict[str, str]
    verdicts: list[tuple[str, bool]]


def time_cell(results: Results, trial: Trial) -> str:
    return time_text(results.ms(trial), results.of(trial).error)


def time_text(ms: float | None, error: str | None) -> str:
    if error:
        return f"**{error.splitlines()[0][:70]}**".replace("|", r"\|")
    return "" if ms is None else f"{ms:.{0 if ms >= 10 else 1}f}"


def rival_cell(results: Results, row: Row, rival: Rival) -> str:
    ratio = results.ratio(row.ours, rival.trial)
    return time_cell(results, rival.trial) + (f" ({ratio:.2f}×)" if ratio else "")


def serial_shares(results: Results, row: Row) -> list[float]:
    """The parts of one process's time that workers cannot share: the scan's, and the server's."""
    serial_ms = results.of(row.ours).serial_ms
    whole_ms = results.ms(row.rivals[0].trial) if row.least_scaling else None
    return [ms / whole_ms for ms in serial_ms] if serial_ms and whole_ms else []


def verdicts(results: Results, row: Row) -> list[tuple[str, bool]]:
    """The row's targets that were measured, each with whether it is met."""
    found = []
    for rival in row.rivals:
        if rival.target and (ratio := results.ratio(row.ours, rival.trial)):
            found.append((f"{rival.target:.3g}× {rival.heading}", ratio >= rival.target))
    memory = results.of(row.ours).memory_mb
    if row.memory_limit_mb and memory is not None:
        found.append((f"under {row.memory_limit_mb} MB", memory < row.memory_limit_mb))
    if row.least_scaling and (shares := serial_shares(results, row)):
        found.append((f"cap of {row.least_scaling}", 1 / sum(shares) >= row.least_scaling))
    return found


def cells(results: Results, row: Row) -> dict[str, str]:
    found = {"Query": row.ours.query, "File": row.ours.data.name}
    found["simd_fdw"] = time_cell(results, row.ours)
    found |= {rival.heading: rival_cell(results, row, rival) for rival in row.rivals}
    memory = results.of(row.ours).memory_mb
    if row.memory_limit_mb and memory is not None:
        found["Peak memory"] = f"{memory:.1f} MB"
    if shares := serial_shares(results, row):
        found["Serial: scan + server"] = " + ".join(f"{share:.2%}" for share in shares)
        found["Cap on scaling"] = f"{1 / sum(shares):.0f}"
    return found


def measured_line(row: Measured) -> Line:
    line = Line(row.title, {"Query": row.name}, [])
    for timing in row.timings:
        cell = ("over " if timing.given_up else "") + time_text(timing.ms(), timing.error)
        if timing is not row.timings[0] and (ratio := row.ratio(timing)):
            cell += f" ({ratio:.2f}×)"
            if timing.target:
                target = f"{timing.target:.3g}× {timing.heading}"
                line.verdicts.append((target, ratio >= timing.target))
        line.cells[timing.heading] = cell
    return line


def suites(measured: list[Measured]) -> dict[str, list[Measured]]:
    """The rows of each suite, by its title."""
    titles = dict.fromkeys(row.title for row in measured if row.suite is not None)
    return {title: [row for row in measured if row.title == title] for title in titles}


def suite_ratios(rows: list[Measured]) -> dict[str, dict[str, float]]:
    """Each query's ratio beside each rival. One that was given up counts as taking the limit."""
    found: dict[str, dict[str, float]] = {}
    for row in rows:
        for timing in row.timings[1:]:
            ratios = found.setdefault(timing.heading, {})
            if ratio := row.ratio(timing):
                ratios[row.name] = ratio
    return found


def suite_line(rows: list[Measured], heading: str, ratios: dict[str, float]) -> Line:
    """Sums up a suite beside one rival."""
    pairs = [(row, timing) for row in rows for timing in row.timings if timing.heading == heading]
    line = Line("Suites", {"Suite": rows[0].title, "Beside": heading}, [])
    line.cells["Queries"] = f"{len(ratios)} of {len(rows)}"
    if not ratios:
        return line
    mean, worst = statistics.geometric_mean(ratios.values()), min(ratios, key=ratios.__getitem__)
    given_up = [sum(row.timings[0].given_up for row in rows), sum(t.given_up for _, t in pairs)]
    line.cells |= {
        "Geometric mean": f"{mean:.2f}×",
        "Worst query": f"{ratios[worst]:.2f}× ({worst})",
        "Behind": str(sum(ratio < 1 for ratio in ratios.values())),
        "Given up: ours, theirs": "{}, {}".format(*given_up) if any(given_up) else "",
    }
    complete = not any(row.timings[0].given_up or row.timings[0].error for row in rows)
    targets = (rows[0].suite or {}).get(heading, (None, None))
    for name, ratio, target in zip(("mean", "worst"), (mean, ratios[worst]), targets, strict=True):
        if target:
            line.verdicts.append((f"{name} {target:.3g}×", complete and ratio >= target))
    return line


def suite_lines(measured: list[Measured]) -> list[Line]:
    return [
        suite_line(rows, heading, ratios)
        for rows in suites(measured).values()
        for heading, ratios in suite_ratios(rows).items()
    ]


def figure_line(figure: Figure) -> Line:
    targets = [(figure.target, figure.met)] if figure.target else []
    return Line(figure.title, {"Query": figure.name, "Result": figure.value}, targets)


def table(lines: list[Line]) -> list[str]:
    """Columns with nothing in them are left out."""
    rows = [line.cells | {"Targets": "; ".join(map(verdict_text, line.verdicts))} for line in lines]
    used = dict.fromkeys(heading for row in rows for heading in row if row[heading])
    headings = sorted(used, key=lambda heading: heading == "Targets")
    rules = ["---" if heading in WORDY_COLUMNS else "--:" for heading in headings]
    body = [[row.get(heading, "") for heading in headings] for row in rows]
    return ["| " + " | ".join(line) + " |" for line in [headings, rules, *body]]


def verdict_text(verdict: tuple[str, bool]) -> str:
    return f"{verdict[0]}: {'met' if verdict[1] else '**missed**'}"


def markdown(results: Results, rows: list[Row]) -> str:
    rows = [row for row in rows if any(str(trial) in results.outcomes for trial in row.trials())]
    lines = suite_lines(results.measured)
    lines += [Line(row.title, cells(results, row), verdicts(results, row)) for row in rows]
    lines += [*map(measured_line, results.measured), *map(figure_line, results.figures)]
    text = [f"- {name}: {value}" for name, value in results.conditions.items()]
    text += ["", "Times are in milliseconds. In brackets: how many times as fast simd_fdw is."]
    for title in dict.fromkeys(line.title for line in lines):
        text += ["", f"### {title}", "", *table([line for line in lines if line.title == title])]
    met = [met for line in lines for _, met in line.verdicts]
    return "\n".join([*text, "", f"{sum(met)} of {len(met)} targets met."])
