// What can be done in the form builder, by mouse or by keyboard.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useDragging } from "./dragging.js";
import { targetAt } from "./list.jsx";
import { captionOf, fitsInTable } from "./outline.js";
import { useSelection } from "./selection.js";
import { entryOf, newField } from "./types.js";

const STEPS = { ArrowUp: -1, ArrowDown: 1 };

/** What the parts of the dialog show and can do. */
export function useBuilder(editor, outline, dialog, list) {
  const { canEdit } = editor.config;
  const [selection, choose] = useSelection(outline, outline.fields()[0]);
  const [[said, say], focus] = [useState(""), useRef()];
  useLayoutEffect(() => {
    const target = focus.current && dialog.current.querySelector(focus.current);
    if (target) list.current.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
    target?.focus();
    target?.select?.();
    focus.current = null;
  });
  const select = (thing, focused = null) => {
    focus.current = focused;
    choose(thing);
  };

  const slotFor = (type) => {
    const field = selection?.field;
    if (!field || type === "outcome") return type === "outcome" ? {} : outline.lastSlot();
    if (field.type === "outcome") return outline.slotBefore(field);
    const table = !fitsInTable(type) && outline.tableOf(field);
    return type === "group" ? outline.slotBefore(table || field) : outline.slotAfter(table || field);
  };
  const add = (type, slot = slotFor(type)) => {
    const isHeading = type === "group";
    let field = isHeading && slot.before?.type !== "outcome" && slot.before;
    outline.place.batch(() => {
      if (!field) {
        field = outline.create(newField(isHeading ? "text" : type), slot.table);
        outline.put([field], slot);
      }
      if (isHeading) outline.startGroup(field);
    });
    select({ field, isHeading, isNew: true }, ".builder-settings input");
    say(`Added ${entryOf(type).label}.`);
  };
  const moved = (thing, focused = "[data-line][aria-current]") => {
    const siblings = outline.fields(outline.tableOf(thing.field));
    const group = thing.field.group ? `, in ${thing.field.group}` : "";
    say(
      `${captionOf(thing.field)} is now ${siblings.indexOf(thing.field) + 1} of ${siblings.length}${group}.`,
    );
    select(thing, focused);
  };
  const nudge = (thing, step, focused) => {
    if (thing.isHeading) outline.nudgeSection(thing.field, step);
    else outline.nudge(thing.field, step);
    moved(thing, focused);
  };
  const remove = ({ field, isHeading }) => {
    const table = outline.tableOf(field);
    const siblings = outline.fields(table);
    const next = siblings[siblings.indexOf(field) + 1] ?? siblings[siblings.indexOf(field) - 1] ?? table;
    say(`Removed ${isHeading ? field.group : captionOf(field)}.`);
    if (isHeading) outline.setGroup(outline.sectionOf(field), undefined);
    else outline.remove(field);
    select(
      { field: isHeading ? field : next },
      next || isHeading ? "[data-line][aria-current]" : ".builder-palette button",
    );
  };
  const press = (event, thing) => {
    const step = STEPS[event.key];
    if (step && !event.altKey) {
      const lines = [...list.current.querySelectorAll("button[data-line]")];
      const next = lines[lines.indexOf(event.currentTarget) + step];
      next?.focus();
      next?.click();
    } else if (step && canEdit) nudge(thing, step);
    else if (event.key === "Delete" && canEdit) remove(thing);
    else return;
    event.preventDefault();
  };

  const [drag, grab] = useDragging({
    scroller: list,
    aim: (thing, x, y) => targetAt(list.current, outline, thing, x, y),
    drop(thing, { slot }) {
      if (thing.type) return add(thing.type, slot);
      if (!outline.all().includes(thing.field)) return; // someone else has removed it meanwhile
      const fields = thing.isHeading ? outline.sectionOf(thing.field) : [thing.field];
      outline.put(fields, slot, { asSection: thing.isHeading });
      moved(thing);
    },
  });
  return {
    outline,
    canEdit,
    selection,
    said,
    drag,
    select,
    add,
    nudge,
    remove,
    press,
    grab: canEdit ? grab : () => null,
  };
}
