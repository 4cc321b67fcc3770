// Asks which value to keep where two edits have changed the same thing. It takes no focus, so that a key
// meant for something else cannot answer it.
import { Button, Icon } from "../widgets.jsx";

function Option({ label, value, onPick }) {
  return (
    <div class="inset stack tight clash-option">
      <p class="muted small">{label}</p>
      <p class={`fill multiline ${value ? "" : "muted"}`}>
        {value ?? "Removed"}
        {value === "" && "Empty"}
      </p>
      <Button kind="small" text={`Keep ${label.toLowerCase()}`} onClick={onPick} />
    </div>
  );
}

/** `labels` name the sides, as {ours, theirs}. `onChoose` gets the side to keep for the ids of some clashes. */
export function ClashList({ clashes, labels, onChoose }) {
  const keep = (side, some) => () => onChoose(Object.fromEntries(some.map(({ id }) => [id, side])));
  const sides = Object.entries(labels);
  return (
    <>
      <ul class="plain-list stack clash-list">
        {clashes.map((clash) => (
          <li key={clash.id} class="stack tight" aria-label={clash.subject}>
            <h3>{clash.subject}</h3>
            <div class="pair">
              {sides.map(([side, label]) => (
                <Option key={side} label={label} value={clash[side]} onPick={keep(side, [clash])} />
              ))}
            </div>
          </li>
        ))}
      </ul>
      {clashes.length > 1 && (
        <div class="row">
          <span class="muted">For all {clashes.length}:</span>
          {sides.map(([side, label]) => (
            <Button
              key={side}
              kind="small"
              text={`Keep all of ${label.toLowerCase()}`}
              onClick={keep(side, clashes)}
            />
          ))}
        </div>
      )}
    </>
  );
}

export function Clashes({ editor }) {
  const { clashes } = editor.state;
  if (!clashes) return null;
  const onChoose = (choices) => editor.autosave.choose(choices);
  return (
    <section class="card stack clashes" aria-label="Clashes">
      <div role="alert">
        <h2 class="line tone-warning">
          <Icon name="git-compare" />
          {clashes.length > 1 ? `${clashes.length} of your edits clash` : "Your edit clashes"} with someone
          else’s
        </h2>
        <p class="muted">
          Choose what to keep. Everything else is merged, and saved as soon as you have chosen.
        </p>
      </div>
      <ClashList {...{ clashes, onChoose }} labels={{ ours: "Mine", theirs: "Theirs" }} />
    </section>
  );
}
