// The colours that another tool has put in a file.
const KEYS = ["color:background-color", "color:border-color", "bioc:fill", "bioc:stroke"];

const isColoured = ({ di }) => KEYS.some((key) => di?.get(key)) || di?.label?.get("color:color");

/** They were chosen for white paper, so such a diagram stays light on a dark page. */
export class Paper {
  static $inject = ["eventBus", "canvas", "elementRegistry"];

  constructor(eventBus, canvas, elementRegistry) {
    eventBus.on("import.done", () => {
      canvas.getContainer().classList.toggle("on-paper", Boolean(elementRegistry.find(isColoured)));
    });
  }
}

/** For a canvas on which colour means state. */
export class Uncoloured {
  static $inject = ["eventBus"];

  constructor(eventBus) {
    eventBus.on(["shape.add", "connection.add"], ({ element: { di } }) => {
      for (const key of KEYS) di.set(key, undefined);
      di.label?.set("color:color", undefined);
    });
  }
}
