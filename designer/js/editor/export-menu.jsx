import { Icon } from "../widgets.jsx";
import { download } from "./export.js";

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
