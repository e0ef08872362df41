"""The chart of ratios to the best peer."""

import math
from xml.sax.saxutils import escape

WIDTH, LINE, TOP = 900, 22, 64
LEFT, RIGHT = 470, 790
# It has its own background, since a page's theme can differ from the one that the browser reports.
STYLE = """
svg { --paper: #fff; --ink: #1f2328; --grid: #d0d7de; --met: #0969da; --missed: #bc4c00 }
@media (prefers-color-scheme: dark) {
  svg { --paper: #0d1117; --ink: #e6edf3; --grid: #3d444d; --met: #58a6ff; --missed: #f0883e }
}
text { font: 13px system-ui, sans-serif; fill: var(--ink) }
.title { font-size: 15px; font-weight: 600 }
.paper { fill: var(--paper) } .met { fill: var(--met) } .missed { fill: var(--missed) }
.grid { stroke: var(--grid) } .target { stroke: var(--ink); stroke-width: 2 }
"""
TITLE = "How many times better than the best peer"


def draw(verdicts):
    """A bar for each row whose target is a ratio, from level with the peer, on a log scale."""
    verdicts = [verdict for verdict in verdicts if verdict.row.lead and verdict.lead]
    powers = [math.log2(verdict.lead) for verdict in verdicts]
    low, high = math.floor(min([-1, *powers])), math.ceil(max([2, *powers]))
    bottom = TOP + LINE * len(verdicts)

    def x(ratio):
        return round(LEFT + (math.log2(ratio) - low) / (high - low) * (RIGHT - LEFT), 1)

    shapes = [
        f'<rect class="paper" width="{WIDTH}" height="{bottom + 32}" rx="6"/>',
        f'<text class="title" x="16" y="26">{TITLE}</text>',
        '<text x="16" y="46">Bars start level with the peer, on a log scale. The upright mark is the target.</text>',
    ]
    for ratio in (2.0**power for power in range(low, high + 1)):
        label = f"{ratio:g}×" if ratio >= 1 else f"1/{1 / ratio:g}"
        shapes.append(f'<path class="grid" d="M{x(ratio)} {TOP}V{bottom}"/>')
        shapes.append(f'<text x="{x(ratio)}" y="{bottom + 18}" text-anchor="middle">{label}</text>')
    for n, verdict in enumerate(verdicts):
        y, (start, end) = TOP + LINE * n, sorted([x(1), x(verdict.lead)])
        kind, note = ("met", "") if verdict.is_met else ("missed", " missed")
        title = escape(verdict.row.title.replace("`", ""))
        shapes += [
            f'<text x="{LEFT - 12}" y="{y + 15}" text-anchor="end">{title}</text>',
            f'<rect class="{kind}" x="{start}" y="{y + 4}" width="{max(end - start, 1):.1f}" height="14"/>',
            f'<path class="target" d="M{x(verdict.row.lead)} {y + 2}v18"/>',
            f'<text x="{RIGHT + 12}" y="{y + 15}">{verdict.ratio()}{note}</text>',
        ]
    size = f'width="{WIDTH}" viewBox="0 0 {WIDTH} {bottom + 32}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} role="img">'
    return "\n".join([head, f"<title>{TITLE}</title>", f"<style>{STYLE}</style>", *shapes, "</svg>\n"])
