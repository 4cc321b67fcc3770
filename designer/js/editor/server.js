// The editor's requests. All checking, converting and comparing is done by the server.
import { request } from "interlock/http.js";

export class Server {
  constructor(urls) {
    this.urls = urls;
  }

  /** Signing in again, in another tab, changes the CSRF token; this picks up the new one. */
  async call(name, json, options) {
    const url = this.urls[name];
    try {
      return await request(url, { json, ...options });
    } catch (error) {
      if (!json || error.status !== 403) throw error;
      document.querySelector("meta[name=csrf-token]").content = (await request(this.urls.session)).csrf;
      return request(url, { json, ...options });
    }
  }

  /** Resolves to null if the request fails. It is for answers that the editor can do without. */
  tryCall(name, json) {
    return this.call(name, json).catch(() => null);
  }
}
