import { useLayoutEffect, useReducer } from "preact/hooks";
import { Notices } from "../editor/notices.jsx";
import { isError, Problems } from "../editor/problems.jsx";
import { Marks, matched } from "./marks.jsx";
import { Panel } from "./panel.jsx";
import { Publish } from "./publish.jsx";
import { Sheet } from "./sheet.jsx";
import { Toolbar } from "./toolbar.jsx";
import { ShownVersion, Versions } from "./versions.jsx";

function marksOf({ problems = [], trial }) {
  const found = problems.map((problem) => ({
    ...problem.element,
    tone: isError(problem) ? "danger" : "warning",
  }));
  return [...found.reverse(), ...(trial?.steps ?? []).map((step) => matched(step.decision, step.rules))];
}

export function App({ editor }) {
  const [, redraw] = useReducer((count) => count + 1, 0);
  useLayoutEffect(() => {
    editor.on("update", redraw);
    editor.open();
  }, []);
  const { mode, dialog, ready } = editor.state;
  const designing = mode === "design";
  return (
    <>
      <Toolbar editor={editor} />
      <Notices editor={editor} />
      <div class="editor-body">
        <div class="editor-stage">
          <Sheet modeler={editor.modeler} name="draft-table" hidden={!designing && editor.state.shown} />
          <Marks modeler={editor.modeler} within=".draft-table" marks={marksOf(editor.state)} />
          {designing ? <Problems editor={editor} /> : <ShownVersion editor={editor} />}
        </div>
        <aside class="editor-panel" aria-label={designing ? "Decision" : "Versions"}>
          {ready && (designing ? <Panel editor={editor} /> : <Versions editor={editor} />)}
        </aside>
      </div>
      {dialog && <Publish editor={editor} onClose={() => editor.update({ dialog: null })} />}
    </>
  );
}
