// Keeps the Publish dialog's review up to date while the draft, or its approval, changes under it.
import { useEffect, useMemo, useState } from "preact/hooks";

const PAUSE_MS = 400;

/** Returns a function that loads a review. A review runs scenarios, so only one is loaded at a time. */
function loader(editor, setOutcome) {
  let [queue, isQueued] = [Promise.resolve(), false];
  return () => {
    if (isQueued) return queue;
    isQueued = true;
    queue = queue.then(async () => {
      isQueued = false;
      try {
        setOutcome({ review: await editor.review() });
      } catch (error) {
        setOutcome(({ review }) => ({ review, error }));
      }
    });
    return queue;
  };
}

/** Returns {review, error, isCurrent, reload}. The last review stays on show while the next one loads. */
export function useReview(editor) {
  const [{ review, error }, setOutcome] = useState({});
  const reload = useMemo(() => loader(editor, setOutcome), []);
  useEffect(() => {
    reload();
    const stops = ["activity", "connected"].map((type) => editor.on(type, reload));
    return () => {
      for (const stop of stops) stop();
    };
  }, []);

  const { revision, review: badge } = editor.state.draft;
  const isEdited = Boolean(review?.revision) && review.revision !== revision;
  const isOutdated = isEdited || (review?.approval && review.approval.state !== (badge?.state ?? null));
  useEffect(() => {
    // The pause lets a colleague finish typing, and this tab catch up with a review that is ahead of it.
    const pause = isOutdated && setTimeout(reload, PAUSE_MS);
    return () => clearTimeout(pause);
  }, [isOutdated, revision, badge?.state]);
  return { review, error, isCurrent: !error && !isEdited, reload };
}
