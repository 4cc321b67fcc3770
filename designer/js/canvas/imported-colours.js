// The colours that another tool has put in a file.
const KEYS = ["color:background-color", "color:border-color", "bioc:fill", "bioc:stroke"];

const isColoured = ({ di }) => KEYS.some((key) => di?.get(key)) || di?.label?.get("color:color");

/** Such colours were chosen for a white background, so a coloured diagram stays light on a dark page. */
export function lightBackground({ eventBus, canvas, elementRegistry }) {
  eventBus.on("import.done", () => {
    canvas.getContainer().classList.toggle("on-paper", Boolean(elementRegistry.find(isColoured)));
  });
}

/** Removes the file's colours, for a canvas that uses colour to show state. */
export function uncoloured({ eventBus }) {
  eventBus.on(["shape.add", "connection.add"], ({ element: { di } }) => {
    for (const key of KEYS) di.set(key, undefined);
    di.label?.set("color:color", undefined);
  });
}
