import { toast } from "interlock/toast.js";
import { useState } from "preact/hooks";
import { Coverage, Verdict } from "../simulation/scenarios.jsx";
import { Button, counted, Dialog, Notice, useAction, useLoaded } from "../widgets.jsx";
import { ChangeList } from "./changes.jsx";
import { Findings, isError } from "./problems.jsx";

function Consequences({ review: { latest, changes, staying, foreign } }) {
  if (!latest)
    return <p class="muted">This is the first version. Once it is published, instances can be started.</p>;
  return (
    <>
      {foreign && (
        <Notice tone="warning">
          Version {latest.number} of “{latest.name}” has the same id, and did not come from this draft. New
          instances will use yours in its place.
        </Notice>
      )}
      <section>
        <h3>Changes since version {latest.number}</h3>
        {changes.length ? (
          <ChangeList changes={changes} />
        ) : (
          <p class="muted">Nothing that affects how it runs.</p>
        )}
      </section>
      <p class="muted">
        {staying
          ? `${counted(staying, "unfinished instance")} will stay on older versions.`
          : "No unfinished instance is on an older version."}{" "}
        New instances use this one.
      </p>
    </>
  );
}

function Rerun({ review, despite, setDespite }) {
  const failing = review.scenarios.filter((scenario) => scenario.failure);
  if (!review.scenarios.length) return null;
  return (
    <section class="stack scenario-check">
      <Verdict scenarios={review.scenarios} />
      {failing.map(({ id, name, failure }) => (
        <Notice key={id} tone="danger">
          <strong>{name}.</strong> {failure}
        </Notice>
      ))}
      <Coverage {...review} />
      {failing.length > 0 && (
        <label class="check">
          <input type="checkbox" checked={despite} onChange={({ target }) => setDespite(target.checked)} />
          The change is meant: publish all the same
        </label>
      )}
    </section>
  );
}

export function Publish({ editor, onClose }) {
  const [despite, setDespite] = useState(false);
  const { value: review, error: unreviewed } = useLoaded(
    async () => editor.server.call("review", { xml: await editor.xml() }),
    [],
  );
  const [publish, { busy, error }] = useAction(async (form) => {
    await editor.publish(form.get("note"), { despite_scenarios: despite });
    toast(`Published version ${editor.state.draft.version}.`);
    onClose();
  });
  const { draft, typed } = editor.state;
  const runnable = review && !review.problems.some(isError);
  const current = review?.latest && !review.foreign && !draft.edited && editor.state.saving === "saved";
  const failing = review?.scenarios?.some((scenario) => scenario.failure);
  const footer = (
    <Button
      kind="primary"
      type="submit"
      aria-busy={busy}
      disabled={!runnable || current || (failing && !despite)}
    >
      Publish{review && !current && ` version ${(review.latest?.number ?? 0) + 1}`}
    </Button>
  );
  return (
    <Dialog title={`Publish “${draft.name}”`} size="publish" onSubmit={publish} {...{ onClose, footer }}>
      {!review && !unreviewed && <p class="faint">Checking…</p>}
      {typed && (
        <Notice tone="warning">
          The YAML view holds text that has not been applied. The diagram is what gets published.
        </Notice>
      )}
      {current && <Notice>Nothing has changed since version {review.latest.number}.</Notice>}
      {review && !current && <Findings {...{ editor, onClose }} problems={review.problems} />}
      {runnable && !current && (
        <>
          <Consequences review={review} />
          <Rerun {...{ review, despite, setDespite }} />
          <div class="field">
            <label for="publish-note">Note</label>
            <textarea
              id="publish-note"
              name="note"
              rows="2"
              maxlength="2000"
              placeholder="What changed, and why"
            />
          </div>
        </>
      )}
      {(error ?? unreviewed) && <Notice tone="danger">{(error ?? unreviewed).message}</Notice>}
    </Dialog>
  );
}
