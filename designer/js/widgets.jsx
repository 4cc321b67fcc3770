// The site's buttons, notices and dialogs as components, and hooks for requests.
import { useEffect, useId, useLayoutEffect, useRef, useState } from "preact/hooks";

export function Icon({ name }) {
  return (
    <svg class="icon" aria-hidden="true">
      <use href={`#icon-${name}`} />
    </svg>
  );
}

/** `kind` is any of the button classes' endings, such as "primary" or "quiet small". */
export function Button({ kind = "", icon, label, children, ...attributes }) {
  const kinds = [...kind.split(" "), !children && "icon"].filter(Boolean).map((name) => `button-${name}`);
  return (
    <button
      type="button"
      class={["button", ...kinds].join(" ")}
      title={label}
      aria-label={label}
      {...attributes}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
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

/** A modal form, open for as long as it is rendered. */
export function Dialog({ title, size = "", onClose, onSubmit, footer, children }) {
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
        <div class="dialog-footer">
          <Button onClick={() => dialog.current.close()}>{onSubmit ? "Cancel" : "Close"}</Button>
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

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
