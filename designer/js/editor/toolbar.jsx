// The toolbar of both editors.
import { Button, Icon } from "../widgets.jsx";
import { PublishButton, StatusBadge } from "./approval.jsx";
import { People } from "./people.jsx";

const HISTORY_BUTTONS = [
  { direction: "undo", label: "Undo", icon: "undo-2" },
  { direction: "redo", label: "Redo", icon: "redo-2" },
];

const SAVING = {
  saved: ["check", "Saved"],
  saving: ["refresh-cw", "Saving…"],
  offline: ["wifi-off", "Not saved yet"],
  "signed-out": ["lock", "Not saved yet"],
  clash: ["triangle-alert", "Not saved yet"],
  failed: ["triangle-alert", "Not saved yet"],
};

function Title({ editor, library }) {
  const { draft, saving } = editor.state;
  const [icon, text] = editor.config.canEdit ? SAVING[saving] : ["eye", "View only"];
  return (
    <div class="line editor-title">
      <Button kind="quiet" icon="arrow-left" label={library} href={editor.server.urls.library} />
      <h1 class="truncate">{draft.name}</h1>
      <StatusBadge draft={draft} />
      <span class="save-state nowrap faint small" role="status">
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
      <div class="line editor-actions">
        <People editor={editor} />
        {canEdit &&
          HISTORY_BUTTONS.map(({ direction, label, icon }) => (
            <Button
              key={direction}
              kind="quiet"
              icon={icon}
              label={label}
              disabled={!editor.can(direction)}
              onClick={() => editor.step(direction)}
            />
          ))}
        {children}
        {canEdit && <PublishButton editor={editor} />}
      </div>
    </header>
  );
}
