// The Versions mode: what was published, one version as it was, and how the draft differs from it.
import { request } from "interlock/http.js";
import { useEffect, useMemo } from "preact/hooks";
import { ChangeList } from "../editor/changes.jsx";
import { useVersions, VersionsPanel } from "../editor/versions.jsx";
import { Button, Notice, useLoaded } from "../widgets.jsx";
import { Marks, matched } from "./marks.jsx";
import { createModeler, idOf, show } from "./modeler.js";
import { Sheet } from "./sheet.jsx";

function linkedVersion({ linked: { decision, version, rules }, server }) {
  if (!version) return null;
  const url = `${server.urls.version}?${new URLSearchParams({ decision, version })}`;
  return { label: `Version ${version}`, url, decision, rules: rules?.match(/\d+/g) };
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
      {value && <ChangeList changes={value.changes} ifNone="Nothing differs that affects the result." />}
    </section>
  );
}

export function Versions({ editor }) {
  const { shown } = editor.state;
  const { loaded, error, all } = useVersions(editor);
  useEffect(() => {
    if (!loaded) return;
    editor.update({ shown: linkedVersion(editor) ?? all[0] });
    editor.linked = {};
    return () => editor.update({ shown: null });
  }, [loaded]);

  const button = (version) => (
    <Button kind="quiet small" text="Show" onClick={() => editor.update({ shown: version })} />
  );
  return (
    <VersionsPanel {...{ editor, error, button }} isEmpty={loaded && !all.length && !shown} versions={all}>
      {shown && <Changes {...{ editor, shown }} />}
    </VersionsPanel>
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
  const caption = rules ? `${label}, with the rules that matched` : label;
  return (
    <>
      <Sheet modeler={viewer} name="shown-table" caption={caption} />
      {loaded && rules && <Marks modeler={viewer} within=".shown-table" marks={[matched(decision, rules)]} />}
    </>
  );
}

export function ShownVersion({ editor }) {
  const { shown } = editor.state;
  return shown ? <Shown key={shown} editor={editor} version={shown} /> : null;
}
