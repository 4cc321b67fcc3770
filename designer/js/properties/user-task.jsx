import { Expression } from "./expression.jsx";
import { Group } from "./fields.jsx";

export function Assignment({ place }) {
  const assignment = place.extension("zeebe:AssignmentDefinition");
  const assignee = assignment.attribute("assignee");
  return (
    <Group title="Who does it" essential>
      <Expression
        optional
        label="Groups"
        example="managers, auditors"
        help="Anyone in these groups can take the task."
        bind={assignment.attribute("candidateGroups")}
      />
      <Expression
        optional
        label="Users"
        example="ada, bob"
        help="So can these people, by user name."
        bind={assignment.attribute("candidateUsers")}
      />
      <Expression optional label="Assignee" help="Or one person, by user name." bind={assignee} />
    </Group>
  );
}
