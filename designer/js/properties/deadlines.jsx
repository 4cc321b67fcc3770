// When a user task is due, and the reminders and the escalation that count from then; a process's target.
import { useState } from "preact/hooks";
import { parsed } from "./defaults.jsx";
import { Expression } from "./expression.jsx";
import { Choice, Count, Group, Rows } from "./fields.jsx";
import { UNITS, unitIn, WorkingTime, withoutWorkingTime } from "./working-time.jsx";

/**
 * A time that is either the text of `plain` or the working time at `place`. `words` are the label, example
 * and help of the text's field.
 */
function Time({ place, plain, label, plainName, words, ...working }) {
  const held = unitIn(place) ?? (plain.value ? "" : undefined);
  const [wanted, setWanted] = useState(held ?? "");
  const unit = held ?? wanted;
  const choose = (next) =>
    place.batch(() => {
      setWanted(next);
      plain.set("");
      place.update(next && unit ? { [unit]: undefined, [next]: place.get(unit) } : withoutWorkingTime());
    });
  return (
    <>
      <Choice label={label} options={{ "": plainName, ...UNITS }} bind={{ value: unit, set: choose }} />
      {unit ? (
        <WorkingTime {...{ place, unit }} {...working} label={words.working?.(UNITS[unit])} />
      ) : (
        <Expression optional label={words.label} example={words.example} help={words.help} bind={plain} />
      )}
    </>
  );
}

export function Due({ place }) {
  const [due, date] = [place.extension("interlock:Due"), place.extension("zeebe:TaskSchedule")];
  const reminders = place.extensions("interlock:Remind");
  const inherited = due.get("calendar");
  return (
    <Group title="When it is due" essential set={due.find() ?? date.find() ?? reminders.objects().length}>
      <Time
        place={due}
        plain={date.attribute("dueDate")}
        label="Given as"
        plainName="A delay or a date"
        words={{ label: "Due", example: "2d", help: "Counted from when the task opens." }}
        preview="If it opened now, it would be due"
      />
      <Rows list={reminders} noun="reminder">
        {(reminder) => (
          <Time
            place={reminder}
            plain={reminder.attribute("before")}
            label="Reminder given as"
            plainName="Clock time"
            words={{
              label: "Before it is due",
              example: "1d",
              help: "0s reminds at the due date.",
              working: (unit) => `${unit} before it is due`,
            }}
            inherited={inherited}
          />
        )}
      </Rows>
    </Group>
  );
}

export function Target({ place }) {
  const target = place.extension("interlock:Target");
  return (
    <Group title="Target" set={target.find()}>
      <p class="hint">
        How long an instance should take. Reports show which are on time; nothing is stopped.
      </p>
      <Time
        place={target}
        plain={target.attribute("within")}
        label="Target given as"
        plainName="A duration or a date"
        words={{ label: "Should end within", example: "5d", help: "Counted from when the instance starts." }}
        preview="If it started now, it should end by"
      />
    </Group>
  );
}

/** Shows a JSON list of plain names as they are typed, with commas. */
function names({ value, set }) {
  const list = parsed(value ?? "");
  const isPlain = Array.isArray(list) && list.every((name) => /^[^=,][^,]*$/.test(name));
  return { value: isPlain ? list.join(", ") : value, set };
}

export function Escalation({ place }) {
  const escalate = place.extension("interlock:Escalate");
  return (
    <Group title="If it is overdue" set={escalate.find()}>
      <Expression
        optional
        label="Also offer it to groups"
        example="managers"
        help="They can take it even if someone else had claimed it."
        bind={names(escalate.attribute("groups"))}
      />
      <Expression optional label="Also offer it to users" bind={names(escalate.attribute("users"))} />
      <Expression
        optional
        label="Or hand it to"
        help="One person, by user name."
        bind={escalate.attribute("assignee")}
      />
      <Count label="Raise its priority to" min={0} example="90" bind={escalate.attribute("priority")} />
      <Time
        place={escalate}
        plain={escalate.attribute("after")}
        label="Delay given as"
        plainName="Clock time"
        words={{
          label: "After it is due",
          example: "0s",
          working: (unit) => `${unit} after it is due`,
        }}
        inherited={place.extension("interlock:Due").get("calendar")}
      />
    </Group>
  );
}
