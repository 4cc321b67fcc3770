// What lists call an instance, and who may start and withdraw one.
import { useState } from "preact/hooks";
import { entriesIn } from "../model/elements.js";
import { parsed } from "./defaults.jsx";
import { Expression } from "./expression.jsx";
import { Choice, Group, Text } from "./fields.jsx";

const WITHDRAWING = { "": "No", true: "Yes", condition: "While a condition holds" };

/** Camunda 7's attribute counts while ours is missing, so an edit removes it. */
function starters(place) {
  const foreign = Object.keys(place.find().$attrs).find((name) => name.endsWith(":candidateStarterGroups"));
  const written = place.get("interlock:starters") ?? (foreign && place.get(foreign));
  const names = parsed(written);
  const set = (text) => {
    const groups = entriesIn(text, ",");
    const own = groups.length ? JSON.stringify(groups) : undefined;
    place.update({ "interlock:starters": own, ...(foreign && { [foreign]: undefined }) });
  };
  return { value: Array.isArray(names) ? names.join(", ") : written, set };
}

function Withdrawing({ place }) {
  const { value = "", set } = place.attribute("interlock:withdraw");
  // An empty condition is not written, so the choice is kept here until one is typed.
  const [wanted, setWanted] = useState(value.startsWith("="));
  const isConditional = value.startsWith("=") || (wanted && !value);
  const choose = (choice) => {
    setWanted(choice === "condition");
    set(choice === "true" ? choice : "");
  };
  return (
    <>
      <Choice
        label="The requester may withdraw"
        help="Never once a step with an outside effect, such as a payment, has begun."
        options={WITHDRAWING}
        bind={{ value: isConditional ? "condition" : value.replace("false", ""), set: choose }}
      />
      {isConditional && <Expression label="Only while" example="approved = null" bind={{ value, set }} />}
    </>
  );
}

export function Requests({ place }) {
  const [title, groups] = [place.attribute("interlock:title"), starters(place)];
  return (
    <Group title="Requests" set={title.value || groups.value || place.get("interlock:withdraw")}>
      <Expression
        optional="preferred"
        label="Title of an instance"
        example={'"Order for " + supplier'}
        help="What lists call it. The requester sees it too."
        bind={title}
      />
      <Text
        label="Groups that may start it"
        example="staff, contractors"
        help="Their members need only the role participant, and see only their own requests."
        bind={groups}
      />
      <Withdrawing place={place} />
    </Group>
  );
}
