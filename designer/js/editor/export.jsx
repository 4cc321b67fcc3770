// The Export menu. A format is {label, suffix, hint, write}, where `write(editor)` resolves to the file's
// `content`, and to a list of what is `leftOut` of it.
import { el } from "interlock/dom.js";
import { toast } from "interlock/toast.js";
import { Dismiss, Icon, Notice } from "../widgets.jsx";

const UNAPPLIED = "What you typed in the YAML view and is not in the diagram yet";

async function converted(editor, format) {
  const request = { xml: await editor.xml(), yaml: editor.state.yaml, format };
  const { text, left_out } = await editor.server.call("export", request);
  return { content: text, leftOut: left_out };
}

/** It works without the server too, because exporting is the way to rescue work that cannot be saved. */
async function xml(editor) {
  const content = await editor.xml();
  if (!editor.state.yaml?.includes("#")) return { content };
  const without = (error) => ({ content, leftOut: [`The comments of the YAML view. ${error.message}`] });
  return converted(editor, "xml").catch(without);
}

/** The formats of both editors: the draft's own XML, which `label` names, and YAML. */
export const textFormats = (label) => [
  { label, suffix: label.toLowerCase(), hint: "for other modelling tools", write: xml },
  { label: "YAML", suffix: "yaml", hint: "for a repository", write: (editor) => converted(editor, "yaml") },
];

async function download(editor, { suffix, write }) {
  try {
    const { content, leftOut = [] } = await write(editor);
    const [href, name] = [
      URL.createObjectURL(new Blob([content])),
      `${editor.state.draft.definitionId}.${suffix}`,
    ];
    el("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
    editor.update({ exported: { name, leftOut: editor.state.typed ? [...leftOut, UNAPPLIED] : leftOut } });
  } catch (error) {
    toast(error.message, "danger");
  }
}

/** Lists what the last export lacks, until it is dismissed. */
export function ExportNotice({ editor }) {
  const { exported } = editor.state;
  if (!exported?.leftOut.length) return null;
  return (
    <div class="editor-notices export-notice">
      <Notice tone="warning" actions={<Dismiss onClick={() => editor.update({ exported: null })} />}>
        <strong>{exported.name} does not hold everything.</strong> It leaves out:
        <ul tabindex="0" aria-label="Left out">
          {exported.leftOut.map((phrase) => (
            <li key={phrase}>{phrase}</li>
          ))}
        </ul>
      </Notice>
    </div>
  );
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
