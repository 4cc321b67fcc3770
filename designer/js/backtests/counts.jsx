// How many instances came to each element, and how many would: on the diagram, or as a table.
import { useEffect, useRef, useState } from "preact/hooks";
import "../../../monitor/js/diagram.js";
import { counted } from "../widgets.jsx";
import { BeforeAfter, figure } from "./figures.jsx";

const differs = ({ before, after, stopped }) => before !== after || stopped > 0;
const isRemoved = ({ inDraft, before }) => !inDraft && before > 0;

/** A flow's counts are only worth showing on a branch, and where its target's do not say the same. */
function newsAmong(elements) {
  const byId = new Map(elements.map((element) => [element.id, element]));
  const repeats = ({ before, after }, target) => before === target?.before && after === target?.after;
  return (it) => differs(it) && (!it.isFlow || (it.isBranch && !repeats(it, byId.get(it.target))));
}

function countBadge({ before, after }) {
  const title = `${counted(before, "instance")} came here, and ${figure(after)} would have`;
  if (before === after) return { state: "same", text: figure(before), title };
  return { state: after > before ? "more" : "less", text: `${figure(before)} → ${figure(after)}`, title };
}

function stopBadge(stopped, where) {
  const title = `${counted(stopped, "replay")} stopped ${where}, for lack of an answer`;
  return stopped > 0 && { state: "stopped", icon: "circle-stop", text: figure(stopped), title };
}

/** What a subprocess says of its content while it is collapsed. */
function insideBadges(content) {
  if (!content.some(differs)) return [];
  const title = "Open the subprocess to see the counts";
  return content.some(({ stopped }) => stopped)
    ? [{ state: "stopped", icon: "circle-stop", text: "inside", title: `Replays stopped inside. ${title}` }]
    : [{ state: "more", text: "differs inside", title }];
}

function looksOf(element) {
  const { before, after, stopped, inDraft, isFlow } = element;
  if (!inDraft) return ["removed"];
  if (stopped) return ["stale"];
  if (after > before) return ["passed", "more"];
  return before || isFlow ? [] : ["unused"];
}

function marksOf(elements, selected) {
  const contents = new Map();
  for (const element of elements)
    for (const id of element.within) contents.set(id, [...(contents.get(id) ?? []), element]);
  const isNews = newsAmong(elements);
  const mark = (element) => {
    const isCounted = !element.isFlow || isNews(element);
    return {
      looks: [...looksOf(element), ...(element.id === selected ? ["selected"] : [])],
      badges: [isCounted && countBadge(element), stopBadge(element.stopped, "here")].filter(Boolean),
      inside: insideBadges(contents.get(element.id) ?? []),
    };
  };
  return Object.fromEntries(elements.map((element) => [element.id, mark(element)]));
}

function Diagram({ src, elements, groups, isDone, selected, onPick }) {
  const diagram = useRef();
  useEffect(() => {
    const pick = ({ detail }) => onPick(detail.id);
    const element = diagram.current;
    element.addEventListener("diagram:pick", pick);
    return () => element.removeEventListener("diagram:pick", pick);
  });
  // The view does not follow each step, which would take it out of the user's hands.
  useEffect(() => {
    diagram.current.subject = [
      ...groups.map(({ node }) => node),
      ...elements.filter(differs).map(({ id }) => id),
    ];
    diagram.current.reveal(selected);
  }, [selected, src, isDone]);
  return <process-diagram ref={diagram} src={src} marks={JSON.stringify(marksOf(elements, selected))} />;
}

function Table({ elements, isDone }) {
  const titles = new Map(elements.map(({ id, title }) => [id, title]));
  const rows = elements.filter(newsAmong(elements));
  if (!rows.length)
    return <p class="card-body muted">No element’s count differs{isDone ? "" : " so far"}.</p>;
  return (
    <table class="table">
      <thead>
        <tr>
          <th>Element whose count differs</th>
          <th class="end">Instances</th>
          <th class="end">Replays that stopped there</th>
        </tr>
      </thead>
      <tbody>
        {rows.map(({ process, id, title, within, inDraft, inLive, stopped, ...counts }) => (
          <tr key={`${process} ${id}`}>
            <th scope="row">
              {title} {within.length > 0 && <span class="muted">in {titles.get(within[0])} </span>}
              {!inDraft && <span class="badge tone-danger">Removed</span>}
              {inDraft && !inLive && <span class="badge tone-success">New</span>}
            </th>
            <td class="end">
              <BeforeAfter {...counts} />
            </td>
            <td class="end">{stopped ? figure(stopped) : "–"}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function Counts({ editor, review, result: { elements, groups, stopped }, isDone, group, onPick }) {
  const [view, setView] = useState("draft");
  const selected =
    group && elements.find(({ process, id }) => process === group.process && id === group.node);
  useEffect(() => {
    if (selected && !selected.inDraft && selected.inLive && review.live) setView("live");
    else if (selected?.inDraft && !selected.inLive) setView("draft");
  }, [group?.key]);

  const { file, versions } = editor.server.urls;
  const process = selected?.process ?? editor.state.draft.definitionId;
  const query = new URLSearchParams({ process, revision: review.revision });
  const src = `${view === "live" ? `${versions}${review.live}/` : file}?${query}`;
  const views = [["draft", "Draft"], review.live && ["live", `Version ${review.live}`], ["table", "Table"]];
  const removed = elements.filter((it) => isRemoved(it) && !it.isFlow);
  return (
    <section class="card backtest-counts" aria-label="Counts before and after">
      <header class="card-header">
        <h4>
          Instances at each element{!isDone && " so far"}{" "}
          <span class="faint">as it was → with the draft</span>
        </h4>
        <div class="segmented">
          {views.filter(Boolean).map(([name, text]) => (
            <button key={name} type="button" aria-pressed={name === view} onClick={() => setView(name)}>
              {text}
            </button>
          ))}
        </div>
      </header>
      {view === "table" ? (
        <Table {...{ elements, isDone }} />
      ) : (
        <Diagram {...{ src, elements, groups, isDone, onPick }} selected={selected?.id} />
      )}
      {(stopped > 0 || (removed.length > 0 && view === "draft")) && (
        <footer class="stack tight small muted">
          {removed.length > 0 && view === "draft" && (
            <p class="row">
              Not in the draft:
              {removed.map(({ process, id, title, before }) => (
                <span key={`${process} ${id}`} class="badge tone-danger">
                  {title}: {figure(before)} → 0
                </span>
              ))}
            </p>
          )}
          {stopped > 0 && (
            <p>
              {counted(stopped, "replay")} stopped where the draft needs an answer that history lacks, so the
              draft’s counts after that place may be too low.
            </p>
          )}
        </footer>
      )}
    </section>
  );
}
