import { toneOf } from "../editor/problems.jsx";
import { kindOf, titleOf } from "../model/elements.js";
import { placeOf } from "../model/places.js";
import { Button, Notice } from "../widgets.jsx";
import { Selected } from "./fields.jsx";
import { Settings } from "./sections.jsx";

export function Properties({ editor }) {
  if (!editor.state.ready) return null;
  const selected = editor.get("selection").get();
  if (selected.length > 1) {
    return (
      <div class="empty">
        <h2>{selected.length} elements</h2>
        <p>Move, copy or align them together. Select one to see its settings.</p>
      </div>
    );
  }
  const element = selected[0]?.labelTarget ?? selected[0] ?? editor.get("canvas").getRootElement();
  if (!element.businessObject) return null;
  const { label, icon } = kindOf(element);
  const problems = editor.state.problems?.filter((problem) => problem.element === element.id) ?? [];
  const isNode = element.parent && /(Task|Event|Gateway|Process|Activity|Transaction)$/.test(element.type);
  const changeType = (event) => editor.get("editorActions").trigger("replaceElement", event);
  const selection = { editor, element, place: placeOf(editor.modeler, element) };
  return (
    <Selected.Provider key={element.businessObject} value={selection}>
      <header class="line panel-header">
        <span class={`kind-icon ${icon}`} aria-hidden="true" />
        <div class="fill truncate">
          {label !== titleOf(element) && <p class="faint small">{label}</p>}
          <h2 class="truncate">{titleOf(element)}</h2>
        </div>
        {editor.config.canEdit && isNode && (
          <Button kind="quiet small" text="Change type" onClick={changeType} />
        )}
      </header>
      <fieldset class="fill panel-scroll" disabled={!editor.config.canEdit} data-edits-draft>
        <Settings {...selection} />
      </fieldset>
      {problems.length > 0 && (
        <div class="panel-problems">
          {problems.map((problem) => (
            <Notice key={problem.message} tone={toneOf(problem)}>
              {problem.message}
            </Notice>
          ))}
        </div>
      )}
    </Selected.Provider>
  );
}
