#!/usr/bin/env python3
"""Draw opslib's and the best peer's fraction of memcpy, case by case, as an SVG chart."""

import argparse
import csv
import math
import sys
from dataclasses import dataclass
from pathlib import Path
from xml.sax.saxutils import escape

# Each has a contrast of 3.5 or more against both white and near-black.
INK, OURS, PEER = "#767d86", "#2f81f7", "#c9690f"
TOP, ROW_HEIGHT, PLOT_WIDTH, LEAD_WIDTH, LETTER_WIDTH = 78, 19, 520, 90, 7.2
# One case far above memcpy must not squeeze the others: longer bars are cut and labelled.
LONGEST_AXIS = 1.5


@dataclass(frozen=True)
class Case:
    """One row of the results. A figure is None where the table has '-'."""

    name: str
    ours: float | None
    best_peer: float | None
    lead: float | None


def read_figure(row: dict[str, str], column: str) -> float | None:
    """Read one cell, or raise ValueError that names it."""
    cell = row[column].strip()
    if cell == "-":
        return None
    try:
        value = float(cell)
    except ValueError:
        value = math.nan
    if not 0 <= value < math.inf:
        raise ValueError(
            f"{column} of {row['name']!r} is {cell!r}, which is neither a ratio nor '-'"
        )
    return value


def read_cases(path: Path) -> list[Case]:
    """Read the rows up to and including 'geomean'."""
    lines = [
        line for line in path.read_text(encoding="utf-8").splitlines() if line.strip()
    ]
    reader = csv.DictReader(lines, delimiter="\t", restval="")
    reader.fieldnames = [name.strip() for name in reader.fieldnames or []]
    figures = ("opslib", "best_peer", "lead")
    for column in ("name", *figures):
        if column not in reader.fieldnames:
            raise ValueError(f"the first line has no column {column!r} between tabs")
    cases = []
    for row in reader:
        cases.append(
            Case(row["name"].strip(), *(read_figure(row, column) for column in figures))
        )
        if cases[-1].name == "geomean":
            return cases
    raise ValueError("there is no row 'geomean': did the run finish?")


def text(x: float, y: float, words: str, anchor: str = "start", style: str = "") -> str:
    """Draw words on the baseline y."""
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}"{style}>{escape(words)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    """Draw a filled rectangle."""
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def draw_axis(left: float, bottom: float, limit: float) -> list[str]:
    """Draw a grid line at each quarter, with memcpy's own the strongest."""
    parts = []
    for quarter in range(round(limit * 4) + 1):
        x = left + quarter / 4 / limit * PLOT_WIDTH
        label, opacity = ("memcpy", 1) if quarter == 4 else (f"{quarter / 4:g}", 0.25)
        parts.append(
            f'<path d="M{x:.0f} {TOP - 4}V{bottom}" stroke="{INK}" opacity="{opacity}"/>'
        )
        parts.append(text(x, TOP - 10, label, "middle"))
    return parts


def draw_case(case: Case, left: float, y: float, limit: float) -> list[str]:
    """Draw a name, two bars and the lead."""
    style = ' font-weight="bold"' if case.name == "geomean" else ""
    parts = [text(left - 8, y + 11, case.name, "end", style)]
    for value, colour, top, height in (
        (case.ours, OURS, y, 8),
        (case.best_peer, PEER, y + 9, 5),
    ):
        if value is None:
            continue
        parts.append(
            box(left, top, min(value, limit) / limit * PLOT_WIDTH, height, colour)
        )
        if value > limit:
            small = f' fill="{colour}" font-size="9"'
            parts.append(
                text(left + PLOT_WIDTH + 3, top + 7, f"{value:.1f}", style=small)
            )
    lead = "no peer" if case.lead is None else f"{case.lead:.2f}\N{MULTIPLICATION SIGN}"
    parts.append(text(left + PLOT_WIDTH + LEAD_WIDTH - 8, y + 11, lead, "end", style))
    return parts


def draw_chart(cases: list[Case], title: str) -> str:
    """Draw the whole chart, with no background of its own."""
    longest = max(max(case.ours or 0, case.best_peer or 0, 1) for case in cases)
    limit = min(math.ceil(longest * 4) / 4, LONGEST_AXIS)
    left = round(16 + LETTER_WIDTH * max(len(case.name) for case in cases))
    width, bottom = left + PLOT_WIDTH + LEAD_WIDTH, TOP + ROW_HEIGHT * len(cases)
    height = bottom + 8
    size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    font = f'font-family="sans-serif" font-size="12" fill="{INK}"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>',
        f"<title>{escape(title)}</title>",
        text(left, 20, title, style=' font-size="15" font-weight="bold"'),
        box(left, 35, 22, 8, OURS),
        text(left + 28, 43, "opslib"),
        box(left + 90, 37, 22, 5, PEER),
        text(left + 118, 43, "the best peer of each case"),
        text(width - 8, TOP - 10, "lead", "end"),
        *draw_axis(left, bottom, limit),
    ]
    for number, case in enumerate(cases):
        parts += draw_case(case, left, TOP + ROW_HEIGHT * number, limit)
    return "\n".join([*parts, "</svg>\n"])


def main() -> None:
    """Run the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "results", type=Path, help="a table from bench/run --tsv FOLDER"
    )
    parser.add_argument("chart", type=Path, help="the SVG file to write")
    parser.add_argument(
        "--title", default="Speed as a fraction of memcpy's, one thread"
    )
    args = parser.parse_args()
    try:
        args.chart.write_text(
            draw_chart(read_cases(args.results), args.title), encoding="utf-8"
        )
    except OSError as fault:
        sys.exit(f"chart.py: {fault}")
    except ValueError as fault:
        sys.exit(f"chart.py: {args.results}: {fault}")


if __name__ == "__main__":
    main()
