// Keeps the focus and the cursor while dmn-js moves or rewrites the field that has them.
import { diff } from "@codemirror/merge";
import { ChangeSet, EditorSelection } from "@codemirror/state";
import { EditorView } from "@codemirror/view";

const FOCUS_EVENTS = ["focus", "blur", "focusin", "focusout"];

const codeEditorOf = (field) => (field.matches(".cm-content") ? EditorView.findFromDOM(field) : null);

function moveCursor(view, { doc, selection }) {
  const [before, after] = [doc.toString(), view.state.doc.toString()];
  const differences = diff(before, after).map(({ fromA, toA, fromB, toB }) => ({
    from: fromA,
    to: toA,
    insert: after.slice(fromB, toB),
  }));
  const { anchor, head } = selection.main.map(ChangeSet.of(differences, before.length));
  if (!view.state.selection.eq(EditorSelection.single(anchor, head)))
    view.dispatch({ selection: { anchor, head } });
}

function endsIn(view) {
  const { anchor, head } = view.state.selection.main;
  return [anchor, head].map((at) => view.domAtPos(at)).flatMap(({ node, offset }) => [node, offset]);
}

/** Runs `work`. A row that is moved loses the focus, which must not end the typing in it. */
export async function keepingFocus(work) {
  const field = document.activeElement;
  const sheet = field.closest(".decision-canvas");
  if (!sheet) return work();
  const code = codeEditorOf(field)?.state;
  const { anchorNode, anchorOffset, focusNode, focusOffset } = getSelection();
  const isInTable = field.closest("td");
  const hide = (event) => event.target === field && event.stopImmediatePropagation();
  for (const type of FOCUS_EVENTS) addEventListener(type, hide, true);
  try {
    await work();
    // A formula's view may have been opened anew.
    const label = !isInTable && field.getAttribute("aria-label");
    const same = field.isConnected
      ? field
      : label && sheet.querySelector(`[aria-label="${CSS.escape(label)}"]`);
    if (!same) return;
    const view = code && codeEditorOf(same);
    if (view) moveCursor(view, code);
    if (document.activeElement !== document.body) return;
    const ends = view ? endsIn(view) : [anchorNode, anchorOffset, focusNode, focusOffset];
    same.focus({ preventScroll: true });
    if (same.isContentEditable && same.contains(ends[0]) && same.contains(ends[2]))
      getSelection().setBaseAndExtent(...ends);
  } finally {
    for (const type of FOCUS_EVENTS) removeEventListener(type, hide, true);
  }
}
