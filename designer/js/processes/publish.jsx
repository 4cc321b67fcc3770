import { Counts } from "../backtests/counts.jsx";
import { ChangeList } from "../editor/changes.jsx";
import { PublishDialog } from "../editor/publish-dialog.jsx";
import { namesOf } from "../editor/publish-report.jsx";
import { counted } from "../widgets.jsx";

function Consequences({ review: { latest, changes, staying, callers } }) {
  const called = callers.length > 0 && ` It is called by ${namesOf(callers)}.`;
  if (!latest)
    return (
      <p class="muted">This is the first version. Once it is published, instances can be started.{called}</p>
    );
  return (
    <>
      <section>
        <h3>Changes since version {latest.number}</h3>
        <ChangeList changes={changes} ifNone="Nothing that affects how it runs." />
      </section>
      <p class="muted">
        {staying
          ? `${counted(staying, "unfinished instance")} will stay on older versions.`
          : "No unfinished instance is on an older version."}{" "}
        New instances use this one.{called}
      </p>
    </>
  );
}

export const Publish = (props) => <PublishDialog {...props} Consequences={Consequences} Effects={Counts} />;
