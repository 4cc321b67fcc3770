import "../../static/interlock_designer/library.css";
import { request } from "interlock/http.js";
import { toast } from "interlock/toast.js";
import { bindImport } from "./library/import.js";
import { sketch } from "./library/sketch.js";

const PAUSE_MS = 200;
const [search, picker] = ["search", "import"].map((id) => document.getElementById(id));

const sight = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    sight.unobserve(target);
    // A card is of use without its picture, and the editor says why a file cannot be drawn.
    request(target.dataset.sketch)
      .then((xml) => sketch(target, xml))
      .catch(() => {});
  }
});

function sketchWhenSeen(parent) {
  for (const picture of parent.querySelectorAll("[data-sketch]")) sight.observe(picture);
}

async function refresh() {
  const address = () => `${search.action}?${new URLSearchParams(new FormData(search))}`;
  const url = address();
  const html = await request(url).catch((error) => void toast(error.message, "danger"));
  if (!html || url !== address()) return;
  const results = new DOMParser().parseFromString(html, "text/html").getElementById("results");
  document.getElementById("results").replaceWith(results);
  history.replaceState(null, "", url);
  sketchWhenSeen(results);
}

let pause;
search.addEventListener("input", () => {
  clearTimeout(pause);
  pause = setTimeout(refresh, PAUSE_MS);
});
sketchWhenSeen(document);
if (picker) bindImport(picker, refresh);
