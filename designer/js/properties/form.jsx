// A form in the properties panel: a summary of its fields, and the way into the builder.
import { Caption } from "../forms/list.jsx";
import { Outline } from "../forms/outline.js";
import { Button } from "../widgets.jsx";
import { Group, useSelected } from "./fields.jsx";

export function Form({
  place,
  title = "Form",
  help = "What the person fills in. Each answer becomes a variable.",
}) {
  const { editor, element } = useSelected();
  const fields = new Outline(place).fields();
  const open = (event) => {
    event.preventDefault();
    editor.update({ dialog: "form", building: { id: element.id } });
  };
  if (place.get("interlock:djangoForm") && !fields.length) {
    return (
      <Group title={title} essential>
        <p class="hint">This task shows a Django form. To build one here, clear that under Other settings.</p>
      </Group>
    );
  }
  const verb = editor.config.canEdit ? (fields.length ? "Edit" : "Build") : "Show";
  return (
    <Group title={title} essential={title === "Form"} set={fields.length}>
      <p class="hint">{help}</p>
      <ul class="plain-list form-summary">
        {fields.map((field) => (
          <li key={field} class="line">
            <Caption field={field} />
          </li>
        ))}
      </ul>
      {/* A link, because the panel disables its buttons for those who can only look. */}
      <Button kind="small" icon="pencil" text={`${verb} the form`} href="#form" onClick={open} />
    </Group>
  );
}

export const StartForm = ({ place }) => (
  <Form
    place={place}
    title="Start form"
    help="What a person fills in to start it. Without one, they are asked for the variables."
  />
);
