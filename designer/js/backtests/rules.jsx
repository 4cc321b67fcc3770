// A draft's decision tables, with how often each rule fired, and how often it would.
import { counted, Icon } from "../widgets.jsx";
import { BeforeAfter, figure } from "./figures.jsx";

const TRENDS = {
  more: { tone: "accent", icon: "arrow-up", text: "More" },
  less: { tone: "neutral", icon: "arrow-down", text: "Less" },
  never: { tone: "warning", icon: "ban", text: "Never" },
  unseen: { tone: "neutral", icon: "ellipsis", text: "Not so far" },
  removed: { tone: "danger", icon: "minus", text: "Removed" },
};

function Fired({ before, after, most, trend }) {
  const { tone, icon, text } = TRENDS[trend] ?? {};
  const width = (count) => ({ width: count ? `max(2px, ${(100 * count) / most}%)` : 0 });
  return (
    <>
      <td class="end backtest-edge">
        <BeforeAfter {...{ before, after }} />
      </td>
      <td class="backtest-bars">
        <i style={width(before)} />
        <i style={width(after)} />
      </td>
      <td>
        {text && (
          <span class={`badge tone-${tone}`}>
            <Icon name={icon} />
            {text}
          </span>
        )}
      </td>
    </>
  );
}

const cells = (texts, attributes) =>
  texts.map((text, index) => (
    <td key={index} class={index ? "mono" : "mono backtest-edge"} {...attributes}>
      {text || "–"}
    </td>
  ));

function Table({ table: { title, inputs, outputs, rules, evaluations, unmatched, failed }, isDone }) {
  const most = Math.max(1, ...unmatched, ...failed, ...rules.flatMap(({ before, after }) => [before, after]));
  const columns = inputs.length + outputs.length;
  const other = (label, [before, after]) =>
    before + after > 0 && (
      <tr>
        <td />
        <th scope="row" colspan={columns} class="backtest-edge">
          {label}
        </th>
        <Fired {...{ before, after, most }} trend={before !== after && (after > before ? "more" : "less")} />
      </tr>
    );
  const heads = (names, word) =>
    names.map((name, index) => (
      <th key={index} class={index ? undefined : "backtest-edge"}>
        {index ? "and" : word} <strong>{name}</strong>
      </th>
    ));
  const trendOf = ({ number, trend }) =>
    !number ? "removed" : trend === "never" && !isDone ? "unseen" : trend;
  const [was, now] = evaluations;
  return (
    <section class="card backtest-rules" aria-label={`Rules of ${title}`}>
      <header class="card-header">
        <h4>{title}</h4>
        <span class="faint small">
          Evaluated {counted(was, "time")}
          {!isDone && " so far"}
          {was !== now && `, and ${figure(now)} in the replays`}
        </span>
      </header>
      <div class="table-scroll" tabindex="0">
        <table class="table">
          <thead>
            <tr>
              <th>Rule</th>
              {heads(inputs, "When")}
              {heads(outputs, "Then")}
              <th class="backtest-edge" colspan="3">
                Fired → would fire
              </th>
            </tr>
          </thead>
          <tbody>
            {rules.map((rule, index) => (
              <tr key={index} data-trend={trendOf(rule)} title={rule.description}>
                <th scope="row">{rule.number ?? "–"}</th>
                {rule.when ? [cells(rule.when), cells(rule.then)] : cells([rule.text], { colspan: columns })}
                <Fired {...rule} most={most} trend={trendOf(rule)} />
              </tr>
            ))}
            {other("No rule matched", unmatched)}
            {other("It could not be evaluated", failed)}
          </tbody>
        </table>
      </div>
    </section>
  );
}

export const Rules = ({ result, isDone }) =>
  result.tables.map((table) => <Table key={table.decision} {...{ table, isDone }} />);
