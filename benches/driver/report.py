"""Results as text: in the terminal, and on the page."""

import re

from . import chart
from .paths import CHART, PAGE
from .rows import SECTIONS
from .verdict import Verdict

START, END = "<!-- benches/run --write: start -->", "<!-- benches/run --write: end -->"


def show(verdict):
    target = f"target {verdict.target()}" if verdict.target() else ""
    summary = "  ".join(filter(None, [verdict.ratio(), target, verdict.outcome().replace("missed", "MISSED")]))
    print(f"{verdict.row.name}: {verdict.row.title}  {summary}")
    for score in [verdict.ours, *verdict.others]:
        spread = f"rounds: {score.spread()}" if len(score.rounds) > 1 else ""
        print(f"    {score.label:<32} {score.text():<30} {spread}".rstrip(), flush=True)


def tally(verdicts):
    judged = [verdict for verdict in verdicts if verdict.is_met is not None]
    return f"{sum(verdict.is_met for verdict in judged)} of {len(judged)} targets are met."


def _line(cells):
    return f"| {' | '.join(cells)} |"


def _cells(verdict):
    others = [f"{score.label} {score.text()}" for score in verdict.others]
    outcome = verdict.outcome().replace("missed", "**missed**")
    compared = ["".join(others[:1]), verdict.ratio(), verdict.target(), outcome, "; ".join(others[1:])]
    return [verdict.row.title, verdict.ours.text(), *compared]


def write(results):
    """Replaces the page's table, and the chart."""
    head = ["work", "ours", "best peer, or baseline", "ratio", "target", "result", "other peers"]
    table, verdicts = [_line(head), "|---" * len(head) + "|"], []
    for section, rows in SECTIONS.items():
        table.append(_line([f"**{section}**", *[""] * (len(head) - 1)]))
        for row in rows:
            if row.name in results:
                verdicts.append(Verdict(row, results[row.name]["sides"]))
                table.append(_line(_cells(verdicts[-1])))
            else:
                table.append(_line([row.title, "not measured", *[""] * (len(head) - 2)]))
    machines = "; ".join(sorted({result["machine"] for result in results.values()}))
    picture = f"![{chart.TITLE}, in each row of the table whose target is a ratio]({CHART.name})"
    block = "\n".join([START, "", f"Measured on {machines}. {tally(verdicts)}", "", picture, "", *table, "", END])
    PAGE.write_text(re.sub(f"{START}.*{END}", lambda _: block, PAGE.read_text(), flags=re.DOTALL))
    CHART.write_text(chart.draw(verdicts))
