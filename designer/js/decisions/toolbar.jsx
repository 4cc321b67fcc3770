import { yaml } from "../editor/export.js";
import { ExportMenu } from "../editor/export-menu.jsx";
import { Title } from "../editor/title.jsx";
import { Button, Icon } from "../widgets.jsx";

const MODES = [
  ["design", "Design", "pencil"],
  ["versions", "Versions", "history"],
];
const STEPS = [
  ["undo", "Undo"],
  ["redo", "Redo"],
];
const FORMATS = [
  { label: "DMN", suffix: "dmn", hint: "for other modelling tools", write: (editor) => editor.xml() },
  { label: "YAML", suffix: "yaml", hint: "for a repository", write: yaml },
];

export function Toolbar({ editor }) {
  const { canEdit } = editor.config;
  return (
    <header class="toolbar editor-toolbar">
      <Title editor={editor} library="All decisions" />
      <nav class="segmented" aria-label="Mode">
        {MODES.map(([id, label, icon]) => (
          <button
            key={id}
            type="button"
            aria-pressed={id === editor.state.mode}
            onClick={() => editor.setMode(id)}
          >
            <Icon name={icon} /> {label}
          </button>
        ))}
      </nav>
      <div class="editor-actions">
        {canEdit &&
          STEPS.map(([direction, label]) => (
            <Button
              key={direction}
              kind="quiet"
              icon={`${direction}-2`}
              label={label}
              disabled={!editor.can(direction)}
              onClick={() => editor.step(direction)}
            />
          ))}
        <ExportMenu editor={editor} formats={FORMATS} />
        {canEdit && (
          <Button kind="primary" icon="rocket" onClick={() => editor.update({ dialog: "publish" })}>
            Publish
          </Button>
        )}
      </div>
    </header>
  );
}
