"""Results as JSON and as Markdown."""

import json
import statistics
from dataclasses import asdict, dataclass, field
from pathlib import Path

from harness.comparison import Figure
from harness.referee import Measured, Timing

WORDY_COLUMNS = ("Query", "Suite", "Beside", "Worst query", "Targets")


@dataclass
class Results:
    conditions: dict[str, str]
    measured: list[Measured] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=1) + "\n")

    @staticmethod
    def load(path: Path) -> "Results":
        saved = json.loads(path.read_text())
        measured = [
            Measured(**row | {"timings": [Timing(**fields) for fields in row["timings"]]})
            for row in saved["measured"]
        ]
        figures = [Figure(**fields) for fields in saved["figures"]]
        return Results(saved["conditions"], measured, figures)

    def failed(self) -> bool:
        return any(timing.error for row in self.measured for timing in row.timings)


@dataclass
class Line:
    """A line of the table with that title, and its targets, each with whether it is met."""

    title: str
    cells: dict[str, str]
    verdicts: list[tuple[str, bool]]


def time_text(ms: float | None, error: str | None) -> str:
    if error:
        return f"**{error.splitlines()[0][:70]}**".replace("|", r"\|")
    return "" if ms is None else f"{ms:.{0 if ms >= 10 else 1}f}"


def measured_line(row: Measured) -> Line:
    line = Line(row.title, {"Query": row.name}, [])
    for timing in row.timings:
        cell = ("over " if timing.given_up else "") + time_text(timing.ms(), timing.error)
        if row.size and (ms := timing.ms()):
            cell += f", {row.size / ms / 1e6:.1f} GB/s"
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


def markdown(results: Results) -> str:
    lines = suite_lines(results.measured)
    lines += [*map(measured_line, results.measured), *map(figure_line, results.figures)]
    text = [f"- {name}: {value}" for name, value in results.conditions.items()]
    text += ["", "Times are in milliseconds. In brackets: how many times as fast simd_fdw is."]
    for title in dict.fromkeys(line.title for line in lines):
        text += ["", f"### {title}", "", *table([line for line in lines if line.title == title])]
    met = [met for line in lines for _, met in line.verdicts]
    return "\n".join([*text, "", f"{sum(met)} of {len(met)} targets met."])
