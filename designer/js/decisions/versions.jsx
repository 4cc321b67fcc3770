// The Versions mode: what was published, one version as it was, and how the draft differs from it.
import { request } from "interlock/http.js";
import { useEffect, useMemo, useState } from "preact/hooks";
import { ChangeList } from "../editor/changes.jsx";
import { DRAFT, inOrder, useComparison } from "../editor/comparison.js";
import { useVersions, VersionsPanel } from "../editor/versions.jsx";
import { Button, Field, Notice, Select, useLoaded } from "../widgets.jsx";
import { Marks, matched } from "./marks.jsx";
import { createModeler, idOf, show } from "./modeler.js";
import { Sheet } from "./sheet.jsx";

function linkedVersion({ linked: { decision, version, rules }, server }) {
  if (!version) return null;
  const url = `${server.urls.version}?${new URLSearchParams({ decision, version })}`;
  return { label: `Version ${version}`, url, decision, rules: rules?.match(/\d+/g) };
}

function Changes({ editor, shown, all }) {
  const [url, setUrl] = useState(DRAFT.url);
  const choices = [DRAFT, ...all.filter((it) => it.url !== shown.url)];
  const other = choices.find((it) => it.url === url) ?? DRAFT;
  const sides = inOrder(shown, other);
  const { value, error } = useComparison(editor, sides);
  const options = choices.map((it) => [it.url, it.label]);
  return (
    <section class="stack" aria-label="Changes">
      {choices.length > 1 && (
        <Field id="compared-with" label="Compare with">
          <Select id="compared-with" options={options} value={other.url} onPick={setUrl} />
        </Field>
      )}
      <h3>{sides.map(({ label }) => label).join(" → ")}</h3>
      {error && <Notice tone="danger">{error.message}</Notice>}
      {value && <ChangeList changes={value.changes} ifNone="Nothing differs that affects the result." />}
    </section>
  );
}

export function Versions({ editor }) {
  const { shown } = editor.state;
  const { loaded, error, published, all, first } = useVersions(editor);
  useEffect(() => {
    if (!loaded) return;
    editor.update({ shown: linkedVersion(editor) ?? first });
    editor.linked = {};
    return () => editor.update({ shown: null });
  }, [loaded, first?.url]);
  // A copy that is shown may be edited, merged or archived meanwhile.
  const latest = shown?.revision && (all.find(({ url }) => url === shown.url) ?? first);
  useEffect(() => {
    if (shown?.revision && shown.revision !== latest?.revision) editor.update({ shown: latest });
  }, [shown, latest?.revision]);

  const button = (version) => (
    <Button kind="quiet small" text="Show" onClick={() => editor.update({ shown: version })} />
  );
  return (
    <VersionsPanel
      {...{ editor, error, button }}
      isEmpty={loaded && !all.length && !shown}
      versions={published}
    >
      {shown && <Changes {...{ editor, shown, all }} />}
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
