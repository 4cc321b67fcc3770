// The text editor of the YAML view.
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { Annotation, EditorState, Transaction } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import { highlighting } from "./theme.js";

const fromOutside = Annotation.define();
const outside = [fromOutside.of(true), Transaction.addToHistory.of(false)];

export class YamlInput {
  constructor(parent, { readOnly, onInput, onLine }) {
    const extensions = [
      yaml(),
      highlighting,
      history(),
      lineNumbers(),
      lintGutter(),
      highlightActiveLine(),
      keymap.of([...defaultKeymap, ...historyKeymap, indentWithTab]),
      EditorState.readOnly.of(readOnly),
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

  /** Replaces only the part that differs, so that the cursor and the scroll position stay. */
  set text(next) {
    const old = this.text;
    let [from, tail] = [0, 0];
    const shortest = Math.min(old.length, next.length);
    while (from < shortest && old[from] === next[from]) from++;
    while (from + tail < shortest && old.at(-1 - tail) === next.at(-1 - tail)) tail++;
    const changes = { from, to: old.length - tail, insert: next.slice(from, next.length - tail) };
    this.view.dispatch({ changes, annotations: outside });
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
