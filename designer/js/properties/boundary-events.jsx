// Buttons that add boundary events, since few people guess that these are dropped on a step's border.
import { is } from "bpmn-js/lib/util/ModelUtil";
import { takesHandler } from "../model/attributes.js";
import { titleOf } from "../model/elements.js";
import { Button } from "../widgets.jsx";
import { useSelected } from "./context.js";
import { Group } from "./fields.jsx";

const canFail = (step) => takesHandler(step) || !is(step, "bpmn:Task");

const OFFERED = [
  { label: "Deadline", icon: "clock", trigger: "Timer", title: "Stops the step when time is up" },
  { label: "Reminder", icon: "bell", trigger: "Timer", title: "Lets the step go on", cancelActivity: false },
  { label: "Error", icon: "zap", trigger: "Error", title: "Catches a business error", applies: canFail },
  { label: "Message", icon: "mail", trigger: "Message", title: "Stops the step when a message comes" },
];

/** The spot on the lower or upper border that is furthest from the events already there. */
function freeSpot({ x, y, width, height, attachers }) {
  const spots = [y + height, y].flatMap((top) => [0.5, 1, 0].map((at) => ({ x: x + at * width, y: top })));
  const room = (spot) =>
    Math.min(
      40,
      ...attachers.map((it) => Math.hypot(it.x + it.width / 2 - spot.x, it.y + it.height / 2 - spot.y)),
    );
  return spots.reduce((best, spot) => (room(spot) > room(best) ? spot : best));
}

export function BoundaryEvents() {
  const { editor, element } = useSelected();
  const attach = ({ trigger, cancelActivity = true }) => {
    const shape = { type: "bpmn:BoundaryEvent", eventDefinitionType: `bpmn:${trigger}EventDefinition` };
    const event = editor
      .get("modeling")
      .createShape({ ...shape, cancelActivity }, freeSpot(element), element, { attach: true });
    editor.get("selection").select(event);
  };
  return (
    <Group title="If it is late or goes wrong" essential set={element.attachers.length}>
      <div class="row">
        {OFFERED.filter(({ applies }) => applies?.(element) ?? true).map((offer) => (
          <Button
            key={offer.label}
            kind="small"
            icon={offer.icon}
            title={offer.title}
            onClick={() => attach(offer)}
          >
            {offer.label}
          </Button>
        ))}
      </div>
      <p class="hint">
        Adds an event to the border of “{titleOf(element)}”. Draw on from there what should happen then.
      </p>
    </Group>
  );
}
