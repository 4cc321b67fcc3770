import { Dialog } from "../widgets.jsx";

const SHORTCUTS = [
  ["Add an element after the selected one", "A"],
  ["Add an element anywhere", "N"],
  ["Change the type", "R"],
  ["Rename", "E"],
  ["Connect", "C"],
  ["Comment", "K"],
  ["Select an area", "L"],
  ["Make room", "S"],
  ["Move the view", "H"],
  ["Select the next or previous element", "]", "["],
  ["Go to the settings", "Enter"],
  ["Move the selection", "←", "↑", "→", "↓"],
  ["Delete", "Delete"],
  ["Undo, redo", "Ctrl Z", "Ctrl Y"],
  ["Copy, cut, paste", "Ctrl C", "Ctrl X", "Ctrl V"],
  ["Select everything", "Ctrl A"],
  ["Find", "Ctrl F"],
  ["Zoom", "Ctrl +", "Ctrl −"],
  ["Show everything", "F"],
  ["Tidy layout", "T"],
  ["YAML", "Y"],
  ["Minimap", "M"],
  ["This list", "?"],
];

function selectNeighbour(editor, offset) {
  const isNode = (it) => it.parent && !it.labelTarget && !it.hidden && !it.waypoints;
  const nodes = editor.get("elementRegistry").filter(isNode);
  nodes.sort((a, b) => a.x - b.x || a.y - b.y);
  const index = nodes.indexOf(editor.get("selection").get()[0]);
  const next = nodes.at(index < 0 ? Math.min(offset, 0) : (index + offset) % nodes.length);
  if (next) editor.goTo(next.id);
}

/** Binds the keys that bpmn-js does not handle itself. */
export function bindShortcuts(editor) {
  const actions = {
    f: () => editor.fit(),
    t: () => editor.get("lock").locked || editor.tidy(),
    y: () => editor.update({ yamlOpen: !editor.state.yamlOpen }),
    m: () => editor.get("minimap").toggle(),
    "]": () => selectNeighbour(editor, 1),
    "[": () => selectNeighbour(editor, -1),
    "?": () => editor.update({ dialog: "shortcuts" }),
    Enter: () => document.querySelector(".panel-scroll :is(input, textarea)")?.focus(),
  };
  editor.get("keyboard").addListener(({ keyEvent: { key, ctrlKey, metaKey } }) => {
    if (ctrlKey || metaKey || !actions[key]) return;
    actions[key]();
    return true;
  });
}

export function Shortcuts({ onClose }) {
  return (
    <Dialog title="Keyboard shortcuts" size="dialog-wide" onClose={onClose}>
      <p class="muted">They work while the diagram has the focus. On a Mac, use ⌘ for Ctrl.</p>
      <dl class="shortcuts">
        {SHORTCUTS.map(([text, ...keys]) => (
          <div key={text}>
            <dt>{text}</dt>
            <dd class="row">
              {keys.map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}
