import { CommentsButton } from "../comments/panel.jsx";
import { ExportMenu } from "../editor/export.jsx";
import { DraftToolbar } from "../editor/toolbar.jsx";
import { Button, Select } from "../widgets.jsx";
import { FORMATS } from "./export.js";
import { MODES } from "./modes.js";

function InstanceToolbar({ editor }) {
  return (
    <header class="toolbar editor-title">
      <Button kind="quiet" icon="arrow-left" text="Back to the instance" href={editor.config.instance.back} />
      <h1 class="truncate">{editor.state.draft.name}</h1>
      <span class="badge tone-accent">A copy: nothing here changes the real instance</span>
    </header>
  );
}

export function Toolbar({ editor }) {
  if (editor.config.instance) return <InstanceToolbar editor={editor} />;
  const { mode, yamlOpen, draft, ready } = editor.state;
  const { canEdit, canStart } = editor.config;
  const drawing = mode === "design";
  return (
    <DraftToolbar editor={editor} library="All processes" modes={MODES}>
      {canEdit && (
        <Button
          kind="quiet"
          icon="wand-sparkles"
          label="Tidy layout"
          disabled={!drawing || !ready}
          onClick={() => editor.tidy()}
        />
      )}
      <CommentsButton editor={editor} />
      <Button
        kind="quiet"
        icon="code"
        text="YAML"
        aria-pressed={Boolean(yamlOpen)}
        disabled={!drawing}
        onClick={() => editor.update({ yamlOpen: !yamlOpen })}
      />
      <ExportMenu editor={editor} formats={FORMATS} />
      {canStart && (
        <Button
          icon="play"
          text="Start"
          disabled={!draft.version}
          title={draft.version ? "Start an instance" : "Publish first"}
          onClick={() => editor.update({ dialog: "start" })}
        />
      )}
    </DraftToolbar>
  );
}

const titleOf = ({ name, plane: { bpmnElement: root } }) => root.name || name || root.id;

export function CanvasTools({ editor }) {
  const act = (action, options) => () => editor.get("editorActions").trigger(action, options);
  const diagrams = editor.state.ready ? editor.diagrams() : [];
  const options = diagrams.map((it) => [it.id, titleOf(it)]);
  const onPick = (id) => editor.openDiagram(id);
  const showShortcuts = () => editor.update({ dialog: "shortcuts" });
  return (
    <div class="canvas-tools">
      {diagrams.length > 1 && (
        <Select class="input" aria-label="Diagram" value={editor.diagram()?.id} {...{ options, onPick }} />
      )}
      <Button kind="quiet" icon="search" label="Find an element" onClick={() => setTimeout(act("find"))} />
      <Button kind="quiet" icon="zoom-out" label="Zoom out" onClick={act("stepZoom", { value: -1 })} />
      <Button kind="quiet" icon="zoom-in" label="Zoom in" onClick={act("stepZoom", { value: 1 })} />
      <Button kind="quiet" icon="maximize" label="Show everything" onClick={() => editor.fit()} />
      <Button kind="quiet" icon="map" label="Minimap" onClick={() => editor.get("minimap").toggle()} />
      <Button kind="quiet" icon="keyboard" label="Keyboard shortcuts" onClick={showShortcuts} />
    </div>
  );
}
