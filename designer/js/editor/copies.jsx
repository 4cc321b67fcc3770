// The other drafts that have this draft's id: the notice about them, and their list under Versions.
import { useEffect, useState } from "preact/hooks";
import "../../../static/interlock_designer/copies.css";
import { Button, Dismiss, Notice } from "../widgets.jsx";

/** Each has a `label` that tells it from the others, and the `url` of its file. */
export function copiesOf(editor) {
  const copies = editor.state.draft.copies ?? [];
  return copies.map((copy) => {
    if (copy.isOriginal) return { ...copy, label: "Original" };
    const namesakes = copies.filter((it) => !it.isOriginal && it.author === copy.author);
    const number = namesakes.length > 1 ? ` ${namesakes.indexOf(copy) + 1}` : "";
    return { ...copy, label: `Copy${number}${copy.author ? ` by ${copy.author}` : ""}` };
  });
}

/** Opens Versions on a copy, or without one on the live version. */
export function compareWith(editor, copy) {
  editor.update({ comparedCopy: copy?.url });
  editor.setMode("versions");
}

/** Without a `copy`, it merges the live version. */
export function MergeButton({ editor, copy, text = "Merge into this draft", ...attributes }) {
  if (!editor.config.canEdit || !editor.state.ready || copy?.isPublished) return null;
  const open = () => editor.update({ dialog: "merge", merging: copy });
  return <Button kind="small" text={text} onClick={open} {...attributes} />;
}

/** The library links to a comparison with `?compare=`, and the id of the copy. */
function useLinkedComparison(editor) {
  const { ready } = editor.state;
  useEffect(() => {
    const address = new URL(location.href);
    const id = address.searchParams.get("compare");
    if (!ready || !id) return;
    address.searchParams.delete("compare");
    history.replaceState(history.state, "", address);
    const copy = copiesOf(editor).find((it) => String(it.id) === id);
    if (copy) compareWith(editor, copy);
  }, [ready]);
}

const Changed = ({ copy }) => <time datetime={copy.updated} data-time="ago" />;

function AboutCopies({ copies }) {
  const [first] = copies;
  if (!first.isOriginal && copies.length > 1) return `This draft has ${copies.length} copies.`;
  const link = <a href={first.page}>{first.isOriginal ? `“${first.name}”` : "a copy"}</a>;
  return (
    <>
      {first.isOriginal ? "This is a copy of the draft" : "This draft has"} {link}, last changed{" "}
      {first.author && `by ${first.author} `}
      <Changed copy={first} />.
    </>
  );
}

export function CopyNotices({ editor }) {
  const { draft, mode, ready } = editor.state;
  const [dismissed, setDismissed] = useState([]);
  useLinkedComparison(editor);
  if (draft.mergedInto) {
    const { by, name, page } = draft.mergedInto;
    return (
      <Notice tone="warning" actions={<Button kind="small" text="Open that draft" href={page} />}>
        {by} has merged this copy into the draft “{name}”, and it is archived. An edit here puts it back in
        use, and does not reach that draft.
      </Notice>
    );
  }
  const copies = copiesOf(editor);
  if (mode === "versions" || copies.every(({ id }) => dismissed.includes(id))) return null;
  const actions = (
    <>
      <Button kind="small" text="Compare" disabled={!ready} onClick={() => compareWith(editor, copies[0])} />
      <Dismiss onClick={() => setDismissed(copies.map(({ id }) => id))} />
    </>
  );
  return (
    <Notice actions={actions}>
      <AboutCopies copies={copies} />
    </Notice>
  );
}

/** `button(copy)` makes the button that compares it. */
export function CopyList({ editor, button }) {
  const copies = copiesOf(editor);
  if (!copies.length) return null;
  const { draft, shown } = editor.state;
  return (
    <ul class="plain-list version-list" aria-label="Copies">
      {copies.map((copy) => (
        <li key={copy.id} class="copy" aria-label={copy.label} aria-current={copy.url === shown?.url}>
          <div class="line">
            <strong class="fill truncate">
              <a href={copy.page}>{copy.label}</a>
            </strong>
            {button(copy)}
          </div>
          <p class="faint small">
            {copy.name !== draft.name && `“${copy.name}”, `}
            {copy.isOriginal && copy.author && `${copy.author}, `}
            <Changed copy={copy} />
          </p>
          <MergeButton {...{ editor, copy }} />
          {editor.config.canEdit && copy.isPublished && copy.isOriginal && (
            <Button kind="small" text="Open it to merge" href={`${copy.page}?compare=${draft.id}`} />
          )}
        </li>
      ))}
    </ul>
  );
}
