// The page of pools.

import { link } from "./address.js";
import { get } from "./api.js";
import { loadChart, peakQueue } from "./charts.js";
import { html } from "./dom.js";
import { count, percent } from "./format.js";
import { badge, chosenWindow, empty, facts, legend, muted, name, pager, searchBox, span, windowChoice } from "./widgets.js";

const POOLS_PER_PAGE = 12;

function stateBadge({ running, queued, max_size, queue_capacity }) {
  if (running >= max_size && queued >= queue_capacity) return badge("bad", "full");
  if (queued > 0) return badge("warn", "queueing");
  return running > 0 ? badge("accent", "working") : badge("quiet", "idle");
}

function card(pool, now) {
  const outOf = (number, most) => [count(number), muted(` / ${count(most)}`)];
  return html("section", { class: "panel pool", "data-key": pool.name },
    html("header", {},
      html("h2", {}, html("a", { class: "plain", href: link({ pool: pool.name }) }, name(pool.name))),
      stateBadge(pool)),
    html("figure", {},
      legend({ "busy, 0–100%": "accent", [`queued, peak ${count(peakQueue(pool))}`]: "warn" }),
      loadChart(pool, span(now)),
      html("figcaption", {}, html("span", {}, `−${chosenWindow()}`), html("span", {}, "now"))),
    facts({
      Running: outOf(pool.running, pool.max_size),
      Queued: outOf(pool.queued, pool.queue_capacity),
      Busy: percent(pool.busy_share),
      Threads: count(pool.threads),
      Completed: count(pool.completed),
      Rejected: html("span", { class: pool.rejected > 0 && "bad" }, count(pool.rejected)),
    }));
}

export async function poolsPage({ search, offset }) {
  const list = await get("activity", { window: chosenWindow(), search: search?.trim(), offset, limit: POOLS_PER_PAGE });
  const pools = list.pools.toSorted((a, b) => a.name.localeCompare(b.name));
  const content = [
    html("div", { class: "heading" }, html("h1", {}, "Pools"), searchBox("Search pools"), windowChoice()),
    pools.length > 0
      ? html("div", { class: "cards", "data-key": "cards" }, pools.map((pool) => card(pool, list.now)))
      : empty("No pool matches."),
    pager(list, "offset", "pools, busiest first"),
  ];
  return { title: "Pools", content };
}
