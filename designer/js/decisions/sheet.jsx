// A modeler or viewer, under a tab for the overview and one for each decision.
import { useLayoutEffect, useReducer, useRef } from "preact/hooks";
import { Icon } from "../widgets.jsx";

const ICONS = { drd: "workflow", decisionTable: "table" };

export function Sheet({ modeler, name, hidden, caption }) {
  const [box, [, redraw]] = [useRef(), useReducer((count) => count + 1, 0)];
  useLayoutEffect(() => {
    const canvas = () => modeler.getActiveViewer()?.get("canvas", false);
    const watcher = new ResizeObserver(() => canvas()?.resized());
    modeler.attachTo(box.current);
    modeler.on("views.changed", () => redraw());
    modeler.on("import.render.complete", () => void canvas()?.zoom("fit-viewport", "auto"));
    watcher.observe(box.current);
    return () => watcher.disconnect();
  }, [modeler]);
  return (
    <div class={`pane fill decision-sheet ${name}`} hidden={Boolean(hidden)}>
      <div class="toolbar decision-tabs">
        <nav class="segmented" aria-label="Decisions of this file">
          {modeler.getViews().map((view) => (
            <button
              key={view.id}
              type="button"
              aria-pressed={view.element === modeler.getActiveView()?.element}
              onClick={() => modeler.open(view)}
            >
              <Icon name={ICONS[view.type] ?? "braces"} />{" "}
              {view.type === "drd" ? "Overview" : view.name || view.id}
            </button>
          ))}
        </nav>
        {caption && <span class="badge tone-info push">{caption}</span>}
      </div>
      <div class="fill decision-canvas" ref={box} />
    </div>
  );
}
