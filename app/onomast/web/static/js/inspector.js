// The panel for the selected name.

import { count, fill, h, number, percent, refill } from "./dom.js";
import { chooseLink, describeLink } from "./link-dialog.js";
import { isPending, stands, stateOf } from "./names.js";

const STATES = {
  pending: "Proposed",
  marked: "Marked in the file",
  accepted: "Accepted",
  rejected: "Rejected",
  draft: "New name",
};
const LONGEST_SHOWN = 160;

const key = (name) => h("kbd", { "aria-hidden": true }, name);
const clipped = (text) => (text.length > LONGEST_SHOWN ? `${[...text].slice(0, LONGEST_SHOWN).join("")}…` : text);

function heading(session, name) {
  const facts = [
    name.author === "reviewer" && stands(name) ? "Added by you" : STATES[stateOf(name)],
    typeof name.confidence === "number" && `confidence ${percent(name.confidence)}`,
  ];
  return h(
    "header",
    {},
    h(
      "div.subject",
      {},
      h("h2", {}, h("bdi", {}, clipped(name.form))),
      h("p.hint", {}, facts.filter(Boolean).join(" · ")),
    ),
    h(
      "button.quiet",
      { onclick: () => session.step(-1), title: "Previous name (K)", "aria-label": "Previous name" },
      "↑",
    ),
    h("button.quiet", { onclick: () => session.step(1), title: "Next name (J)", "aria-label": "Next name" }, "↓"),
  );
}

function types(session, name) {
  return h(
    "div.types",
    { role: "group", "aria-label": "Type" },
    session.labels.map((label, index) => {
      const properties = { title: session.descriptions[label] ?? "", "aria-pressed": label === name.label };
      const onclick = () => session.setType(label);
      return h(
        `button.type.hue-${session.hues.get(label)}`,
        { onclick, ...properties },
        label,
        index < 9 && key(`${index + 1}`),
      );
    }),
  );
}

function verdicts(session, name) {
  if (!session.isDraft) {
    return h(
      "div.verdicts",
      {},
      h("button.primary", { onclick: () => session.accept() }, "Accept", key("A")),
      h("button", { onclick: () => session.reject() }, "Reject", key("R")),
      h("button", { onclick: () => chooseLink(session) }, "Link…", key("L")),
    );
  }
  return name.rival
    ? h(
        "button.wide",
        { onclick: () => session.resizeRival() },
        h("span", {}, "Resize “", h("bdi", {}, clipped(name.rival.form)), "” to this"),
        key("A"),
      )
    : h("p.hint", {}, "Choose its type to add it.");
}

function edges(session) {
  const button = (edge, direction, label, letter) =>
    h(
      "button",
      {
        onclick: (event) => session.moveEdge(edge, direction, !event.shiftKey),
        title: `${label} (${letter}). With Shift, by one character.`,
        "aria-label": label,
      },
      (edge === "start") === direction < 0 ? "+" : "−",
    );
  return h(
    "div.edges",
    {},
    h("span.hint", {}, "Word at start"),
    button("start", -1, "Begin a word earlier", "Q"),
    button("start", 1, "Begin a word later", "W"),
    h("span.hint", {}, "at end"),
    button("end", -1, "End a word earlier", "O"),
    button("end", 1, "End a word later", "P"),
  );
}

function link(name) {
  const target = h("bdi", {}, name.ref);
  describeLink(name).then((description) => fill(target, description));
  return h("p.ref", { title: name.ref }, h("span.hint", {}, "Linked to "), target);
}

function others(session, name) {
  const alike = session.likeMentions.length;
  const unmarked = stands(name) ? session.unmarkedMentions.length : 0;
  const onchange = (event) => session.set({ forAll: event.target.checked });
  return h(
    "div.others",
    {},
    alike > 1 &&
      h(
        "label",
        { title: "Or hold Shift with the key" },
        h("input", { type: "checkbox", checked: session.forAll, onchange }),
        `Apply to all ${number(alike)} like mentions`,
      ),
    unmarked > 0 &&
      h("button.link", { onclick: () => session.markUnmarked() }, `Mark ${count(unmarked, "unmarked mention")} too`),
  );
}

function idle(session) {
  const pending = session.shown.filter(isPending).length;
  const byHand = "To add a name, select its words in the text.";
  if (pending) {
    return [
      h("h2", {}, `${count(pending, "name")} to review`),
      h("p.hint", {}, `Click a name to accept, reject or change it. ${byHand}`),
      h("button.primary", { onclick: () => session.nextPending() }, "Begin reviewing", key("N")),
    ];
  }
  const { isComplete, hasRun } = session.review;
  if (isComplete)
    return [
      h("h2", {}, "Reviewed"),
      h("p.hint", {}, "You have read this document to the end. You can still correct it."),
    ];
  if (!hasRun)
    return [h("h2", {}, "Not searched yet"), h("p.hint", {}, `“Find names” has the model propose them. ${byHand}`)];
  const advice = `Read the text for names that were missed, then finish the review. ${byHand}`;
  return [h("h2", {}, "No name is waiting"), h("p.hint", {}, advice)];
}

export function inspector(session) {
  const element = h("section.inspector", { "aria-label": "Selected name" });
  const draw = () => {
    const name = session.selected;
    element.classList.toggle("idle", !name);
    if (!name) return refill(element, idle(session));
    return refill(
      element,
      heading(session, name),
      types(session, name),
      verdicts(session, name),
      edges(session),
      name.ref && link(name),
      others(session, name),
    );
  };
  return { element, draw };
}
