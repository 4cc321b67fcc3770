// The Versions mode: what was published, one version as it was, and how the draft differs from it.
import { confirmAction } from "interlock/dialog.js";
import { request } from "interlock/http.js";
import { toast } from "interlock/toast.js";
import { useEffect, useMemo } from "preact/hooks";
import { ChangeList } from "../editor/changes.jsx";
import { Button, Icon, Notice, useAction, useLoaded } from "../widgets.jsx";
import { Marks, matched } from "./marks.jsx";
import { createModeler, idOf, show } from "./modeler.js";
import { Sheet } from "./sheet.jsx";

function linkedVersion({ linked: { decision, version, rules }, server }) {
  if (!version) return null;
  const url = `${server.urls.version}?${new URLSearchParams({ decision, version })}`;
  return { label: `Version ${version}`, url, decision, rules: rules?.match(/\d+/g) };
}

function Version({ editor, version }) {
  const [restore, { error }] = useAction(async () => {
    const message = "The draft becomes a copy of it. Nothing is published, and Undo brings your draft back.";
    const title = `Restore version ${version.number}?`;
    if (!(await confirmAction({ title, message, action: "Restore" }))) return;
    const xml = await request(version.url);
    editor.setMode("design");
    await editor.replace(xml);
    toast(`The draft is now a copy of version ${version.number}.`);
  });
  return (
    <li aria-label={version.label} aria-current={version.url === editor.state.shown?.url}>
      <div class="row">
        <strong>{version.label}</strong>
        <span class="push" />
        <Button kind="quiet small" onClick={() => editor.update({ shown: version })}>
          Show
        </Button>
        {editor.config.canEdit && version.number && (
          <Button kind="small" onClick={restore}>
            Restore
          </Button>
        )}
      </div>
      {version.created && (
        <p class="faint small">
          {version.author && `${version.author}, `}
          <time datetime={version.created} data-time="ago" />
        </p>
      )}
      {version.note && <p class="version-note">{version.note}</p>}
      {error && <Notice tone="danger">{error.message}</Notice>}
    </li>
  );
}

function Changes({ editor, shown }) {
  const { value, error } = useLoaded(
    async () => editor.server.call("diff", { before: await request(shown.url), after: await editor.xml() }),
    [shown.url],
  );
  return (
    <section class="stack" aria-label="Changes">
      <h3>{shown.label} → your draft</h3>
      {error && <Notice tone="danger">{error.message}</Notice>}
      {value?.changes.length === 0 && <p class="muted">Nothing differs that affects the result.</p>}
      {value && <ChangeList changes={value.changes} />}
    </section>
  );
}

export function Versions({ editor }) {
  const { conflict, draft, shown } = editor.state;
  const { value, error } = useLoaded(() => editor.server.call("versions"), [draft.version]);
  const versions = [
    ...(conflict ? [{ label: `Draft of ${conflict.by}`, url: conflict.file }] : []),
    ...(value?.versions.map((version) => ({ ...version, label: `Version ${version.number}` })) ?? []),
  ];
  useEffect(() => {
    if (!value) return;
    editor.update({ shown: linkedVersion(editor) ?? versions[0] });
    editor.linked = {};
    return () => editor.update({ shown: null });
  }, [value]);

  if (error) return <Notice tone="danger">{error.message}</Notice>;
  if (value && !versions.length && !shown) {
    return (
      <div class="empty">
        <Icon name="history" />
        <h2>Not published yet</h2>
        <p>Each time you publish, the version is kept here, to compare and to restore.</p>
      </div>
    );
  }
  return (
    <div class="panel-scroll versions">
      {shown && <Changes {...{ editor, shown }} />}
      <ol class="version-list">
        {versions.map((version) => (
          <Version key={version.url} {...{ editor, version }} />
        ))}
      </ol>
    </div>
  );
}

function Shown({ editor, version: { url, label, decision, rules } }) {
  const viewer = useMemo(() => createModeler(false), []);
  useEffect(() => () => viewer.destroy(), []);
  const { value: loaded } = useLoaded(async () => {
    await viewer.importXML(await request(url), { open: false });
    await show(viewer, decision ?? (editor.decision && idOf(editor.decision)));
    return true;
  }, []);
  return (
    <>
      <Sheet
        modeler={viewer}
        name="shown-table"
        caption={rules ? `${label}, with the rules that matched` : label}
      />
      {loaded && rules && <Marks modeler={viewer} within=".shown-table" marks={[matched(decision, rules)]} />}
    </>
  );
}

export function ShownVersion({ editor }) {
  const { shown } = editor.state;
  return shown ? <Shown key={shown} editor={editor} version={shown} /> : null;
}
