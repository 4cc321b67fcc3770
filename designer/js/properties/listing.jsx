// How the inbox lists a user task.
import { Expression } from "./expression.jsx";
import { Group } from "./fields.jsx";

export function Listing({ place }) {
  const title = place.attribute("interlock:title");
  const priority = place.extension("zeebe:PriorityDefinition").attribute("priority");
  return (
    <Group title="In the inbox" set={Boolean(title.value || priority.value)}>
      <Expression
        optional
        label="Title"
        help="What the inbox calls each task. Without one, its name."
        bind={title}
      />
      <Expression
        optional
        label="Priority"
        example="50"
        help="From 0 to 100. Higher is more urgent."
        bind={priority}
      />
    </Group>
  );
}
