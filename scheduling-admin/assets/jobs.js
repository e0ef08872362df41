// The table of jobs, and the parts of a row that a job's own page shows too.

import { current, link, linkWith } from "./address.js";
import { outcomeStrip } from "./charts.js";
import { html } from "./dom.js";
import { count, duration, sentence, words } from "./format.js";
import { badge, empty, moment, muted, name, outcomeTone, pager, panel, searchBox, table } from "./widgets.js";

export function stateBadge(job) {
  if (job.disabled) return badge("quiet", "disabled");
  if (job.overdue_seconds) return badge("bad", `${duration(job.overdue_seconds)} overdue`);
  if (job.paused) return badge("warn", "paused");
  if (job.running) return badge("accent", job.running > 1 ? `${count(job.running)} running` : "running");
  if (!job.last_run) return badge("quiet", "not run yet");
  return badge(outcomeTone(job.last_run.outcome), words(job.last_run.outcome));
}

export function schedule(job) {
  if (job.triggers.length === 0) return muted("On request");
  return job.triggers.map(({ schedule, description, zone }) =>
    html("div", { title: schedule }, sentence(description), " ", zone && muted(zone)));
}

export const poolLink = (job) => html("a", { class: "plain", href: link({ pool: job.pool }) }, name(job.pool));

export function buttons(job, act) {
  const button = (text, action, done) =>
    html("button", {
      disabled: job.disabled,
      "aria-label": `${text} ${job.name}`,
      // The second click of a double click would run the job twice, or undo a pause.
      onclick: (event) => event.detail < 2 && act(`job/${action}`, { name: job.name }, `${done} ${job.name}`),
    }, text);
  return html("div", { class: "buttons" },
    button("Run", "run", "Started"),
    job.paused ? button("Resume", "resume", "Resumed") : button("Pause", "pause", "Paused"));
}

function row(job, now, act) {
  const last = job.last_run;
  return html("tr", { "data-key": job.name },
    html("th", { scope: "row" },
      html("a", { href: link({ job: job.name }) }, name(job.name)),
      last?.error && html("div", { class: "error-line", title: last.error }, last.error)),
    html("td", { class: "state" }, stateBadge(job)),
    html("td", { class: "schedule" }, schedule(job)),
    html("td", { class: "pool-name", "data-label": "Pool", title: job.pool }, poolLink(job)),
    html("td", { "data-label": "Next" }, moment(job.next_runs[0], now)),
    html("td", { "data-label": "Last" }, moment(last?.started, now), last && muted(` · ${duration(last.duration_seconds)}`)),
    html("td", { class: "recent" }, last && outcomeStrip(job.recent_outcomes)),
    html("td", { class: "actions" }, buttons(job, act)));
}

export function jobsPanel(list, act) {
  const view = current();
  const filters = ["state", "pool"].filter((key) => view[key]).map((key) =>
    html("a", { class: "button filter", href: linkWith({ [key]: null, offset: null }), title: "Remove this filter" },
      `${key}: `, name(view[key]), " ×"));
  const headings = ["Job", "State", "Schedule", "Pool", "Next run", "Last run", "History", "Actions"];
  return panel("Jobs", [filters, searchBox("Search jobs")],
    list.jobs.length > 0
      ? table("jobs", headings, list.jobs.map((job) => row(job, list.now, act)))
      : empty(view.search || filters.length > 0 ? "No job matches." : "No jobs here."),
    pager(list, "offset", "jobs"));
}
