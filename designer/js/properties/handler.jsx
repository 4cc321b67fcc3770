import { withCode } from "../widgets.jsx";
import { useSelected } from "./context.js";
import { AttributeGroup } from "./declared.jsx";
import { Choice, Count, Group, Text } from "./fields.jsx";

export const HTTP = "interlock.http";
export const EFFECTS = {
  none: ["Only reads", "It changes nothing, so it can always run again."],
  idempotent: [
    "Safe to repeat",
    "Running it twice does no harm. Give it retries, and a lost answer is tried again.",
  ],
  once: [
    "Must not be repeated",
    "If its answer is lost, a person or a check decides. It never runs twice by itself.",
  ],
};

function Registered({ handlers, typed, pick }) {
  const chosen = handlers.find((handler) => handler.name === typed);
  const matching = chosen ? [chosen] : handlers.filter((handler) => handler.name.includes(typed));
  if (!matching.length) {
    return (
      typed && <p class="setting-card">No Python handler has this name. An outside worker has to serve it.</p>
    );
  }
  return (
    <ul class="handlers" aria-label="Registered handlers">
      {matching.map((handler) => (
        <li key={handler.name}>
          <button type="button" aria-pressed={handler === chosen} onClick={() => pick(handler.name)}>
            <code>{handler.name}</code>
            <em>{handler.name === HTTP ? "Depends on the method" : EFFECTS[handler.effect][0]}</em>
            <span>{withCode(handler.description)}</span>
          </button>
        </li>
      ))}
    </ul>
  );
}

export function Handler({ essential }) {
  const { editor, place } = useSelected();
  const { handlers } = editor.config;
  const [name, effect] = [
    place.extension("zeebe:TaskDefinition").attribute("type"),
    place.attribute("interlock:effect"),
  ];
  const declared = handlers.find((handler) => handler.name === name.value)?.effect;
  const fallback = declared ?? "once";
  // A step may make its handler's effect stricter, never weaker.
  const allowed = Object.keys(EFFECTS).slice(declared ? Object.keys(EFFECTS).indexOf(declared) : 0);
  const usual = [["", `${EFFECTS[fallback][0]} (${declared ? "as the handler says" : "default"})`]];
  return (
    <Group title="What it runs" essential={essential} set={name.value}>
      <Text
        label="Handler"
        class="mono"
        example={handlers.length ? "Type a name, or pick below" : "billing.charge"}
        help="The program that does this step's work."
        bind={name}
      />
      <Registered handlers={handlers} typed={name.value ?? ""} pick={name.set} />
      {name.value !== HTTP && (
        <Choice
          label="Effect"
          help={EFFECTS[effect.value ?? fallback]?.[1]}
          options={[...usual, ...allowed.map((key) => [key, EFFECTS[key][0]])]}
          bind={effect}
        />
      )}
    </Group>
  );
}

export function Retries() {
  const { place } = useSelected();
  const attempts = place.extension("zeebe:TaskDefinition").attribute("retries");
  const [backoff, longest] = [place.attribute("interlock:backoff"), place.attribute("interlock:maxBackoff")];
  // The file counts the first attempt too.
  const retries = {
    value: /^\d+$/.test(attempts.value) ? Math.max(0, attempts.value - 1) : attempts.value,
    set: (count) => attempts.set(count === undefined ? count : String(count + 1)),
  };
  return (
    <AttributeGroup group="retries" title="Retries and time limit" set={attempts.value || backoff.value}>
      <Count
        label="Retries"
        min={0}
        example="None"
        help="How often to try again after a failure."
        bind={retries}
      />
      <div class="pair">
        <Text label="First wait" example="5s" bind={backoff} />
        <Text label="Longest wait" example="10m" bind={longest} />
      </div>
      <p class="hint">The wait doubles after each try. Write 30s, 5m, 2h or 3d.</p>
    </AttributeGroup>
  );
}
