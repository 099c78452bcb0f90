// The fields of a profile.

import { field, fill, h, select } from "./dom.js";
import { setup } from "./setup.js";

const LANGUAGES = [
  ["en", "English"],
  ["de", "German"],
];

function typeTable({ types, tei }, onchange) {
  const rows = Object.entries(types).map(([label, description]) => ({ label, description, element: tei[label] ?? "" }));
  const table = h("div.type-table");
  const report = () => {
    const named = rows
      .filter((row) => row.label.trim())
      .map((row) => ({ ...row, label: row.label.trim().toUpperCase() }));
    onchange({
      types: Object.fromEntries(named.map((row) => [row.label, row.description])),
      tei: Object.fromEntries(named.filter((row) => row.element.trim()).map((row) => [row.label, row.element])),
    });
  };
  const input = (row, key, selector, label, placeholder) =>
    h(selector, {
      placeholder,
      value: row[key],
      "aria-label": label,
      spellcheck: key === "description",
      oninput: (event) => {
        row[key] = event.target.value;
        report();
      },
    });
  const remove = (row) => {
    rows.splice(rows.indexOf(row), 1);
    draw();
    report();
  };
  const add = () => {
    rows.push({ label: "", description: "", element: "" });
    draw();
    [...table.querySelectorAll(".tag")].at(-1).focus();
  };
  const draw = () =>
    fill(
      table,
      ["Tag", "What it is, in plain words", "TEI element", ""].map((heading) => h("span.hint", {}, heading)),
      rows.map((row) => [
        input(row, "label", "input.tag", "Tag", "SHIP"),
        input(row, "description", "textarea", "Description", "the name of a ship"),
        input(row, "element", "input", "TEI element", "automatic"),
        h("button.quiet", { onclick: () => remove(row), "aria-label": `Remove ${row.label}`, title: "Remove" }, "×"),
      ]),
    );
  draw();
  return h(
    "div.field",
    {},
    h("span.label", {}, "Kinds of name"),
    table,
    h("button.link", { onclick: add }, "Add a kind"),
  );
}

/** Writes into `choice`, then calls `onedit`, or `onreset` if other fields change with it. */
export function profileForm(choice, { onedit, onreset, draftButton }) {
  const values = setup.values(choice);
  const edit = (changes) => {
    const unedited = setup.values({ base: choice.base, edits: changes.language ? {} : { language: values.language } });
    for (const [key, value] of Object.entries(changes)) {
      if (JSON.stringify(value) === JSON.stringify(unedited[key])) delete choice.edits[key];
      else choice.edits[key] = value;
    }
    onedit();
  };
  const area = (rows, value, read, placeholder) =>
    h("textarea", { rows, value, placeholder, dir: "auto", oninput: (event) => edit(read(event.target.value)) });
  const bases = setup.profiles.map(({ name, description }) => [name, description ? `${name}: ${description}` : name]);
  const setBase = (base) => {
    choice.base = base;
    onreset();
  };
  const setLanguage = (language) => {
    edit({ language });
    onreset();
  };
  const examples = h("input", {
    type: "number",
    min: 0,
    max: 256,
    value: choice.examples,
    oninput: () => (choice.examples = Math.min(Math.max(Math.trunc(examples.value), 0), 256)),
  });
  const notes = (text) => ({ notes: text.split("\n").filter((note) => note.trim()) });
  return [
    h(
      "div.pair",
      {},
      field("Start from", select(bases, choice.base, setBase)),
      field("Instructions in", select(LANGUAGES, values.language, setLanguage)),
    ),
    field(
      "The source",
      area(
        4,
        values.context,
        (context) => ({ context }),
        "Letters of a Hamburg merchant, 1780 to 1810, in German with French phrases.",
      ),
      "As you would describe it to a new colleague: kind, place, period, language. This matters most.",
    ),
    draftButton,
    typeTable(values, edit),
    field(
      "Notes",
      area(3, values.notes.join("\n"), notes, "Pronouns are not names."),
      "Your conventions, and corrections for mistakes that you see. One on each line.",
    ),
    field(
      "Who the model should be",
      area(1, values.persona, (persona) => ({ persona }), "You are a historian of Baltic trade."),
    ),
    field(
      "Examples",
      examples,
      "Excerpts from the documents that you have reviewed to the end. Fewer than 16 seldom help.",
    ),
  ];
}
