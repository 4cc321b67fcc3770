// The panel of published versions and of copies. Each editor adds its own way to compare them.
import { confirmAction } from "interlock/dialog.js";
import { toast } from "interlock/toast.js";
import { useEffect } from "preact/hooks";
import { Button, Icon, Notice, useAction, useLoaded } from "../widgets.jsx";
import { Approvers } from "./approval.jsx";
import { CopyList, copiesOf } from "./copies.jsx";

/** Loads the `published` versions. `all` is what the draft can be compared with, and `first` is shown first. */
export function useVersions(editor) {
  const { draft, comparedCopy } = editor.state;
  const { value: loaded, error } = useLoaded(() => editor.server.call("versions"), [draft.version]);
  const published = loaded?.versions.map((it) => ({ ...it, label: `Version ${it.number}` })) ?? [];
  const all = loaded ? [...published, ...copiesOf(editor)] : [];
  useEffect(() => () => editor.update({ comparedCopy: null }), []);
  return { loaded, error, published, all, first: all.find(({ url }) => url === comparedCopy) ?? all[0] };
}

function Version({ editor, version, children }) {
  const [restore, { error }] = useAction(async () => {
    const title = `Restore version ${version.number}?`;
    const message = "The draft becomes a copy of it. Nothing is published, and Undo brings your draft back.";
    if (!(await confirmAction({ title, message, action: "Restore" }))) return;
    await editor.restore(
      await editor.server.call("version_content", { id: version.id, number: version.number }),
    );
    toast(`The draft is now a copy of version ${version.number}.`);
  });
  return (
    <li aria-label={version.label} aria-current={version.url === editor.state.shown?.url}>
      <div class="row">
        <strong>{version.label}</strong>
        {version.running > 0 && <span class="badge tone-info">{version.running} unfinished</span>}
        <span class="push" />
        {children}
        {editor.config.canEdit && version.number && <Button kind="small" text="Restore" onClick={restore} />}
      </div>
      {version.created && (
        <p class="faint small">
          {version.author && `${version.author}, `}
          <time datetime={version.created} data-time="ago" />
          {", "}
          <Approvers names={version.approvedBy} />
        </p>
      )}
      {version.note && <p class="version-note multiline">{version.note}</p>}
      {error && <Notice tone="danger">{error.message}</Notice>}
    </li>
  );
}

/** `children` stand above the list, and `button(version)` makes the button that compares a version. */
export function VersionsPanel({ editor, error, isEmpty, versions, button, children }) {
  if (error) return <Notice tone="danger">{error.message}</Notice>;
  if (isEmpty) {
    return (
      <div class="empty">
        <Icon name="history" />
        <h2>Not published yet</h2>
        <p>Each time you publish, the version is kept here, to compare and to restore.</p>
      </div>
    );
  }
  return (
    <div class="fill panel-scroll versions">
      {children}
      <CopyList {...{ editor, button }} />
      <ol class="plain-list version-list">
        {versions.map((version) => (
          <Version key={version.url} {...{ editor, version }}>
            {button(version)}
          </Version>
        ))}
      </ol>
    </div>
  );
}
