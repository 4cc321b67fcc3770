import { useEffect, useState } from "preact/hooks";
import { Expression } from "./expression.jsx";
import { Choice, Text, useSelected } from "./fields.jsx";

const KINDS = {
  duration: "After a delay",
  date: "At a date and time",
  cycle: "Again and again",
  cron: "On a calendar schedule",
};
/** The BPMN property of each kind, and its field's label, example and help. */
const FIELDS = {
  duration: ["timeDuration", "Delay", "2d", "30s, 5m, 2h, 3d, or ISO 8601 such as P1M."],
  date: ["timeDate", "Date and time", "2030-01-31T09:00", "Year-month-day, then T and the time."],
  cycle: [
    "timeCycle",
    "Repeat",
    "R3/PT1H",
    "R3/PT1H is three times, an hour apart. R/P1D is daily, without end.",
  ],
  cron: ["timeCycle", "Schedule", "0 9 * * MON-FRI", "Minute, hour, day, month, weekday (cron)."],
};

function kindIn(place) {
  const cycle = place.get("timeCycle");
  if (cycle) return place.get("interlock:cron") || /^[^R=]/.test(cycle.body ?? "") ? "cron" : "cycle";
  if (place.get("timeDate")) return "date";
  return place.get("timeDuration") ? "duration" : null;
}

function Firings({ kind, text, zone }) {
  const { editor } = useSelected();
  const [answer, setAnswer] = useState();
  useEffect(() => {
    let current = true;
    editor.server.tryCall("timer", { [kind]: text, zone }).then((found) => current && setAnswer(found));
    return () => {
      current = false;
    };
  }, [kind, text, zone]);
  if (!answer) return null;
  if (answer.error) return <p class="field-error">{answer.error}</p>;
  const format = new Intl.DateTimeFormat(undefined, {
    ...{ weekday: "short", day: "numeric", month: "short", year: "numeric" },
    ...{ hour: "2-digit", minute: "2-digit", timeZone: answer.zone ?? undefined, timeZoneName: "short" },
  });
  return (
    <div class="inset setting-card" aria-live="polite">
      <strong>
        {answer.firings.length ? "If the wait began now, it would fire" : "It would never fire."}
      </strong>
      <ol class="plain-list">
        {answer.firings.map((moment) => (
          <li key={moment}>{format.format(new Date(moment))}</li>
        ))}
      </ol>
    </div>
  );
}

export function Timer({ place }) {
  const [wanted, setWanted] = useState("duration");
  const kind = kindIn(place) ?? wanted;
  const [property, label, example, help] = FIELDS[kind];
  const [when, zone] = [place.body(property), place.attribute("interlock:zone")];
  const choose = (next) => {
    setWanted(next);
    place.update({
      timeDuration: undefined,
      timeDate: undefined,
      timeCycle: undefined,
      "interlock:cron": undefined,
    });
  };
  const set = (text) =>
    place.batch(() => {
      setWanted(kind);
      when.set(text);
      place.attribute("interlock:cron").set(kind === "cron" && text.startsWith("="));
    });
  return (
    <>
      <Choice label="Fires" options={KINDS} bind={{ value: kind, set: choose }} />
      <Expression key={kind} optional {...{ label, example, help }} bind={{ value: when.value, set }} />
      {(kind !== "duration" || zone.value) && (
        <Text label="Time zone" example="UTC" suggestions={Intl.supportedValuesOf("timeZone")} bind={zone} />
      )}
      {when.value && !when.value.startsWith("=") && (
        <Firings kind={kind} text={when.value} zone={zone.value} />
      )}
    </>
  );
}
