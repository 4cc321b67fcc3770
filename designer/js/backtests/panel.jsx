// The backtest in the Publish dialog. Publishing never waits for it.
import { useState } from "preact/hooks";
import { Select } from "../widgets.jsx";
import { figure } from "./figures.jsx";
import { Groups, Skipped } from "./groups.jsx";
import { Totals, Verdict } from "./summary.jsx";
import { useBacktest } from "./use-backtest.js";

const PERIODS = [
  ["", "any time"],
  ["7d", "the last 7 days"],
  ["30d", "the last 30 days"],
  ["90d", "the last 90 days"],
  ["365d", "the last 365 days"],
];
const LIMITS = [100, 1000, 10000].map((count) => [count, `The last ${figure(count)}`]);
const LIKE_AN_AMOUNT = /amount|total|price|cost/i;

/** What each editor's user has chosen. It outlasts the dialog. */
const chosen = new WeakMap();

function useChoices(editor) {
  const [choices, setChoices] = useState(chosen.get(editor) ?? { since: "", limit: 1000 });
  chosen.set(editor, choices);
  return [choices, (changes) => setChoices({ ...choices, ...changes })];
}

/** It belongs to no form, or else Enter would publish. */
const Choice = ({ label, ...props }) => <Select class="input" form="none" aria-label={label} {...props} />;

function summed(variables = [], { variable }) {
  if (variable === "" || variables.includes(variable)) return variable;
  return variables.find((it) => it === "amount") ?? variables.find((it) => LIKE_AN_AMOUNT.test(it)) ?? "";
}

function Choices({ choices: { since, limit }, choose, variable, variables = [] }) {
  const sums = [["", "No sum"], ...variables.map((name) => [name, `Sum of ${name}`])];
  return (
    <div class="row push backtest-choices">
      <Choice
        label="How many instances"
        options={LIMITS}
        value={limit}
        onPick={(it) => choose({ limit: +it })}
      />
      <Choice
        label="Period"
        options={PERIODS.map(([value, words]) => [value, value ? `In ${words}` : `At ${words}`])}
        value={since}
        onPick={(it) => choose({ since: it })}
      />
      <Choice
        label="Number to sum"
        options={sums}
        value={variable}
        disabled={!variables.length}
        onPick={(it) => choose({ variable: it })}
      />
    </div>
  );
}

/** `Effects` shows the counts on the diagram, or beside the rules. It gets the group that is open. */
function Details({ editor, review, run, variable, Effects }) {
  const [open, setOpen] = useState();
  const { result } = run;
  const lists = { editor, run, variable, open, onToggle: (key) => setOpen(key === open ? undefined : key) };
  const onPick = (node) => setOpen(result.groups.find((it) => it.node === node)?.key ?? open);
  return (
    <>
      <Totals {...{ run, variable }} />
      {result.same + result.changed > 0 && (
        <Effects
          {...{ editor, review, result, onPick }}
          isDone={run.state === "done"}
          group={result.groups.find(({ key }) => key === open)}
        />
      )}
      {result.changed > 0 && <Groups {...lists} />}
      {result.skipped > 0 && <Skipped {...lists} />}
    </>
  );
}

export function Backtest({ editor, review, isCurrent, Effects }) {
  const [choices, choose] = useChoices(editor);
  const run = useBacktest(editor, { ...choices, revision: isCurrent && review.revision, live: review.live });
  const result = run.state === "outdated" ? undefined : run.result;
  const variable = summed(result?.variables, choices);
  const [, period] = PERIODS.find(([value]) => value === choices.since);
  return (
    <section class="stack backtest" aria-label="Backtest" data-state={run.state}>
      <header class="row">
        <h3>Backtest</h3>
        <Choices {...{ choices, choose, variable }} variables={result?.variables} />
      </header>
      <Verdict run={run} period={choices.since && period} />
      {result && run.done > 0 && <Details {...{ editor, review, run, variable, Effects }} />}
    </section>
  );
}
