// Keeps each [data-live] region current. monitor/live/socket.py describes the protocol.
import { on } from "interlock/dom.js";
import { request } from "interlock/http.js";
import { isHeld, morph } from "./morph.js";

const NOT_ALLOWED = 4403;
const SILENCE_MS = 15000;
const RETRY_MS = [250, 500, 1000, 2000];
const TYPING_MS = 250;
const BELOW_TOP_BAR = 64;
const ENTRY_FORM = "form:not([data-go])";

function isEdited(form) {
  const initial = form.cloneNode(true);
  initial.reset();
  const entries = (source) => String(new URLSearchParams(new FormData(source)));
  return entries(form) !== entries(initial);
}

const regions = [...document.querySelectorAll("[data-live]")].map((element, slot) => ({
  element,
  slot,
  digest: element.dataset.digest,
}));
// On a slow connection, people type before this script has loaded.
const filledIn = new Set([...document.querySelectorAll(ENTRY_FORM)].filter(isEdited));
let socket;
let watchdog;
let typing;
let failures = 0;
let leaving = false;

function queryOf({ element }) {
  const query = new URLSearchParams(location.search);
  for (const [name, value] of new URLSearchParams(element.dataset.arguments)) query.set(name, value);
  return query.toString();
}

const isOpen = () => socket?.readyState === WebSocket.OPEN;

function subscribe(region) {
  const { slot, digest, element } = region;
  if (!isOpen() || document.hidden) return;
  socket.send(JSON.stringify({ slot, region: element.dataset.live, query: queryOf(region), digest }));
}

function showConnection(state) {
  document.documentElement.dataset.connection = state;
  document.getElementById("offline").hidden = state !== "lost";
}

function receive({ data }) {
  clearTimeout(watchdog);
  watchdog = setTimeout(reconnect, SILENCE_MS);
  failures = 0;
  showConnection("live");
  const { slot, query, html, digest } = JSON.parse(data);
  const region = regions[slot];
  if (!region) return;
  const wanted = query === queryOf(region);
  morph(region.element, html, wanted && region.digest === "" && !typing);
  Object.assign(region, { html, digest: wanted ? digest : "" });
  region.element.ariaBusy = wanted ? null : "true";
  subscribe(region);
}

/** Reloads the page after a sign-out or a change of roles, unless that would needlessly lose typed text. */
function followRoles() {
  if (![...filledIn].some((form) => form.isConnected)) return location.reload();
  request(location.href, { method: "HEAD" }).then(connect, ({ status }) =>
    status >= 400 && status < 500 ? location.reload() : reconnect(),
  );
}

on("input", ENTRY_FORM, (form) => filledIn.add(form));

function reconnect({ code } = {}) {
  clearTimeout(watchdog);
  Object.assign(socket, { onclose: null, onmessage: null }).close();
  if (leaving) return;
  if (code === NOT_ALLOWED) return followRoles();
  showConnection("lost");
  // A handshake that is refused for want of a sign-in looks just like a server that is down.
  if (failures > 1)
    request(location.href, { method: "HEAD" }).catch((e) => e.status === 401 && location.reload());
  setTimeout(connect, RETRY_MS[Math.min(failures++, RETRY_MS.length - 1)]);
}

function connect() {
  socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}/ws/monitor/`);
  Object.assign(socket, { onopen: () => regions.forEach(subscribe), onmessage: receive, onclose: reconnect });
  watchdog = setTimeout(reconnect, SILENCE_MS);
}

function followAddress() {
  if (failures) return location.reload(); // Pages still work where websockets do not.
  for (const region of regions) {
    // Only one request is open at a time. A dragged slider's newest place is sent after the answer.
    if (region.digest === "") continue;
    region.digest = "";
    region.element.ariaBusy = "true";
    subscribe(region);
  }
}

/** Shows the same page with another query, without loading it again. */
export function go(search, { replace = false } = {}) {
  const url = new URL(location);
  url.search = search;
  history[replace ? "replaceState" : "pushState"](null, "", url);
  followAddress();
}

function stopTyping() {
  clearTimeout(typing);
  typing = null;
}

function submit(form, options) {
  stopTyping();
  go(new URLSearchParams([...new FormData(form)].filter(([, value]) => value !== "")), options);
}

on("click", "a[data-go]", (link, event) => {
  if (!regions.length || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const list = link.closest('nav[aria-label="Pages"]')?.closest(".card");
  if (list) scrollBy(0, Math.min(list.getBoundingClientRect().top - BELOW_TOP_BAR, 0));
  go(link.search);
});

on("submit", "form[data-go]", (form, event) => {
  event.preventDefault();
  submit(form);
});
on("input", "form[data-go]", (form, { target }) => {
  clearTimeout(typing);
  const typed = target.matches("[type=search], [type=text], [type=number]");
  typing = setTimeout(() => submit(form, { replace: typed }), typed ? TYPING_MS : 0);
});

/** Applies the updates that `data-steady` lists have held back, once the user has left them. */
function release() {
  for (const { element, html } of regions) {
    const lists = element.querySelectorAll("[data-steady]:is([data-behind], :has(.departed))");
    if (![...lists].every(isHeld)) morph(element, html);
  }
}
for (const type of ["pointerout", "focusout", "change", "reset"]) {
  document.addEventListener(type, () => setTimeout(release));
}

if (regions.length) {
  let search = location.search;
  document.addEventListener("live:updated", () => {
    search = location.search;
  });
  addEventListener("popstate", () => {
    if (location.search === search) return;
    // Updates spare a field that is being typed in, but here it has to follow the address.
    stopTyping();
    if (document.activeElement.closest("form[data-go]")) document.activeElement.blur();
    followAddress();
  });
  document.addEventListener("visibilitychange", () => regions.forEach(subscribe));
  // What the user has just done may be something that history does not record.
  document.addEventListener("htmx:afterRequest", () => regions.forEach(subscribe));
  addEventListener("pagehide", () => {
    leaving = true;
  });
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
  connect();
}
