// Runs a backtest, one short request after another. To cancel it is to stop asking.
import { useEffect, useMemo, useReducer } from "preact/hooks";

const BUSY_PAUSE_MS = 1000;

/** `state` is "running", "waiting" (for other backtests), "done", "cancelled", "failed" or "outdated". */
class Run {
  state = "running";
  done = 0;
  /** The changed and skipped instances, by the key of their group or reason. */
  instances = new Map();

  constructor(server, question, onChange) {
    Object.assign(this, { server, question, onChange });
  }

  get isRunning() {
    return this.state === "running" || this.state === "waiting";
  }

  /** After a cancel or a failure it goes on from the last step that arrived. */
  async start() {
    this.requests?.abort();
    this.requests = new AbortController();
    const { signal } = this.requests;
    this.enter("running");
    try {
      while (this.isRunning && !signal.aborted) {
        const body = { ...this.question, place: this.place };
        const answer = await this.server.call("backtest", body, { signal, once: false });
        if (signal.aborted) return;
        this.enter(this.accept(answer));
        if (answer.busy) await new Promise((resolve) => setTimeout(resolve, BUSY_PAUSE_MS));
      }
    } catch (error) {
      if (!signal.aborted) this.enter("failed", error);
    }
  }

  accept({ busy, outdated, instances, ...totals }) {
    if (busy || outdated) return busy ? "waiting" : "outdated";
    Object.assign(this, totals);
    for (const instance of instances) {
      if (!this.instances.has(instance.key)) this.instances.set(instance.key, []);
      this.instances.get(instance.key).push(instance);
    }
    return this.place ? "running" : "done";
  }

  cancel() {
    this.requests?.abort();
    if (this.isRunning) this.enter("cancelled");
  }

  enter(state, error) {
    Object.assign(this, { state, error });
    this.onChange();
  }
}

/**
 * Returns the run for this `revision` of the draft against this `live` version. Any other question makes a
 * new run at once, so the result of an earlier one is never shown. Without a revision it is outdated.
 */
export function useBacktest(editor, { revision, live, since, limit }) {
  const [, redraw] = useReducer((count) => count + 1, 0);
  const run = useMemo(() => {
    const made = new Run(editor.server, { revision, since: since || null, limit }, redraw);
    if (!revision) made.state = "outdated";
    return made;
  }, [revision, live, since, limit]);
  useEffect(() => {
    if (revision) run.start();
    return () => run.cancel();
  }, [run]);
  return run;
}
