// The dialog that publishes a process or a decision: what it makes, replaces and breaks.
import { toast } from "interlock/toast.js";
import { useState } from "preact/hooks";
import { Coverage, ScenarioSummary } from "../simulation/scenarios.jsx";
import {
  Button,
  Checkbox,
  counted,
  Dialog,
  Field,
  listed,
  Notice,
  useAction,
  useLoaded,
} from "../widgets.jsx";
import { isError, ProblemReport } from "./problems.jsx";

export const namesOf = (callers) =>
  listed(callers.map(({ name, draft }) => `“${name}”${draft ? " (a draft)" : ""}`));

const failing = (scenarios = []) => scenarios.filter((scenario) => scenario.failure);

const versionsIn = (versions) => listed(versions.map(({ number, name }) => `version ${number} of “${name}”`));

/** Labels the first new version, with a name unless it is of the file's main process or decision. */
const versionLabel = ({ versions: [first] }, draft) =>
  first.id === draft.definitionId ? `version ${first.number}` : versionsIn([first]);

function Conflicts({ editor, conflicts, onClose }) {
  const compare = () => {
    onClose();
    editor.setMode("versions");
  };
  const actions = <Button kind="small" text="Compare" onClick={compare} />;
  return conflicts.map(({ id, name, number, author, note }) => (
    <Notice key={id} tone="danger" actions={id === editor.state.draft.definitionId && actions}>
      <strong>
        Conflict: {author ?? "someone"} published version {number} of “{name}”, and this draft was not made
        from it.
      </strong>{" "}
      {note && `Its note says “${note}”. `}
      Publishing takes back whatever that version has and yours lacks.
    </Notice>
  ));
}

/** Warns of an id that was published from this draft and is no longer in the file. */
function LeftBehind({ left: { id, number, callers, startsItself } }) {
  return (
    <Notice tone="warning">
      <strong>
        The id <code>{id}</code> is no longer in this draft, and its version {number} stays live.
      </strong>{" "}
      {callers.length
        ? `${namesOf(callers)} will go on calling that, without your changes, until you change the id there too.`
        : "No process calls it by that id, but programs may."}
      {startsItself && " Its start events go on starting instances."}
    </Notice>
  );
}

function Scenarios({ review }) {
  if (!review.scenarios?.length) return null;
  return (
    <section class="stack tight">
      <ScenarioSummary scenarios={review.scenarios} />
      {failing(review.scenarios).map(({ id, name, failure }) => (
        <Notice key={id} tone="danger">
          <strong>{name}.</strong> {failure}
        </Notice>
      ))}
      <Coverage {...review} />
    </section>
  );
}

function CallerScenarios({ scenarios }) {
  if (!scenarios.length) return null;
  const failed = scenarios.filter(({ failure, earlier }) => failure || earlier);
  const all = `${counted(scenarios.length, "scenario")} of its callers`;
  return (
    <section class="stack tight">
      <h3>{failed.length ? `${failed.length} of ${all} failed` : `${all} passed`}</h3>
      {failed.map(({ id, name, caller, url, failure, earlier }) => (
        <Notice key={id} tone={failure ? "danger" : "warning"}>
          <strong>
            <a href={url} target="_blank" rel="noopener">
              {caller}
            </a>
            : {name}.
          </strong>{" "}
          {failure ?? `It fails without your change too. ${earlier}`}
        </Notice>
      ))}
    </section>
  );
}

function Note({ note, setNote }) {
  return (
    <Field id="publish-note" label="Note">
      <textarea
        id="publish-note"
        rows="2"
        maxlength="2000"
        placeholder="What changed, and why"
        value={note}
        onInput={({ target }) => setNote(target.value)}
      />
    </Field>
  );
}

/** `Consequences` shows the part of the review that differs between processes and decisions. */
export function PublishDialog({ editor, onClose, Consequences }) {
  const [[round, setRound], [given, setGiven], [note, setNote]] = [useState(0), useState({}), useState("")];
  const { value: review, error: unreviewed } = useLoaded(() => editor.review(), [round]);
  const { draft, typed } = editor.state;
  const broken = [...failing(review?.scenarios), ...failing(review?.callerScenarios)];
  const [publish, { busy, error }] = useAction(async () => {
    try {
      await editor.publish({
        note,
        numbers: Object.fromEntries(review.versions.map(({ id, number }) => [id, number])),
        replace: Boolean(given.replace),
        despite_scenarios: given.despite ? broken.map(({ id }) => id) : [],
      });
    } catch (refusal) {
      // The review is out of date, so the user must see a new one and agree again.
      if (refusal.status === 409) {
        setGiven({});
        setRound(round + 1);
      }
      throw refusal;
    }
    toast(`Published ${versionLabel(review, draft)}.`);
    onClose();
  });
  const open = review && !review.overtaken && !review.unchanged;
  const possible = open && !review.problems.some(isError);
  const agreed = possible && (!review.conflicts.length || given.replace) && (!broken.length || given.despite);
  const action = open && review.versions ? `Publish ${versionLabel(review, draft)}` : "Publish";
  const footer = <Button kind="primary" type="submit" text={action} aria-busy={busy} disabled={!agreed} />;
  const reload = <Button kind="small" text="Reload" onClick={() => location.reload()} />;
  const consent = (name, label) => (
    <Checkbox label={label} checked={given[name]} onPick={(on) => setGiven({ ...given, [name]: on })} />
  );
  const failure = !review?.overtaken && (unreviewed ?? error);
  return (
    <Dialog title={`Publish “${draft.name}”`} size="publish" onSubmit={publish} {...{ onClose, footer }}>
      {failure && <Notice tone="danger">{failure.message}</Notice>}
      {!review && !unreviewed && <p class="faint">Checking…</p>}
      {review?.overtaken && (
        <Notice tone="danger" actions={reload}>
          <strong>Conflict:</strong> {review.overtaken}
        </Notice>
      )}
      {typed && (
        <Notice tone="warning">
          The YAML view holds text that has not been applied. The diagram is what gets published.
        </Notice>
      )}
      {review?.unchanged && !review.overtaken && (
        <>
          <Notice>Nothing has changed since version {review.live}.</Notice>
          {failing(review.scenarios).length > 0 && <Scenarios review={review} />}
        </>
      )}
      {possible && <Conflicts {...{ editor, onClose }} conflicts={review.conflicts} />}
      {possible && review.left.map((left) => <LeftBehind key={left.id} left={left} />)}
      {open && <ProblemReport {...{ editor, onClose }} problems={review.problems} />}
      {possible && (
        <>
          <Consequences review={review} />
          {review.versions.length > 1 && <p class="muted">This file makes {versionsIn(review.versions)}.</p>}
          <Scenarios review={review} />
          <CallerScenarios scenarios={review.callerScenarios} />
          {broken.length > 0 && consent("despite", "The change is meant: publish all the same")}
          {review.conflicts.length > 0 &&
            consent("replace", `Replace ${versionsIn(review.conflicts)} with mine`)}
          <Note {...{ note, setNote }} />
        </>
      )}
    </Dialog>
  );
}
