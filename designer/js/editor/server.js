// The editor's requests. All checking, converting and comparing is done by the server.
import { request } from "interlock/http.js";

export class Server {
  constructor(urls) {
    this.urls = urls;
  }

  /** Signing in again, in another tab, changes the CSRF token; this picks up the new one. */
  async post(url, json) {
    try {
      return await request(url, { json });
    } catch (error) {
      if (error.status !== 403) throw error;
      document.querySelector("meta[name=csrf-token]").content = (await request(this.urls.session)).csrf;
      return request(url, { json });
    }
  }

  call(name, json) {
    return json ? this.post(this.urls[name], json) : request(this.urls[name]);
  }

  /** These two only give hints, so they ignore a failed request. */
  async expressionError(text) {
    return (await this.call("expression", { text }).catch(() => null))?.error;
  }

  firings(timer) {
    return this.call("timer", timer).catch(() => null);
  }
}
