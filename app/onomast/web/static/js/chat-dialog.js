// Finds names without a model on the server: the user takes the prompt to any chat, and brings the reply back.

import { call } from "./api.js";
import { Dialog } from "./dialog.js";
import { field, fill, h, select } from "./dom.js";
import { setup } from "./setup.js";

// A dialog that is closed by accident must not lose what was pasted.
const pasted = new Map();

export const promptText = ({ messages }) => messages.map((message) => message.content).join("\n\n-----\n\n");

export function useChat(review) {
  const dialog = new Dialog("Find names with any chat", "wide");
  const replies = pasted.get(review.id) ?? pasted.set(review.id, []).get(review.id);
  const prompt = h("textarea.prompt", { readOnly: true });
  const reply = h("textarea.prompt", { dir: "auto", oninput: () => (replies[current] = reply.value) });
  const partChoice = h("div.row");
  let [parts, current] = [[], 0];

  function showPart(index) {
    current = index;
    prompt.value = promptText(parts[index]);
    reply.value = replies[index] ?? "";
    fill(copy, "Copy the prompt");
    const choices = parts.map((_, at) => [at, `Part ${at + 1} of ${parts.length}${replies[at] ? " ✓" : ""}`]);
    const chooser = select(choices, index, (value) => showPart(Number(value)));
    chooser.ariaLabel = "Part";
    fill(
      partChoice,
      parts.length > 1 && [
        chooser,
        h("button", { onclick: () => showPart(index + 1), disabled: index + 1 === parts.length }, "Next part"),
        h("span.hint", {}, "The text is long, so each part has a prompt and a reply of its own."),
      ],
    );
  }

  const copy = dialog.button("button", "Copy the prompt", async () => {
    prompt.select();
    try {
      await navigator.clipboard.writeText(prompt.value);
    } catch {
      throw new Error("The browser does not let this page copy. The prompt is selected: press Ctrl+C.");
    }
    fill(copy, "Copied ✓");
  });
  const take = dialog.button("button.primary", "Mark the names", async () => {
    const answers = replies.filter((answer) => answer.trim());
    if (!answers.length) throw new Error("Paste the chat’s reply into the box on the right first.");
    await call("POST", `${review.path}/reply`, { ...setup.request, reply: answers.join("\n\n") });
    await review.refresh();
    dialog.done();
  });

  dialog.show(
    [
      partChoice,
      h(
        "div.columns",
        {},
        field("1. Paste this into a new chat", prompt, "It holds your text, which the chat’s provider will see."),
        field("2. Paste the chat’s whole reply here", reply, "Only its marks are used. Your text stays as it is."),
      ),
    ],
    [h("span.aside", {}, copy), dialog.closeButton(), take],
  );
  dialog.attempt(async () => {
    ({ parts } = await call("POST", `${review.path}/prompt`, setup.request));
    if (!parts.length) throw new Error("This document has no words, and so no prompt.");
    showPart(0);
  });
}
