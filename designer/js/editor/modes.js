import { Properties } from "../properties/panel.jsx";
import { SimulationPanel, Transport } from "../simulation/panel.jsx";
import { Problems } from "./problems.jsx";
import { Comparison, Versions } from "./versions.jsx";

/** `Panel` fills the side panel, and `Stage` lies under or over the canvas. Both get {editor}. */
export const MODES = [
  { id: "design", label: "Design", icon: "pencil", Panel: Properties, Stage: Problems },
  { id: "simulate", label: "Simulate", icon: "circle-play", Panel: SimulationPanel, Stage: Transport },
  { id: "versions", label: "Versions", icon: "history", Panel: Versions, Stage: Comparison },
];
