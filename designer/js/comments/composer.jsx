// The field for a new comment, a reply or an edit. Its text lives in `comments.unsent` until it is posted.

import { useMentions } from "interlock/mentions.jsx";
import { useLayoutEffect, useReducer, useRef } from "preact/hooks";
import { Button, useAction } from "../widgets.jsx";

/** `send` gets what is stored for the `field`. `start` gives what to store with the first letter. */
export function Composer({ comments, field, label, placeholder, action, send, start }) {
  const { unsent } = comments;
  const [area, [, redraw]] = [useRef(), useReducer((count) => count + 1, 0)];
  const attempt = useRef();
  const find = (text) => comments.call("people", { text });
  const mentions = useMentions(find, area, "Nobody who can see this draft has such a name.");
  const stored = unsent.get(field);
  const text = stored?.text ?? "";
  const excess = [...text.trim()].length - comments.state.maxLength;
  const isReady = Boolean(text.trim()) && !(excess > 0);

  const discard = () => {
    unsent.delete(field);
    comments.update({});
  };
  const [run, { busy, error }] = useAction(async () => {
    attempt.current = unsent.get(field);
    await send(attempt.current);
    discard();
  });
  const submit = (event) => {
    event.preventDefault();
    if (isReady) run();
  };
  const type = ({ target: { value } }) => {
    if (value || field.startsWith("edit"))
      unsent.set(field, { ...(!unsent.get(field) && start?.()), text: value });
    else discard();
    mentions.follow();
    redraw();
  };
  const press = (event) => {
    if (event.isComposing || mentions.takeKey(event)) return;
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) submit(event);
  };
  useLayoutEffect(() => {
    if (comments.state.focus !== field) return;
    comments.update({ focus: null });
    area.current.focus();
    area.current.setSelectionRange(text.length, text.length);
  });

  return (
    <form class="stack tight composer" onSubmit={submit}>
      <textarea
        ref={area}
        class="input"
        rows={stored ? 3 : 1}
        aria-label={label}
        aria-invalid={excess > 0}
        placeholder={placeholder}
        value={text}
        readOnly={busy}
        onInput={type}
        onKeyDown={press}
        {...mentions.attributes}
      />
      {mentions.list}
      {(excess > 0 || (error && attempt.current === stored)) && (
        <p class="field-error" role="alert">
          {excess > 0
            ? `A comment has at most ${comments.state.maxLength.toLocaleString("en")} characters.`
            : `${error.message} Your text is kept.`}
        </p>
      )}
      {stored && (
        <div class="line">
          <span class="hint truncate">Ctrl Enter sends</span>
          <span class="push" />
          <Button kind="quiet small" text="Cancel" disabled={busy} onClick={discard} />
          <Button kind="primary small" type="submit" text={action} disabled={!isReady} aria-busy={busy} />
        </div>
      )}
    </form>
  );
}
