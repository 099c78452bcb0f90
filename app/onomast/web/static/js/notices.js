// Messages in a corner of the page. A problem stays until it is closed.

import { h } from "./dom.js";

const REMARK_MILLISECONDS = 5000;
const SHOWN = 4;

function show(selector, message) {
  const area = document.getElementById("notices");
  const close = h("button.quiet", { onclick: () => notice.remove(), "aria-label": "Close this message" }, "×");
  const notice = h(selector, {}, h("span", {}, message), close);
  const others = [...area.children].filter((other) => other.textContent !== notice.textContent);
  area.replaceChildren(...others.slice(1 - SHOWN), notice);
  return notice;
}

export function problem(message) {
  show("div.notice.problem", message);
}

export function remark(message) {
  const notice = show("div.notice", message);
  setTimeout(() => notice.remove(), REMARK_MILLISECONDS);
}
