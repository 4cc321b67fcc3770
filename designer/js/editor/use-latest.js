import { useEffect, useRef, useState } from "preact/hooks";

/**
 * Like `useLoaded`, for inputs that others keep changing. The last outcome stays until the next is there, and
 * one request runs at a time, so that a busy draft neither flickers nor keeps the server busy.
 */
export function useLatest(load, inputs) {
  const [outcome, setOutcome] = useState({});
  const turn = useRef(Promise.resolve());
  useEffect(() => {
    let isWanted = true;
    turn.current = turn.current.then(async () => {
      if (!isWanted) return;
      try {
        setOutcome({ value: await load() });
      } catch (error) {
        setOutcome({ error });
      }
    });
    return () => {
      isWanted = false;
    };
  }, inputs);
  return outcome;
}
