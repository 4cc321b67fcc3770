import "../../static/interlock_designer/library.css";
import "../../static/interlock_designer/reviews.css";
import { request } from "interlock/http.js";
import { toast } from "interlock/toast.js";
import { bindImport } from "./library/import.js";
import { followReviews } from "./library/reviews.js";
import { drawThumbnail } from "./library/thumbnail.js";

const PAUSE_MS = 200;
const [search, picker, waiting] = ["search", "import", "waiting"].map((id) => document.getElementById(id));

const observer = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    observer.unobserve(target);
    // A card works without its thumbnail, and the editor says why a file cannot be drawn.
    request(target.dataset.thumbnail)
      .then((xml) => drawThumbnail(target, xml))
      .catch(() => {});
  }
});

function drawWhenVisible(parent) {
  for (const picture of parent.querySelectorAll("[data-thumbnail]")) observer.observe(picture);
}

async function refresh() {
  const address = () => `${search.action}?${new URLSearchParams(new FormData(search))}`;
  const url = address();
  const html = await request(url).catch((error) => void toast(error.message, "danger"));
  if (!html || url !== address()) return;
  const results = new DOMParser().parseFromString(html, "text/html").getElementById("results");
  document.getElementById("results").replaceWith(results);
  history.replaceState(null, "", url);
  drawWhenVisible(results);
}

let pause;
search.addEventListener("input", () => {
  clearTimeout(pause);
  pause = setTimeout(refresh, PAUSE_MS);
});
drawWhenVisible(document);
if (picker) bindImport(picker, refresh);
if (waiting) followReviews(waiting);
