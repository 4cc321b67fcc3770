// Buttons that add boundary events, since few people guess that these are dropped on a step's border.
import { is } from "bpmn-js/lib/util/ModelUtil";
import { spotOnBorder } from "interlock/layout/border.js";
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

/** The point on a step's border for a new boundary event. */
export function freeSpot(editor, step) {
  const scene = editor.get("canvasScene").read(editor.get("canvas").findRoot(step));
  return spotOnBorder(scene, scene.get(step.businessObject));
}

export function BoundaryEvents({ editor, element }) {
  const attach = ({ trigger, cancelActivity = true }) => {
    const eventDefinitionType = `bpmn:${trigger}EventDefinition`;
    const shape = { type: "bpmn:BoundaryEvent", eventDefinitionType, cancelActivity };
    const event = editor
      .get("modeling")
      .createShape(shape, freeSpot(editor, element), element, { attach: true });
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
