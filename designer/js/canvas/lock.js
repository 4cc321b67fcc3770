// Makes the canvas read-only, for people who may not edit and for modes that only show things.
const FIRST = 10000;
const GESTURES = [
  "shape.move.start",
  "bendpoint.move.start",
  "connectionSegment.move.start",
  "resize.start",
  "create.start",
  "element.dblclick",
];
const HARMLESS = new Set(["copy", "find", "zoom", "stepZoom", "moveCanvas", "selectElements", "handTool"]);

export class Lock {
  static $inject = ["eventBus", "canvas", "editorActions", "directEditing"];
  locked = false;

  constructor(eventBus, canvas, editorActions, directEditing) {
    Object.assign(this, { canvas, directEditing });
    eventBus.on(GESTURES, FIRST, () => (this.locked ? false : undefined));
    const trigger = editorActions.trigger.bind(editorActions);
    editorActions.trigger = (action, options) =>
      this.locked && !HARMLESS.has(action) ? undefined : trigger(action, options);
  }

  set(locked) {
    if (locked) this.directEditing.complete();
    this.locked = locked;
    this.canvas.getContainer().classList.toggle("locked", locked);
  }
}
