import { KEY_HEADER, Post } from "interlock/form-keys.js";

export const UNREACHABLE = "The server does not answer. Check your connection and try again.";

/** A failed request. `message` is fit to show; `status` is 0 when there was no answer. */
export class RequestError extends Error {
  constructor(status, body) {
    super(status ? (body?.detail ?? body?.title ?? `The server answered ${status}.`) : UNREACHABLE);
    this.status = status;
    this.body = body;
  }
}

export function csrfToken() {
  return document.querySelector("meta[name=csrf-token]").content;
}

export function parseBody(contentType, text) {
  return text && contentType?.includes("json") ? JSON.parse(text) : text;
}

const lastPosts = new Map();

/**
 * fetch, with the CSRF token and a key. Sends `json` or `body`, returns JSON or text, and throws RequestError.
 * A post that only asks has `once: false`, so that it shares no key with an act at the same URL.
 */
export async function request(url, { json, headers, once = true, ...options } = {}) {
  const init = {
    ...options,
    headers: { Accept: "application/json", "X-CSRFToken": csrfToken(), ...headers },
  };
  if (json !== undefined) {
    init.body = JSON.stringify(json);
    init.headers["Content-Type"] = "application/json";
  }
  init.method ??= init.body === undefined ? "GET" : "POST";
  const post = new Post(lastPosts.get(url));
  if (once && init.method === "POST") {
    lastPosts.set(url, post);
    init.headers[KEY_HEADER] = post.key;
  }
  const response = await fetch(url, init).catch((error) => {
    throw error.name === "AbortError" ? error : new RequestError(0);
  });
  const body = parseBody(response.headers.get("Content-Type"), await response.text());
  post.answered(response.status);
  if (!response.ok) throw new RequestError(response.status, body);
  return body;
}
