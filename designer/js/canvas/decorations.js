import { svg } from "../svg.js";

const AFTER_RENDERING = 500;

/**
 * Keeps a group of SVG elements up to date. `draw` makes them from the elements that are visible.
 * The group is in the diagram's own layer, so that exported pictures have it too.
 */
export function decorate(injector, attributes, draw) {
  const canvas = injector.get("canvas");
  const group = svg("g", { ...attributes, "pointer-events": "none" });
  injector.get("eventBus").on(["import.done", "commandStack.changed", "root.set"], AFTER_RENDERING, () => {
    const root = canvas.getRootElement();
    const isVisible = (element) => element.parent && !element.hidden && canvas.findRoot(element) === root;
    const parts = draw(injector.get("elementRegistry").filter(isVisible));
    // Any change here makes the browser lay out and paint the whole diagram.
    const shown = group.children;
    if (parts.length !== shown.length || parts.some((part, index) => !part.isEqualNode(shown[index])))
      group.replaceChildren(...parts);
    const layer = canvas.getActiveLayer();
    if (group.parentNode !== layer || group.matches(":has(~ .djs-group)")) layer.append(group);
  });
}
