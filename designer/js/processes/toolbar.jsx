import { ExportMenu } from "../editor/export.jsx";
import { DraftToolbar } from "../editor/toolbar.jsx";
import { Button, Icon } from "../widgets.jsx";
import { FORMATS } from "./export.js";
import { MODES } from "./modes.js";

function InstanceToolbar({ editor }) {
  return (
    <header class="toolbar editor-title">
      <a class="button button-quiet" href={editor.config.instance.back}>
        <Icon name="arrow-left" /> Back to the instance
      </a>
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
      <Button
        kind="quiet"
        icon="code"
        aria-pressed={Boolean(yamlOpen)}
        disabled={!drawing}
        onClick={() => editor.update({ yamlOpen: !yamlOpen })}
      >
        YAML
      </Button>
      <ExportMenu editor={editor} formats={FORMATS} />
      {canStart && (
        <Button
          icon="play"
          disabled={!draft.version}
          title={draft.version ? "Start an instance" : "Publish first"}
          onClick={() => editor.update({ dialog: "start" })}
        >
          Start
        </Button>
      )}
    </DraftToolbar>
  );
}

export function CanvasTools({ editor }) {
  const act = (action, options) => () => editor.get("editorActions").trigger(action, options);
  const diagrams = editor.state.ready ? editor.diagrams() : [];
  return (
    <div class="canvas-tools">
      {diagrams.length > 1 && (
        <select
          class="input"
          aria-label="Diagram"
          value={editor.diagram()?.id}
          onChange={({ target }) => editor.openDiagram(target.value)}
        >
          {diagrams.map(({ id, name, plane }) => (
            <option key={id} value={id}>
              {plane.bpmnElement.name || name || plane.bpmnElement.id}
            </option>
          ))}
        </select>
      )}
      <Button kind="quiet" icon="search" label="Find an element" onClick={() => setTimeout(act("find"))} />
      <Button kind="quiet" icon="zoom-out" label="Zoom out" onClick={act("stepZoom", { value: -1 })} />
      <Button kind="quiet" icon="zoom-in" label="Zoom in" onClick={act("stepZoom", { value: 1 })} />
      <Button kind="quiet" icon="maximize" label="Show everything" onClick={() => editor.fit()} />
      <Button kind="quiet" icon="map" label="Minimap" onClick={() => editor.get("minimap").toggle()} />
      <Button
        kind="quiet"
        icon="keyboard"
        label="Keyboard shortcuts"
        onClick={() => editor.update({ dialog: "shortcuts" })}
      />
    </div>
  );
}
