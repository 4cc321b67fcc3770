// "/" puts the cursor in the search box.
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.closest("input, textarea, select, dialog")) return;
  event.preventDefault();
  (document.querySelector("main [type=search]") ?? document.getElementById("finder"))?.focus();
});
