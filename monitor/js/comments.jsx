// The text area of the form for a comment. htmx posts the form.
import { renewKey } from "interlock/form-keys.js";
import { request } from "interlock/http.js";
import { useMentions } from "interlock/mentions.jsx";
import { render } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

function Field({ form, people, maxLength }) {
  const [area, sent] = [useRef(), useRef("")];
  const [note, setNote] = useState("");
  const find = (text) => request(`${people}&${new URLSearchParams({ text })}`);
  const mentions = useMentions(find, area, "Nobody who can read these comments has such a name.");

  useLayoutEffect(() => {
    form.addEventListener("htmx:beforeSend", () => {
      sent.current = area.current.value;
    });
    form.addEventListener("commented", ({ detail }) => {
      const { value } = area.current;
      // What was typed while the comment was on its way stays.
      if (value.startsWith(sent.current)) area.current.value = value.slice(sent.current.length).trimStart();
      setNote(detail.note);
      renewKey(form);
    });
    form.addEventListener("htmx:responseError", ({ detail }) => detail.xhr.status === 409 && renewKey(form));
    // The list of people closes when the field loses the focus, which would move the button under the click.
    form.querySelector("button").addEventListener("mousedown", (event) => event.preventDefault());

    // Completing a task leaves the page, and may close the thread to its author.
    const postFirst = (event) => {
      if (event.target === form || !area.current.value.trim()) return;
      event.preventDefault();
      event.stopPropagation();
      setNote("This comment is not posted yet. Post it or clear it, and then complete the task.");
      area.current.focus();
    };
    form.closest("article")?.addEventListener("submit", postFirst, { capture: true });
  }, []);

  const type = ({ target }) => {
    const isTooLong = [...target.value.trim()].length > maxLength;
    setNote(isTooLong ? `A comment has at most ${maxLength.toLocaleString("en")} characters.` : "");
    mentions.follow();
  };
  const press = (event) => {
    if (event.isComposing || mentions.takeKey(event)) return;
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      form.requestSubmit();
    }
  };
  return (
    <>
      <textarea
        ref={area}
        name="text"
        class="input"
        rows={2}
        required
        aria-label="Write a comment"
        aria-describedby="comment-readers"
        placeholder="Write a comment. Type @ to mention someone."
        onInput={type}
        onKeyDown={press}
        {...mentions.attributes}
      />
      {mentions.list}
      {note && (
        <p class="notice tone-warning" role="alert">
          {note}
        </p>
      )}
    </>
  );
}

customElements.define(
  "comment-field",
  class extends HTMLElement {
    connectedCallback() {
      const { people, maxLength } = this.dataset;
      render(<Field form={this.closest("form")} people={people} maxLength={Number(maxLength)} />, this);
    }
  },
);
