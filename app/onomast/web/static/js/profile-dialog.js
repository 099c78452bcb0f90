// The profile's form beside the prompt that it makes.

import { call, download, form } from "./api.js";
import { promptText } from "./chat-dialog.js";
import { Dialog } from "./dialog.js";
import { field, fileButton, fill, h } from "./dom.js";
import { profileForm } from "./profile-form.js";
import { inLanguage, setup } from "./setup.js";

const PREVIEW = { milliseconds: 250, characters: 300 };

/** `review` is the open document, if there is one. */
export function editProfile(review) {
  const dialog = new Dialog("Describe your source", "wide");
  const choice = structuredClone(setup.choice);
  const fields = h("div.form");
  const preview = h("textarea.prompt", { readOnly: true });
  const opening = [...(review?.text.trim().slice(0, 2 * PREVIEW.characters) ?? "")]
    .slice(0, PREVIEW.characters)
    .join("");
  let timer;

  async function showPrompt() {
    clearTimeout(timer);
    const profile = JSON.stringify(setup.profile(choice));
    const { parts } = await call("POST", "prompt", {
      text: `${opening || "Your text"} …`,
      profile: JSON.parse(profile),
    });
    if (profile === JSON.stringify(setup.profile(choice))) preview.value = parts.map(promptText).join("");
  }

  function onedit() {
    clearTimeout(timer);
    timer = setTimeout(() => dialog.attempt(showPrompt), PREVIEW.milliseconds);
    reset.hidden = !Object.keys(choice.edits).length;
  }

  function onreset(edits = choice.edits) {
    choice.edits = edits;
    fill(
      fields,
      !setup.readsPrompt &&
        h(
          "p.notice",
          {},
          `${setup.model} reads no prompt. Only the kinds of name count for it; all of this counts for a chat.`,
        ),
      profileForm(choice, { onedit, onreset, draftButton }),
    );
    onedit();
  }

  const draftButton =
    review &&
    setup.readsPrompt &&
    dialog.button("button.link", "Have the model draft this from the open document", async () => {
      const { context } = await call("POST", `${review.path}/draft`, {
        model: setup.model,
        profile: setup.profile(choice),
      });
      const own = choice.edits.context?.trim();
      onreset({ ...choice.edits, context: own ? `${own}\n\n${context}` : context });
    });
  const load = ([file]) =>
    dialog.attempt(async () => {
      const profile = await call("POST", "workbench/profile/read", form({ file }));
      onreset(inLanguage(profile, profile.language));
    });
  const reset = h("button", { onclick: () => onreset({}) }, "Discard my edits");
  const use = dialog.button("button.primary", "Use this profile", async () => {
    await showPrompt();
    setup.change({ choice });
    dialog.done();
  });

  onreset();
  // Escape closes a list of choices too, and one press too many must not cost the user their writing.
  dialog.element.addEventListener("cancel", (event) => {
    if (JSON.stringify(choice) !== JSON.stringify(setup.choice)) event.preventDefault();
  });
  dialog.show(
    h("div.columns.profile", {}, fields, field("What the model will read", preview, "Examples are left out here.")),
    [
      h(
        "span.aside",
        {},
        fileButton("button", "Load a profile…", { accept: ".toml,.txt", onfiles: load }),
        dialog.button("button", "Download this profile", () =>
          download("workbench/profile/download", { profile: setup.profile(choice) }),
        ),
        reset,
      ),
      dialog.closeButton(),
      use,
    ],
  );
}
