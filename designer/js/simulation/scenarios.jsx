// Saved runs: whether they still hold, and what they cover.
import { confirmAction } from "interlock/dialog.js";
import { useLayoutEffect, useState } from "preact/hooks";
import { Button, counted, Dialog, Field, Icon, Notice, useAction, useLoaded } from "../widgets.jsx";

export function SaveScenario({ editor, onClose, children }) {
  const { simulation } = editor;
  const [save, { busy, error }] = useAction(async (form) => {
    await simulation.save(form.get("name"));
    onClose();
  });
  const footer = <Button kind="primary" type="submit" text="Save" aria-busy={busy} />;
  return (
    <Dialog title="Save as a scenario" onSubmit={save} {...{ onClose, footer }}>
      <p class="muted">It keeps your steps, and passes as long as they give this result.</p>
      {children}
      <Field id="scenario-name" label="Name" help="It replaces any scenario of the same name.">
        <input
          id="scenario-name"
          name="name"
          maxlength="200"
          placeholder="A large order is approved"
          autocomplete="off"
          defaultValue={simulation.run.steps.length ? simulation.opened : ""}
          required
        />
      </Field>
      {error && <Notice tone="danger">{error.message}</Notice>}
    </Dialog>
  );
}

export function ScenarioSummary({ scenarios }) {
  const failing = scenarios.filter((scenario) => scenario.failure).length;
  const all = counted(scenarios.length, "scenario");
  return <h3>{failing ? `${failing} of ${all} failed` : `${all} passed`}</h3>;
}

export function Coverage({ covered, uncovered }) {
  const total = covered.length + uncovered.length;
  return (
    <p class="line coverage muted">
      <progress value={covered.length} max={total} aria-label="Coverage" />
      {covered.length} of {total} {total === 1 ? "element" : "elements"} covered
    </p>
  );
}

function Scenario({ editor, scenario: { id, name, author, failure, run }, onDeleted }) {
  const open = () => {
    editor.simulation.opened = name;
    editor.simulation.open(run);
    editor.update({ simulating: "run" });
  };
  const [remove, { error }] = useAction(async () => {
    if (!(await confirmAction({ title: `Delete “${name}”?`, action: "Delete", destructive: true }))) return;
    await editor.server.call("delete_scenario", { id });
    onDeleted();
  });
  return (
    <li aria-label={name}>
      <div class="line">
        <span class={`badge tone-${failure ? "danger" : "success"}`}>
          <Icon name={failure ? "circle-x" : "circle-check"} /> {failure ? "Failed" : "Passed"}
        </span>
        <strong class="fill wrap">{name}</strong>
        <Button kind="small" text="Open" onClick={open} />
        {editor.config.canEdit && (
          <Button kind="quiet small" icon="trash-2" label={`Delete ${name}`} onClick={remove} />
        )}
      </div>
      <p class="faint small">
        {counted(run.steps.length, "step")}, by {author}
      </p>
      {failure && <p class="version-note multiline">{failure}</p>}
      {error && <Notice tone="danger">{error.message}</Notice>}
    </li>
  );
}

export function Scenarios({ editor }) {
  const [deletions, setDeletions] = useState(0);
  const runAll = async () => editor.server.call("scenarios", { xml: await editor.xml() });
  const { value, error } = useLoaded(runAll, [deletions]);
  const onDeleted = () => setDeletions(deletions + 1);
  useLayoutEffect(() => {
    editor.simulation.pause();
    const marks = editor.get("runMarks");
    if (value?.scenarios.length) marks.showCoverage(value);
    return () => marks.clear();
  }, [value, editor.diagram()]);
  if (!value)
    return (
      <div class="run-section">
        {error ? <Notice tone="danger">{error.message}</Notice> : <p class="faint">Running…</p>}
      </div>
    );
  if (!value.scenarios.length) {
    return (
      <div class="empty">
        <Icon name="shield-check" />
        <h2>No scenarios yet</h2>
        <p>
          Save a run as a scenario. It runs again before you publish, and tells you what a change has broken.
        </p>
      </div>
    );
  }
  return (
    <>
      <section class="run-section">
        <ScenarioSummary scenarios={value.scenarios} />
        <Coverage {...value} />
        {value.uncovered.length > 0 && <p class="hint">No scenario reaches what is dashed on the diagram.</p>}
      </section>
      <ul class="plain-list version-list">
        {value.scenarios.map((scenario) => (
          <Scenario key={scenario.id} {...{ editor, scenario, onDeleted }} />
        ))}
      </ul>
      <section class="run-section">
        <Button icon="download" text="Download as test files" href={editor.server.urls.scenario_files} />
        <p class="hint">
          For developers, who run them with <code>interlock test</code>.
        </p>
      </section>
    </>
  );
}
