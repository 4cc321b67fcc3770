// What a call activity calls, and what that process expects to be given.
import { useEffect, useState } from "preact/hooks";
import { variablesAt } from "../model/variables.js";
import { Button, Notice } from "../widgets.jsx";
import { useSelected } from "./context.js";
import { Group, Text } from "./fields.jsx";

const LIST = new Intl.ListFormat("en-GB");

/** Reloads when this tab regains focus, since the called process is often published in another tab. */
function usePublished(editor) {
  const [processes, setProcesses] = useState();
  useEffect(() => {
    const load = () =>
      editor.server.call("callable").then(
        (answer) => setProcesses(answer.processes),
        () => null, // The list is optional, and the editor reports a lost connection itself.
      );
    load();
    addEventListener("focus", load);
    return () => removeEventListener("focus", load);
  }, []);
  return processes;
}

function Choices({ processes, chosen, pick }) {
  return (
    <ul class="handlers" aria-label="Published processes">
      {processes.map((process) => (
        <li key={process.id}>
          <button type="button" aria-pressed={process === chosen} onClick={() => pick(process.id)}>
            <strong>{process.name}</strong>
            <code>{process.id}</code>
            {process.description && <span>{process.description}</span>}
          </button>
        </li>
      ))}
    </ul>
  );
}

function Expected({ variables }) {
  const { element, place } = useSelected();
  const inputs = place.extension("zeebe:IoMapping").list("inputParameters", "zeebe:Input");
  const none = place.attribute("interlock:noInputs");
  const listed = inputs.objects().map(({ target }) => target);
  const given = listed.length || none.value ? listed : variablesAt(element).map(({ label }) => label);
  const lacking = variables.filter(({ name, required }) => required && !given.includes(name));
  const unlisted = variables.filter(({ name }) => !listed.includes(name));
  const add = () =>
    place.batch(() => {
      none.set(false);
      for (const { name } of unlisted) inputs.add({ target: name, source: `=${name}` });
    });
  if (!variables.length) return null;
  return (
    <>
      <p class="hint">
        It takes{" "}
        {LIST.format(variables.map(({ name, required }) => (required ? `${name} (required)` : name)))}.
      </p>
      {lacking.length > 0 && (
        <Notice tone="warning">
          This step does not give it {LIST.format(lacking.map(({ name }) => name))}.
        </Notice>
      )}
      {unlisted.length > 0 && (
        <div class="row">
          <Button kind="small" icon="plus" onClick={add}>
            List them as inputs
          </Button>
        </div>
      )}
    </>
  );
}

export function Call() {
  const { editor, place } = useSelected();
  const [called, standard] = [
    place.extension("zeebe:CalledElement").attribute("processId"),
    place.attribute("calledElement"),
  ];
  const typed = called.value ?? standard.value ?? "";
  const set = (id) =>
    place.batch(() => {
      called.set(id);
      standard.set(undefined);
    });
  const published = usePublished(editor);
  const chosen = published?.find(({ id }) => id === typed);
  const matches = ({ id, name }) => `${id} ${name}`.toLowerCase().includes(typed.toLowerCase());
  const offered = chosen ? [chosen] : (published?.filter(matches) ?? []);
  const inFile = editor.modeler.getDefinitions().rootElements.some(({ id }) => id === typed);
  const unknown = published && typed && !offered.length && !inFile && !typed.startsWith("=");
  return (
    <Group title="What it calls" essential>
      <Text
        label="Process"
        class="mono"
        example={published?.length ? "Type an id, or pick below" : ""}
        help="The id of a published process, or = and an expression. This step waits until it ends."
        bind={{ value: typed, set }}
      />
      {offered.length > 0 && <Choices processes={offered} chosen={chosen} pick={set} />}
      {unknown && <p class="setting-card">No process with this id is published yet.</p>}
      {chosen && (
        <>
          <a href={chosen.url} target="_blank" rel="noopener">
            Open the process
          </a>
          <Expected variables={chosen.variables} />
        </>
      )}
    </Group>
  );
}
