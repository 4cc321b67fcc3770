// The builder's list of fields, and where in it something that is dragged would land.
import { Fragment } from "preact";
import { Icon } from "../widgets.jsx";
import { captionOf, fitsInTable, typeOf } from "./outline.js";
import { entryOf } from "./types.js";

/** What each line of the list stands for: {field, isHeading}, or {table} for the end of its columns. */
const lines = new WeakMap();

/** `thing` is {type} from the palette, or {field, isHeading}. The answer is {slot, line, side}. */
export function targetAt(list, outline, thing, x, y) {
  const box = list.getBoundingClientRect();
  if (x < box.left || x > box.right || y < box.top || y > box.bottom) return null;
  const fits = !thing.isHeading && fitsInTable(thing.type ?? typeOf(thing.field));
  for (const line of list.querySelectorAll("[data-line]")) {
    const { field, table, isHeading } = lines.get(line);
    const { top, bottom } = line.getBoundingClientRect();
    if (y > bottom + 2) continue;
    const side = y < (top + bottom) / 2 ? "before" : "after";
    const owner = table ?? outline.tableOf(field);
    if (owner && !fits)
      return { slot: outline.slotAfter(owner), line: line.closest(".table-field"), side: "after" };
    if (table) return { slot: { table }, line, side: "before" };
    if (isHeading)
      return { slot: side === "before" ? { before: field } : outline.slotBefore(field), line, side };
    if (side === "before") return { slot: outline.slotBefore(field), line, side };
    if (field.type !== "table") return { slot: outline.slotAfter(field), line, side };
    return { slot: outline.slotAfter(field), line: line.closest(".table-field"), side };
  }
  return { slot: {}, line: list.querySelector(".outline-end"), side: "before" };
}

function Marks({ field }) {
  const marks = [
    field.required && field.required !== "false" && (field.required === "true" ? "required" : "required if"),
    field.showIf && "shown if",
    field.readOnly && (field.default ? "computed" : "read-only"),
    field.check && "checked",
  ];
  return marks.filter(Boolean).map((mark) => (
    <span key={mark} class="badge">
      {mark}
    </span>
  ));
}

export function Caption({ field }) {
  const { icon, label } = entryOf(typeOf(field));
  return (
    <>
      <Icon name={icon} />
      <span class="fill truncate" title={label}>
        {captionOf(field)}
      </span>{" "}
      <Marks field={field} />
    </>
  );
}

function Line({ builder, field, isHeading = false }) {
  const { selection, drag } = builder;
  const isIt = (other) => other?.field === field && Boolean(other.isHeading) === isHeading;
  const thing = { field, isHeading };
  return (
    <button
      type="button"
      class={`line outline-line ${isHeading ? "outline-heading" : ""} ${isIt(drag?.thing) ? "dragged" : ""}`}
      data-line
      ref={(line) => line && lines.set(line, thing)}
      aria-current={isIt(selection) || undefined}
      aria-describedby="outline-keys"
      onPointerDown={builder.grab(thing)}
      onClick={() => builder.select(thing)}
      onKeyDown={(event) => builder.press(event, thing)}
    >
      <span class="grip">
        <Icon name="grip-vertical" />
      </span>
      {isHeading ? <span class="fill truncate">{field.group}</span> : <Caption field={field} />}
    </button>
  );
}

function Entry({ builder, field }) {
  if (field.type !== "table") return <Line {...{ builder, field }} />;
  return (
    <div class="table-field">
      <Line {...{ builder, field }} />
      <fieldset class="outline-columns" aria-label={`Columns of ${captionOf(field)}`}>
        {builder.outline.fields(field).map((column) => (
          <Line key={column} builder={builder} field={column} />
        ))}
        <div data-line ref={(line) => line && lines.set(line, { table: field })}>
          <button
            type="button"
            class="row-add"
            disabled={!builder.canEdit}
            onClick={() => builder.add("text", { table: field })}
          >
            <Icon name="plus" /> Add column
          </button>
        </div>
      </fieldset>
    </div>
  );
}

export function FieldList({ builder }) {
  const sections = builder.outline.sections();
  return (
    <>
      {sections.map((section) => {
        const [first] = section;
        const entries = section.map((field) => <Entry key={field} {...{ builder, field }} />);
        if (!first.group) return <Fragment key={first}>{entries}</Fragment>;
        return (
          <fieldset key={first} class="outline-group" aria-label={first.group}>
            <Line builder={builder} field={first} isHeading />
            {entries}
          </fieldset>
        );
      })}
      <p class={`outline-end hint ${sections.length ? "" : "is-empty"}`} id="outline-keys">
        {sections.length
          ? "Drag to reorder, or press Alt with ↑ or ↓."
          : "Drag a type of field here, or click one to add it."}
      </p>
    </>
  );
}
