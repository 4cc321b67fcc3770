import { Problems } from "../editor/problems.jsx";
import { Properties } from "../properties/panel.jsx";
import { RunControls, SimulationPanel } from "../simulation/panel.jsx";
import { Comparison, Versions } from "./versions.jsx";

/** `Panel` fills the side panel, and `Stage` lies under or over the canvas. Both get {editor}. */
export const MODES = [
  { id: "design", label: "Design", icon: "pencil", Panel: Properties, Stage: Problems },
  { id: "simulate", label: "Simulate", icon: "circle-play", Panel: SimulationPanel, Stage: RunControls },
  { id: "versions", label: "Versions", icon: "history", Panel: Versions, Stage: Comparison },
];
