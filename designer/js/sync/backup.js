// Work that is not saved yet is kept in the browser, which sends it on the next visit.
export const newToken = () =>
  [...crypto.getRandomValues(new Uint32Array(3))].map((part) => part.toString(36)).join("");

export class Backup {
  /** Whether the browser has accepted the latest work. Its storage may be full or turned off. */
  kept = true;

  constructor({ user, draft }) {
    const prefix = `interlock:${user}:${draft.key}:`;
    const [found, another] = Object.keys(localStorage).filter((name) => name.startsWith(prefix));
    this.key = prefix + newToken();
    /** What an earlier visit could not save. Its tab may still be open, so this one has a key of its own. */
    this.found = found && { key: found, text: localStorage.getItem(found) };
    /** A visit takes over the work of one tab only. */
    this.hasMore = Boolean(another);
  }

  get recovered() {
    return this.found && JSON.parse(this.found.text);
  }

  keep(work) {
    try {
      localStorage.setItem(this.key, JSON.stringify(work));
      this.kept = true;
      this.forgetRecovered();
    } catch {
      this.kept = false;
    }
  }

  clear() {
    localStorage.removeItem(this.key);
    this.forgetRecovered();
  }

  forgetRecovered() {
    if (this.found && localStorage.getItem(this.found.key) === this.found.text)
      localStorage.removeItem(this.found.key);
    this.found = null;
  }
}
