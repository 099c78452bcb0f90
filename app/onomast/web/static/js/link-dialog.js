// Links a name to an entry of the server's register, or to any id or address.

import { call } from "./api.js";
import { Dialog, onEnter } from "./dialog.js";
import { field, fill, h, number } from "./dom.js";

const descriptions = new Map();

const lookUp = (query) => call("GET", `workbench/register?${new URLSearchParams(query)}`);

/** The name of the entry that a name is linked to, or else the link itself. */
export function describeLink({ ref, label }) {
  const key = JSON.stringify([ref, label]);
  const describe = ({ entries }) =>
    entries.map(({ name, life }) => (life ? `${name} (${life})` : name)).join("; ") || ref;
  if (!descriptions.has(key))
    descriptions.set(
      key,
      lookUp({ ref, label }).then(describe, () => ref),
    );
  return descriptions.get(key);
}

export function chooseLink(session, forAll = false) {
  const name = session.selected;
  if (!name || session.isDraft) return;
  const dialog = new Dialog(`Link “${name.form.slice(0, 80)}”`);
  const alike = session.likeMentions.length;
  const all = h("input", { type: "checkbox", checked: forAll || session.forAll });
  const link = (ref) => {
    dialog.done();
    session.link(name, ref || null, all.checked);
  };
  const entryButton = (entry) =>
    h(
      "li",
      {},
      h(
        "button",
        { onclick: () => link(entry.id), "aria-current": entry.id === name.ref },
        h("span.form", {}, h("bdi", {}, entry.name), entry.life && h("span.hint", {}, ` ${entry.life}`)),
        h("span.hint", {}, [entry.id, entry.description].filter(Boolean).join(" · ")),
      ),
    );

  const search = () =>
    dialog.attempt(async () => {
      const asked = query.value;
      const { size, entries } = await lookUp({ q: asked, label: name.label });
      if (asked !== query.value) return;
      if (size)
        fill(
          results,
          entries.map(entryButton),
          !entries.length && h("li.hint", {}, "No entry fits. Try a part of the name."),
        );
      else
        fill(
          register,
          h("p.hint", {}, "To choose from your own register, start the server with “onomast serve --register FILE”."),
        );
      if (!size) ref.focus();
    });
  const results = h("ul.entries");
  const query = h("input", {
    type: "search",
    dir: "auto",
    value: name.form.slice(0, 200),
    oninput: search,
    onkeydown: onEnter(() => results.querySelector("button")?.click()),
  });
  const register = h("div", {}, field("Search the register", query), results);
  const ref = h("input", {
    value: name.ref ?? "",
    spellcheck: false,
    onkeydown: onEnter(() => link(ref.value.trim())),
  });

  dialog.element.addEventListener("keydown", (event) => {
    const stops = [query, ...results.querySelectorAll("button")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || !stops.includes(event.target)) return;
    event.preventDefault();
    stops[stops.indexOf(event.target) + step]?.focus();
  });
  dialog.show(
    [
      register,
      field("Id or address", ref, "Your own id, or the address of a GND, GeoNames or Wikidata record."),
      alike > 1 && h("label.choice", {}, all, `Link all ${number(alike)} like mentions`),
    ],
    [
      name.ref && h("button.aside", { onclick: () => link(null) }, "Remove link"),
      dialog.closeButton(),
      h("button.primary", { onclick: () => link(ref.value.trim()) }, "Link"),
    ],
  );
  search();
}
