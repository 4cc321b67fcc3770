import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button, counted, Dismiss, Notice } from "../widgets.jsx";
import { YamlLink } from "./yaml-link.js";

export function YamlView({ editor }) {
  const [box, link] = [useRef(), useRef()];
  const [{ refused = [], dropped, outdated, error }, setStatus] = useState({});
  const report = (changes) => setStatus((status) => ({ ...status, ...changes }));
  useLayoutEffect(() => {
    link.current = new YamlLink(editor, box.current, report);
    return () => link.current.close();
  }, []);
  const apply = (text) => <Button kind="small" text={text} onClick={() => link.current.apply()} />;
  const discard = <Button kind="small" text="Discard text" onClick={() => link.current.discard()} />;
  return (
    <section class="pane yaml-view" aria-label="YAML view">
      <div class="fill yaml-text" ref={box} />
      <div class="yaml-notices">
        {error && (
          <Notice tone="danger" actions={editor.state.typed && apply("Try again")}>
            {error}
          </Notice>
        )}
        {refused.length > 0 && (
          <Notice tone="danger" actions={discard}>
            <strong>Not applied to the diagram yet.</strong>
            {refused.slice(0, 3).map(({ line, message }) => (
              <p key={message}>
                {line && `Line ${line}: `}
                {message}
              </p>
            ))}
          </Notice>
        )}
        {outdated && (
          <Notice tone="warning" actions={!refused.length && [apply("Apply"), discard]}>
            The diagram may have changed since this text was typed. Applying the text undoes such changes.
          </Notice>
        )}
        {dropped && (
          <Notice tone="warning" actions={<Dismiss onClick={() => report({ dropped: null })} />}>
            {counted(dropped.length, "comment")} had to go, with what was removed from the diagram:
            <pre>{dropped.join("\n")}</pre>
          </Notice>
        )}
      </div>
    </section>
  );
}
