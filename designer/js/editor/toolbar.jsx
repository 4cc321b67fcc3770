// The toolbar of both editors.
import { Button, Icon } from "../widgets.jsx";

const SAVING = {
  saved: ["check", "Saved"],
  saving: ["refresh-cw", "Saving…"],
  offline: ["wifi-off", "Not saved yet"],
  "signed-out": ["lock", "Not saved yet"],
  failed: ["triangle-alert", "Not saved yet"],
};

function Title({ editor, library }) {
  const { draft, saving } = editor.state;
  const [icon, text] = editor.config.canEdit ? SAVING[saving] : ["eye", "View only"];
  return (
    <div class="editor-title">
      <a
        class="button button-quiet button-icon"
        href={editor.server.urls.library}
        aria-label={library}
        title={library}
      >
        <Icon name="arrow-left" />
      </a>
      <h1 class="truncate">{draft.name}</h1>
      <span class={`badge tone-${draft.status.tone}`}>{draft.status.words}</span>
      <span class="save-state faint small" role="status">
        <Icon name={icon} /> {text}
      </span>
    </div>
  );
}

/** `library` names the link back, `modes` are {id, label, icon}, and `children` stand before Publish. */
export function DraftToolbar({ editor, library, modes, children }) {
  const { canEdit } = editor.config;
  return (
    <header class="toolbar editor-toolbar">
      <Title {...{ editor, library }} />
      <nav class="segmented" aria-label="Mode">
        {modes.map(({ id, label, icon }) => (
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
          Object.entries({ undo: "Undo", redo: "Redo" }).map(([direction, label]) => (
            <Button
              key={direction}
              kind="quiet"
              icon={`${direction}-2`}
              label={label}
              disabled={!editor.can(direction)}
              onClick={() => editor.step(direction)}
            />
          ))}
        {children}
        {canEdit && (
          <Button kind="primary" icon="rocket" onClick={() => editor.update({ dialog: "publish" })}>
            Publish
          </Button>
        )}
      </div>
    </header>
  );
}
