// The charts. They are SVG in relative units, so they fit any width with no measuring.

import { link } from "./address.js";
import { html, svg } from "./dom.js";
import { clock, count, duration, percent, words } from "./format.js";
import { outcomeTone } from "./widgets.js";

const TICKS = 6;
const MAX_ROWS = 4;
// The least width of a run's mark, as a share of its lane.
const MIN_WIDTH = 0.004;

const fine = (share) => `${(share * 100).toFixed(2)}%`;
const place = ({ from, to }, instant) => Math.min(1, Math.max(0, (instant - from) / (to - from)));

export function timeAxis({ from, to }) {
  const labels = Array.from({ length: TICKS }, (_, tick) => ((to - from) / 1000 / TICKS) * (TICKS - tick));
  return html("div", { class: "axis", "aria-hidden": "true" },
    labels.map((seconds) => html("span", {}, `−${duration(seconds)}`)),
    html("span", {}, "now"));
}

// Puts runs that overlap in rows of their own, and drops those that others would hide.
function arrange(runs, span) {
  const rowEnds = [];
  const marks = [];
  for (const [started, seconds, outcome, job] of runs.toSorted(([a], [b]) => a - b)) {
    const [start, end] = [place(span, started), place(span, started + seconds * 1000)];
    const left = Math.min(start, 1 - MIN_WIDTH);
    let row = rowEnds.findIndex((rowEnd) => rowEnd <= start);
    if (row < 0) row = rowEnds.length < MAX_ROWS ? rowEnds.length : rowEnds.indexOf(Math.min(...rowEnds));
    rowEnds[row] = Math.max(end, rowEnds[row] ?? 0);
    const mark = { row, left, width: Math.max(end - left, MIN_WIDTH), started, seconds, outcome, job };
    const before = marks.findLast((other) => other.row === row);
    const hidden = before?.outcome === outcome && left + mark.width - before.left - before.width < MIN_WIDTH / 2;
    if (!hidden) marks.push(mark);
  }
  // Failures are drawn last, on top.
  marks.sort((a, b) => (b.outcome === "succeeded") - (a.outcome === "succeeded"));
  return { marks, rows: Math.max(2, rowEnds.length), used: rowEnds.length };
}

// One pool's ended runs. Those before `keptSince` are forgotten, and that stretch is shaded.
export function timeline(pool, span, keptSince) {
  const { marks, rows, used } = arrange(pool.runs, span);
  const failed = pool.runs.filter(([, , outcome]) => outcome !== "succeeded").length;
  const label = `${count(pool.runs.length)} runs, of which ${count(failed)} did not succeed`;
  const top = (row) => 0.12 + ((row + (rows - used) / 2 + 0.09) / rows) * 0.76;
  return svg("svg", { class: "timeline", role: "img", "aria-label": label },
    Array.from({ length: TICKS + 1 }, (_, tick) =>
      svg("line", { x1: fine(tick / TICKS), x2: fine(tick / TICKS), y2: "100%" })),
    keptSince && svg("rect", { class: "forgotten", width: fine(place(span, Date.parse(keptSince))), height: "100%" },
      svg("title", {}, "Runs this old are no longer kept")),
    marks.map(({ row, left, width, started, seconds, outcome, job }) =>
      svg("a", { href: link({ job }), tabindex: -1, "data-key": `${started} ${job}` },
        svg("title", {}, `${job}\n${words(outcome)} in ${duration(seconds)}, from ${clock(started)}`),
        svg("rect", {
          class: outcomeTone(outcome),
          x: fine(left),
          y: fine(top(row)),
          width: fine(width),
          height: fine((0.82 / rows) * 0.76),
          rx: 2,
        }))));
}

export const peakQueue = (pool) => Math.max(0, ...pool.load.map(([, , queued]) => queued));

// The busy share from 0 to 100%, and the queue from 0 to its peak.
export function loadChart(pool, span) {
  const xs = pool.load.map(([at]) => (place(span, at) * 100).toFixed(2));
  const points = (share) => pool.load.map((sample, n) => `${xs[n]},${(98 - share(sample) * 94).toFixed(1)}`).join(" ");
  const busy = points(([, share]) => share);
  const peak = peakQueue(pool);
  const label = `Busy ${percent(pool.busy_share)} lately; at most ${count(peak)} queued`;
  return svg("svg", { class: "load", viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": label },
    svg("title", {}, label),
    [4, 51, 98].map((y) => svg("line", { x2: 100, y1: y, y2: y })),
    xs.length > 0 && svg("polygon", { class: "accent", points: `${xs[0]},98 ${busy} ${xs.at(-1)},98` }),
    svg("polyline", { class: "accent", points: busy }),
    peak > 0 && svg("polyline", { class: "warn", points: points(([, , queued]) => queued / peak) }));
}

// A job's latest outcomes, the newest on the right.
export function outcomeStrip(outcomes) {
  const shown = outcomes.slice(0, 16);
  const label = `${shown.filter((outcome) => outcome === "succeeded").length} of the last ${shown.length} runs succeeded`;
  return html("span", { class: "strip", role: "img", "aria-label": label, title: label },
    shown.reverse().map((outcome) => html("i", { class: outcomeTone(outcome) })));
}

// How long each of a job's runs took, the newest on the right.
export function durationBars(history) {
  const slots = Math.max(32, history.length);
  const longest = Math.max(0.001, ...history.map((run) => run.duration_seconds));
  return html("figure", { class: "durations" },
    html("figcaption", {}, `Duration, up to ${duration(longest)}`),
    svg("svg", { role: "img", "aria-label": "The duration of each run in the table below" },
      history.map((run, age) => {
        const height = Math.max(0.04, run.duration_seconds / longest);
        return svg("rect", {
          class: outcomeTone(run.outcome),
          x: fine(1 - (age + 0.8) / slots),
          y: fine(1 - height),
          width: fine(0.8 / slots),
          height: fine(height),
          rx: 2,
        }, svg("title", {}, `${words(run.outcome)} in ${duration(run.duration_seconds)}, from ${clock(run.started)}`));
      })));
}
