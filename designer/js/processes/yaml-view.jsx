import { useLayoutEffect, useRef } from "preact/hooks";
import { ClashList } from "../editor/clashes.jsx";
import { Button, counted, Dismiss, Notice } from "../widgets.jsx";

export function YamlView({ editor }) {
  const [box, link] = [useRef(), editor.yamlLink];
  const { refused, clashes, waiting, dropped, error } = link.status;
  useLayoutEffect(() => {
    link.open(box.current);
    return () => link.close();
  }, []);
  const apply = <Button kind="small" text="Apply" onClick={() => link.apply()} />;
  const discard = <Button kind="small" text="Discard text" onClick={() => link.discard()} />;
  return (
    <section class="pane yaml-view" aria-label="YAML view">
      <div class="fill yaml-text" ref={box} data-edits-draft />
      <div class="yaml-notices">
        {error && <Notice tone="danger">{error}</Notice>}
        {refused?.length > 0 && (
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
        {clashes?.length > 0 && (
          <Notice tone="warning">
            <div class="stack tight">
              <strong>The diagram was changed in the same place while you typed.</strong>
              <ClashList
                {...{ clashes }}
                labels={{ ours: "The text", theirs: "The diagram" }}
                onChoose={(choices) => link.apply(choices)}
              />
            </div>
          </Notice>
        )}
        {waiting && (
          <Notice tone="warning" actions={[apply, discard]}>
            This text is not applied to the diagram.
          </Notice>
        )}
        {dropped?.length > 0 && (
          <Notice tone="warning" actions={<Dismiss onClick={() => link.report({ dropped: null })} />}>
            {counted(dropped.length, "comment")} had to go, with what was removed from the diagram:
            <pre>{dropped.join("\n")}</pre>
          </Notice>
        )}
      </div>
    </section>
  );
}
