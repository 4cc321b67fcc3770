// Swagger UI, in the page's theme. "Try it out" acts as the signed-in user.
import { csrfToken } from "interlock/http.js";

const root = document.documentElement;
const system = matchMedia("(prefers-color-scheme: dark)");
const place = document.getElementById("api-docs");

function followTheme() {
  root.classList.toggle("dark-mode", root.dataset.theme ? root.dataset.theme === "dark" : system.matches);
}

followTheme();
system.addEventListener("change", followTheme);
new MutationObserver(followTheme).observe(root, { attributeFilter: ["data-theme"] });

// Its own puts a link inside each route's button, which screen readers cannot tell apart.
const plainTitles = ({ React }) => ({
  components: { DeepLink: ({ text }) => React.createElement("span", null, text) },
});

window.SwaggerUIBundle({
  domNode: place,
  url: place.dataset.schema,
  deepLinking: true,
  docExpansion: "none",
  defaultModelsExpandDepth: -1,
  plugins: [plainTitles],
  validatorUrl: null,
  requestInterceptor(request) {
    request.headers["X-CSRFToken"] = csrfToken();
    return request;
  },
});
