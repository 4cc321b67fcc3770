// Keeps <time data-time="ago|exact"> in the reader's own time zone, and "ago" current.
const exact = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const relative = new Intl.RelativeTimeFormat("en", { style: "narrow" });
const UNITS = { year: 31536000, month: 2592000, day: 86400, hour: 3600, minute: 60, second: 1 };

function ago(date) {
  const seconds = (date - Date.now()) / 1000;
  if (seconds > -10 && seconds < 1) return "just now";
  const [unit, size] = Object.entries(UNITS).find(([, size]) => Math.abs(seconds) >= size);
  return relative.format(Math.trunc(seconds / size), unit);
}

function refresh() {
  for (const time of document.querySelectorAll("time[data-time]")) {
    const date = new Date(time.dateTime);
    const text = time.dataset.time === "ago" ? ago(date) : exact.format(date);
    if (time.textContent === text) continue;
    time.textContent = text;
    time.title = exact.format(date);
  }
}

// Before the next paint, so that a live update never shows the server's wording for a moment.
let frame;
new MutationObserver(() => {
  cancelAnimationFrame(frame);
  frame = requestAnimationFrame(refresh);
}).observe(document.body, { childList: true, characterData: true, subtree: true });
setInterval(refresh, 5000);
refresh();
