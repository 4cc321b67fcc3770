// The site's buttons, fields, notices and dialogs as components, and hooks for requests.
import { useEffect, useId, useLayoutEffect, useRef, useState } from "preact/hooks";

export function Icon({ name }) {
  return (
    <svg class="icon" aria-hidden="true">
      <use href={`#icon-${name}`} />
    </svg>
  );
}

/** `kind` holds endings of the button classes, such as "quiet small". With `href`, it is a link. */
export function Button({ kind = "", icon, text, label, ...attributes }) {
  const kinds = [...kind.split(" "), !text && "icon"].filter(Boolean).map((name) => `button-${name}`);
  const Tag = attributes.href ? "a" : "button";
  const type = attributes.href ? undefined : "button";
  return (
    <Tag type={type} class={["button", ...kinds].join(" ")} title={label} aria-label={label} {...attributes}>
      {icon && <Icon name={icon} />}
      {text}
    </Tag>
  );
}

export const Dismiss = (props) => <Button kind="quiet small" icon="x" label="Dismiss" {...props} />;

export function Field({ id, label, help, error, children }) {
  return (
    <div class="field">
      <label id={`${id}-label`} for={id}>
        {label}
      </label>
      {children}
      {error && (
        <p class="field-error" role="alert">
          {error}
        </p>
      )}
      {help && (
        <p class="hint" id={`${id}-help`}>
          {help}
        </p>
      )}
    </div>
  );
}

/** `options` are [value, text]. */
export function Select({ options, onPick, ...attributes }) {
  return (
    <select {...attributes} onChange={({ target }) => onPick(target.value)}>
      {options.map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>
  );
}

export function Checkbox({ label, checked, onPick }) {
  return (
    <label class="check">
      <input type="checkbox" checked={Boolean(checked)} onChange={({ target }) => onPick(target.checked)} />
      {label}
    </label>
  );
}

const NOTICE_ICONS = { danger: "circle-x", warning: "triangle-alert", success: "circle-check", info: "info" };

/** The engine's messages and handlers' docstrings put code between backticks. */
export const withCode = (text) =>
  text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));

export function Notice({ tone = "info", actions, children }) {
  return (
    <div class={`notice tone-${tone}`} role={tone === "danger" ? "alert" : "status"}>
      <Icon name={NOTICE_ICONS[tone]} />
      <div>{typeof children === "string" ? withCode(children) : children}</div>
      {actions}
    </div>
  );
}

/** A modal form, open for as long as it is rendered. `aside` follows its body. */
export function Dialog({ title, size = "", closeText, onClose, onSubmit, footer, aside, children }) {
  const [dialog, id] = [useRef(), useId()];
  useLayoutEffect(() => dialog.current.showModal(), []);
  const submit = (event) => {
    event.preventDefault();
    onSubmit?.(new FormData(event.target));
  };
  return (
    <dialog ref={dialog} class={`dialog ${size}`} aria-labelledby={id} onClose={onClose}>
      <form onSubmit={submit}>
        <div class="dialog-body">
          <h2 id={id}>{title}</h2>
          {children}
        </div>
        {aside}
        <div class="dialog-footer">
          <Button
            text={closeText ?? (onSubmit ? "Cancel" : "Close")}
            onClick={() => dialog.current.close()}
          />
          {footer}
        </div>
      </form>
    </dialog>
  );
}

/** Returns {value} or {error} once `load` has settled for these `inputs`, and {} until then. */
export function useLoaded(load, inputs) {
  const [outcome, setOutcome] = useState({});
  useEffect(() => {
    let current = true;
    setOutcome({});
    load().then(
      (value) => current && setOutcome({ value }),
      (error) => current && setOutcome({ error }),
    );
    return () => {
      current = false;
    };
  }, inputs);
  return outcome;
}

/** Returns [run, {busy, error}]. `run` calls `work`, unless it is still busy. */
export function useAction(work) {
  const [state, setState] = useState({});
  const run = async (...values) => {
    if (state.busy) return;
    setState({ busy: true });
    try {
      await work(...values);
      setState({});
    } catch (error) {
      setState({ error });
    }
  };
  return [run, state];
}

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const listed = (names) => new Intl.ListFormat("en-GB").format(names);
