// Modal dialogs, each with a place for its own errors.

import { fill, h } from "./dom.js";

export class Dialog {
  #error = h("p.notice.problem", { role: "alert", hidden: true });

  constructor(title, size = "narrow") {
    this.body = h("div.body");
    this.footer = h("footer");
    this.element = h(
      `dialog.${size}`,
      { "aria-label": title },
      h("h2", {}, title),
      this.body,
      this.#error,
      this.footer,
    );
    this.closed = new Promise((resolve) => {
      this.element.addEventListener("close", () => resolve(this.element.returnValue === "done"));
    });
    this.closed.then(() => this.element.remove());
  }

  /** Resolves when the dialog closes: to true if it was `done`. */
  show(content, buttons) {
    fill(this.body, content);
    fill(this.footer, buttons);
    document.body.append(this.element);
    this.element.showModal();
    return this.closed;
  }

  done() {
    this.element.close("done");
  }

  closeButton(label = "Cancel") {
    return h("button", { onclick: () => this.element.close() }, label);
  }

  /** A button that waits while its work runs. */
  button(selector, label, work) {
    const onclick = async () => {
      button.disabled = true;
      button.ariaBusy = "true";
      await this.attempt(work);
      button.disabled = false;
      button.ariaBusy = null;
    };
    const button = h(selector, { onclick }, label);
    return button;
  }

  async attempt(work) {
    this.#error.hidden = true;
    try {
      await work();
    } catch (error) {
      fill(this.#error, error.message);
      this.#error.hidden = false;
    }
  }
}

export function ask(title, paragraphs, answer) {
  const dialog = new Dialog(title);
  const agree = h("button.primary", { onclick: () => dialog.done(), autofocus: true }, answer);
  return dialog.show(
    paragraphs.filter(Boolean).map((text) => h("p", {}, text)),
    [dialog.closeButton(), agree],
  );
}

/** Calls `action` when Enter is pressed in a field. */
export function onEnter(action) {
  return (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    action();
  };
}
