// Switches between light and dark. The choice is a cookie, so that the next page arrives without a flash.
import { on } from "interlock/dom.js";

const YEAR = 365 * 24 * 3600;
const root = document.documentElement;

on("click", "[data-theme-toggle]", () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const theme = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  root.dataset.theme = theme;
  // Going back to the system's theme follows the system again.
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API is missing on plain HTTP
  document.cookie = `interlock_theme=${theme}; path=/; samesite=lax; max-age=${theme === system ? 0 : YEAR}`;
});
