// What a backtest has found, in a sentence and a few figures. Only a finished one says that nothing changes.
import { Button, counted } from "../widgets.jsx";
import { figure, percent, sumInReplays, written } from "./figures.jsx";

const DIFFERENTLY = "would have gone differently";

function conclusion({ done, question, result: { same, changed, skipped } }, period) {
  if (!done) return period ? `There is no instance in ${period}` : "There is no instance to replay";
  const isAll = period && done < question.limit;
  if (done === 1) {
    const verdict = skipped
      ? "could not be replayed"
      : changed
        ? DIFFERENTLY
        : "would have gone the same way";
    return `The only instance${isAll ? ` in ${period}` : ""} ${verdict}`;
  }
  const among = isAll
    ? `Of the ${figure(done)} instances in ${period}`
    : `Of the last ${figure(done)} instances`;
  if (changed)
    return (
      <>
        {among}, <mark>{figure(changed)}</mark> {DIFFERENTLY}
      </>
    );
  if (!same) return `${among}, none could be replayed`;
  if (!skipped) return `${among}, none ${DIFFERENTLY}`;
  return `${among}, ${figure(same)} would have gone the same way, and ${figure(skipped)} could not be replayed`;
}

/** Returns the headline, and a line to go under it. */
function wordsFor(run, period) {
  const { state, done, total, result, error } = run;
  const come = done ? ` after ${figure(done)} of ${counted(total, "instance")}` : "";
  const found = result?.changed ? `${figure(result.changed)} of those ${DIFFERENTLY}. ` : "";
  const unknown = `${found}Nothing is known about ${done ? "the rest" : "past instances"}.`;
  const replaying = total
    ? `Replaying ${figure(done)} of ${counted(total, "instance")}…`
    : "Replaying past instances…";
  switch (state) {
    case "done":
      return [conclusion(run, period)];
    case "running":
      return [replaying, "No handler is called, and you can publish without waiting."];
    case "waiting":
      return [replaying, "The server is at work on other backtests. This one goes on when there is room."];
    case "cancelled":
      return [`The backtest was cancelled${come}`, unknown];
    case "failed":
      return [`The backtest failed${come}`, `${error.message} ${unknown}`];
    default:
      return ["Waiting for the draft as it is now…", "The backtest then starts again."];
  }
}

/** It is the progress bar too: what has not been replayed stays empty. */
function Bar({ run: { state, done, total, result } }) {
  const parts =
    state === "outdated" || !done ? [] : ["changed", "same", "skipped"].filter((it) => result[it]);
  const progress = { "aria-valuenow": total ? Math.floor((100 * done) / total) : undefined };
  return (
    <div class="backtest-bar" role="progressbar" aria-label="Progress of the backtest" {...progress}>
      {parts.map((part) => (
        <i key={part} class={`backtest-${part}`} style={{ width: `${(100 * result[part]) / total}%` }} />
      ))}
    </div>
  );
}

export function Verdict({ run, period }) {
  const [headline, remark] = wordsFor(run, period);
  const again = { cancelled: "Continue", failed: "Try again" }[run.state];
  return (
    <div class="stack tight">
      <div class="line backtest-verdict">
        <div class="fill" role="status" aria-busy={run.isRunning}>
          <p class="backtest-headline">{headline}</p>
          {remark && <p class="muted">{remark}</p>}
        </div>
        {(run.isRunning || again) && (
          <Button
            icon={again ? "play" : "square"}
            text={again ?? "Cancel the backtest"}
            onClick={() => (again ? run.start() : run.cancel())}
          />
        )}
      </div>
      {!(run.state === "done" && !run.done) && <Bar run={run} />}
    </div>
  );
}

function Total({ kind, label, value, notes }) {
  return (
    <div class={kind && `backtest-${kind}`}>
      <dt>{label}</dt>
      <dd class="backtest-figure">{value}</dd>
      {notes.filter(Boolean).map((note) => (
        <dd key={note} class="small muted">
          {note}
        </dd>
      ))}
    </div>
  );
}

function SumTotal({ result, variable, soFar }) {
  const [all, sum] = [result.sums[variable], (result.changed ? result.changedSums : result.sums)[variable]];
  const count = result.changed || result.same;
  const notes = [
    result.changed > 0 && result.same > 0 && `out of ${written(all.before)} in all`,
    sumInReplays(sum, result.stopped),
    sum.count < count && `${figure(count - sum.count)} had no such number`,
  ];
  const label = `Sum of ${variable} in ${result.changed ? "the changed ones" : "all"}${soFar}`;
  return <Total {...{ label, notes }} value={written(sum.before)} />;
}

export function Totals({ run: { done, result, state }, variable }) {
  const soFar = state === "done" ? "" : " so far";
  const total = (kind, label, note) => (
    <Total
      kind={kind}
      label={label + soFar}
      value={figure(result[kind])}
      notes={[[percent(result[kind], done), note].filter(Boolean).join(" · ")]}
    />
  );
  return (
    <>
      <dl class="backtest-totals">
        {total("changed", "Changed", result.stopped > 0 && `${figure(result.stopped)} stopped early`)}
        {total("same", "Same")}
        {result.skipped > 0 && total("skipped", "Skipped")}
        {variable && <SumTotal {...{ result, variable, soFar }} />}
      </dl>
      {result.onOtherVersions > 0 && (
        <p class="muted small">
          {figure(result.onOtherVersions)} of them did not run on the live version. For those, changes that
          are already published count too.
        </p>
      )}
    </>
  );
}
