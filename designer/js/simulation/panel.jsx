// The Simulate mode: the run in the side panel, and its controls under the canvas.
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { isError, ProblemList } from "../editor/problems.jsx";
import { Button, counted, Icon, Notice, Select, withCode } from "../widgets.jsx";
import { Move } from "./moves.jsx";
import { SaveScenario, Scenarios } from "./scenarios.jsx";

const STATE_ICONS = {
  running: "circle-play",
  suspended: "circle-pause",
  completed: "circle-check",
  terminated: "circle-stop",
  failed: "circle-x",
};
const CLOCK = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const STANDINGS = {
  on_track: ["neutral", "On track"],
  at_risk: ["warning", "At risk"],
  late: ["danger", "Late"],
  on_time: ["success", "On time"],
  unknown: ["warning", "Target unknown"],
};

function Standing({ standing, at }) {
  const [tone, text] = STANDINGS[standing];
  return (
    <span class={`badge tone-${tone}`} title={at && `Target: ${CLOCK.format(new Date(at))}`}>
      <Icon name="clock" /> {text}
    </span>
  );
}

export function Section({ title, children }) {
  return (
    <section class="run-section" aria-label={title}>
      <h3>{title}</h3>
      {children}
    </section>
  );
}

/** A line that `differs` stands out. */
export function Log({ editor, lines }) {
  return (
    <ol class="plain-list run-log muted small wrap">
      {lines.map((line, index) => (
        <li
          key={line}
          class={`tone-${line.tone} ${line.step !== lines[index - 1]?.step ? "step-end" : ""}`}
          data-differs={line.differs || undefined}
        >
          <button type="button" disabled={!line.element} onClick={() => editor.goTo(line.element)}>
            <strong>{line.title}</strong> {withCode(line.text)}
          </button>
        </li>
      ))}
    </ol>
  );
}

function Unrunnable({ editor, message }) {
  const errors = editor.state.problems?.filter(isError) ?? [];
  if (!errors.length) return <Notice tone="danger">{message}</Notice>;
  return (
    <>
      <Notice tone="danger">Fix {counted(errors.length, "error")} to try this process.</Notice>
      <ProblemList editor={editor} problems={errors} />
    </>
  );
}

export function StateBadge({ state }) {
  return (
    <span class={`badge run-state state-${state}`}>
      <Icon name={STATE_ICONS[state] ?? "circle-dashed"} /> {state}
    </span>
  );
}

function Facts({ editor, tools }) {
  const { variables, story } = editor.simulation.snapshot;
  return (
    <>
      {variables.length > 0 && (
        <Section title="Variables">
          <dl class="run-variables">
            {variables.map(({ name, text, changed }) => (
              <div key={name} {...(changed && { class: "changed", title: "Changed in the last step" })}>
                <dt class="muted">{name}</dt>
                <dd>{text}</dd>
              </div>
            ))}
          </dl>
        </Section>
      )}
      {tools}
      {story.length > 0 && (
        <Section title="What happened, latest first">
          <Log editor={editor} lines={story} />
        </Section>
      )}
    </>
  );
}

