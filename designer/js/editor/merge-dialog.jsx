// The dialog that merges a copy, or the live version, into the draft. The server makes and saves the merge.
import { toast } from "interlock/toast.js";
import { useRef, useState } from "preact/hooks";
import { Button, counted, Dialog, Field, listed, Notice, Select, useAction } from "../widgets.jsx";
import { ChangeList } from "./changes.jsx";
import { ClashList } from "./clashes.jsx";
import { useLatest } from "./use-latest.js";

/** Shows a merge that the server has saved, and makes it one step to undo. */
async function adopt(editor, answer) {
  const { autosave } = editor;
  const drawn = async ({ xml, yaml }) => ({
    xml: await editor.drawable(xml),
    yaml,
    typed: editor.state.typed,
  });
  editor.acceptSaved(answer);
  autosave.receive({ content: answer.after, revision: answer.draft.revision });
  editor.history.record(await drawn(answer.before), await drawn(answer.after));
  editor.setMode("design");
  await autosave.catchUp();
  editor.fit?.();
}

function baseHelp({ base, recordedBase }, isChosen) {
  const meaning = base
    ? `What the copy has added, changed or removed since version ${base} is merged.`
    : "Without one, nobody can tell who removed what. So nothing is removed, and all that only the copy has is added.";
  if (isChosen || !recordedBase || recordedBase === base) return meaning;
  return `${meaning} One of the two lacks changes of version ${recordedBase}. If those were taken back on purpose, choose that version.`;
}

function Base({ proposal, chosen, onPick }) {
  const id = "merge-base";
  const numbers = Array.from({ length: proposal.live ?? 0 }, (_, index) => proposal.live - index);
  const options = [["none", "No known version"], ...numbers.map((number) => [number, `Version ${number}`])];
  const help = baseHelp(proposal, Boolean(chosen));
  if (!numbers.length)
    return <p class="muted">No published version tells what both were made from. {help}</p>;
  return (
    <Field {...{ id, help }} label="Both were made from">
      <Select
        {...{ id, options }}
        aria-describedby={`${id}-help`}
        value={chosen ?? proposal.base ?? "none"}
        onPick={(value) => onPick(Number(value) || value)}
      />
    </Field>
  );
}

function WhatComesAlong({ proposal: { scenarios, threads, hasTyped } }) {
  const parts = [
    scenarios.length &&
      `${counted(scenarios.length, "scenario")} (${scenarios.map((it) => `“${it}”`).join(", ")})`,
    threads && counted(threads, "comment thread"),
  ].filter(Boolean);
  return (
    <>
      {hasTyped && (
        <Notice tone="warning">
          The copy’s YAML view holds text that was never applied. That is not merged, and stays in the copy.
        </Notice>
      )}
      <p class="muted">
        {parts.length > 0 && `This draft also gets ${listed(parts)}. `}
        The copy will be archived, and can be put back in use from the library.
      </p>
    </>
  );
}

function Changes({ proposal: { changes, notTaken, clashes }, source }) {
  return (
    <>
      <section aria-label="What changes">
        <h3>{clashes.length ? "What else changes in this draft" : "What changes in this draft"}</h3>
        <ChangeList changes={changes} ifNone="Nothing." />
      </section>
      {!clashes.length && notTaken.length > 0 && (
        <details open={!changes.length}>
          <summary>
            {counted(notTaken.length, "difference")} in {source} {notTaken.length > 1 ? "are" : "is"} not
            taken over
          </summary>
          <p class="hint">To equal {source}, this draft would also have needed these changes.</p>
          <ChangeList changes={notTaken} />
        </details>
      )}
    </>
  );
}

export function MergeDialog({ editor, onClose }) {
  const { merging: copy, draft } = editor.state;
  const [[asked, setAsked], [round, setRound]] = [useState({ choices: {} }), useState(0)];
  const body = { source: copy?.id ?? "live", ...asked };
  const theirs = copy ? draft.copies.find(({ id }) => id === copy.id)?.revision : draft.version;
  /** The proposal that is being merged. The merge changes both drafts, which is no reason to ask again. */
  const accepted = useRef();
  const loaded = useLatest(async () => {
    if (accepted.current) return accepted.current;
    await editor.settle();
    return { ...(await editor.server.call("merge_preview", body)), asked };
  }, [asked, round, theirs, draft.revision]);
  const proposal = loaded.value;
  const source = copy ? "the copy" : `version ${proposal?.version ?? draft.version}`;
  const [merge, { busy, error }] = useAction(async () => {
    accepted.current = proposal;
    try {
      await editor.settle();
      await adopt(editor, await editor.server.call("merge_into", { ...body, token: proposal.token }));
    } catch (refusal) {
      accepted.current = null;
      if (refusal.status === 409) setRound(round + 1);
      throw refusal;
    }
    onClose();
    toast(copy ? "The copy is merged, and archived." : `This draft now has the changes of ${source}.`);
  });
  const clashes = proposal?.clashes ?? [];
  const isReady = proposal?.asked === asked && !clashes.length;
  const onChoose = (choices) => setAsked({ ...asked, choices: { ...asked.choices, ...choices } });
  const footer = <Button kind="primary" type="submit" text="Merge" aria-busy={busy} disabled={!isReady} />;
  const failure = !busy && (loaded.error ?? error);
  return (
    <Dialog title={`Merge ${source} into this draft`} size="merge" onSubmit={merge} {...{ onClose, footer }}>
      {failure && <Notice tone="danger">{failure.message}</Notice>}
      {!proposal && !failure && <p class="faint">Comparing…</p>}
      {proposal && copy && (
        <Base proposal={proposal} chosen={asked.base} onPick={(base) => setAsked({ ...asked, base })} />
      )}
      {clashes.length > 0 && (
        <section class="stack tight" aria-label="Clashes">
          <Notice tone="warning">
            The two clash in {counted(clashes.length, "place")}. Choose what to keep.
          </Notice>
          <ClashList
            {...{ clashes, onChoose }}
            labels={{ ours: "This draft’s", theirs: copy ? "The copy’s" : `Version ${proposal.version}’s` }}
          />
        </section>
      )}
      {proposal && <Changes {...{ proposal, source }} />}
      {proposal && Object.keys(asked.choices).length > 0 && (
        <div>
          <Button
            kind="small"
            text="Settle the clashes again"
            onClick={() => setAsked({ ...asked, choices: {} })}
          />
        </div>
      )}
      {proposal && copy && <WhatComesAlong proposal={proposal} />}
    </Dialog>
  );
}
