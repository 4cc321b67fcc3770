// The Versions mode: what was published, and any two states of the process side by side.
import Viewer from "bpmn-js/lib/NavigatedViewer";
import { el } from "interlock/dom.js";
import { request } from "interlock/http.js";
import { withLayout } from "interlock/layout.js";
import { toast } from "interlock/toast.js";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { drawingOptions, fit } from "../canvas/drawing.js";
import { CHANGES, ChangeList } from "../editor/changes.jsx";
import { useVersions, VersionsPanel } from "../editor/versions.jsx";
import { Button, counted, Field, Notice, Select } from "../widgets.jsx";

const DRAFT = { label: "Draft", url: "draft" };
const xmlAt = async (editor, url) => (url === DRAFT.url ? editor.xml() : withLayout(await request(url)));

async function compare(editor, sides) {
  editor.update({ comparison: { sides } });
  let outcome;
  try {
    const [before, after] = await Promise.all(sides.map(({ url }) => xmlAt(editor, url)));
    outcome = { before, after, ...(await editor.server.call("diff", { before, after })) };
  } catch (error) {
    outcome = { error };
  }
  if (editor.state.comparison?.sides === sides) editor.update({ comparison: { sides, ...outcome } });
}

export function Versions({ editor }) {
  const { comparison, draft } = editor.state;
  const { loaded, error, published, all } = useVersions(editor);
  useEffect(() => {
    const unchanged = !draft.edited && !draft.behind && published.length > 1;
    if (all.length) compare(editor, unchanged ? [published[1], published[0]] : [all[0], DRAFT]);
    return () => editor.update({ comparison: null });
  }, [loaded]);

  const button = (version) => (
    <Button
      kind="quiet small"
      icon="git-compare"
      label="Compare with the draft"
      onClick={() => compare(editor, [version, DRAFT])}
    />
  );
  const choices = [DRAFT, ...all];
  const options = choices.map(({ url, label }) => [url, label]);
  const side = (label, index) => {
    const id = `side-${index}`;
    const choiceAt = (url) => choices.find((choice) => choice.url === url);
    const onPick = (url) => compare(editor, comparison.sides.with(index, choiceAt(url)));
    return (
      <Field {...{ id, label }}>
        <Select {...{ id, options, onPick }} value={comparison?.sides[index].url} />
      </Field>
    );
  };
  const changes = comparison?.changes;
  return (
    <VersionsPanel {...{ editor, error, button }} isEmpty={loaded && !all.length} versions={published}>
      <section class="stack" aria-label="Changes">
        <div class="pair">
          {side("From", 0)}
          {side("To", 1)}
        </div>
        {comparison?.error && <Notice tone="danger">{comparison.error.message}</Notice>}
        {changes && (
          <h3>{changes.length ? counted(changes.length, "change") : "No change in how it runs"}</h3>
        )}
        {changes && (
          <ChangeList changes={changes} onPick={({ element }) => editor.emit("compared", element)} />
        )}
      </section>
    </VersionsPanel>
  );
}

function Side({ editor, label, xml, changes }) {
  const box = useRef();
  useLayoutEffect(() => {
    const viewer = new Viewer({ container: box.current, ...drawingOptions() });
    const find = (id) => viewer.get("elementRegistry").get(id);
    const mark = () => {
      fit(viewer.get("canvas"));
      for (const { element, kind } of changes.filter((change) => find(change.element)?.parent)) {
        viewer.get("canvas").addMarker(element, `diff-${kind}`);
        if (find(element).waypoints) continue;
        const { tone, sign } = CHANGES[kind];
        const html = el("div", { class: `diff-mark tone-${tone}`, title: kind }, sign);
        viewer.get("overlays").add(element, { position: { top: -10, left: -10 }, html });
      }
    };
    viewer.importXML(xml).then(mark, (error) => toast(error.message, "danger"));
    const stop = editor.on("compared", (id) => {
      viewer.get("selection").select(find(id) ?? []);
      if (find(id)?.parent) viewer.get("canvas").scrollToElement(id);
    });
    return () => {
      stop();
      viewer.destroy();
    };
  }, [xml]);
  return (
    <figure aria-label={label}>
      <figcaption class="badge">{label}</figcaption>
      <div class="diagram" ref={box} />
    </figure>
  );
}

export function Comparison({ editor }) {
  const { comparison } = editor.state;
  if (!comparison) return null;
  const { sides, before, after, changes } = comparison;
  const without = (kind) => changes.filter((change) => change.kind !== kind);
  return (
    <div class="comparison">
      {changes && <Side editor={editor} label={sides[0].label} xml={before} changes={without("added")} />}
      {changes && <Side editor={editor} label={sides[1].label} xml={after} changes={without("removed")} />}
    </div>
  );
}
