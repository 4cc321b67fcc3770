// Completes a name after an @, in a text area.
import { useEffect, useId, useState } from "preact/hooks";

const BEING_TYPED = /(?<![\p{L}\p{N}_@])@([\p{L}\p{N}_.@+-]*)$/u;

export const Avatar = ({ name }) => (
  <span class="avatar" aria-hidden="true">
    {[...name][0]}
  </span>
);

/**
 * Returns the `attributes` for the text area, the `list` to show under it, and its two handlers.
 * `find(text)` asks the server for `{ people }`, and `nobody` is shown if there are none.
 */
export function useMentions(find, area, nobody) {
  const id = useId();
  const [typed, setTyped] = useState(null);
  const [offer, setOffer] = useState(null);
  const [index, setIndex] = useState(0);
  useEffect(() => {
    if (typed === null) return setOffer(null);
    let current = true;
    find(typed).then(
      ({ people }) => {
        if (!current) return;
        setOffer({ people, typed });
        setIndex(0);
      },
      () => current && setOffer(null),
    );
    return () => {
      current = false;
    };
  }, [typed]);

  const beforeCursor = () => {
    const { value, selectionStart, selectionEnd } = area.current;
    return selectionStart === selectionEnd ? BEING_TYPED.exec(value.slice(0, selectionStart)) : null;
  };
  // Until the server answers, the last offer is narrowed here, so that a quick Enter takes a name that fits.
  const fits = ({ name, fullName }) => `${name} ${fullName}`.toLowerCase().includes(typed.toLowerCase());
  const people =
    typed === null || !offer ? [] : offer.people.filter((it) => offer.typed === typed || fits(it));
  const chosen = Math.min(index, people.length - 1);

  const pick = ({ name }) => {
    const { current: field } = area;
    const rest = /^[\p{L}\p{N}_]* ?/u.exec(field.value.slice(field.selectionEnd))[0];
    field.setRangeText(`@${name} `, beforeCursor().index, field.selectionEnd + rest.length, "end");
    field.dispatchEvent(new Event("input", { bubbles: true }));
  };
  const keys = {
    ArrowDown: () => setIndex((chosen + 1) % people.length),
    ArrowUp: () => setIndex((chosen + people.length - 1) % people.length),
    Enter: () => pick(people[chosen]),
    Tab: () => pick(people[chosen]),
    Escape: () => setTyped(null),
  };
  /** Returns whether the list has taken the key. */
  const takeKey = (event) => {
    const plain = !(event.ctrlKey || event.metaKey || event.shiftKey);
    if (!people.length || !plain || !keys[event.key] || !beforeCursor()) return false;
    event.preventDefault();
    keys[event.key]();
    return true;
  };
  const follow = () => setTyped(beforeCursor()?.[1] ?? null);
  const attributes = {
    "aria-autocomplete": "list",
    "aria-controls": people.length ? id : undefined,
    "aria-activedescendant": people.length ? `${id}-${chosen}` : undefined,
    onClick: follow,
    onKeyUp: ({ key }) => /^(ArrowLeft|ArrowRight|Home|End)$/.test(key) && follow(),
    onBlur: () => setTyped(null),
  };
  const list = people.length ? (
    <div id={id} class="mention-list" role="listbox" aria-label="People">
      {people.map((person, place) => (
        <button
          key={person.name}
          id={`${id}-${place}`}
          type="button"
          class="line"
          role="option"
          tabIndex={-1}
          aria-selected={place === chosen}
          onMouseDown={(event) => event.preventDefault()}
          onMouseMove={() => setIndex(place)}
          onClick={() => pick(person)}
        >
          <Avatar name={person.name} />
          <span class="truncate">{person.name}</span>
          <span class="muted truncate">{person.fullName}</span>
        </button>
      ))}
    </div>
  ) : (
    typed &&
    offer?.typed === typed && (
      <p class="hint" role="status">
        {nobody}
      </p>
    )
  );
  return { attributes, list, takeKey, follow };
}
