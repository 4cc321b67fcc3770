// A one-line editor for text or FEEL. The server checks the expression; this only colours and completes.
import { feelLanguage } from "@bpmn-io/lang-feel";
import {
  acceptCompletion,
  autocompletion,
  closeBrackets,
  closeBracketsKeymap,
  snippetCompletion,
} from "@codemirror/autocomplete";
import { selectAll, standardKeymap } from "@codemirror/commands";
import { linter } from "@codemirror/lint";
import { Annotation, Compartment } from "@codemirror/state";
import { EditorView, keymap, placeholder, tooltips } from "@codemirror/view";
import { highlighting } from "./theme.js";

const fromModel = Annotation.define();
const KEYWORDS = ["true", "false", "null", "and", "or", "if", "then", "else", "in", "between"];

function completions(variables, functions) {
  const call = (label) => snippetCompletion(`${label}(#{})`, { label, detail: "function", boost: -50 });
  const fixed = [...functions.map(call), ...KEYWORDS.map((label) => ({ label, boost: -20 }))];
  return (context) => {
    const word = context.matchBefore(/[\p{L}_][\p{L}\p{N}_.]*/u);
    const inString = context.state.sliceDoc(0, context.pos).split('"').length % 2 === 0;
    if (inString || (!word && !context.explicit)) return null;
    const typed = word?.text.toLowerCase() ?? "";
    const options = [...variables(), ...fixed].filter(({ label }) => label.toLowerCase().includes(typed));
    // A finished name needs no list, and Enter must not turn it into a longer one.
    if (options.some(({ label }) => label === word?.text)) return null;
    return { from: word?.from ?? context.pos, options };
  };
}

function diagnose(check, report) {
  return async ({ state: { doc } }) => {
    const error = doc.length ? (await check(doc.toString()))?.error : null;
    report(error?.message);
    if (!error) return [];
    const line = doc.line(Math.min(error.line, doc.lines));
    const from = Math.max(0, Math.min(line.from + error.column - 1, doc.length - 1));
    return [{ from, to: doc.length, severity: "error", message: error.message }];
  };
}

export class ExpressionInput {
  mode = new Compartment();

  constructor(parent, { attributes, variables, functions, check, onError, onInput, onBlur, onEquals }) {
    this.feel = [
      feelLanguage,
      highlighting,
      closeBrackets(),
      autocompletion({ override: [completions(variables, functions)], icons: false }),
      linter(diagnose(check, onError), { delay: 500 }),
    ];
    const finish = () => {
      onBlur();
      return true;
    };
    const extensions = [
      this.mode.of([]),
      keymap.of([
        { key: "Tab", run: acceptCompletion },
        { key: "Enter", run: finish },
      ]),
      keymap.of([...closeBracketsKeymap, ...standardKeymap]),
      tooltips({ position: "fixed" }),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of(attributes),
      EditorView.domEventObservers({
        blur: onBlur,
        keyup: ({ key }, view) => key === "Tab" && !this.typed && selectAll(view),
        focus: () => {
          this.typed = false;
        },
      }),
      // As in a spreadsheet, a leading "=" starts an expression.
      EditorView.inputHandler.of((view, from, to, text) => {
        if (from > 0 || !text.startsWith("=")) return false;
        const insert = text.slice(1);
        view.dispatch({ changes: { from, to, insert }, selection: { anchor: insert.length } });
        onEquals();
        return true;
      }),
      EditorView.updateListener.of(({ docChanged, transactions }) => {
        if (!docChanged || transactions.some((transaction) => transaction.annotation(fromModel))) return;
        this.typed = true;
        onInput();
      }),
    ];
    this.view = new EditorView({ parent, extensions });
  }

  get text() {
    return this.view.state.doc.toString();
  }

  set text(insert) {
    if (insert === this.text) return;
    const changes = { from: 0, to: this.text.length, insert };
    this.view.dispatch({ changes, annotations: fromModel.of(true) });
  }

  configure({ isExpression, example, readOnly }) {
    const language = isExpression ? this.feel : [];
    const extensions = [language, placeholder(example ?? ""), EditorView.editable.of(!readOnly)];
    this.view.dispatch({ effects: this.mode.reconfigure(extensions) });
  }
}
