// Ctrl Z and Ctrl Y work on the draft's one history, wherever in the editor the focus is.
// Ctrl S saves what is being typed at once.
const TEXT_FIELDS = "input:not([type=checkbox], [type=radio]), textarea, [contenteditable]";

/** Text that is not part of the draft, such as a comment, keeps the browser's own undo. */
function hasOwnUndo(target) {
  if (target.closest("dialog:not([data-edits-draft]), .form-preview")) return true;
  return Boolean(target.closest(TEXT_FIELDS)) && !target.closest("[data-edits-draft]");
}

export function bindUndoKeys(editor) {
  const listener = (event) => {
    const key = event.key?.toLowerCase();
    // On a keyboard without Latin letters, the key is known by its place.
    const letter = /^[ -~]$/.test(key) ? key : event.code?.replace("Key", "").toLowerCase();
    if (!(event.ctrlKey || event.metaKey) || event.altKey || !["z", "y"].includes(letter)) return;
    if (hasOwnUndo(event.target)) return;
    event.preventDefault();
    event.stopPropagation();
    editor.step(letter === "y" || event.shiftKey ? "redo" : "undo");
  };
  const save = (event) => {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    editor.flush();
  };
  for (const each of [listener, save]) addEventListener("keydown", each, true);
}
