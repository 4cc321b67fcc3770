// Compares two states of a process or decision: the draft, a published version or a copy.
import { request } from "interlock/http.js";
import { useRef } from "preact/hooks";
import { useLatest } from "./use-latest.js";

export const DRAFT = { label: "Draft", url: "draft" };

/** Puts two sides in the order that is natural to read: a copy comes after what it is compared with. */
export const inOrder = (side, other) => (side.revision && !side.isOriginal ? [other, side] : [side, other]);

/**
 * Returns the {error}, or the {value} with the `sides`, their files `before` and `after`, and the `changes`.
 * It follows the edits that anyone makes to the draft, or to a copy.
 */
export function useComparison(editor, sides) {
  const files = useRef([]);
  const keys = sides.map(({ url, revision }) =>
    url === DRAFT.url ? editor.state.xml : `${url} ${revision}`,
  );
  const fileOf = async ({ url }, index) => {
    if (url === DRAFT.url) return editor.xml();
    if (files.current[index]?.key !== keys[index])
      files.current[index] = { key: keys[index], xml: await editor.drawable(await request(url)) };
    return files.current[index].xml;
  };
  const { value, error } = useLatest(async () => {
    if (!sides.length) return null;
    const [before, after] = await Promise.all(sides.map(fileOf));
    return { sides, before, after, ...(await editor.server.call("diff", { before, after })) };
  }, [keys[0], keys[1]]);
  const isCurrent = value?.sides.every(({ url }, index) => url === sides[index]?.url);
  return { value: isCurrent ? value : null, error };
}
