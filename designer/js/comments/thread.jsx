// One thread in the panel, with its comments.
import { confirmAction } from "interlock/dialog.js";
import { el } from "interlock/dom.js";
import { Avatar } from "interlock/mentions.jsx";
import { toast } from "interlock/toast.js";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { Button, Icon } from "../widgets.jsx";
import { isUnread } from "./comments.js";
import { Composer } from "./composer.jsx";

const ADDRESS = /(https?:\/\/[^\s<>"]*[^\s<>".,;:!?)'])/;

const complain = (error) => toast(error.message, "danger");

const Ago = ({ moment }) => <time key={moment} class="faint small" dateTime={moment} data-time="ago" />;

export function CopyLink({ label, link }) {
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(link);
      toast("The link is copied.");
    } catch {
      // Browsers have no clipboard on plain HTTP.
      const field = el("input", { class: "input", readonly: true, value: link, "aria-label": "Link" });
      confirmAction({ title: "Copy this link", action: "Done", fields: [field] });
      field.select();
    }
  };
  return <Button kind="quiet small" icon="link" label={label} onClick={copy} />;
}

function Part({ text, user, me }) {
  if (user) return <span class={user === me ? "mention own" : "mention"}>{text}</span>;
  return text.split(ADDRESS).map((piece, index) =>
    index % 2 ? (
      <a key={index} href={piece} target="_blank" rel="noreferrer">
        {piece}
      </a>
    ) : (
      piece
    ),
  );
}

function Comment({ comments, comment }) {
  const { id, author, own, parts, created, edited } = comment;
  if (!parts.length) return <li class="faint">This comment was deleted.</li>;
  const field = `edit:${id}`;
  const isEditing = Boolean(comments.unsent.get(field));
  const edit = () => {
    comments.unsent.set(field, { text: parts.map((part) => part.text).join("") });
    comments.update({ focus: field });
  };
  const remove = async () => {
    const question = { title: "Delete your comment?", message: "This cannot be undone." };
    if (await confirmAction({ ...question, action: "Delete", destructive: true }))
      comments.act("delete", { comment: id }).catch(complain);
  };
  const send = ({ text }) => comments.act("edit", { comment: id, text });
  return (
    <li class="comment">
      <div class="line">
        <Avatar name={author} />
        <strong class="truncate">{author}</strong>
        <Ago moment={created} />
        {edited && <span class="faint small">edited</span>}
        {own && !isEditing && (
          <span class="push comment-actions">
            <Button kind="quiet small" icon="pencil" label="Edit comment" onClick={edit} />
            <Button kind="quiet small" icon="trash-2" label="Delete comment" onClick={remove} />
          </span>
        )}
      </div>
      {isEditing ? (
        <Composer {...{ comments, field, send }} label="Your comment" action="Save" />
      ) : (
        <p class="comment-text">
          {parts.map((part, index) => (
            <Part key={index} {...part} me={comments.editor.config.user} />
          ))}
        </p>
      )}
    </li>
  );
}

function Card({ comments, thread, title, elementId, related }) {
  const { id, detached, resolved } = thread;
  const { state, unsent } = comments;
  const [card, isActive, field] = [useRef(), state.active === id, `reply:${id}`];
  useLayoutEffect(() => {
    if (isActive) card.current.scrollIntoView({ block: "nearest" });
  }, [isActive]);

  const toggle = () => comments.resolve(thread, !resolved).catch(complain);
  const clicked = ({ target }) => {
    const isPlain = !target.closest("a, button, form") && getSelection().isCollapsed;
    if (isPlain && (!isActive || isUnread(thread))) comments.goTo(thread);
  };
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: the button in its heading does the same
    <article
      ref={card}
      class={related ? "thread related" : "thread"}
      aria-label={`Thread on ${title}`}
      aria-current={isActive}
      onClick={clicked}
    >
      <header class="line">
        <h3 class="fill line">
          <button type="button" class="truncate" title={title} onClick={() => comments.goTo(thread)}>
            {detached ? <s>{title}</s> : title}
          </button>
          {detached && <span class="badge">Deleted</span>}
          {isUnread(thread) && (
            <span class="badge tone-accent">
              <Icon name="at-sign" /> New
            </span>
          )}
        </h3>
        <CopyLink label="Copy link" link={comments.linkTo({ element: elementId, thread: id })} />
        {resolved ? (
          <Button kind="quiet small" icon="rotate-ccw" label="Reopen" onClick={toggle} />
        ) : (
          <Button kind="quiet small" icon="check" label="Resolve" onClick={toggle} />
        )}
      </header>
      <ol class="plain-list stack">
        {thread.comments.map((comment) => (
          <Comment key={comment.id} {...{ comments, comment }} />
        ))}
      </ol>
      {resolved && (
        <p class="line small muted tone-success">
          <span class="toned">
            <Icon name="circle-check" />
          </span>
          <span class="truncate">Resolved by {resolved.by}</span> <Ago moment={resolved.at} />
        </p>
      )}
      {isActive || unsent.get(field) ? (
        <Composer
          {...{ comments, field }}
          label="Reply"
          placeholder={resolved ? "Reply and reopen…" : "Reply…"}
          action="Reply"
          send={(typed) => comments.reply(thread, typed)}
        />
      ) : (
        <Button kind="quiet small" text="Reply" onClick={() => comments.activate(thread, { focus: field })} />
      )}
    </article>
  );
}

/** The editor draws itself again at every edit, and that seldom changes a thread. */
export function Thread({ comments, thread }) {
  const { surface, state } = comments;
  const present = thread.element && !thread.detached ? surface.find(thread.element) : undefined;
  const title = (present ?? thread.element)?.title ?? surface.whole;
  const facts = { thread, title, elementId: present?.id, related: present && surface.holds(present) };
  return useMemo(() => <Card comments={comments} {...facts} />, [state, ...Object.values(facts)]);
}
