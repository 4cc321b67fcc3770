import { useState } from "preact/hooks";
import { typedIn, Values } from "../values.jsx";
import { Button, Dialog, Icon, Notice, useAction, useLoaded } from "../widgets.jsx";

function Started({ instance, onClose }) {
  const footer = instance.url && (
    <a class="button button-primary" href={instance.url} autofocus>
      <Icon name="activity" /> Watch it in the monitor
    </a>
  );
  return (
    <Dialog title="Instance started" {...{ onClose, footer }}>
      <Notice tone="success">
        <code>{instance.id}</code> is {instance.state}.
      </Notice>
    </Dialog>
  );
}

export function Start({ editor, onClose }) {
  const [instance, setInstance] = useState();
  const { value: published, error: unloaded } = useLoaded(() => editor.server.call("start"), []);
  const [start, { busy, error }] = useAction(async (form) => {
    const version = [published.id, published.number];
    setInstance(await editor.server.call("start", { id: form.get("id"), variables: typedIn(form), version }));
  });
  if (instance) return <Started {...{ instance, onClose }} />;
  const footer = (
    <Button kind="primary" type="submit" disabled={!published} aria-busy={busy}>
      Start instance
    </Button>
  );
  const { draft } = editor.state;
  return (
    <Dialog
      title={published ? `Start version ${published.number} of “${published.name}”` : "Start an instance"}
      onSubmit={start}
      {...{ onClose, footer }}
    >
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
      <Values fields={published?.variables ?? []} more="variable" />
      <div class="field">
        <label for="instance-id">Instance id</label>
        <input id="instance-id" name="id" class="mono" placeholder="Made up for you" autocomplete="off" />
      </div>
      {(error ?? unloaded) && <Notice tone="danger">{(error ?? unloaded).message}</Notice>}
    </Dialog>
  );
}
