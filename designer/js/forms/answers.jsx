// A form as the inbox shows it. The server makes it, and makes it again as the answers change.
import { attach, focusFault, refresh, sentFrom, show } from "interlock/answers.js";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Notice } from "../widgets.jsx";

/**
 * `ask({entries, sent})` resolves to {html, accepted}. It is asked again whenever `version` changes.
 * `onAnswer` gets each answer, and the entries if they were sent.
 */
export function Answers({ ask, version, label, onAnswer, focused, children }) {
  const [container, latest, [error, setError]] = [useRef(), useRef(), useState()];
  latest.current = { ask, onAnswer };
  const turn = useRef(0);

  const load = async (question) => {
    const mine = ++turn.current;
    try {
      const answer = await latest.current.ask(question);
      if (mine !== turn.current || !container.current) return;
      const isFirst = !container.current.hasChildNodes();
      show(container.current, answer.html);
      setError();
      if (question.sent) focusFault(container.current);
      else if (focused && isFirst)
        container.current.querySelector(":is(input:not([type=hidden]), select, textarea)")?.focus();
      latest.current.onAnswer(answer, question.entries);
    } catch (failure) {
      if (mine === turn.current) setError(failure);
    }
  };
  useLayoutEffect(() => {
    attach(container.current, async (entries) => {
      const answer = await latest.current.ask({ entries }).catch((failure) => {
        setError(failure);
        throw failure;
      });
      setError();
      latest.current.onAnswer(answer);
      return answer.html;
    });
  }, []);
  useLayoutEffect(() => {
    if (container.current.hasChildNodes()) refresh(container.current);
    else load({ entries: null });
  }, [version]);

  const send = (event) => {
    event.preventDefault();
    load({ entries: sentFrom(container.current), sent: true });
  };
  return (
    <form class="stack" aria-label={label} novalidate onSubmit={send}>
      {error && <Notice tone="danger">{error.message}</Notice>}
      <div ref={container} class="answers" data-pretend />
      {children}
    </form>
  );
}
