import { useEffect, useState } from "preact/hooks";
import { Expression } from "./expression.jsx";
import { Text, useSelected } from "./fields.jsx";

export const UNITS = { workingDays: "Working days", workingHours: "Working hours" };

/** The unit that a place counts in, if any. A timer's attributes have a `prefix`. */
export const unitIn = (place, prefix = "") => Object.keys(UNITS).find((unit) => place.get(prefix + unit));

export const withoutWorkingTime = (prefix = "") =>
  Object.fromEntries([...Object.keys(UNITS), "calendar", "zone"].map((name) => [prefix + name, undefined]));

/** Shows when the server would fire a timer with these settings. */
export function Firings({ timer, heading = "If the wait began now, it would fire" }) {
  const { editor } = useSelected();
  const [answer, setAnswer] = useState();
  useEffect(() => {
    let current = true;
    editor.server.tryCall("timer", timer).then((found) => current && setAnswer(found));
    return () => {
      current = false;
    };
  }, [JSON.stringify(timer)]);
  if (!answer) return null;
  if (answer.error) return <p class="field-error">{answer.error}</p>;
  const format = new Intl.DateTimeFormat(undefined, {
    ...{ weekday: "short", day: "numeric", month: "short", year: "numeric" },
    ...{ hour: "2-digit", minute: "2-digit", timeZone: answer.zone ?? undefined, timeZoneName: "short" },
  });
  return (
    <div class="inset setting-card" aria-live="polite">
      <strong>{answer.firings.length ? heading : "It would never fire."}</strong>
      <ol class="plain-list">
        {answer.firings.map((moment) => (
          <li key={moment}>{format.format(new Date(moment))}</li>
        ))}
      </ol>
    </div>
  );
}

/**
 * An amount of working time and its calendar. `inherited` is the calendar that an empty field stands for.
 * With a `preview`, which is its heading, it shows where the time would end.
 */
export function WorkingTime({ place, unit, prefix = "", label = UNITS[unit], inherited, preview }) {
  const { editor } = useSelected();
  const [amount, calendar, zone] = [unit, "calendar", "zone"].map((name) => place.attribute(prefix + name));
  const key = unit === "workingDays" ? "working_days" : "working_hours";
  const timer = { [key]: amount.value, calendar: calendar.value, zone: zone.value };
  const isLiteral = amount.value && calendar.value && !Object.values(timer).some((it) => it?.startsWith("="));
  return (
    <>
      <Expression key={unit} optional label={label} example="3" bind={amount} />
      {(!inherited || calendar.value) && (
        <Text
          label="Calendar"
          example="DE-BY"
          help="The code of a country or region, a calendar that an admin has defined, or = and an expression."
          suggestions={editor.config.calendars}
          bind={calendar}
        />
      )}
      {(!inherited || zone.value) && (
        <Text
          label="Time zone"
          example="That of the calendar"
          suggestions={Intl.supportedValuesOf("timeZone")}
          bind={zone}
        />
      )}
      {preview && isLiteral && <Firings timer={timer} heading={preview} />}
    </>
  );
}
