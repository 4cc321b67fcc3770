// What the two runs decided, hold and did, side by side. What differs stands out.
import { Log, Section } from "../../simulation/panel.jsx";

const LABELS = ["What happened", "With the draft"];

/** Each of `rows` is {name, was, now, differs}. */
function Pairs({ title, rows, absent }) {
  return (
    <table class="sides-table" aria-label={title}>
      <thead>
        <tr>
          <td />
          {LABELS.map((label) => (
            <th key={label} scope="col">
              {label}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map(({ name, was, now, differs }) => (
          <tr key={name} data-differs={differs || undefined}>
            <th scope="row">
              {name}
              {differs && <span class="visually-hidden"> (differs)</span>}
            </th>
            {[was, now].map((text, index) => (
              <td key={index}>{text ?? <span class="absent">{absent}</span>}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function Decisions({ decisions }) {
  return decisions.map(({ title, rows }) => (
    <Section key={title} title={title}>
      <Pairs {...{ title, rows }} absent="not decided" />
    </Section>
  ));
}

/** Expressions read a variable that is not set as null, so the two are alike. */
const digestOf = (variable) => (variable?.text === "null" ? undefined : variable?.digest);

/** Those that differ come first. The `renewed` ones differ only in an idempotency key. */
function variableRows(past, draft, renewed) {
  const [was, now] = [past, draft].map((variables) => new Map(variables.map((it) => [it.name, it])));
  const rows = [...new Set([...was.keys(), ...now.keys()])].map((name) => {
    const [left, right] = [was.get(name), now.get(name)];
    const differs = digestOf(left) !== digestOf(right) && !(right && renewed.includes(name));
    return { name, was: left?.text, now: right?.text, differs };
  });
  return rows.sort((a, b) => b.differs - a.differs);
}

/** Marks the lines that the other log lacks. Both are latest first, and the earliest are paired first. */
function marked(lines, others) {
  const keyOf = ({ element, text }) => JSON.stringify([element, text]);
  const left = new Map();
  for (const key of others.map(keyOf)) left.set(key, (left.get(key) ?? 0) + 1);
  const mark = (line) => {
    const count = left.get(keyOf(line)) ?? 0;
    left.set(keyOf(line), count - 1);
    return { ...line, differs: count <= 0 };
  };
  return lines.toReversed().map(mark).reverse();
}

export function Facts({ editor, tools }) {
  const [{ past, renewed }, { snapshot }] = [editor.data, editor.simulation];
  const rows = variableRows(past.variables, snapshot.variables, renewed);
  const logs = [past.story, snapshot.story.filter((line) => !line.is_clock)];
  return (
    <>
      {rows.length > 0 && (
        <Section title="Variables">
          <Pairs title="Variables" rows={rows} absent="not set" />
        </Section>
      )}
      <Section title="Log, latest first">
        <div class="pair sides-logs">
          {LABELS.map((label, index) => (
            <section key={label} aria-label={`Log: ${label}`}>
              <h4>{label}</h4>
              <Log editor={editor} lines={marked(logs[index], logs[1 - index])} />
            </section>
          ))}
        </div>
      </Section>
      {tools}
    </>
  );
}
