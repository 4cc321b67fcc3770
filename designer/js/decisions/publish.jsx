import { toast } from "interlock/toast.js";
import { ChangeList } from "../editor/changes.jsx";
import { Findings, isError } from "../editor/problems.jsx";
import { Button, Dialog, Notice, useAction, useLoaded } from "../widgets.jsx";

function Consequences({ review: { changes, foreign } }) {
  return (
    <>
      {foreign.length > 0 && (
        <Notice tone="warning">
          This replaces what was published from somewhere else under the same id: {foreign.join(", ")}.
        </Notice>
      )}
      {changes && (
        <section>
          <h3>Changes</h3>
          {changes.length ? (
            <ChangeList changes={changes} />
          ) : (
            <p class="muted">Nothing that affects the result.</p>
          )}
        </section>
      )}
      <p class="muted">Processes use it from now on, in instances that are already running too.</p>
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
  );
}

export function Publish({ editor, onClose }) {
  const { value: review, error: unreviewed } = useLoaded(
    async () => editor.server.call("review", { xml: await editor.xml() }),
    [],
  );
  const [publish, { busy, error }] = useAction(async (form) => {
    await editor.publish(form.get("note"));
    toast(`Published version ${editor.state.draft.version}.`);
    onClose();
  });
  const { draft, saving } = editor.state;
  const current = review?.changes && !review.foreign.length && !draft.edited && saving === "saved";
  const possible = review && !current && !review.problems.some(isError);
  const footer = (
    <Button kind="primary" type="submit" aria-busy={busy} disabled={!possible}>
      Publish{possible && ` version ${review.number}`}
    </Button>
  );
  return (
    <Dialog title={`Publish “${draft.name}”`} size="publish" onSubmit={publish} {...{ onClose, footer }}>
      {!review && !unreviewed && <p class="faint">Checking…</p>}
      {current && <Notice>Nothing has changed since version {draft.version}.</Notice>}
      {review && !current && <Findings {...{ editor, onClose }} problems={review.problems} />}
      {possible && <Consequences review={review} />}
      {(error ?? unreviewed) && <Notice tone="danger">{(error ?? unreviewed).message}</Notice>}
    </Dialog>
  );
}
