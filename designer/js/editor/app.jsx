// The frame of both editors. It draws itself again whenever the editor's state changes.
import { render } from "preact";
import { useLayoutEffect, useReducer } from "preact/hooks";
import { Clashes } from "./clashes.jsx";
import { ExportNotice } from "./export.jsx";
import { MergeDialog } from "./merge-dialog.jsx";
import { Notices } from "./notices.jsx";
import { bindUndoKeys } from "./undo-keys.js";

function App({ editor, Toolbar, Body, dialogs }) {
  const [, redraw] = useReducer((count) => count + 1, 0);
  useLayoutEffect(() => {
    editor.on("update", redraw);
    bindUndoKeys(editor);
    editor.open();
  }, []);
  const Dialog = { ...dialogs, merge: MergeDialog }[editor.state.dialog];
  return (
    <>
      <Toolbar editor={editor} />
      <Notices editor={editor} />
      <ExportNotice editor={editor} />
      <Body editor={editor} />
      <Clashes editor={editor} />
      {Dialog && <Dialog editor={editor} onClose={() => editor.update({ dialog: null })} />}
      {editor.state.aboveDialog}
    </>
  );
}

/** `Editor` is a subclass of DraftEditor, and `parts` are its {Toolbar, Body, dialogs}. */
export function mount(Editor, parts) {
  const editor = new Editor(JSON.parse(document.getElementById("editor-config").textContent));
  render(<App editor={editor} {...parts} />, document.getElementById("editor"));
}
