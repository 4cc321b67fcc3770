import { toast } from "interlock/toast.js";

/**
 * Shows one instance of a backtest above the page: what happened, beside what the draft would have done.
 * `siblings` are the ids in the list that it was picked from.
 */
export function openInstance(editor, id, siblings = [id]) {
  return import("./instance/view.jsx").then(
    ({ show }) => show(editor, id, siblings),
    () => toast("The instance could not be opened. Reload the page and try again.", "danger"),
  );
}
