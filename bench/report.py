"""Results as JSON and as Markdown."""

import json
import statistics
from dataclasses import asdict, dataclass
from pathlib import Path

from measure import Outcome, Outcomes
from workloads import Rival, Row, Trial


@dataclass
class Results:
    conditions: dict[str, str]
    outcomes: Outcomes

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=1) + "\n")

    @staticmethod
    def load(path: Path) -> "Results":
        saved = json.loads(path.read_text())
        outcomes = {trial: Outcome(**fields) for trial, fields in saved["outcomes"].items()}
        return Results(saved["conditions"], outcomes)

    def of(self, trial: Trial) -> Outcome:
        return self.outcomes.get(str(trial), Outcome())

    def ms(self, trial: Trial) -> float | None:
        times = self.of(trial).times_ms
        return statistics.median(times) if times else None

    def ratio(self, ours: Trial, theirs: Trial) -> float | None:
        """How many times as fast ours is."""
        our_ms, their_ms = self.ms(ours), self.ms(theirs)
        return their_ms / our_ms if our_ms and their_ms else None


def time_cell(results: Results, trial: Trial) -> str:
    if error := results.of(trial).error:
        return f"**{error.splitlines()[0][:70]}**".replace("|", r"\|")
    ms = results.ms(trial)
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
    found["Targets"] = "; ".join(
        f"{target}: {'met' if met else '**missed**'}" for target, met in verdicts(results, row)
    )
    return found


def table(results: Results, rows: list[Row]) -> list[str]:
    """Columns with nothing in them are left out."""
    lines = [cells(results, row) for row in rows]
    used = dict.fromkeys(heading for line in lines for heading in line if line[heading])
    headings = sorted(used, key=lambda heading: heading == "Targets")
    rules = ["---" if heading in ("Query", "File", "Targets") else "--:" for heading in headings]
    body = [[line.get(heading, "") for heading in headings] for line in lines]
    return ["| " + " | ".join(line) + " |" for line in [headings, rules, *body]]


def markdown(results: Results, rows: list[Row]) -> str:
    rows = [row for row in rows if any(str(trial) in results.outcomes for trial in row.trials())]
    lines = [f"- {name}: {value}" for name, value in results.conditions.items()]
    lines += ["", "Times are in milliseconds. In brackets: how many times as fast simd_fdw is."]
    for title in dict.fromkeys(row.title for row in rows):
        lines += ["", f"### {title}", "", *table(results, [r for r in rows if r.title == title])]
    met = [met for row in rows for _, met in verdicts(results, row)]
    return "\n".join([*lines, "", f"{sum(met)} of {len(met)} targets met."])
