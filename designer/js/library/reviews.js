// Keeps the reviews that wait for the user, and the cards' badges, up to date.
import { request } from "interlock/http.js";

const PAUSE_MS = 4000;

export function followReviews(box) {
  let shown;
  const refresh = async () => {
    // The library works without this, and the next round tries again.
    const answer = !document.hidden && (await request(box.dataset.url).catch(() => null));
    if (!answer) return;
    // Replacing a list that has not changed would take the focus from its links.
    const links = answer.waiting.replace(/<time.*?<\/time>/gs, "");
    if (links !== shown) box.innerHTML = answer.waiting;
    shown = links;
    for (const badge of document.querySelectorAll("[data-review]")) {
      const { tone, words } = answer.badges[badge.dataset.review] ?? {};
      Object.assign(badge, {
        hidden: !words,
        className: `badge push tone-${tone}`,
        textContent: words ?? "",
      });
    }
  };
  setInterval(refresh, PAUSE_MS);
  addEventListener("visibilitychange", refresh);
}
