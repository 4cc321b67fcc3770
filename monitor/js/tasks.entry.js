// The task inbox and the start form.
import "../../static/interlock_monitor/tasks.css";
import "../../static/interlock_monitor/requests.css";

/** The form stands outside the live region that knows whether it can still be sent. */
function followStatus() {
  const complete = document.getElementById("complete");
  if (complete) complete.disabled = document.querySelector("#task-status[data-closed]") !== null;
}
document.addEventListener("live:updated", followStatus);
followStatus();

document.addEventListener("htmx:afterSettle", ({ target }) => {
  target.querySelector("[aria-invalid=true]")?.focus();
});

document.querySelector(".task-row[aria-current]")?.scrollIntoView({ block: "nearest" });
