// The legend of the marks, and the keys.

import { Dialog } from "./dialog.js";
import { h } from "./dom.js";
import { BINDINGS } from "./keys.js";

const LEGEND = [
  ["pending", "Proposed by the model, and waiting for you"],
  ["accepted", "Accepted or added by you"],
  ["marked", "Marked in the file that you added"],
  ["accepted.linked", "Linked to a register or an address"],
  ["rejected", "Rejected. No later search brings it back"],
];

export function showHelp() {
  const dialog = new Dialog("Marks and keys", "medium");
  const entry = (term, meaning) => [h("dt", {}, term), h("dd", {}, meaning)];
  const sample = (content) => h("span.text", {}, content);
  dialog.show(
    h(
      "div.columns.help",
      {},
      h(
        "div",
        {},
        h(
          "dl",
          {},
          LEGEND.map(([state, meaning]) =>
            entry(sample(h(`mark.hue-1.${state}`, { "data-label": "LOC" }, "Ulm")), meaning),
          ),
          entry(sample(h("span.unprocessed", {}, "nach Ulm")), "Not searched by the model"),
        ),
        h(
          "p",
          {},
          "To add a name, select its words and choose a type. To resize one, click it, then select the right words.",
        ),
        h("p", {}, "Programs can do all of this through the ", h("a", { href: "docs" }, "API"), "."),
      ),
      h(
        "dl",
        {},
        BINDINGS.map(([keys, meaning]) =>
          entry(
            keys.split(/ +/).map((key) => (key === "…" ? key : h("kbd", {}, key))),
            meaning,
          ),
        ),
      ),
    ),
    dialog.closeButton("Close"),
  );
}
