// Buttons that add boundary events, since few people guess that these are dropped on a step's border.
import { is } from "bpmn-js/lib/util/ModelUtil";
import { takesHandler } from "../model/attributes.js";
import { titleOf } from "../model/elements.js";
import { Button } from "../widgets.jsx";
import { Group } from "./fields.jsx";

const canFail = (step) => takesHandler(step) || !is(step, "bpmn:Task");

const OFFERED = [
  { text: "Deadline", icon: "clock", trigger: "Timer", title: "Stops the step when time is up" },
  { text: "Reminder", icon: "bell", trigger: "Timer", title: "Lets the step go on", cancelActivity: false },
  { text: "Error", icon: "zap", trigger: "Error", title: "Catches a business error", applies: canFail },
  { text: "Message", icon: "mail", trigger: "Message", title: "Stops the step when a message comes" },
];

/** The spot on the lower or upper border that is furthest from the events already there. */
function freeSpot({ x, y, width, height, attachers }) {
  const spots = [y + height, y].flatMap((top) => [0.5, 1, 0].map((at) => ({ x: x + at * width, y: top })));
  const centres = attachers.map((it) => ({ x: it.x + it.width / 2, y: it.y + it.height / 2 }));
  const room = (spot) => Math.min(40, ...centres.map((it) => Math.hypot(it.x - spot.x, it.y - spot.y)));
  return spots.reduce((best, spot) => (room(spot) > room(best) ? spot : best));
}

export function BoundaryEvents({ editor, element }) {
  const attach = ({ trigger, cancelActivity = true }) => {
    const eventDefinitionType = `bpmn:${trigger}EventDefinition`;
    const shape = { type: "bpmn:BoundaryEvent", eventDefinitionType, cancelActivity };
    const event = editor.get("modeling").createShape(shape, freeSpot(element), element, { attach: true });
    editor.get("selection").select(event);
  };
  const offered = OFFERED.filter(({ applies }) => applies?.(element) ?? true);
  return (
    <Group title="If it is late or goes wrong" essential set={element.attachers.length}>
      <div class="row">
        {offered.map(({ text, icon, title, ...event }) => (
          <Button key={text} kind="small" {...{ text, icon, title }} onClick={() => attach(event)} />
        ))}
      </div>
      <p class="hint">
        Adds an event to the border of “{titleOf(element)}”. Draw on from there what should happen then.
      </p>
    </Group>
  );
}
