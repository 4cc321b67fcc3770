// Who else has the draft open.
/** Red and green come last, because on the canvas they mean an error and a path that was taken. */
const HUES = [330, 200, 55, 295, 110, 240, 10, 160];
const SHOWN = 4;

/** People have their colours in the order in which this tab met them, so that the first eight all differ. */
const met = [];
export function hueOf(user) {
  if (!met.includes(user)) met.push(user);
  return HUES[met.indexOf(user) % HUES.length];
}

export function People({ editor }) {
  const { people } = editor.state;
  const rest = people.length > SHOWN + 1 ? people.slice(SHOWN).map(({ user }) => user) : [];
  if (!people.length) return null;
  return (
    <ul class="plain-list people" aria-label="Also here">
      {people.slice(0, people.length - rest.length).map(({ user, selection: [id] }) => (
        <li key={user}>
          <button
            type="button"
            class="avatar person"
            style={{ "--hue": hueOf(user) }}
            title={id ? `${user} is here. Go to their selection` : `${user} is here`}
            aria-label={user}
            onClick={() => id && editor.reveal(id)}
          >
            {[...user].slice(0, 2).join("")}
          </button>
        </li>
      ))}
      {rest.length > 0 && (
        <li class="avatar" title={rest.join(", ")}>
          +{rest.length}
        </li>
      )}
    </ul>
  );
}
