"""The README's chart: a bar for each suite's geometric mean beside each rival, on one scale."""

import statistics
from html import escape

from harness.report import Results, suite_ratios, suites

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
    for title, rows in suites(results.measured).items():
        means = {
            rival: statistics.geometric_mean(ratios.values())
            for rival, ratios in suite_ratios(rows).items()
            if ratios
        }
        if means:
            panels[title] = means
    if not panels:
        raise SystemExit("bench/run: these results have no suite to draw")
    unit = LONGEST_BAR / max(1, *(max(ratios.values()) for ratios in panels.values()))

    heading = "How many times as fast simd_fdw is: geometric means (dashes: equal speed)"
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
