// Calls to the public API. Paths are relative, so that the page also works behind a proxy's prefix.

import { Dialog, onEnter } from "./dialog.js";
import { field, h } from "./dom.js";

const KEY = "onomast.key";
const UNREACHABLE = "The server does not answer. Check that “onomast serve” is still running, then try again.";

export class ApiError extends Error {
  /** `status` is 0 where there was no answer. */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

let askingForKey = null;

function askForKey() {
  const dialog = new Dialog("This server needs a key");
  const submit = () => {
    if (!input.reportValidity()) return;
    sessionStorage.setItem(KEY, input.value.trim());
    dialog.done();
  };
  const input = h("input", { type: "password", required: true, pattern: "\\s*[!-~]+\\s*", onkeydown: onEnter(submit) });
  const content = [
    sessionStorage.getItem(KEY) && h("p.notice.problem", {}, "The server does not know that key."),
    field("API key", input, "Ask whoever runs this server. It is kept until you close this tab."),
  ];
  return dialog.show(content, h("button.primary", { onclick: submit }, "Continue"));
}

async function send(method, path, body, signal) {
  const key = sessionStorage.getItem(KEY);
  const isJson = body && !(body instanceof FormData);
  const headers = {
    ...(key && { Authorization: `Bearer ${key}` }),
    ...(isJson && { "Content-Type": "application/json" }),
  };
  const options = { method, headers, signal, cache: "no-store", body: isJson ? JSON.stringify(body) : body };
  const response = await arriving(fetch(`v1/${path}`, options));
  if (response.ok) return response;
  if (response.status === 401) {
    const hasNewKey = key !== sessionStorage.getItem(KEY) || (await (askingForKey ??= askForKey()));
    askingForKey = null;
    if (hasNewKey) return send(method, path, body, signal);
    throw new ApiError("This server needs an API key. Reload the page to enter it.", 401);
  }
  const answer = await response.json().catch(() => ({}));
  const fallback = `The server failed (status ${response.status}). Try again; its log may name the cause.`;
  throw new ApiError(answer.detail ?? fallback, response.status);
}

async function arriving(promise) {
  try {
    return await promise;
  } catch (error) {
    throw error.name === "AbortError" ? error : new ApiError(UNREACHABLE, 0);
  }
}

export async function call(method, path, body) {
  const response = await send(method, path, body);
  return response.status === 204 ? null : arriving(response.json());
}

/** Each line of a streamed answer. */
export async function* lines(path, body, signal) {
  const reader = (await send("POST", path, body, signal)).body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk; !(chunk = await arriving(reader.read())).done;) {
    const complete = (rest + chunk.value).split("\n");
    rest = complete.pop();
    yield* complete.map((line) => JSON.parse(line));
  }
}

/** Saves the answer as a file, and returns its headers. */
export async function download(path, body) {
  const response = await send("POST", path, body);
  const name = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
  const href = URL.createObjectURL(await arriving(response.blob()));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return response.headers;
}

export function form(fields) {
  const data = new FormData();
  for (const [name, value] of Object.entries(fields)) data.append(name, value);
  return data;
}
