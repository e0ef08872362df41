"""From a row's raw figures to its medians, its ratio, and whether it met its target."""

from dataclasses import dataclass
from statistics import median

# The share of one core that other programs may use before a row counts as disturbed.
NOISE_LIMIT = 0.2


def quantity(value, figure):
    """To three digits, with a unit."""
    if figure == "bytes":
        return f"{value:,.0f} B"
    if figure == "wake-ups":
        return f"{value:g}"
    for unit, nanos in [("s", 1e9), ("ms", 1e6), ("µs", 1e3), ("ns", 1)]:
        if abs(value) >= nanos * 0.9995 or nanos == 1:
            return f"{value / nanos:.3g} {unit}"


@dataclass(frozen=True)
class Score:
    """One side's rounds in one row."""

    label: str
    figure: str
    rounds: list[dict]

    def median(self, figure):
        return median(figures[figure] for figures in self.rounds)

    @property
    def value(self):
        return self.median(self.figure)

    @property
    def lost(self):
        return sum(figures.get("lost", 0) for figures in self.rounds)

    def text(self):
        notes = [f"{quantity(self.median('cpu'), 'ns')} CPU"] if self.figure in ("p50", "p99") else []
        notes += [f"{self.lost:,.0f} lost"] if self.lost else []
        return quantity(self.value, self.figure) + (f" ({', '.join(notes)})" if notes else "")

    def spread(self):
        values = [figures[self.figure] for figures in self.rounds]
        return f"{quantity(min(values), self.figure)} to {quantity(max(values), self.figure)}"


class Verdict:
    """A row with its result, which holds each side's rounds by label."""

    def __init__(self, row, result):
        self.row = row
        scores = [Score(side.label, row.figure, result[side.label]) for side, _ in row.entries() if side.label in result]
        self.ours = scores[0]
        self.others = sorted(scores[1:], key=lambda score: score.value)
        self.best = self.others[0] if self.others else None
        rounds = [figures for score in scores for figures in score.rounds]
        noise, seconds = (sum(figures[name] for figures in rounds) for name in ("noise", "seconds"))
        # The kernel counts in ticks, so a short measurement can be off by a few.
        self.is_disturbed = noise > NOISE_LIMIT * seconds + 0.05

    @property
    def lead(self):
        """How many times better than the best of the others, where that means something."""
        if self.best and self.row.figure != "wake-ups" and min(self.ours.value, self.best.value) > 0:
            return self.best.value / self.ours.value
        return None

    @property
    def is_met(self):
        """None where there is no target, or nothing to compare with."""
        row, ours = self.row, self.ours
        if ours.lost:
            return False
        if row.ceiling is not None:
            return ours.value <= row.ceiling
        if self.best and row.lead:
            return ours.value * row.lead <= self.best.value
        if self.best and row.slack:
            return ours.value <= self.best.value * row.slack
        return None

    def ratio(self):
        if self.lead is None:
            return ""
        if self.row.baseline:
            return f"{1 / self.lead:.2f}× the cost"
        # Rounded down, so that a near miss never reads as the target.
        return f"{int(self.lead * 100) / 100:.2f}×"

    def target(self):
        row = self.row
        if row.ceiling is not None:
            return f"≤ {quantity(row.ceiling, row.figure)}"
        if row.lead:
            return f"≥ {row.lead:g}×"
        return f"≤ {row.slack:g}×" if row.slack else ""

    def outcome(self):
        word = {True: "met", False: "missed", None: ""}[self.is_met]
        return f"{word} (busy machine)".strip() if self.is_disturbed else word
