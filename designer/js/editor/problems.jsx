import { useMemo, useState } from "preact/hooks";
import { Button, counted, Icon, Notice, withCode } from "../widgets.jsx";

export const isError = (problem) => problem.severity === "error";
export const toneOf = (problem) => (isError(problem) ? "danger" : "warning");

export function ProblemList({ editor, problems, onGo }) {
  const go = async ({ element, trace }) => {
    onGo?.();
    editor.setMode("design");
    await editor.goTo(element);
    if (trace.length) editor.get("trace").play(trace, element);
  };
  const titles = problems.map(({ element }) => (element ? editor.titleOf(element) : "Process"));
  const list = () => (
    <ul class="plain-list problem-list">
      {problems.map((problem, index) => (
        <li key={index}>
          <button type="button" class={`tone-${toneOf(problem)}`} onClick={() => go(problem)}>
            <Icon name={isError(problem) ? "circle-x" : "triangle-alert"} />
            <span class="visually-hidden">{problem.severity}</span>
            <strong class="truncate">{titles[index]}</strong>
            <span>{withCode(problem.message)}</span>
            {problem.trace.length > 0 && (
              <span class="badge tone-accent">
                <Icon name="play" /> Play the run
              </span>
            )}
          </button>
        </li>
      ))}
    </ul>
  );
  // The editor is drawn at every change of its state, and a large model may have hundreds of problems.
  return useMemo(list, [problems, titles.join("\n")]);
}

export function ProblemReport({ editor, problems, onClose }) {
  const errors = problems.filter(isError);
  if (!problems.length) return <Notice tone="success">The checks found no problems.</Notice>;
  return (
    <section>
      <h3>
        {errors.length
          ? `Fix ${counted(errors.length, "error")} before publishing`
          : `${counted(problems.length, "warning")}; you can still publish`}
      </h3>
      <ProblemList editor={editor} problems={errors.length ? errors : problems} onGo={onClose} />
    </section>
  );
}

function ProblemCounts({ problems, unchecked }) {
  if (unchecked) return <span class="faint">The latest changes are not checked yet</span>;
  if (!problems) return <span class="faint">Checking…</span>;
  const errors = problems.filter(isError).length;
  const warnings = problems.length - errors;
  const badge = (tone, icon, text) => (
    <span key={tone} class={`badge tone-${tone}`}>
      <Icon name={icon} /> {text}
    </span>
  );
  if (!problems.length) return badge("success", "circle-check", "No problems");
  return [
    errors > 0 && badge("danger", "circle-x", counted(errors, "error")),
    warnings > 0 && badge("warning", "triangle-alert", counted(warnings, "warning")),
  ];
}

export function Problems({ editor }) {
  const [open, setOpen] = useState(true);
  const { problems, unchecked } = editor.state;
  return (
    <section class="problems" aria-label="Problems">
      <header class="row">
        <h2>Problems</h2>
        <span class="row" role="status">
          <ProblemCounts {...{ problems, unchecked }} />
        </span>
        <span class="push" />
        <Button
          kind="quiet small"
          disabled={!problems?.length}
          icon={open ? "chevron-down" : "chevron-up"}
          label={open ? "Hide the problems" : "Show the problems"}
          onClick={() => setOpen(!open)}
        />
      </header>
      {open && problems?.length > 0 && (
        <div class="problems-body">
          <ProblemList editor={editor} problems={problems} />
        </div>
      )}
    </section>
  );
}