/** `Details` shows the variables, the `tools` and the log. A run that is not `alone` is introduced by its page. */
export function Run({ editor, Details = Facts, alone = true }) {
  const { simulation } = editor;
  const { snapshot, error } = simulation;
  useLayoutEffect(() => {
    const marks = editor.get("runMarks");
    if (snapshot) marks.showRun(snapshot);
    return () => marks.clear();
  }, [snapshot, editor.diagram()]);
  if (!snapshot)
    return <div class="run-section">{error && <Unrunnable editor={editor} message={error.message} />}</div>;
  const cards = (...kinds) =>
    snapshot.moves
      .filter((move) => kinds.includes(move.kind))
      .map((move) => <Move key={move.key} {...{ editor, move }} />);
  const [repairs, waiting] = [
    cards("repair"),
    cards("start", "call", "task", "choice", "message", "aside", "timer"),
  ];
  return (
    <>
      {snapshot.stopped && (
        <div class="run-section">
          <Notice tone="warning">The diagram has changed. {snapshot.stopped}</Notice>
        </div>
      )}
      {alone && !snapshot.state && (
        <div class="run-section">
          <p class="muted">Try the process on the real engine. No handler is called, and nothing is kept.</p>
          {editor.config.canEdit && editor.state.draft?.status?.tone === "warning" && (
            <div class="row">
              <Button
                kind="small"
                icon="history"
                text="Backtest on past instances…"
                title="Opens the Publish dialog. Nothing is published until you confirm"
                onClick={() => editor.update({ dialog: "publish" })}
              />
            </div>
          )}
          {snapshot.processes.length > 1 && (
            <Select
              class="input"
              aria-label="Process to try"
              value={snapshot.process}
              options={snapshot.processes}
              onPick={(process) => simulation.open({ process, steps: [] })}
            />
          )}
        </div>
      )}
      {alone && snapshot.title && (
        <Section title="Title">
          <p class="wrap">{snapshot.title}</p>
        </Section>
      )}
      {repairs.length > 0 && <Section title="Held up">{repairs}</Section>}
      {waiting.length > 0 && <Section title={snapshot.state ? "Waiting" : "Begin"}>{waiting}</Section>}
      <Details editor={editor} tools={cards("tool")} />
    </>
  );
}

export function SimulationPanel({ editor }) {
  const { ready, simulating = "run" } = editor.state;
  useEffect(() => {
    if (ready) editor.simulation.load();
    return () => editor.simulation.pause();
  }, [ready]);
  if (!ready) return null;
  const tab = (id, label) => (
    <button
      type="button"
      aria-current={id === simulating || undefined}
      onClick={() => editor.update({ simulating: id })}
    >
      {label}
    </button>
  );
  return (
    <>
      {!editor.config.instance && (
        <nav class="tabs tabs-padded" aria-label="Simulation">
          {tab("run", "This run")}
          {tab("scenarios", "Scenarios")}
        </nav>
      )}
      <div class="fill panel-scroll" aria-busy={editor.simulation.busy}>
        {simulating === "run" ? <Run editor={editor} /> : <Scenarios editor={editor} />}
      </div>
    </>
  );
}

/** `saveNotice` is for the dialog that saves the run. */
export function RunControls({ editor, saveNotice }) {
  const [saving, setSaving] = useState(false);
  const { simulation } = editor;
  const { snapshot, canStep, playing } = simulation;
  if (editor.state.simulating === "scenarios") return null;
  const taken = (snapshot ?? simulation.run).steps.length;
  const rewindTo = (count) => ({ disabled: !taken, onClick: () => simulation.rewind(count) });
  return (
    <section class="run-controls row" aria-label="Controls of the run">
      <Button kind="quiet" icon="rotate-ccw" label="Start again" {...rewindTo(0)} />
      <Button icon="undo-2" text="Back" {...rewindTo(taken - 1)} />
      <Button
        icon="skip-forward"
        text="Step"
        disabled={!canStep || playing}
        title="Do the next thing"
        onClick={() => simulation.step()}
      />
      <Button
        icon={playing ? "pause" : "play"}
        text={playing ? "Pause" : "Play"}
        disabled={!canStep && !playing}
        title="Go on until an answer is needed"
        onClick={() => (playing ? simulation.pause() : simulation.play())}
      />
      <span class="row" role="status">
        {snapshot?.state && <StateBadge state={snapshot.state} />}
        {taken > 0 && <span class="faint">Step {taken}</span>}
      </span>
      <span class="muted push">
        {snapshot && CLOCK.format(new Date(snapshot.now))}
        {snapshot?.elapsed && <span class="faint"> (+{snapshot.elapsed})</span>}
      </span>
      {snapshot?.target && <Standing {...snapshot.target} />}
      {editor.config.canEdit && (
        <Button
          icon="save"
          text="Save as scenario"
          disabled={!snapshot?.state}
          onClick={() => setSaving(true)}
        />
      )}
      {saving && (
        <SaveScenario editor={editor} onClose={() => setSaving(false)}>
          {saveNotice}
        </SaveScenario>
      )}
    </section>
  );
}
