// The first page: counts, a lane for each pool, and the jobs.

import { linkWith } from "./address.js";
import { get } from "./api.js";
import { loadChart, timeAxis, timeline } from "./charts.js";
import { html } from "./dom.js";
import { count, percent } from "./format.js";
import { jobsPanel } from "./jobs.js";
import { chosenWindow, empty, legend, muted, name, pager, panel, span, windowChoice } from "./widgets.js";

const JOBS_PER_PAGE = 25;
const LANES_PER_PAGE = 6;
const STATE_TONES = { running: "accent", failing: "bad", overdue: "bad", paused: "warn" };

function tiles(summary, chosen) {
  const tile = (label, number, state) =>
    html("a", {
      class: `tile ${(number > 0 && STATE_TONES[state]) || ""}`,
      href: linkWith({ state, offset: null }),
      "aria-current": state && state === chosen && "true",
    }, html("strong", {}, count(number)), " ", html("span", {}, label));
  return html("nav", { class: "tiles", "aria-label": "Jobs by state" },
    tile(summary.jobs === 1 ? "job" : "jobs", summary.jobs),
    Object.keys(STATE_TONES).map((state) => tile(state, summary[state], state)));
}

function lane(pool, activity) {
  const shown = span(activity.now);
  return html("div", { class: "lane", "data-key": pool.name },
    html("div", { class: "lane-name" },
      html("a", { class: "plain", href: linkWith({ pool: pool.name, offset: null }), title: pool.name }, name(pool.name)),
      muted(`${count(pool.running)} of ${count(pool.max_size)} running`,
        pool.queued > 0 && html("b", { class: "warn" }, ` +${count(pool.queued)} queued`))),
    timeline(pool, shown, activity.runs_kept_since),
    loadChart(pool, shown),
    html("span", { class: "share" }, percent(pool.busy_share)));
}

function activityPanel(activity) {
  // The server picks the busiest; in order of name they keep their places.
  const pools = activity.pools.toSorted((a, b) => a.name.localeCompare(b.name));
  return panel("Recent runs",
    [legend({ succeeded: "good", failed: "bad", "timed out or stopped": "warn" }), windowChoice()],
    pools.length > 0 ? pools.map((pool) => lane(pool, activity)) : empty("No pools here."),
    html("div", { class: "lane scale" }, timeAxis(span(activity.now)), legend({ busy: "accent", queued: "warn" })),
    pager(activity, "lanes", "pools, busiest first"));
}

export async function overview({ search, state, pool, offset, lanes }, act) {
  const [summary, activity, jobs] = await Promise.all([
    get("summary"),
    get("activity", { window: chosenWindow(), offset: lanes, limit: LANES_PER_PAGE }),
    get("jobs", { search: search?.trim(), state, pool, offset, limit: JOBS_PER_PAGE }),
  ]);
  const content = [
    html("h1", { class: "unseen" }, "Overview"),
    tiles(summary, state),
    activityPanel(activity),
    jobsPanel(jobs, act),
  ];
  return { title: "Overview", health: summary.health, content };
}
