// Outlines what other people have selected, each in their colour and with their name.
import { getMid } from "diagram-js/lib/layout/LayoutUtil";
import { el } from "interlock/dom.js";
import { hueOf } from "../editor/people.jsx";

const TYPE = "selection";
const GAP = 7;

export class OthersSelections {
  static $inject = ["eventBus", "overlays", "elementRegistry"];
  people = [];

  constructor(eventBus, overlays, elementRegistry) {
    Object.assign(this, { overlays, elementRegistry });
    eventBus.on(["import.done", "commandStack.changed"], () => this.show(this.people));
  }

  show(people) {
    this.people = people;
    const selected = people.flatMap(({ user, selection }) => selection.map((id) => ({ user, id })));
    // Adding an overlay makes the browser lay out the whole page.
    const places = selected.map(({ user, id }) => {
      const { width, height, waypoints } = this.elementRegistry.get(id) ?? {};
      return [user, id, width, height, waypoints?.map(({ x, y }) => [x, y])];
    });
    const shown = JSON.stringify(places);
    if (shown === this.shown && this.overlays.get({ type: TYPE }).length === this.count) return;
    this.overlays.remove({ type: TYPE });
    for (const [id, found] of Map.groupBy(selected, ({ id }) => id)) {
      const element = this.elementRegistry.get(id);
      if (element?.parent)
        this.outline(
          element,
          found.map(({ user }) => user),
        );
    }
    Object.assign(this, { shown, count: this.overlays.get({ type: TYPE }).length });
  }

  outline(element, users) {
    const names = users.map((user) => el("span", { class: "person", style: `--hue:${hueOf(user)}` }, user));
    const html = el(
      "div",
      { class: "person others-selection", "data-element": element.id },
      el("div", {}, ...names),
    );
    html.style.setProperty("--hue", hueOf(users[0]));
    const { width = 0, height = 0, waypoints } = element;
    Object.assign(html.style, { width: `${width + 2 * GAP}px`, height: `${height + 2 * GAP}px` });
    const offset = (axis) =>
      waypoints ? getMid(element)[axis] - Math.min(...waypoints.map((it) => it[axis])) : 0;
    const position = { left: offset("x") - GAP, top: offset("y") - GAP };
    this.overlays.add(element, TYPE, { position, html, scale: true });
  }
}
