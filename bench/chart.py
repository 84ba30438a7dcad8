"""The README's chart: a bar for each headline ratio, all on one scale."""

from dataclasses import replace
from html import escape

from datasets import INTS, LINEITEM
from report import Results
from workloads import COPY, DUCKDB, FILE_FDW, TABLE, Trial

QUERIES = {
    "count(*)": Trial("count", LINEITEM),
    "TPC-H q6": Trial("q6", LINEITEM),
    "TPC-H q1": Trial("q1", LINEITEM),
    "every value": Trial("rows", LINEITEM),
}
LOADS = {"lineitem": Trial("load", LINEITEM), "integers": Trial("load", INTS)}
PANELS = (
    ("Beside file_fdw", FILE_FDW, QUERIES),
    ("Beside DuckDB, one thread", DUCKDB, QUERIES),
    ("Beside a loaded table", TABLE, QUERIES),
    ("Loading, beside COPY", COPY, LOADS),
)
WIDTH, MARGIN, LEFT, LONGEST_BAR, LINE = 720, 16, 130, 520, 20


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y}" {attributes}>{escape(words)}</text>'


def panel(top: int, title: str, ratios: dict[str, float], unit: float) -> list[str]:
    """A title, its bars, and a mark at equal speed."""
    parts = [text(MARGIN, top, title, 'font-weight="bold"')]
    for number, (label, ratio) in enumerate(ratios.items(), 1):
        y = top + number * LINE
        colour = "#336791" if ratio >= 1 else "#b5651d"
        parts += [
            text(LEFT - 8, y, label, 'text-anchor="end"'),
            f'<rect x="{LEFT}" y="{y - 12}" width="{ratio * unit:.1f}" height="15"'
            f' fill="{colour}"/>',
            text(LEFT + max(ratio, 1) * unit + 6, y, f"{ratio:.1f}×"),
        ]
    mark = f"M{LEFT + unit:.1f} {top + 5}v{len(ratios) * LINE + 1}"
    return [*parts, f'<path d="{mark}" stroke="#999" stroke-dasharray="3 2"/>']


def svg(results: Results) -> str:
    panels = {}
    for title, rival, trials in PANELS:
        ratios = {
            label: ratio
            for label, trial in trials.items()
            if (ratio := results.ratio(trial, replace(trial, contender=rival)))
        }
        if ratios:
            panels[title] = ratios
    if not panels:
        raise SystemExit("bench/run: these results have no headline ratio to draw")
    unit = LONGEST_BAR / max(1, *(max(ratios.values()) for ratios in panels.values()))

    heading = "How many times as fast simd_fdw is, in one process (dashes: equal speed)"
    parts, top = [text(MARGIN, 26, heading, 'font-size="15" font-weight="bold"')], 56
    for title, ratios in panels.items():
        parts += panel(top, title, ratios, unit)
        top += (len(ratios) + 1) * LINE + 10
    footer = "; ".join(results.conditions[name] for name in ("Server", "Machine"))
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{top + MARGIN}"'
            ' font-family="sans-serif" font-size="13" fill="#222">',
            f"<title>{heading}</title>",
            '<rect width="100%" height="100%" fill="#fff"/>',
            *parts,
            text(MARGIN, top, footer, 'font-size="11" fill="#666"'),
            "</svg>\n",
        ]
    )
