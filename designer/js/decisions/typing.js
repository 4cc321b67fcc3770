// What is typed in dmn-js reaches the model after a pause, as in the panel. By itself, dmn-js makes a command
// of each key in some fields, and in others waits on timers that nobody can flush.
import { Typist } from "../editor/typist.js";

const FIRST = 5000;
/** The fields of popups whose values join a list when Enter is pressed. */
const LIST_FIELDS = ":is(.allowed-values-edit, .simple-string-edit:has(.dms-input-select)) input[type=text]";

/** Ends the pauses that are running. */
export function finishTyping(editor) {
  if (editor.isRedrawing) return;
  for (const typist of [...editor.typists]) if (typist.timer) typist.finish();
}

/** Returns a function that is `work` after a pause, with the latest arguments. */
function afterPause(editor, work) {
  const typist = new Typist(editor);
  return (...values) => {
    typist.commit = () => {
      work(...values);
      editor.update();
    };
    typist.start();
    editor.update();
  };
}

/** A code editor also reports a text that the model has given it, with its line ends changed. That is no edit. */
const differs = (typed, stored) => (typed ?? "") !== (stored ?? "").replace(/\r\n?/g, "\n");

/** Holds back a method of `modeling` whose last argument is a text. `stored` reads that text from the model. */
function holdBack(editor, modeling, method, stored, isTyped = () => true) {
  const edit = modeling[method].bind(modeling);
  const isChange = (values) => differs(values.at(-1), stored(...values));
  let isHeld = false;
  const later = afterPause(editor, (...values) => {
    isHeld = false;
    if (isChange(values)) edit(...values);
  });
  modeling[method] = (...values) => {
    if (!isTyped(...values)) return void (isChange(values) && edit(...values));
    isHeld ||= isChange(values);
    if (isHeld) later(...values);
  };
}

function inCells(editor, modeling) {
  const hasFocus = ({ id }) => document.activeElement.closest("td")?.dataset.elementId === id;
  holdBack(editor, modeling, "editCell", (cell) => cell.text, hasFocus);
}

function inFormula(editor, modeling) {
  const decision = () => modeling.getDecision();
  holdBack(editor, modeling, "editLiteralExpressionText", () => decision().decisionLogic.text);
  holdBack(editor, modeling, "editVariableName", () => decision().variable?.name);
  holdBack(editor, modeling, "editVariableType", () => decision().variable?.typeRef);
}

/** A value that waits for Enter is added when the popup closes, unless Escape closes it. */
function inLists(editor, eventBus, container) {
  let field;
  const typist = {
    finish() {
      if (editor.typists.delete(typist) && field.isConnected)
        field.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", keyCode: 13, bubbles: true }));
    },
  };
  const onInput = ({ target }) => {
    if (!target.matches(LIST_FIELDS)) return;
    field = target;
    editor.typists.add(typist);
  };
  const onKey = ({ key, target }) => {
    if (key === "Escape" || (key === "Enter" && target === field)) editor.typists.delete(typist);
  };
  container.addEventListener("input", onInput, true);
  container.addEventListener("keydown", onKey, true);
  eventBus.on(["contextMenu.open", "contextMenu.close", "table.clear"], FIRST, () => {
    finishTyping(editor);
    typist.finish();
  });
}

/** The modules for each of dmn-js's editors. */
export function typingModules(editor) {
  // The button that opens a cell's popup borrows this service to wait for the end of scrolling.
  const debounceInput = (work) => {
    if (!work.name.endsWith("showDebounced")) return afterPause(editor, work);
    let timer;
    return () => {
      clearTimeout(timer);
      timer = setTimeout(work, 300);
    };
  };
  const pauses = { debounceInput: ["value", debounceInput] };
  const table = (modeling, eventBus, renderer) => {
    inCells(editor, modeling);
    inLists(editor, eventBus, renderer.getContainer());
  };
  return {
    decisionTable: [{ ...pauses, __init__: [["modeling", "eventBus", "renderer", table]] }],
    literalExpression: [{ ...pauses, __init__: [["modeling", (modeling) => inFormula(editor, modeling)]] }],
    boxedExpression: [pauses],
  };
}
