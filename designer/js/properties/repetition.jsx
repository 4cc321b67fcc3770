import { is } from "bpmn-js/lib/util/ModelUtil";
import { useState } from "preact/hooks";
import { Expression } from "./expression.jsx";
import { Check, Choice, Count, Group, Text } from "./fields.jsx";

const EACH = "bpmn:MultiInstanceLoopCharacteristics";
const WHILE = "bpmn:StandardLoopCharacteristics";
const AT_LEAST = /^=\s*numberOfCompletedInstances >= (\d+)$/;

function Until({ loop }) {
  const condition = loop.body("completionCondition");
  const [wanted, setWanted] = useState("all");
  const count = condition.value?.match(AT_LEAST)?.[1];
  const written = count ? "count" : condition.value && "condition";
  const kind = wanted === "condition" && written ? wanted : written || wanted;
  const write = (text, short) =>
    loop.batch(() => {
      condition.set(text);
      loop.attribute("interlock:until").set(short);
    });
  const setCount = (number) =>
    write(number && `=numberOfCompletedInstances >= ${number}`, number === 1 ? "any" : number?.toString());
  const choose = (next) => {
    setWanted(next);
    setCount(next === "count" ? 1 : undefined);
  };
  const options = { all: "All have finished", count: "Enough have finished", condition: "A condition holds" };
  return (
    <>
      <Choice
        label="Go on when"
        help={kind !== "all" && "The rest are then cancelled."}
        options={options}
        bind={{ value: kind, set: choose }}
      />
      {kind === "count" && <Count label="How many are enough" bind={{ value: count, set: setCount }} />}
      {kind === "condition" && (
        <Expression
          label="Condition"
          names={["numberOf"]}
          bind={{ value: condition.value, set: (text) => write(text) }}
        />
      )}
    </>
  );
}

function Each({ loop }) {
  const settings = loop.extension("zeebe:LoopCharacteristics");
  const [items, count] = [settings.attribute("inputCollection"), loop.body("loopCardinality")];
  const sequential = loop.attribute("isSequential");
  return (
    <>
      {(items.value || !count.value) && (
        <Expression
          label="List"
          example="items"
          help="The step runs once for each item in it."
          bind={items}
        />
      )}
      {(count.value || !items.value) && (
        <Expression
          label={count.value ? "Number of times" : "Or a number of times"}
          example="3"
          bind={count}
        />
      )}
      <Text label="Call each item" class="mono" example="item" bind={settings.attribute("inputElement")} />
      <Check label="One after another" help="Otherwise all run at once." bind={sequential} />
      <Until loop={loop} />
      <Expression
        label="Collect from each"
        example="result.price"
        names={["result"]}
        bind={settings.attribute("outputElement")}
      />
      <Text
        label="Into the list"
        class="mono"
        example="prices"
        help="In the order of the items."
        bind={settings.attribute("outputCollection")}
      />
    </>
  );
}

function While({ loop }) {
  const testBefore = loop.attribute("testBefore");
  return (
    <>
      <Expression label="Repeat while" example="not(done)" bind={loop.body("loopCondition")} />
      <Check label="Check before the first run" help="Then it may not run at all." bind={testBefore} />
      <Count label="At most" example="No limit" bind={loop.attribute("loopMaximum")} />
    </>
  );
}

export function Repetition({ place }) {
  const loop = place.get("loopCharacteristics");
  const set = (type) =>
    place.update({ loopCharacteristics: type ? place.adopt(place.create(type)) : undefined });
  const options = { "": "Once", [EACH]: "Once for each item of a list", [WHILE]: "While a condition holds" };
  return (
    <Group title="Repetition" set={loop}>
      <Choice label="Runs" options={options} bind={{ value: loop?.$type, set }} />
      {is(loop, EACH) && <Each key={loop} loop={place.at(loop)} />}
      {is(loop, WHILE) && <While loop={place.at(loop)} />}
    </Group>
  );
}

export function Quantities({ place }) {
  const [start, completion] = [place.attribute("startQuantity"), place.attribute("completionQuantity")];
  const orOne = ({ value, set }) => ({ value: value > 1 ? value : "", set: (count) => set(count ?? 1) });
  return (
    <Group title="Tokens" set={start.value > 1 || completion.value > 1}>
      <div class="pair">
        <Count label="Needed to start" example="1" bind={orOne(start)} />
        <Count label="Sent on" example="1" bind={orOne(completion)} />
      </div>
      <p class="hint">Rarely needed: how many arrivals start this step, and how many leave it.</p>
    </Group>
  );
}
