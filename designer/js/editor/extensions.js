// What plugs into the editor's frame.
import { Properties } from "../properties/panel.jsx";
import { Comparison, Versions } from "./versions.jsx";

/**
 * The toolbar's modes. `Panel` fills the side panel, and `Stage`, if there is one, covers the canvas.
 * Both get {editor}. A mode that `needsEdit` is only for those who may publish.
 */
export const MODES = [
  { id: "design", label: "Design", icon: "pencil", Panel: Properties },
  { id: "versions", label: "Versions", icon: "history", Panel: Versions, Stage: Comparison },
];

/** Further sections of the publish dialog. Each gets {editor, xml, hold}; `hold(true)` stops publishing. */
export const PUBLISH_SECTIONS = [];
