// Keeps the YAML text and the diagram in step, in both directions. It outlives the YAML view, because text
// that was typed offline is applied when the server is back, whether or not the view is still open.
import { YamlInput } from "../code/yaml.js";
import { sameContent, sameTexts } from "../editor/history.js";
import { newToken } from "../sync/backup.js";

const PAUSE_MS = 400;
const RETRY_MS = 2000;

export class YamlLink {
  /** [id, first line, last line] of each element in the text. */
  spans = [];
  queue = Promise.resolve();
  /** The user's answers to clashes between their text and the diagram, by id. */
  choices = {};
  /** What the view tells the user: {refused, clashes, waiting, dropped, error}. */
  status = {};

  constructor(editor) {
    this.editor = editor;
    editor.modeler.on("selection.changed", () => this.revealSelection());
    editor.on("document", (origin) => origin !== this && this.contentChanged(origin));
  }

  open(parent) {
    const { editor } = this;
    const onLine = (line) => this.selectAt(line);
    this.input = new YamlInput(parent, {
      readOnly: !editor.config.canEdit,
      onInput: () => this.typing(),
      onLine,
    });
    if (editor.state.typed) this.input.text = editor.state.typed.text;
    else this.input.lock(true);
    this.enqueue(() => (editor.state.typed ? this.read() : this.write()));
  }

  close() {
    this.finish();
    this.input.view.destroy();
    this.input = null;
  }

  report(changes) {
    this.status = { ...this.status, ...changes };
    this.editor.update();
  }

  /** Sends one request at a time, so that responses arrive in order. */
  enqueue(step) {
    clearTimeout(this.retry);
    this.queue = this.queue.then(step).then(
      () => this.status.error && this.report({ error: null }),
      (error) => {
        this.report({ error: error.message });
        if (error.status !== 400) this.retry = setTimeout(() => this.enqueue(step), RETRY_MS);
      },
    );
  }

  typing() {
    if (!this.pause) this.editor.beginEdit();
    clearTimeout(this.pause);
    this.pause = setTimeout(() => this.finish(), PAUSE_MS);
  }

  /** Makes what was typed a step of the history, and then tries to apply it. */
  finish() {
    if (!this.pause) return;
    clearTimeout(this.pause);
    this.pause = null;
    const { editor } = this;
    const typed = {
      token: newToken(),
      text: this.input.text,
      base: editor.state.typed?.base ?? this.matched.text,
    };
    editor.commit({ typed }, { origin: this });
    this.apply();
    editor.endEdit();
  }

  apply(choices) {
    this.choices = { ...this.choices, ...choices };
    this.editor.beginEdit();
    this.enqueue(() => this.read());
    this.queue.then(() => this.editor.endEdit());
  }

  discard() {
    this.editor.commit({ typed: null });
  }

  contentChanged(origin) {
    const { typed } = this.editor.state;
    this.startXml = null;
    if (!typed) return this.enqueue(() => this.write());
    if (origin !== "history") return;
    // Applying it at once would make an edit of what the user has just taken back.
    if (this.input) this.input.text = typed.text;
    this.enqueue(() => this.read({ apply: false }));
  }

  /** Shows the diagram as text. */
  async write() {
    const { editor, input } = this;
    const { content } = editor;
    const isWanted = () => !this.pause && !editor.state.typed && input === this.input && input;
    if (!isWanted()) return;
    const answer = await editor.server.call("yaml", { xml: content.xml, previous: content.yaml });
    if (!isWanted() || !sameTexts(content, editor.content)) return;
    const isFirst = input.locked;
    input.lock(false);
    this.show(answer, content);
    const isNews = String(answer.dropped) !== String(this.dropped ?? "");
    this.dropped = answer.dropped;
    if (isNews) this.report({ dropped: answer.dropped });
    if (isFirst) this.revealSelection();
  }

  /** Applies to the diagram what the user has changed in the text. Other changes to the diagram stay. */
  async read({ apply = true } = {}) {
    const { editor } = this;
    await editor.capture();
    const { content } = editor;
    const { typed } = content;
    if (!typed || this.pause) return;
    const isCurrent = this.matched?.text === typed.base && sameTexts(this.matched.content, content);
    // Consecutive edits start from the same diagram, so that a node cut and pasted back keeps its position.
    const xml = this.startXml ?? content.xml;
    const since = isCurrent ? {} : { base: typed.base, previous: content.yaml, choices: this.choices };
    const answer = await editor.server.call("merge", { xml, yaml: typed.text, ...since });
    const drawable = apply && answer.xml && (await editor.drawable(answer.xml, xml));
    const outcome = await editor.exclusively(async () => {
      await editor.capture();
      if (this.pause || typed !== editor.state.typed) return "superseded";
      if (!sameContent(content, editor.content)) return "overtaken";
      if (!drawable) return "refused";
      await editor.draw(drawable);
      editor.commit({ xml: drawable, yaml: answer.yaml, typed: null }, { origin: this, amend: true });
      [this.startXml, this.choices] = [xml, {}];
      this.show(answer, editor.content);
    });
    if (outcome === "overtaken") return this.read({ apply });
    if (outcome !== "refused") return;
    const refused = answer.xml ? [] : answer.problems;
    this.input?.mark(refused);
    this.report({ refused, clashes: answer.clashes, waiting: Boolean(answer.xml) });
  }

  show({ yaml, spans, problems }, content) {
    /** The text that last matched the diagram, and the content that it matched. */
    this.matched = { text: yaml, content };
    this.spans = spans;
    if (this.input) this.input.text = yaml;
    this.input?.mark(problems);
    this.report({ refused: null, clashes: null, waiting: false });
  }

  selectAt(line) {
    const [id] = this.spans.findLast(([, first, last]) => first <= line && line <= last) ?? [];
    if (id) this.editor.goTo(id);
  }

  revealSelection() {
    const [selected] = this.editor.get("selection").get();
    if (!selected || !this.input || this.input.view.hasFocus) return;
    const { id } = selected.labelTarget ?? selected;
    const span = this.spans.find(([other]) => other === id);
    if (span) this.input.reveal(span[1]);
  }
}
