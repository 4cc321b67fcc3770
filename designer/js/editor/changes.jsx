import { Icon } from "../widgets.jsx";

export const CHANGES = {
  added: { tone: "success", icon: "plus", sign: "+" },
  removed: { tone: "danger", icon: "minus", sign: "−" },
  changed: { tone: "warning", icon: "pencil", sign: "~" },
};

export function ChangeList({ changes, ifNone, onPick }) {
  if (ifNone && !changes.length) return <p class="muted">{ifNone}</p>;
  const Row = onPick ? "button" : "div";
  return (
    <ul class="plain-list change-list">
      {changes.map((change) => (
        <li key={change}>
          <Row class={`tone-${CHANGES[change.kind].tone}`} onClick={() => onPick?.(change)}>
            <Icon name={CHANGES[change.kind].icon} />
            <span>{change.sentence}</span>
          </Row>
        </li>
      ))}
    </ul>
  );
}
