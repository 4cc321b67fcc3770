// The undo history. A step holds the whole draft before and after an edit, wherever the edit was made.
// A content is {xml, yaml, typed}: the file, the YAML that holds its comments, and YAML not applied yet.
import { toast } from "interlock/toast.js";

const MAX_STEPS = 500;
/** A large model has fewer steps, so that the tab does not run out of memory. */
const MAX_CHARACTERS = 100e6;

export const textsOf = ({ xml, yaml }) => ({ xml, yaml });
export const sameTexts = (a, b) => a.xml === b.xml && a.yaml === b.yaml;
export const sameContent = (a, b) => sameTexts(a, b) && a.typed === b.typed;

export class History {
  steps = { undo: [], redo: [] };

  constructor(editor) {
    this.editor = editor;
  }

  has(direction) {
    return this.steps[direction].length > 0;
  }

  /** With `amend`, the edit completes the last step, unless something else has happened since. */
  record(before, after, { amend } = {}) {
    const { undo } = this.steps;
    const first = amend && undo.length && sameContent(undo.at(-1).after, before) ? undo.pop().before : before;
    if (!sameContent(first, after)) undo.push({ before: first, after });
    const kept = Math.min(MAX_STEPS, Math.ceil(MAX_CHARACTERS / after.xml.length));
    this.steps = { undo: undo.slice(-kept), redo: [] };
  }

  /** Takes back the last step of a direction. Doing so is a step of the other direction. */
  async step(direction) {
    const { editor } = this;
    const step = this.steps[direction].at(-1);
    if (!step) return;
    const current = editor.content;
    const { content, clashes } = await this.without(step, current);
    await editor.capture();
    if (step !== this.steps[direction].at(-1)) return; // The user has gone on editing meanwhile.
    const typed = step.before.typed === step.after.typed ? current.typed : step.before.typed;
    await editor.draw(content.xml);
    this.steps[direction].pop();
    editor.shown({ ...content, typed }, "history");
    if (!sameContent(current, editor.content))
      this.steps[direction === "undo" ? "redo" : "undo"].push({ before: current, after: editor.content });
    if (clashes.length) {
      const subjects = clashes.map(({ subject }) => subject).join("\n");
      toast(`Someone else has changed this since, so it stays as it is:\n${subjects}`, "warning");
    }
  }

  /** Returns the current texts without one step's edit. What others have done since is kept. */
  async without(step, current) {
    const [before, after, ours] = [step.before, step.after, current].map(textsOf);
    if (sameTexts(after, ours)) return { content: before, clashes: [] };
    if (sameTexts(after, before)) return { content: ours, clashes: [] };
    const { content, clashes } = await this.editor.server.call("undo", { before, after, current: ours });
    return { content: { ...content, xml: await this.editor.drawable(content.xml) }, clashes };
  }
}
