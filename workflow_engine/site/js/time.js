// Keeps <time data-time="ago|exact|moment"> in the reader's own time zone, and "ago" current.
// A "day" and a "local" time have no zone, so only their wording changes.
const exact = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const UNITS = { d: 86400, h: 3600, m: 60, s: 1 };
// Below so many seconds, a length is rounded to this unit.
const PRECISION = { s: 60, m: 10 * UNITS.h, h: 10 * UNITS.d, d: Infinity };

/** Writes seconds as "45s", "5m", "1h 30m", "1d 12h", "45d". */
function length(seconds) {
  const [unit] = Object.entries(PRECISION).find(([, limit]) => seconds < limit);
  let rest = Math.round(seconds / UNITS[unit]) * UNITS[unit];
  const parts = [];
  for (const [name, size] of Object.entries(UNITS)) {
    if (rest >= size) parts.push(`${Math.floor(rest / size)}${name}`);
    rest %= size;
  }
  return parts.join(" ");
}

function ago(date) {
  const seconds = (date - Date.now()) / 1000;
  if (seconds > -10 && seconds < 1) return "just now";
  return seconds > 0 ? `in ${length(seconds)}` : `${length(-seconds)} ago`;
}

const formats = new Map();

/** Words a value of a process, with seconds only if it has any. */
function worded(iso, style) {
  const date = new Date(style === "local" ? `${iso}Z` : iso);
  const clock = style === "day" ? undefined : date.getUTCSeconds() ? "medium" : "short";
  const options = { dateStyle: "medium", timeStyle: clock, timeZone: style === "moment" ? undefined : "UTC" };
  const key = `${style} ${clock}`;
  if (!formats.has(key)) formats.set(key, new Intl.DateTimeFormat(undefined, options));
  return Number.isNaN(date.getTime()) ? undefined : formats.get(key).format(date);
}

function refresh() {
  for (const time of document.querySelectorAll("time[data-time]")) {
    if (["day", "local", "moment"].includes(time.dataset.time)) {
      const text = worded(time.dateTime, time.dataset.time);
      if (text && time.textContent !== text) time.textContent = text;
      continue;
    }
    const date = new Date(time.dateTime);
    const text = time.dataset.time === "ago" ? ago(date) : exact.format(date);
    if (time.textContent === text) continue;
    time.textContent = text;
    time.title = exact.format(date);
  }
}

// What a day is, in a filter or a chart, is worked out on the server.
// biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API is missing on plain HTTP
document.cookie = `interlock_zone=${exact.resolvedOptions().timeZone}; path=/; samesite=lax; max-age=${365 * UNITS.d}`;

// Before the next paint, so that a live update never shows the server's wording for a moment.
let frame;
new MutationObserver(() => {
  cancelAnimationFrame(frame);
  frame = requestAnimationFrame(refresh);
}).observe(document.body, { childList: true, characterData: true, subtree: true });
setInterval(refresh, 5000);
refresh();
