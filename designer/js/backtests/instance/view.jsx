// One instance of a backtest, in a window of its own: what happened, beside what the draft would have done.
import { useLayoutEffect, useReducer, useRef, useState } from "preact/hooks";
import { Run, RunControls, StateBadge } from "../../simulation/panel.jsx";
import { Button, Dismiss, Notice, useLoaded, withCode } from "../../widgets.jsx";
import { Decisions, Facts } from "./facts.jsx";
import { Sides } from "./sides.js";

function Side({ diagram, label, about, sentence, children }) {
  const box = useRef();
  useLayoutEffect(() => diagram.attachTo(box.current), []);
  return (
    <section class="pane side" aria-label={label}>
      <header>
        <h3>{label}</h3>
        <p class="fill wrap">{sentence && withCode(sentence)}</p>
        <span class="muted">{about}</span>
        {children}
      </header>
      <div class="fill editor-canvas">
        <div class="diagram" ref={box} />
        <div class="canvas-tools">
          <Button kind="quiet small" icon="zoom-out" label="Zoom out" onClick={() => diagram.zoom(-1)} />
          <Button kind="quiet small" icon="zoom-in" label="Zoom in" onClick={() => diagram.zoom(1)} />
          <Button kind="quiet small" icon="maximize" label="Show everything" onClick={() => diagram.fit()} />
        </div>
      </div>
    </section>
  );
}

function SaveNotice({ data: { ofDecision, process } }) {
  return (
    <>
      <Notice tone="warning">
        <strong>This copies a real case into the draft:</strong> its values, its answers and the names of its
        people. Everyone who can open the draft can read them. They are downloaded with its scenarios, and
        stay after the instance is purged.
      </Notice>
      {ofDecision && (
        <p class="muted">
          It becomes a scenario of “{process}”, which is run before the decision is published. It fails there
          for as long as the live decision gives another result.
        </p>
      )}
    </>
  );
}

function Notices({ sides }) {
  const { data, simulation, state } = sides;
  const again = () => simulation.open({ steps: simulation.recorded });
  const notices = [
    state.saved && (
      <Notice key="saved" tone="success" actions={<Dismiss onClick={() => sides.update({ saved: null })} />}>
        Saved “{state.saved.name}” as a scenario of “{state.saved.draft}”.
      </Notice>
    ),
    data.caveat && (
      <Notice key="caveat" tone="warning">
        <strong>The simulation is not the run that the backtest found.</strong> {withCode(data.caveat)}
      </Notice>
    ),
    data.isRandom && !data.caveat && (
      <Notice key="random" tone="warning">
        The process draws random values. A simulation draws new ones, so it may go another way than the
        backtest did.
      </Notice>
    ),
    simulation.isAtEnd ? (
      data.stop && (
        <Notice key="stop">
          <strong>History ends here.</strong> {withCode(data.stop)} You can go on by hand.
        </Notice>
      )
    ) : (
      <Notice key="moved" actions={<Button kind="small" text="Reset" onClick={again} />}>
        {simulation.follows
          ? `At step ${simulation.snapshot.steps.length} of the ${simulation.recorded.length} from history.`
          : "This run has steps of your own."}
      </Notice>
    ),
  ].filter(Boolean);
  return notices.length > 0 && <div class="run-section">{notices}</div>;
}

function Body({ sides }) {
  const [, redraw] = useReducer((count) => count + 1, 0);
  const { past, draft, decisions } = sides.data;
  useLayoutEffect(() => {
    sides.onUpdate = redraw;
    sides.shown();
    return () => sides.destroy();
  }, []);
  useLayoutEffect(() => sides.markDifferences(), [sides.simulation.snapshot]);
  return (
    <>
      <div class="fill editor-body">
        <div class="pane fill editor-stage">
          <Side diagram={sides.past} label="What happened" about={past.about} sentence={past.sentence}>
            <StateBadge state={past.state} />
          </Side>
          <Side diagram={sides.draft} label="With the draft" about={draft.about} sentence={draft.sentence} />
        </div>
        <aside class="pane editor-panel" aria-label="The two runs">
          <div class="fill panel-scroll" aria-busy={sides.simulation.busy}>
            <Notices sides={sides} />
            <Decisions decisions={decisions} />
            <Run editor={sides} Details={Facts} alone={false} />
          </div>
        </aside>
      </div>
      <RunControls editor={sides} saveNotice={<SaveNotice data={sides.data} />} />
    </>
  );
}

/** Opens one at a time, and none that the user has already passed, since the server limits runs at once. */
function useInstance(editor, id) {
  const latest = useRef({ queue: Promise.resolve() }).current;
  return useLoaded(() => {
    const open = () => latest.id === id && Sides.open(editor, id);
    return Object.assign(latest, { id, queue: latest.queue.then(open, open) }).queue;
  }, [id]);
}

/** It fills the window like a page, so the browser's Back closes it rather than leave the draft. */
function showAsPage(dialog) {
  const close = () => dialog.close();
  dialog.showModal();
  history.pushState({ isInstance: true }, "");
  addEventListener("popstate", close);
  return () => {
    removeEventListener("popstate", close);
    if (history.state?.isInstance) history.back();
  };
}

function Window({ editor, first, siblings, onClose }) {
  const [dialog, [id, setId]] = [useRef(), useState(first)];
  useLayoutEffect(() => showAsPage(dialog.current), []);
  const { value, error } = useInstance(editor, id);
  const sides = value && value.data.id === id ? value : null;
  const index = siblings.indexOf(id);
  const neighbour = (offset, icon, label) => {
    const other = siblings[index + offset];
    return <Button kind="quiet" {...{ icon, label }} disabled={!other} onClick={() => setId(other)} />;
  };
  return (
    <dialog ref={dialog} class="sides" aria-label={`Instance ${id}`} onClose={onClose}>
      <header class="toolbar editor-title">
        <Button
          kind="quiet"
          icon="arrow-left"
          text="Back to the backtest"
          onClick={() => dialog.current.close()}
        />
        <h2 class="truncate">{sides?.data.title ?? id}</h2>
        {sides?.data.url && (
          <a href={sides.data.url} target="_blank" rel="noopener">
            Open in the monitor
          </a>
        )}
        {index >= 0 && siblings.length > 1 && (
          <nav class="line push" aria-label="Instances in the list">
            <span class="muted">
              {index + 1} of {siblings.length}
            </span>
            {neighbour(-1, "chevron-left", "Previous instance")}
            {neighbour(1, "chevron-right", "Next instance")}
          </nav>
        )}
      </header>
      {sides ? (
        <Body key={id} sides={sides} />
      ) : (
        <div class="fill empty">
          {error ? <Notice tone="danger">{error.message}</Notice> : <p class="faint">Replaying…</p>}
        </div>
      )}
    </dialog>
  );
}

/** The editor draws it after the open dialog, so that its forms are not inside that dialog's form. */
export function show(editor, id, siblings) {
  const onClose = () => editor.update({ aboveDialog: null });
  editor.update({ aboveDialog: <Window first={id} {...{ editor, siblings, onClose }} /> });
}
