// The parts that several pages share.

import { current, linkWith, replaceWith } from "./address.js";
import { html } from "./dom.js";
import { count, fullTime, relative, words } from "./format.js";

const TONES = { succeeded: "good", timed_out: "warn", rejected: "warn", cancelled: "warn" };

export const outcomeTone = (outcome) => TONES[outcome] ?? "bad";

export const badge = (tone, text) => html("span", { class: `badge ${tone}` }, text);

export const outcomeBadge = (outcome) => badge(outcomeTone(outcome), words(outcome));

export const muted = (...text) => html("span", { class: "muted" }, text);

export const empty = (text) => html("p", { class: "empty" }, text);

// Right-to-left text in a name must not reorder what stands around it.
export const name = (text) => html("bdi", {}, text);

export const moment = (instant, now) =>
  instant ? html("time", { datetime: instant, title: fullTime(instant) }, relative(instant, now)) : muted("–");

export const panel = (title, controls, ...content) =>
  html("section", { class: "panel", "aria-label": title, "data-key": title },
    html("header", {}, html("h2", {}, title), controls),
    content);

export const table = (className, headings, rows) =>
  html("table", { class: className },
    html("thead", {}, html("tr", {}, headings.map((text) => html("th", { scope: "col" }, text)))),
    html("tbody", {}, rows));

export const facts = (entries) =>
  html("dl", { class: "facts" },
    Object.entries(entries).map(([term, value]) => html("div", {}, html("dt", {}, term), html("dd", {}, value))));

export const searchBox = (label) =>
  html("input", {
    type: "search",
    placeholder: label,
    "aria-label": label,
    "aria-keyshortcuts": "/",
    maxlength: 200,
    value: current().search ?? "",
    oninput: (event) => replaceWith({ search: event.target.value, offset: null }),
  });

// Steps through `list`, an answer of the API. `key` holds the offset in the address.
export function pager({ total, offset, limit }, key, noun) {
  if (total <= limit && offset === 0) return null;
  const step = (text, to, possible) =>
    html("a", { class: "button", href: possible && linkWith({ [key]: to }), "aria-disabled": !possible && "true" }, text);
  const lastPage = Math.max(0, Math.ceil(total / limit) - 1) * limit;
  const range = offset < total ? `${count(offset + 1)}–${count(Math.min(total, offset + limit))} of ` : "";
  return html("nav", { class: "pager", "aria-label": `Pages of ${noun}` },
    muted(`${range}${count(total)} ${noun}`),
    step("Previous", Math.min(lastPage, Math.max(0, offset - limit)), offset > 0),
    step("Next", offset + limit, offset + limit < total));
}

const WINDOWS = { "1m": 60_000, "5m": 300_000, "15m": 900_000 };

export const chosenWindow = () => (Object.hasOwn(WINDOWS, current().window) ? current().window : "1m");

// The stretch of time that charts show, in Unix milliseconds.
export const span = (now) => ({ from: Date.parse(now) - WINDOWS[chosenWindow()], to: Date.parse(now) });

export const windowChoice = () =>
  html("nav", { class: "choice", "aria-label": "Window of time" },
    Object.keys(WINDOWS).map((window) =>
      html("a", { href: linkWith({ window }), "aria-current": window === chosenWindow() && "true" }, window)));

export const legend = (entries) =>
  html("div", { class: "legend" }, Object.entries(entries).map(([text, tone]) => html("span", { class: tone }, text)));
