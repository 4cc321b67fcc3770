// The toolbar's button for comments, and the panel that it opens.
import "../../../static/interlock_designer/comments.css";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button, counted, Dismiss, Icon, Notice, Select } from "../widgets.jsx";
import { Comments, isUnread } from "./comments.js";
import { Composer } from "./composer.jsx";
import { CopyLink, Thread } from "./thread.jsx";

export function CommentsButton({ editor: { comments } }) {
  const count = comments?.unresolved.length;
  const mentioned = comments?.state.threads?.some(isUnread);
  const news = [count && counted(count, "open thread"), mentioned && "you were mentioned"].filter(Boolean);
  const label = ["Comments", ...news].join(", ");
  return (
    <button
      type="button"
      class="button button-quiet comments-button"
      title={label}
      aria-label={label}
      aria-pressed={Boolean(comments?.isShown)}
      onClick={() => (comments.isShown ? comments.update({ open: false }) : comments.show())}
    >
      <Icon name="message-square" />
      {news.length > 0 && <span class={mentioned ? "count unread" : "count"}>{count || "@"}</span>}
    </button>
  );
}

/** It is about the selection until something is typed, and then stays with what it was begun for. */
function NewComment({ comments }) {
  const { surface, unsent } = comments;
  const selected = surface.selected();
  const selection = selected.map(({ id }) => id).join();
  const [picked, setPicked] = useState();
  const typed = unsent.get("new");
  const begun = typed?.about && (surface.find(typed.about) ?? typed.about);
  const choices = new Map([begun, ...selected].filter(Boolean).map((it) => [it.id, it]));
  const preferred = picked?.selection === selection ? choices.get(picked.id) : selected[0];
  const about = (typed ? begun : preferred) ?? null;
  const pick = (id) => {
    if (unsent.get("new")) unsent.set("new", { about: choices.get(id) ?? null });
    setPicked({ selection, id });
  };
  const options = [...[...choices.values()].map(({ id, title }) => [id, title]), ["", surface.whole]];
  return (
    <div class="stack tight new-comment">
      <div class="line">
        <span class="muted" aria-hidden="true">
          On
        </span>
        <Select
          class="input fill"
          aria-label="Comment on"
          value={about?.id ?? ""}
          {...{ options }}
          onPick={pick}
        />
        <CopyLink label="Copy link to this" link={comments.linkTo({ element: about?.id })} />
      </div>
      <Composer
        comments={comments}
        field="new"
        label="New comment"
        placeholder="Comment, or mention someone with @"
        action="Comment"
        start={() => ({ about })}
        send={(stored) => comments.start(stored)}
      />
    </div>
  );
}

function Threads({ comments }) {
  const { threads, showsResolved, active } = comments.state;
  const list = useRef();
  const selection = comments.surface.selected()[0]?.id;
  useLayoutEffect(() => {
    const inFront = list.current.querySelector(".related[aria-current=true], .thread:focus-within");
    if (!inFront) list.current.querySelector(".related")?.scrollIntoView({ block: "nearest" });
  }, [selection]);
  // A thread that someone else resolves or reopens stays while it is being read or answered.
  const stays = (thread) => thread.id === active || comments.unsent.isIn(thread);
  const shown = threads?.filter((thread) => Boolean(thread.resolved) === showsResolved || stays(thread));
  return (
    <div class="fill stack threads" ref={list}>
      {shown?.map((thread) => (
        <Thread key={thread.id} {...{ comments, thread }} />
      ))}
      {shown?.length === 0 && (
        <div class="empty">
          <Icon name={showsResolved ? "circle-check" : "message-square"} />
          <p>
            {showsResolved
              ? "No thread has been resolved."
              : "No open threads. Select something to comment on."}
          </p>
        </div>
      )}
    </div>
  );
}

function Panel({ comments }) {
  const { threads, showsResolved, notice, error } = comments.state;
  useLayoutEffect(() => comments.surface.narrowed?.(), []);
  const close = () => {
    comments.update({ open: false });
    document.querySelector(".comments-button").focus();
  };
  const tab = (text, resolved) => {
    const own = threads?.filter((thread) => Boolean(thread.resolved) === resolved) ?? [];
    const onClick = () => comments.update({ showsResolved: resolved, active: null });
    return (
      <button type="button" aria-pressed={showsResolved === resolved} onClick={onClick}>
        {text}{" "}
        {own.length > 0 && <span class={own.some(isUnread) ? "count unread" : "count"}>{own.length}</span>}
      </button>
    );
  };
  return (
    <aside class="pane comments" aria-label="Comments">
      <header class="line">
        <h2 class="fill truncate">Comments</h2>
        <nav class="segmented" aria-label="Threads to show">
          {tab("Open", false)}
          {tab("Resolved", true)}
        </nav>
        <Button kind="quiet small" icon="x" label="Close comments" onClick={close} />
      </header>
      {notice && (
        <Notice tone="warning" actions={<Dismiss onClick={() => comments.update({ notice: null })} />}>
          {notice}
        </Notice>
      )}
      {error && <Notice tone="warning">The comments may be out of date. {error}</Notice>}
      <NewComment comments={comments} />
      <Threads comments={comments} />
    </aside>
  );
}

/** Gives the editor its `comments`, unless it shows no draft. comments.js says what a `Surface` is. */
export function CommentsPanel({ editor, Surface }) {
  useLayoutEffect(() => {
    if (editor.server.urls.comments) editor.comments = new Comments(editor, Surface);
  }, []);
  return editor.comments?.isShown ? <Panel comments={editor.comments} /> : null;
}
