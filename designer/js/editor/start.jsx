import { useState } from "preact/hooks";
import { Button, Dialog, Icon, Notice, useAction, useLoaded } from "../widgets.jsx";

const EXAMPLES = { list: '["a", "b"]', object: '{"name": "Ada"}' };

function Control({ type, ...attributes }) {
  if (type === "boolean") {
    return (
      <select {...attributes}>
        <option value="">{attributes.placeholder ? `Default (${attributes.placeholder})` : "Not set"}</option>
        <option value="true">Yes</option>
        <option value="false">No</option>
      </select>
    );
  }
  if (type in EXAMPLES) return <textarea class="mono" rows="2" {...attributes} />;
  return (
    <input
      type={["number", "date"].includes(type) ? type : "text"}
      step="any"
      autocomplete="off"
      {...attributes}
    />
  );
}

function Declared({ variable: { name, type, required, description, default: fallback } }) {
  const hints = [
    description,
    type in EXAMPLES && `Write it like ${EXAMPLES[type]}.`,
    required && !fallback && "Steps that need it wait until it is set.",
  ];
  return (
    <div class="field">
      <label for={`start-${name}`}>
        {name} {required && <span class="faint small">required</span>}
      </label>
      <input type="hidden" name="name" value={name} />
      <Control id={`start-${name}`} name="value" type={type} placeholder={fallback} />
      {hints.some(Boolean) && <p class="hint">{hints.filter(Boolean).join(" ")}</p>}
    </div>
  );
}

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
  const [[others, setOthers], [instance, setInstance]] = [useState([]), useState()];
  const { value: published, error: unloaded } = useLoaded(() => editor.server.call("start"), []);
  const [start, { busy, error }] = useAction(async (form) => {
    const values = form.getAll("value");
    const variables = form.getAll("name").map((name, index) => [name, values[index]]);
    setInstance(await editor.server.call("start", { id: form.get("id"), variables }));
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
      title={`Start version ${published?.number ?? draft.version}`}
      onSubmit={start}
      {...{ onClose, footer }}
    >
      <p class="muted">
        This is a real instance: its handlers run.
        {draft.edited && " Your unpublished changes are not part of it."}
      </p>
      {published?.variables.map((variable) => (
        <Declared key={variable.name} variable={variable} />
      ))}
      {others.map((number) => (
        <div key={number} class="pair">
          <input
            class="input mono"
            name="name"
            placeholder="Name"
            aria-label={`Name of variable ${number}`}
          />
          <input
            class="input"
            name="value"
            placeholder="Text, number, true or false"
            aria-label={`Value of variable ${number}`}
          />
        </div>
      ))}
      <button type="button" class="row-add" onClick={() => setOthers([...others, others.length + 1])}>
        <Icon name="plus" /> Add a variable
      </button>
      <div class="field">
        <label for="instance-id">Instance id</label>
        <input id="instance-id" name="id" class="mono" placeholder="Made up for you" autocomplete="off" />
      </div>
      {(error ?? unloaded) && <Notice tone="danger">{(error ?? unloaded).message}</Notice>}
    </Dialog>
  );
}
