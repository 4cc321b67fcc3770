// Makes a post act once. A form brings its key from the server; any other post gets one here.
export const KEY_HEADER = "Idempotency-Key";
export const KEY_FIELD = "idempotency_key";
const ACTING = "[hx-post], [data-dialog], [data-open], form button:not([type=button])";
const SUBMITTING_MS = 5000;

// crypto.randomUUID is missing on plain HTTP.
const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** Lets a form that stays on its page act again. */
export function renewKey(form) {
  form.elements[KEY_FIELD].value = newKey();
}

/** One post. It shares its key with the one `before` it, if that may have acted unseen. */
export class Post {
  answeredAt = Number.POSITIVE_INFINITY;

  constructor(before, graceMs = 0) {
    this.key = performance.now() < before?.answeredAt + graceMs ? before.key : newKey();
  }

  answered(status) {
    // A proxy's error, like no answer at all, leaves open whether the server has acted.
    if (status && status < 500) this.answeredAt = performance.now();
  }
}

export function guardForms() {
  // The second click of a double click would hit whatever the first has put under the pointer.
  // A click that follows typing is meant, however soon it comes.
  let typed = false;
  addEventListener("beforeinput", () => {
    typed = true;
  });
  const swallow = (event) => {
    const repeated = event.detail > 1 && !typed;
    typed = false;
    if (!repeated || !event.target.closest?.(ACTING)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  addEventListener("click", swallow, { capture: true });

  // A second submission would abort the first, whose answer may hold a secret that is shown only once.
  let quietUntil = 0;
  addEventListener("submit", (event) => {
    if (event.defaultPrevented || event.target.getAttribute("method") !== "post") return;
    if (performance.now() < quietUntil) event.preventDefault();
    else quietUntil = performance.now() + SUBMITTING_MS;
  });

  // Back can bring a page whose forms have acted, and whose user means to use them again.
  addEventListener("pageshow", ({ persisted }) => {
    if (!persisted && performance.getEntriesByType("navigation")[0]?.type !== "back_forward") return;
    quietUntil = 0;
    for (const field of document.getElementsByName(KEY_FIELD)) field.value = newKey();
  });
}
