// What is selected in the builder. After an undo or someone else's edit, another object may be that field.
import { useRef, useState } from "preact/hooks";

const identity = (outline, field) => `${outline.tableOf(field)?.name}/${field.name || field.text}`;

/** Returns [selection, select]. A selection is {field, isHeading, isNew, key}, whose `key` lasts. */
export function useSelection(outline, first) {
  const [[, redraw], chosen] = [useState(), useRef()];
  const choose = (thing) => {
    chosen.current = thing?.field ? { ...thing, identity: identity(outline, thing.field), key: {} } : null;
  };
  if (chosen.current === undefined) choose({ field: first });

  const [all, was] = [outline.all(), chosen.current];
  const namesakes = was ? all.filter((it) => identity(outline, it) === was.identity) : [];
  const field = namesakes.includes(was?.field)
    ? was.field
    : (namesakes[0] ?? all.find((it) => it === was?.field));
  if (field) Object.assign(was, { field, identity: identity(outline, field) });

  const select = (thing) => {
    const isSame = thing?.field === field && Boolean(thing?.isHeading) === Boolean(was?.isHeading);
    if (!isSame) choose(thing);
    redraw({});
  };
  if (!field) return [null, select];
  // Another field may have come to be the first under the heading.
  const isHeading = was.isHeading && Boolean(field.group);
  return [{ ...was, isHeading, field: isHeading ? outline.sectionOf(field)[0] : field }, select];
}
