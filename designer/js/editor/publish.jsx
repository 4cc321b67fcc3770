import { toast } from "interlock/toast.js";
import { useState } from "preact/hooks";
import { Button, counted, Dialog, Notice, useAction, useLoaded } from "../widgets.jsx";
import { ChangeList } from "./changes.jsx";
import { PUBLISH_SECTIONS } from "./extensions.js";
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

export function Publish({ editor, onClose }) {
  const [holds, setHolds] = useState({});
  const { value: review, error: unreviewed } = useLoaded(async () => {
    const xml = await editor.xml();
    return { xml, ...(await editor.server.call("review", { xml })) };
  }, []);
  const [publish, { busy, error }] = useAction(async (form) => {
    await editor.publish(form.get("note"));
    toast(`Published version ${editor.state.draft.version}.`);
    onClose();
  });
  const { draft, typed } = editor.state;
  const runnable = review && !review.problems.some(isError);
  const current = review?.latest && !review.foreign && !draft.edited && editor.state.saving === "saved";
  const footer = (
    <Button
      kind="primary"
      type="submit"
      aria-busy={busy}
      disabled={!runnable || current || Object.values(holds).some(Boolean)}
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
          {PUBLISH_SECTIONS.map((Section, index) => (
            <Section
              key={Section}
              editor={editor}
              xml={review.xml}
              hold={(held) => setHolds((all) => ({ ...all, [index]: held }))}
            />
          ))}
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
