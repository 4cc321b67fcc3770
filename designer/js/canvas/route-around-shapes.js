// Keeps a new line off the shapes in its way, and names off lines and shapes. Undo takes it back with the edit.
import { obstaclesUnder, place } from "interlock/layout/labels.js";
import { obstaclesOn, route } from "interlock/layout/router.js";

const AFTER_BUILT_IN = 250;
const NAMING = ["element.updateLabel", "element.updateProperties", "element.updateModdleProperties"];

export function routeAroundShapes({ eventBus, modeling, canvas, canvasScene, elementRegistry }) {
  /** Moves a label only to a spot that is free. */
  function moveAside(scene, label) {
    const shape = elementRegistry.get(label.owner.object.id)?.label;
    if (!shape || !place(scene, label)) return;
    const { x, y, width, height, margin } = label;
    modeling.resizeShape(
      shape,
      { x: Math.round(x - margin), y, width: Math.round(width + 2 * margin), height },
      { width: 0, height: 0 },
    );
  }

  eventBus.on(
    "commandStack.connection.create.postExecuted",
    AFTER_BUILT_IN,
    ({ context: { connection, hints } }) => {
      const isPasted = hints?.createElementsBehavior === false;
      if (isPasted || !connection.parent) return;
      const scene = canvasScene.read(canvas.findRoot(connection));
      const line = scene.get(connection.businessObject);
      if (!line) return;
      const crosses = (label) => obstaclesUnder(scene, label).includes(line);
      // The names at its ends, and those of the other events on the same step, make way for it.
      const isOwn = ({ owner }) =>
        [line, line.source, line.target].includes(owner) || (owner.host && owner.host === line.source.host);
      if (obstaclesOn(scene, line).length || scene.labels.some((it) => !isOwn(it) && crosses(it))) {
        line.points = route(scene, line, (label) => !isOwn(label));
        modeling.updateWaypoints(
          connection,
          line.points.map((point) => ({ ...point })),
        );
      }
      const isCovered = (label) => isOwn(label) && obstaclesUnder(scene, label).includes(line.target);
      for (const label of scene.labels.filter((it) => crosses(it) || isCovered(it))) moveAside(scene, label);
    },
  );

  eventBus.on(
    NAMING.map((name) => `commandStack.${name}.postExecuted`),
    AFTER_BUILT_IN,
    ({ context }) => {
      const element = context.element.labelTarget ?? context.element;
      if (!element.label || (context.properties && !("name" in context.properties))) return;
      const scene = canvasScene.read(canvas.findRoot(element));
      const label = scene.labels.find(({ owner }) => owner.object === element.businessObject);
      if (label && obstaclesUnder(scene, label).length) moveAside(scene, label);
    },
  );
}
