// The form of a task or of the start, as the person would see it.
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { Answers } from "../forms/answers.jsx";
import { Dismiss } from "../widgets.jsx";

/** `choice` is the move's {key, option, typed}. */
export function FormDialog({ simulation, title, choice, onClose }) {
  const [dialog, id] = [useRef(), useId()];
  useLayoutEffect(() => dialog.current.showModal(), []);
  const take = ({ accepted }, entries) => {
    if (!accepted) return;
    dialog.current.close();
    simulation.take(choice.key, choice.option, choice.typed, entries);
  };
  return (
    <dialog ref={dialog} class="dialog dialog-wide" aria-labelledby={id} onClose={onClose}>
      <div class="dialog-body">
        <header class="line">
          <h2 id={id} class="fill">
            {title}
          </h2>
          <Dismiss label="Close" onClick={() => dialog.current.close()} />
        </header>
        <Answers
          focused
          label={title}
          ask={(question) => simulation.form(choice, question)}
          onAnswer={take}
        />
      </div>
    </dialog>
  );
}
