// The process editor's layout: the YAML view, the canvas and the side panel.
import { useLayoutEffect, useRef } from "preact/hooks";
import { CanvasSurface } from "../comments/canvas.js";
import { CommentsPanel } from "../comments/panel.jsx";
import { FormBuilder } from "../forms/builder.jsx";
import { MODES } from "./modes.js";
import { Publish } from "./publish.jsx";
import { bindShortcuts, Shortcuts } from "./shortcuts.jsx";
import { Start } from "./start.jsx";
import { CanvasTools, Toolbar } from "./toolbar.jsx";
import { YamlView } from "./yaml-view.jsx";

const READABLE_SCALE = 0.65;

function FirstSteps({ editor }) {
  if (!editor.state.ready || editor.get("lock").locked || editor.get("elementRegistry").getAll().length > 3)
    return null;
  return (
    <p class="first-steps">
      Click the start event, then pick what comes next from the icons beside it.
      <br />
      Or drag anything in from the left.
    </p>
  );
}

function Body({ editor }) {
  const canvas = useRef();
  useLayoutEffect(() => {
    editor.modeler.attachTo(canvas.current);
    new ResizeObserver(() => editor.get("canvas").resized()).observe(canvas.current);
    bindShortcuts(editor);
  }, []);

  const { mode, yamlOpen } = editor.state;
  const { label, Panel, Stage } = MODES.find(({ id }) => id === mode);
  const showsYaml = Boolean(yamlOpen) && mode === "design";
  const shown = useRef(showsYaml);
  useLayoutEffect(() => {
    if (shown.current === showsYaml) return;
    shown.current = showsYaml;
    editor.fit(READABLE_SCALE);
    const [selected] = editor.get("selection").get();
    if (selected) editor.goTo(selected.id);
  });
  return (
    <div class="fill editor-body" data-mode={mode}>
      {showsYaml && <YamlView editor={editor} />}
      <div class="pane fill editor-stage">
        <div class="fill editor-canvas">
          <div class="diagram" ref={canvas} />
          <CanvasTools editor={editor} />
          <FirstSteps editor={editor} />
        </div>
        <Stage editor={editor} />
      </div>
      <CommentsPanel editor={editor} Surface={CanvasSurface} />
      <aside class="pane editor-panel" aria-label={mode === "design" ? "Properties" : label}>
        <Panel editor={editor} />
      </aside>
    </div>
  );
}

export const parts = {
  Toolbar,
  Body,
  dialogs: { publish: Publish, start: Start, shortcuts: Shortcuts, form: FormBuilder },
};
