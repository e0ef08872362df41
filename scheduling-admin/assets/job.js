// One job's page.

import { get } from "./api.js";
import { durationBars } from "./charts.js";
import { html } from "./dom.js";
import { count, duration, fullTime, sentence } from "./format.js";
import { buttons, poolLink, stateBadge } from "./jobs.js";
import { empty, facts, moment, muted, name, outcomeBadge, panel, table } from "./widgets.js";

function schedulePanel(job) {
  const triggers = job.triggers.map(({ schedule, description, zone }) =>
    html("div", {}, sentence(description), html("div", {}, html("code", {}, schedule), " ", muted(zone))));
  const nextRuns = job.next_runs.map((at) => html("div", {}, moment(at, job.now), muted(` · ${fullTime(at)}`)));
  return panel("Schedule", null, facts({
    Fires: triggers.length > 0 ? triggers : "On request",
    "Next runs": nextRuns.length > 0 ? nextRuns : muted("–"),
    Pool: poolLink(job),
    Scope: job.scope === "cluster" ? "Once across all replicas" : "On every replica",
  }));
}

function runRow(run, job) {
  return html("tr", { "data-key": `${run.due} ${run.started}` },
    html("th", { scope: "row" }, fullTime(run.started)),
    html("td", { class: "state" }, outcomeBadge(run.outcome)),
    html("td", { "data-label": "Took" }, duration(run.duration_seconds)),
    html("td", { "data-label": "Late by" }, duration(run.lateness_seconds)),
    html("td", { "data-label": "Attempts" }, count(run.attempts)),
    job.scope === "cluster" && html("td", { "data-label": "Replica" }, name(run.replica)),
    html("td", { class: "cause" }, run.error && html("pre", {}, run.error)));
}

function runsPanel(job) {
  if (job.history.length === 0) return panel("Latest runs", null, empty("No run has ended yet."));
  const headings = ["Started", "Outcome", "Took", "Late by", "Attempts", job.scope === "cluster" && "Replica", "Error"];
  return panel("Latest runs", null,
    durationBars(job.history),
    table("runs", headings.filter(Boolean), job.history.map((run) => runRow(run, job))));
}

function tiles(job) {
  const tile = (value, label, tone) =>
    html("div", { class: `tile ${tone || ""}` }, html("strong", {}, value), " ", html("span", {}, label));
  return html("div", { class: "tiles" },
    tile(count(job.runs), "runs"),
    tile(count(job.failures), "failed", job.failures && "bad"),
    tile(count(job.skips), "skipped", job.skips && "warn"),
    tile(moment(job.last_success, job.now), "last success"));
}

export async function jobPage(view, act) {
  const job = await get("job", { name: view.job });
  const content = [
    html("div", { class: "heading", "data-key": job.name },
      html("h1", {}, name(job.name)), stateBadge(job), buttons(job, act)),
    tiles(job),
    schedulePanel(job),
    runsPanel(job),
  ];
  return { title: job.name, content };
}
