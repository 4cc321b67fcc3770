import { attach, focusFault, sentFrom, show } from "interlock/answers.js";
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
function Fields({ html, ask, container }) {
  useLayoutEffect(() => attach(container.current, ask), []);
  useLayoutEffect(() => {
    const fields = container.current;
    show(fields, html);
    if (!focusFault(fields)) fields.querySelector("input:not([type=hidden]), select, textarea")?.focus();
  }, [html]);
  return <div ref={container} class="answers" />;
}

export function Start({ editor, onClose }) {
  const [[answer, setAnswer], container] = [useState(), useRef()];
  const { value: loaded, error: unloaded } = useLoaded(() => editor.server.call("start"), []);
  const ask = async (values) =>
    (await editor.server.call("start", { values, following: true }, { once: false })).fields;
  const [start, { busy, error }] = useAction(async () => {
    setAnswer(await editor.server.call("start", { values: sentFrom(container.current) }));
  });
  if (answer && !answer.fields) return <Started instance={answer} onClose={onClose} />;
  const published = answer ?? loaded;
  const footer = !published?.outcomes && (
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
      {published && <Fields html={published.fields} {...{ ask, container }} />}
      {(error ?? unloaded) && <Notice tone="danger">{(error ?? unloaded).message}</Notice>}
    </Dialog>
  );
}
