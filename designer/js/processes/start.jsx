import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button, Dialog, Notice, useAction, useLoaded } from "../widgets.jsx";

function Started({ instance, onClose }) {
  const footer = instance.url && (
    <Button kind="primary" icon="activity" text="Watch it in the monitor" href={instance.url} autofocus />
  );
  return (
    <Dialog title="Instance started" {...{ onClose, footer }}>
      <Notice tone="success">
        <code>{instance.id}</code> is {instance.state}.
      </Notice>
    </Dialog>
  );
}

/** The server makes the start form, so that it is the same as in the inbox. */
function Fields({ html }) {
  const fields = useRef();
  useLayoutEffect(() => {
    fields.current.innerHTML = html;
    const find = (selector) => fields.current.querySelector(selector);
    (find("[aria-invalid=true]") ?? find("input:not([type=hidden]), select, textarea"))?.focus();
  }, [html]);
  return <div ref={fields} class="answers stack" />;
}

export function Start({ editor, onClose }) {
  const [answer, setAnswer] = useState();
  const { value: loaded, error: unloaded } = useLoaded(() => editor.server.call("start"), []);
  const [start, { busy, error }] = useAction(async (form) => {
    setAnswer(await editor.server.call("start", { values: Object.fromEntries(form) }));
  });
  if (answer && !answer.fields) return <Started instance={answer} onClose={onClose} />;
  const published = answer ?? loaded;
  const footer = (
    <Button kind="primary" type="submit" text="Start instance" disabled={!published} aria-busy={busy} />
  );
  const { draft } = editor.state;
  const title = published ? `Start version ${published.number} of “${published.name}”` : "Start an instance";
  return (
    <Dialog onSubmit={start} {...{ title, onClose, footer }}>
      {published && !published.own && (
        <Notice tone="warning">
          <strong>This does not start the diagram that you see.</strong> It starts what{" "}
          {published.author ?? "someone"} published under the same id, <code>{published.id}</code>. To start
          this diagram, publish it first.
        </Notice>
      )}
      <p class="muted">
        This is a real instance: its handlers run.
        {published?.own && draft.edited && " Your unpublished changes are not part of it."}
      </p>
      {published && <Fields html={published.fields} />}
      {(error ?? unloaded) && <Notice tone="danger">{(error ?? unloaded).message}</Notice>}
    </Dialog>
  );
}
