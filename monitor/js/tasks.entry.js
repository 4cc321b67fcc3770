// The task inbox and the start form.
import "../../static/interlock_monitor/tasks.css";
import "../../static/interlock_monitor/requests.css";

/** The form stands outside the live region that knows whether it can still be sent. */
function followStatus() {
  const isClosed = document.querySelector("#task-status[data-closed]") !== null;
  for (const button of document.querySelectorAll("#complete, .task .outcomes button"))
    button.disabled = isClosed;
}
document.addEventListener("answers:shown", followStatus);
document.addEventListener("live:updated", followStatus);
followStatus();

document.querySelector(".task-row[aria-current]")?.scrollIntoView({ block: "nearest" });
