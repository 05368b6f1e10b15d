"""Draws how many times as fast as its best peer each benchmark is.

usage: chart.py RESULTS.json PERFORMANCE.md CHART.svg

The results are those of `quern bench --json`. The peers' times are in the page's tables, under "best peer".
"""

import json
import math
import re
import sys
from pathlib import Path
from xml.etree import ElementTree

ROW, LEFT, DOUBLING, TOP = 20, 230, 110, 46
INK, BAR, GRID = "#333", "#2a6f97", "#ccc"


def peer_times(page: str) -> dict[str, float]:
    """In ms, by benchmark."""
    times = {}
    for table in re.findall(r"(?:^\|.*\n)+", page, re.MULTILINE):
        head, _, *rows = ([cell.strip() for cell in line.split("|")] for line in table.splitlines())
        for row in rows if "best peer" in head else []:
            if time := re.search(r"\d[\d,.]*", row[head.index("best peer")]):
                times[row[1].strip("`")] = float(time[0].replace(",", ""))
    return times


def draw(ratios: dict[str, float]) -> ElementTree.Element:
    doublings = math.ceil(math.log2(max(ratios.values())))
    width, height = LEFT + DOUBLING * doublings + 60, TOP + ROW * len(ratios) + 10
    chart = ElementTree.Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {width} {height}")
    chart.attrib |= {"width": str(width), "font-family": "sans-serif", "font-size": "12", "fill": INK}

    def box(x: float, y: float, across: float, down: float, fill: str) -> None:
        size = {"x": x, "y": y, "width": across, "height": down}
        ElementTree.SubElement(chart, "rect", {key: f"{value:.0f}" for key, value in size.items()}, fill=fill)

    def label(x: float, y: float, text: str, anchor: str) -> None:
        ElementTree.SubElement(chart, "text", {"text-anchor": anchor}, x=f"{x:.0f}", y=f"{y:.0f}").text = text

    box(0, 0, width, height, "#fff")
    label(LEFT, 16, "The best peer's time over quern's, on an H100", "start")
    for doubling in range(doublings + 1):
        box(LEFT + DOUBLING * doubling, TOP - 4, 1, ROW * len(ratios) + 4, GRID)
        label(LEFT + DOUBLING * doubling, TOP - 10, f"{2**doubling}x", "middle")
    for place, (name, ratio) in enumerate(ratios.items()):
        y, length = TOP + ROW * place, DOUBLING * math.log2(ratio)
        label(LEFT - 30, y + 12, name, "end")
        box(LEFT + min(length, 0), y + 2, abs(length), ROW - 6, BAR)
        label(LEFT + max(length, 0) + 5, y + 12, f"{ratio:.2f}", "start")
    return chart


def main() -> None:
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    results, page, output = map(Path, sys.argv[1:])
    peers = peer_times(page.read_text(encoding="utf-8"))
    rows = json.loads(results.read_text(encoding="utf-8"))["results"]
    chart = draw({row["name"]: peers[row["name"]] / row["ms"] for row in rows if row["name"] in peers})
    ElementTree.indent(chart)
    output.write_text(ElementTree.tostring(chart, encoding="unicode") + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
