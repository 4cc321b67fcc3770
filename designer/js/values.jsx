// Asks for values: a process's variables, a task's form, a result. The server reads them as they are typed.
import { useId, useState } from "preact/hooks";
import { Field, Icon } from "./widgets.jsx";

const HOW = { list: "One entry on each line.", object: 'Write it like {"name": "Ada"}.' };

function Control({ field: { type, choices, captions, min, max, value }, ...attributes }) {
  const options = {
    boolean: Object.entries({ true: "Yes", false: "No" }),
    choice: choices?.map((choice, index) => [choice, captions[index]]),
  }[type];
  if (options) {
    return (
      <select {...attributes}>
        <option value="">{attributes.required ? "Choose…" : "Not set"}</option>
        {options.map(([option, text]) => (
          <option key={option} value={option} selected={option === value}>
            {text}
          </option>
        ))}
      </select>
    );
  }
  const isText = !["number", "integer", "date"].includes(type);
  // The bounds of a text are those of its length.
  const bounds = isText ? { minlength: min, maxlength: max } : { min, max };
  if (type in HOW || type === "long_text") {
    const text = type === "list" && value === "[]" ? "" : value;
    return <textarea rows="2" defaultValue={text} {...bounds} {...attributes} />;
  }
  const kind = isText ? "text" : type.replace("integer", "number");
  return <input type={kind} step="any" autocomplete="off" defaultValue={value} {...bounds} {...attributes} />;
}

function Value({ field, strict }) {
  const { name, label, type, required, description, value } = field;
  const id = useId();
  const waits = required && !strict && !value && "Steps that need it wait until it is set.";
  const help = [description, HOW[type], waits].filter(Boolean).join(" ");
  const marker = required && <span class="faint small">(required)</span>;
  return (
    <Field id={id} label={[label || name, " ", marker]} help={help}>
      <input type="hidden" name="name" value={name} />
      <Control id={id} name="value" field={field} required={strict && required} />
    </Field>
  );
}

/**
 * `fields` are {name, type, label, description, required, value, choices, captions, min, max}. With
 * `strict`, a required one must be filled in. With `more`, which is a noun, others can be added by name.
 */
export function Values({ fields, strict, more }) {
  const [added, setAdded] = useState([]);
  return (
    <>
      {fields.map((field) => (
        <Value key={`${field.name} ${field.value}`} {...{ field, strict }} />
      ))}
      {added.map((number) => (
        <div key={number} class="pair">
          <input class="input mono" name="name" placeholder="Name" aria-label={`Name of ${more} ${number}`} />
          <input class="input" name="value" placeholder="Value" aria-label={`Value of ${more} ${number}`} />
        </div>
      ))}
      {more && (
        <button type="button" class="row-add" onClick={() => setAdded([...added, added.length + 1])}>
          <Icon name="plus" /> Add a {more}
        </button>
      )}
    </>
  );
}

/** The [name, text] pairs of a form that holds `Values`. */
export function typedIn(form) {
  const values = form.getAll("value");
  return form.getAll("name").map((name, index) => [name, values[index]]);
}
