// The text editor of the YAML view.
import { defaultKeymap, indentWithTab } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { diff } from "@codemirror/merge";
import { Annotation, Compartment, EditorState } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import { highlighting } from "./theme.js";

const fromOutside = Annotation.define();
const outside = fromOutside.of(true);

const DIFF_LIMITS = { timeout: 50 };

export class YamlInput {
  loading = new Compartment();

  constructor(parent, { readOnly, onInput, onLine }) {
    const extensions = [
      yaml(),
      highlighting,
      lineNumbers(),
      lintGutter(),
      highlightActiveLine(),
      keymap.of([...defaultKeymap, indentWithTab]),
      readOnly ? EditorState.readOnly.of(true) : [],
      this.loading.of([]),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "YAML", tabindex: "0" }),
      EditorView.updateListener.of(({ docChanged, selectionSet, transactions, state }) => {
        if (transactions.some((transaction) => transaction.annotation(fromOutside))) return;
        if (docChanged) onInput();
        else if (selectionSet) onLine(state.doc.lineAt(state.selection.main.head).number);
      }),
    ];
    this.view = new EditorView({ parent, extensions });
  }

  get text() {
    return this.view.state.doc.toString();
  }

  /** Replaces only the parts that differ, so that the cursor and the scroll position stay. */
  set text(next) {
    const differences = diff(this.text, next, DIFF_LIMITS);
    const changes = differences.map(({ fromA, toA, fromB, toB }) => ({
      from: fromA,
      to: toA,
      insert: next.slice(fromB, toB),
    }));
    this.view.dispatch({ changes, annotations: outside });
  }

  /** Nothing can be typed until the first text has arrived, since it would replace the whole process. */
  lock(locked) {
    if (locked === Boolean(this.locked)) return;
    this.locked = locked;
    this.view.dispatch({ effects: this.loading.reconfigure(locked ? EditorState.readOnly.of(true) : []) });
  }

  line(number) {
    const { doc } = this.view.state;
    return doc.line(Math.max(1, Math.min(number ?? 1, doc.lines)));
  }

  reveal(number) {
    const { from } = this.line(number);
    const effects = EditorView.scrollIntoView(from, { y: "center" });
    this.view.dispatch({ selection: { anchor: from }, effects, annotations: outside });
  }

  mark(problems) {
    const diagnostics = problems.map(({ line, column, severity, message }) => {
      const { from, to, text } = this.line(line);
      const start = column ? column - 1 : text.length - text.trimStart().length;
      return { from: Math.min(from + start, to), to, severity, message };
    });
    this.view.dispatch(setDiagnostics(this.view.state, diagnostics));
  }
}
