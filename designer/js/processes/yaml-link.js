// Keeps the YAML text and the diagram in step, in both directions.
import { withLayout } from "interlock/layout.js";
import { YamlInput } from "../code/yaml.js";

const PAUSE_MS = 600;

export class YamlLink {
  /** [id, first line, last line] of each element in the text. */
  spans = [];
  queue = Promise.resolve();

  /** `report` gets changes to {refused, dropped, outdated, error}. */
  constructor(editor, parent, report) {
    Object.assign(this, { editor, report });
    this.input = new YamlInput(parent, {
      readOnly: !editor.config.canEdit,
      onInput: () => this.typing(),
      onLine: (line) => this.selectAt(line),
    });
    const follow = () => this.revealSelection();
    editor.modeler.on("selection.changed", follow);
    this.stops = [
      () => editor.modeler.off("selection.changed", follow),
      editor.on("document", (origin) => origin !== this && this.diagramChanged()),
      editor.on("flush", () => this.storeTyped()),
    ];
    // Text left from an earlier visit may be older than the diagram, so it is checked but not applied.
    if (editor.state.typed) {
      this.input.text = editor.state.typed;
      this.report({ outdated: true });
      this.enqueue(() => this.read({ apply: false }));
    } else this.enqueue(() => this.write());
  }

  close() {
    this.storeTyped();
    for (const stop of this.stops) stop();
    this.queue.then(() => this.input.view.destroy());
  }

  /** Sends one request at a time, so that responses arrive in order. */
  enqueue(step) {
    this.queue = this.queue.then(step).then(
      () => this.report({ error: null }),
      (error) => this.report({ error: error.message }),
    );
  }

  typing() {
    clearTimeout(this.pause);
    this.pause = setTimeout(() => this.storeTyped(), PAUSE_MS);
  }

  storeTyped() {
    if (!this.pause) return;
    clearTimeout(this.pause);
    this.pause = null;
    this.editor.store({ typed: this.input.text });
    this.enqueue(() => this.read());
  }

  diagramChanged() {
    this.base = null;
    if (this.editor.state.typed) this.report({ outdated: true });
    else this.enqueue(() => this.write());
  }

  async write() {
    const { xml, yaml } = this.editor.state;
    const answer = await this.editor.server.call("yaml", { xml, previous: yaml });
    if (this.pause || this.editor.state.typed || xml !== this.editor.state.xml) return;
    this.input.text = answer.yaml;
    this.take(answer);
    if (yaml && yaml !== answer.yaml) this.editor.store({ yaml: answer.yaml });
    this.report({ refused: [], outdated: false, ...(answer.dropped.length && { dropped: answer.dropped }) });
    this.revealSelection();
  }

  async read({ apply = true } = {}) {
    const { editor } = this;
    const [text, current] = [this.input.text, await editor.xml()];
    // Consecutive edits start from the same diagram, so that a node cut and pasted back keeps its position.
    const base = this.base ?? current;
    const answer = await editor.server.call("merge", { xml: base, yaml: text });
    const xml = apply && answer.xml && (await withLayout(answer.xml));
    if (text !== this.input.text) return;
    this.take(answer);
    this.report({ refused: answer.xml ? [] : answer.problems });
    if (!xml || current !== (await editor.xml())) return;
    await editor.replace(xml, { origin: this, undoable: !this.base });
    this.base = base;
    editor.store({ typed: text === this.input.text ? "" : this.input.text, yaml: text });
    this.report({ outdated: false });
  }

  apply() {
    this.enqueue(() => this.read());
  }

  discard() {
    this.editor.store({ typed: "" });
    this.enqueue(() => this.write());
  }

  take({ spans, problems }) {
    this.spans = spans;
    this.input.mark(problems);
  }

  selectAt(line) {
    const [id] = this.spans.findLast(([, first, last]) => first <= line && line <= last) ?? [];
    if (id) this.editor.goTo(id);
  }

  revealSelection() {
    const [selected] = this.editor.get("selection").get();
    if (!selected || this.input.view.hasFocus) return;
    const { id } = selected.labelTarget ?? selected;
    const span = this.spans.find(([other]) => other === id);
    if (span) this.input.reveal(span[1]);
  }
}
