// The changed instances by where they part, and the skipped ones by their reason.
import { useEffect, useRef, useState } from "preact/hooks";
import { Button, Icon, withCode } from "../widgets.jsx";
import { figure, sumInReplays, written } from "./figures.jsx";
import { openInstance } from "./open-instance.js";

const FIRST_ROWS = 5;
const MORE_ROWS = 100;

function Name({ instance: { instance, businessKey, created } }) {
  return (
    <span class="backtest-name">
      <strong class="truncate" title={instance}>
        {businessKey ?? instance}
      </strong>
      {created && <time class="faint small" datetime={created} data-time="ago" />}
    </span>
  );
}

/** An entry that opens, and then lists its instances as `row` draws them. */
function Entry({ id, lists: { run, open, onToggle }, count, row, children }) {
  const [item, [shown, setShown]] = [useRef(), useState(FIRST_ROWS)];
  const [isOpen, instances] = [id === open, run.instances.get(id) ?? []];
  useEffect(() => void (isOpen && item.current.scrollIntoView({ block: "nearest" })), [isOpen]);
  const left = instances.length - shown;
  return (
    <li ref={item}>
      <button type="button" class="backtest-row" aria-expanded={isOpen} onClick={() => onToggle(id)}>
        <Icon name={isOpen ? "chevron-down" : "chevron-right"} />
        <span class="backtest-count">{figure(count)}</span>
        {children}
      </button>
      {isOpen && (
        <ul class="plain-list backtest-instances">
          {instances.slice(0, shown).map((instance) => (
            <li key={instance.instance}>{row(instance, instances)}</li>
          ))}
          {left > 0 && (
            <li class="backtest-more">
              <Button
                kind="quiet small"
                text={left > MORE_ROWS ? `Show ${MORE_ROWS} more` : `Show all ${figure(instances.length)}`}
                onClick={() => setShown(shown + MORE_ROWS)}
              />
            </li>
          )}
        </ul>
      )}
    </li>
  );
}

function GroupSum({ group: { sums, count, stopped }, variable }) {
  const sum = sums[variable];
  return (
    <span class="backtest-sum">
      <strong>{written(sum.before)}</strong>
      <span class="small muted">{sumInReplays(sum, stopped)}</span>
      {sum.count > 0 && sum.count < count && <span class="small muted">in {figure(sum.count)} of them</span>}
    </span>
  );
}

export function Groups(lists) {
  const { editor, run, variable } = lists;
  const { groups, titles, tables } = run.result;
  const isElsewhere = ({ process }) => tables || process !== editor.state.draft.definitionId;
  const row = (instance, all) => {
    const show = () =>
      openInstance(
        editor,
        instance.instance,
        all.map((it) => it.instance),
      );
    return (
      <button type="button" class="backtest-row" title="Open it, old beside new" onClick={show}>
        <Name instance={instance} />
        <span class="fill backtest-sides">
          <span class="faint">History</span> <span class="muted">{withCode(instance.was)}</span>
          <span class="faint">Draft</span> <span>{withCode(instance.now)}</span>
        </span>
        {variable && <span class="backtest-sum">{written(instance.numbers[variable])}</span>}
        <Icon name="git-compare" />
      </button>
    );
  };
  return (
    <section class="card backtest-changed" aria-label="Where they part">
      <header class="card-header">
        <h4>Where they part</h4>
        {variable && <span class="faint small">Sum of {variable}</span>}
      </header>
      <ul class="plain-list divided">
        {groups.map((group) => (
          <Entry key={group.key} id={group.key} count={group.count} {...{ lists, row }}>
            <span class="fill">
              <strong>{group.title}</strong>
              {isElsewhere(group) && <span class="muted"> in {titles[group.process] ?? group.process}</span>}
              <span class="muted backtest-how">{withCode(group.headline)}</span>
            </span>
            {group.stopped > 0 && (
              <span class="badge tone-warning" title="The draft needs an answer that history lacks">
                <Icon name="circle-stop" />
                {figure(group.stopped)} stopped
              </span>
            )}
            {variable && <GroupSum {...{ group, variable }} />}
          </Entry>
        ))}
      </ul>
    </section>
  );
}

export function Skipped(lists) {
  const row = (instance) => (
    <div class="backtest-row">
      <Name instance={instance} />
      {instance.reason !== instance.key && <span class="fill muted">{withCode(instance.reason)}</span>}
    </div>
  );
  return (
    <section class="card backtest-skipped" aria-label="Skipped">
      <header class="card-header">
        <h4>Skipped</h4>
        <span class="faint small">Nothing is known about these</span>
      </header>
      <ul class="plain-list divided">
        {lists.run.result.reasons.map(({ key, count }) => (
          <Entry key={key} id={key} {...{ count, lists, row }}>
            <span class="fill">{withCode(key)}</span>
          </Entry>
        ))}
      </ul>
    </section>
  );
}
