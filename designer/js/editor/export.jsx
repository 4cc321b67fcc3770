// The Export menu. A format is {label, suffix, hint, write}, where `write(editor)` makes the file.
import { el } from "interlock/dom.js";
import { toast } from "interlock/toast.js";
import { Icon } from "../widgets.jsx";

async function yaml(editor) {
  const request = { xml: await editor.xml(), previous: editor.state.yaml, layout: true };
  const answer = await editor.server.call("yaml", request);
  if (answer.dropped.length)
    toast(`Left out, since what they were about is gone:\n${answer.dropped.join("\n")}`, "warning");
  return answer.yaml;
}

/** The formats of both editors: the draft's own XML, which `label` names, and YAML. */
export const textFormats = (label) => [
  { label, suffix: label.toLowerCase(), hint: "for other modelling tools", write: (editor) => editor.xml() },
  { label: "YAML", suffix: "yaml", hint: "for a repository", write: yaml },
];

async function download(editor, { suffix, write }) {
  try {
    const href = URL.createObjectURL(new Blob([await write(editor)]));
    el("a", { href, download: `${editor.state.draft.definitionId}.${suffix}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  } catch (error) {
    toast(error.message, "danger");
  }
}

export function ExportMenu({ editor, formats }) {
  return (
    <details class="menu">
      <summary class="button button-quiet">
        <Icon name="download" /> Export
      </summary>
      <div class="menu-items">
        {formats.map((format) => (
          <button key={format.suffix} type="button" onClick={() => download(editor, format)}>
            {format.label} <span class="faint small push">{format.hint}</span>
          </button>
        ))}
      </div>
    </details>
  );
}
