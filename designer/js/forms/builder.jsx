// The dialog in which a form is built: types of field, the form's fields, their settings, and a preview.
import { useLayoutEffect, useRef } from "preact/hooks";
import { titleOf } from "../model/elements.js";
import { placeOf } from "../model/places.js";
import { Selected, Tool } from "../properties/fields.jsx";
import { Button, Icon } from "../widgets.jsx";
import { useBuilder } from "./actions.js";
import { FieldList } from "./list.jsx";
import { captionOf, Outline, typeOf } from "./outline.js";
import { Preview } from "./preview.jsx";
import { FieldSettings, GroupSettings } from "./settings.jsx";
import { entryOf, PALETTE } from "./types.js";

function Palette({ builder }) {
  const hasOutcome = builder.outline.fields().some((field) => field.type === "outcome");
  return Object.entries(PALETTE).map(([type, { label, icon }]) => {
    const isUsed = type === "outcome" && hasOutcome;
    return (
      <button
        key={type}
        type="button"
        class="line"
        disabled={isUsed}
        title={isUsed ? "A form has one set of buttons" : undefined}
        onPointerDown={isUsed ? null : builder.grab({ type })}
        onClick={() => builder.add(type)}
      >
        <Icon name={icon} /> {label}
      </button>
    );
  });
}

/** What follows the pointer, and the line at which it would land. */
function Dragged({ drag: { thing, x, y, target } }) {
  const { icon, label } = entryOf(thing.type ?? (thing.isHeading ? "group" : typeOf(thing.field)));
  const box = target?.line.getBoundingClientRect();
  const top = box && (target.side === "before" ? box.top - 3 : box.bottom + 1);
  return (
    <>
      {box && (
        <div class="drop-line" style={{ left: `${box.left}px`, top: `${top}px`, width: `${box.width}px` }} />
      )}
      <div class="line drag-ghost" style={{ left: `${x}px`, top: `${y}px` }}>
        <Icon name={icon} />{" "}
        {thing.type ? label : thing.isHeading ? thing.field.group : captionOf(thing.field)}
      </div>
    </>
  );
}

function Settings({ builder }) {
  const { selection, outline, canEdit } = builder;
  const noun = selection?.isHeading
    ? "group"
    : selection && outline.tableOf(selection.field)
      ? "column"
      : "field";
  const Fields = selection?.isHeading ? GroupSettings : FieldSettings;
  return (
    <fieldset class="builder-pane" aria-label="Settings" disabled={!canEdit}>
      <header class="line">
        <h3 class="fill">Settings</h3>
        {selection && (
          <>
            <Tool icon="arrow-up" label="Move up" onClick={() => builder.nudge(selection, -1, null)} />
            <Tool icon="arrow-down" label="Move down" onClick={() => builder.nudge(selection, 1, null)} />
            <Tool icon="trash-2" label={`Remove this ${noun}`} onClick={() => builder.remove(selection)} />
          </>
        )}
      </header>
      <div class="stack builder-settings" key={selection?.key}>
        {selection ? (
          <Fields outline={outline} object={selection.field} isNew={selection.isNew} />
        ) : (
          <p class="hint">Select a field to see its settings.</p>
        )}
      </div>
    </fieldset>
  );
}

function Builder({ editor, element, place, onClose }) {
  const [dialog, list] = [useRef(), useRef()];
  const builder = useBuilder(editor, new Outline(place), dialog, list);
  useLayoutEffect(() => dialog.current.showModal(), []);
  const owner = place.find();
  const title = titleOf(owner);
  return (
    <dialog
      ref={dialog}
      class={`dialog builder ${builder.drag ? "dragging" : ""}`}
      aria-labelledby="builder-title"
      data-edits-draft
      onClose={onClose}
    >
      <header class="line builder-header">
        <h2 id="builder-title" class="fill truncate">
          {owner.$type === "bpmn:Process" ? "Start form" : "Form"} of “{title}”
        </h2>
        {builder.canEdit && (
          <Button kind="quiet" icon="undo-2" label="Undo" onClick={() => editor.step("undo")} />
        )}
        {builder.canEdit && (
          <Button kind="quiet" icon="redo-2" label="Redo" onClick={() => editor.step("redo")} />
        )}
        <Button kind="primary" text="Done" autofocus onClick={() => dialog.current.close()} />
      </header>
      <div class="builder-panes">
        <fieldset class="builder-pane" aria-label="Types of field" disabled={!builder.canEdit}>
          <h3>Add</h3>
          <div class="builder-palette">
            <Palette builder={builder} />
          </div>
        </fieldset>
        <section class="builder-pane" aria-label="Fields">
          <h3>Fields</h3>
          <div ref={list} class="outline">
            <FieldList builder={builder} />
          </div>
        </section>
        <Selected.Provider value={{ editor, element, place }}>
          <Settings builder={builder} />
        </Selected.Provider>
        <section class="builder-pane" aria-label="Preview">
          <h3>Preview</h3>
          <Preview editor={editor} owner={owner.id} title={title} />
        </section>
      </div>
      {builder.drag && <Dragged drag={builder.drag} />}
      <p class="visually-hidden" role="status">
        {builder.said}
      </p>
    </dialog>
  );
}

/** `editor.state.building` holds the `id` of the task, the process or its pool. */
export function FormBuilder({ editor, onClose }) {
  const element = editor.get("elementRegistry").get(editor.state.building.id);
  const own = element && placeOf(editor.modeler, element);
  const place = own?.get("processRef") ? own.at(own.get("processRef")) : own;
  const hasForm = ["bpmn:UserTask", "bpmn:Process"].includes(place?.find().$type);
  // Someone else may have removed the task, or changed its type.
  useLayoutEffect(() => void (hasForm || onClose()), [hasForm]);
  return hasForm && <Builder {...{ editor, element, place, onClose }} />;
}
