import { useState } from "preact/hooks";
import { typedIn, Values } from "../values.jsx";
import { Notice } from "../widgets.jsx";
import { Answers } from "./answers.jsx";

/** `owner` is the id of the task or the process. */
export function Preview({ editor, owner, title }) {
  const [[answer, setAnswer], [examples, setExamples]] = [useState({}), useState([])];
  const { xml } = editor.state;
  const ask = (question) => editor.server.call("form_preview", { xml, owner, examples, ...question });
  const { faults = [], reads = [], accepted } = answer;
  const setFrom = (event) => {
    event.preventDefault();
    setExamples(typedIn(new FormData(event.currentTarget)));
  };
  return (
    <div class="stack form-preview">
      {faults.map(({ tone, message }) => (
        <Notice key={message} tone={tone}>
          {message}
        </Notice>
      ))}
      <div class="card stack preview-sheet">
        <h4>{title}</h4>
        <Answers {...{ ask }} version={xml + examples} label="Preview of the form" onAnswer={setAnswer} />
      </div>
      <div role="status" class="stack tight">
        {accepted && (
          <>
            <p>These answers would be accepted{accepted.length ? ", and would set:" : "."}</p>
            <dl class="run-variables">
              {accepted.map(([name, text]) => (
                <div key={name}>
                  <dt class="muted">{name}</dt>
                  <dd>{text}</dd>
                </div>
              ))}
            </dl>
          </>
        )}
      </div>
      {reads.length > 0 && (
        <form class="stack tight" aria-label="Example values" onChange={setFrom} onSubmit={setFrom}>
          <h4>Example values</h4>
          <p class="hint">The form reads these variables. What you type here is only for the preview.</p>
          <Values fields={reads} />
        </form>
      )}
    </div>
  );
}
