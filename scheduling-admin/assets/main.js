// The frame around the pages: signing in, refreshing, and saying what went wrong.

import { current, link } from "./address.js";
import { post, token } from "./api.js";
import { html, updateChildren } from "./dom.js";
import { sentence } from "./format.js";
import { jobPage } from "./job.js";
import { overview } from "./overview.js";
import { poolsPage } from "./pools.js";
import { badge, empty } from "./widgets.js";

const REFRESH_MS = 1000;
const NOTICE_MS = 4000;
const THEME_KEY = "scheduling theme";

const asset = (name) => new URL(name, import.meta.url);

// `page` is the last one that loaded, and `trouble` is why it is no longer current.
const shown = { page: null, trouble: null, notice: null, signIn: null };
const refreshing = { active: false, again: false, timer: null };
const actionsUnderWay = new Set();

const pageFor = (view) => (view.job ? jobPage : view.page === "pools" ? poolsPage : overview);

async function load() {
  const address = location.hash;
  const view = current();
  const sentToken = token.get();
  try {
    const page = await pageFor(view)(view, act);
    if (address === location.hash) Object.assign(shown, { page: { ...page, address }, trouble: null, signIn: null });
  } catch (error) {
    // A token that was typed meanwhile gets a try of its own.
    if (sentToken !== token.get()) return;
    if (error.code === "unauthorized") {
      const cause = sentToken ? "That token is wrong." : shown.signIn?.cause;
      Object.assign(shown, { page: null, trouble: null, signIn: { cause } });
      token.forget();
    } else if (error.code === "not_found" || error.code === "bad_request") {
      const content = [empty([`${sentence(error.message)}. `, html("a", { href: "#" }, "See all jobs")])];
      Object.assign(shown, { page: { title: "Not found", content, address }, trouble: null, signIn: null });
    } else {
      shown.trouble = error.message;
      if (shown.page?.address !== address) shown.page = null;
    }
  }
}

// One load at a time, and rarer ones the longer they take, so that an open tab can't tax a server.
async function refresh() {
  if (refreshing.active) return void (refreshing.again = true);
  clearTimeout(refreshing.timer);
  Object.assign(refreshing, { active: true, again: false });
  const began = performance.now();
  await load();
  refreshing.active = false;
  draw();
  if (refreshing.again) return refresh();
  if (document.hidden || shown.signIn) return;
  const took = performance.now() - began;
  refreshing.timer = setTimeout(refresh, Math.min(10 * REFRESH_MS, Math.max(REFRESH_MS, 5 * took)));
}

async function act(path, query, done) {
  const action = JSON.stringify([path, query]);
  if (actionsUnderWay.has(action)) return;
  actionsUnderWay.add(action);
  const notice = await post(path, query).then(
    () => ({ text: done }),
    (error) => ({ text: sentence(error.message), failed: true }),
  );
  actionsUnderWay.delete(action);
  shown.notice = notice;
  // A failure stays until it is dismissed.
  if (!notice.failed) setTimeout(() => dismiss(notice), NOTICE_MS);
  drawFrame();
  refresh();
}

function dismiss(notice) {
  if (shown.notice === notice) shown.notice = null;
  drawFrame();
}

function signIn(event) {
  event.preventDefault();
  const typed = event.target.elements.token.value.trim();
  if (/^[ -~]+$/.test(typed)) {
    token.set(typed);
    refresh();
  } else {
    shown.signIn = { cause: "That token is wrong." };
    draw();
  }
}

function signOut() {
  token.forget();
  location.reload();
}

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const other = (localStorage.getItem(THEME_KEY) ?? system) === "dark" ? "light" : "dark";
  if (other === system) localStorage.removeItem(THEME_KEY);
  else localStorage.setItem(THEME_KEY, other);
  applyTheme();
}

function applyTheme() {
  document.documentElement.dataset.theme = localStorage.getItem(THEME_KEY) ?? "system";
}

const signInForm = ({ cause }) =>
  html("form", { class: "panel sign-in", onsubmit: signIn },
    html("h1", {}, "Sign in"),
    html("label", { for: "token" }, "Admin token"),
    html("input", { id: "token", type: "password", autocomplete: "current-password", required: true }),
    cause && html("p", { class: "bad", role: "alert" }, cause),
    html("button", { class: "primary" }, "Sign in"));

function topBar() {
  const tab = (text, view) =>
    html("a", { href: link(view), "aria-current": pageFor(view) === pageFor(current()) && "page" }, text);
  const signedIn = !shown.signIn;
  return [
    html("a", { class: "brand", href: "#" }, html("img", { src: asset("icon.svg"), alt: "" }), "scheduling"),
    signedIn && html("nav", { "aria-label": "Pages" }, tab("Overview", {}), tab("Pools", { page: "pools" })),
    html("div", { class: "buttons" },
      signedIn && (shown.trouble ? badge("bad", "not live") : badge("good", "live")),
      signedIn && html("button", { "data-key": "reload", onclick: () => act("reload", {}, "Config reloaded") }, "Reload config"),
      html("button", { "data-key": "theme", "aria-label": "Switch theme", onclick: switchTheme }, "Theme"),
      token.get() && html("button", { "data-key": "out", onclick: signOut }, "Sign out")),
  ];
}

const frame = {
  bar: html("header", { class: "bar" }),
  alerts: html("div", { class: "alerts", role: "alert" }),
  main: html("main", { tabindex: -1 }),
  notices: html("div", { class: "notices", role: "status" }),
};

const fill = (part, nodes) => updateChildren(part, nodes.filter(Boolean));

function drawFrame() {
  const { trouble, notice, page } = shown;
  const alerts = [trouble && `not updating: ${trouble}`, page?.health?.error];
  fill(frame.bar, topBar());
  fill(frame.alerts, alerts.map((text) => text && html("p", {}, sentence(text))));
  fill(frame.notices, [notice && html("div", { class: notice.failed ? "notice bad" : "notice" },
    html("span", {}, notice.text),
    notice.failed && html("button", { onclick: () => dismiss(notice) }, "Dismiss"))]);
}

function draw() {
  drawFrame();
  const title = shown.signIn ? "Sign in" : (shown.page?.title ?? "Not live");
  const moved = frame.main.dataset.title !== title;
  if (moved) frame.main.replaceChildren();
  if (shown.signIn) fill(frame.main, [signInForm(shown.signIn)]);
  else if (moved || !shown.trouble) fill(frame.main, shown.page?.content ?? []);
  if (!moved) return;
  frame.main.dataset.title = title;
  document.title = `${title} · scheduling`;
  scrollTo(0, 0);
  (frame.main.querySelector("#token") ?? frame.main).focus({ preventScroll: true });
}

function onKey(event) {
  if (event.key === "Escape") dismiss(shown.notice);
  const search = frame.main.querySelector("[type=search]");
  if (event.key !== "/" || !search || event.target === search) return;
  event.preventDefault();
  search.focus();
}

const loadStyle = (name) =>
  new Promise((onload) => document.head.append(html("link", { rel: "stylesheet", href: asset(name), onload })));

applyTheme();
document.querySelector("link[rel=icon]").href = asset("icon.svg");
await Promise.all(["theme.css", "layout.css"].map(loadStyle));
document.body.replaceChildren(...Object.values(frame));
addEventListener("hashchange", refresh);
addEventListener("keydown", onKey);
document.addEventListener("visibilitychange", () => document.hidden || refresh());
refresh();
