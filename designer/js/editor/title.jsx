import { Icon } from "../widgets.jsx";

const SAVING = {
  saved: ["check", "Saved"],
  saving: ["refresh-cw", "Saving…"],
  offline: ["wifi-off", "Not saved yet"],
  "signed-out": ["lock", "Not saved yet"],
  failed: ["triangle-alert", "Not saved yet"],
};

export function Title({ editor, library = "All processes" }) {
  const { draft, saving } = editor.state;
  const [icon, words] = editor.config.canEdit ? SAVING[saving] : ["eye", "View only"];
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
        <Icon name={icon} /> {words}
      </span>
    </div>
  );
}
