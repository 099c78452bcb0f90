// The first view: a place for new sources, and the list of documents.

import { ask } from "./dialog.js";
import { count, fileButton, fill, h, number, percent, refill } from "./dom.js";
import { offerDownload } from "./download-dialog.js";
import { addressOf, library, titleOf } from "./library.js";
import { problem, remark } from "./notices.js";
import { editProfile } from "./profile-dialog.js";
import { runs } from "./runs.js";

const ROWS = 200;
const EXAMPLE = `Weimar, den 14. März 1827

Verehrter Freund,

gestern kam Herr Professor Grimm aus Kassel zurück und brachte Nachricht von der Akademie in Göttingen. Cotta will \
den zweiten Band noch vor Ostern in Tübingen drucken lassen; ich habe ihm durch Frau von Lindau geschrieben.

Meine Schwester Caroline reist über Leipzig nach Dresden. Sollten Sie Grimm in Berlin sehen, so grüßen Sie ihn.

Ihr ergebener
Heinrich Waldner
`;

/** Opens the document if there is just one. */
export async function addFiles(files, format) {
  const added = [];
  document.body.classList.add("adding");
  for (const file of files) {
    try {
      added.push(await library.add(file, format));
    } catch (error) {
      problem(error.message.includes(file.name) ? error.message : `${file.name} was not added. ${error.message}`);
    }
  }
  document.body.classList.remove("adding");
  const documents = added.flatMap((file) => file.documents);
  if (documents.length) location.hash = documents.length === 1 ? addressOf(documents[0]) : "#/";
  if (documents.length > 1) remark(`Added ${count(documents.length, "document")}.`);
}

function addText(text) {
  const name =
    text
      .match(/[\p{L}\p{N}\p{M}]{1,20}/gu)
      ?.slice(0, 5)
      .join(" ") ?? "Text";
  return addFiles([new File([text], `${name}.txt`)], /^\s*<[?\w]/.test(text) ? "" : "text");
}

function intake() {
  const add = h("button.primary", { disabled: true, onclick: () => addText(area.value) }, "Add this text");
  const oninput = () => (add.disabled = !area.value.trim());
  const area = h("textarea.source", { oninput, dir: "auto", placeholder: "Paste a text here", "aria-label": "Text" });
  const example = () => addFiles([new File([EXAMPLE], "A made-up letter.txt")]);
  return h(
    "section.intake",
    {},
    h(
      "div.drop",
      {},
      h("p.lead", {}, h("span.when-idle", {}, "Drop files here"), h("span.when-adding", {}, "Reading…")),
      fileButton("button", "Choose files", { multiple: true, onfiles: addFiles }),
      h("p.hint", {}, "Plain text, TEI, PAGE, ALTO, hOCR, JSONL, CoNLL, HIPE, Prodigy, WebAnno or XMI"),
    ),
    h("div.paste", {}, area, h("div.row", {}, h("button.link", { onclick: example }, "Try a made-up letter"), add)),
  );
}

function welcome() {
  const step = (title, text) => h("li", {}, h("h2", {}, title), h("p", {}, text));
  const describe = h("button.link", { onclick: () => editProfile(null) }, "profile");
  return h(
    "ol.steps",
    {},
    step("Describe", ["Say in the ", describe, " what your source is, and which kinds of name you want."]),
    step("Find", "A model reads the text and proposes names. Not a letter of the text is changed."),
    step("Correct", "Accept, reject and add names by mouse or keyboard. Every decision is saved."),
    step("Download", "Get your own TEI file back with the names marked, or a table, or training data."),
  );
}

function status({ id, progress }) {
  if (runs.has(id))
    return h(
      "span.status.running",
      {},
      runs.active.has(id) ? `Searching, ${percent(runs.active.get(id).share)}` : "Waiting",
    );
  if (progress.complete) return h("span.status.complete", {}, "✓ Reviewed");
  if (progress.unprocessed) return h("span.status.warning", {}, "Partly unsearched");
  if (progress.pending) return h("span.status", {}, `${number(progress.pending)} to review`);
  return h("span.status.hint", {}, progress.searched ? "To read through" : "Not searched");
}

async function remove(file) {
  const loss = `This deletes the workbench’s copy of ${file.name}, with all names and corrections. It cannot be undone.`;
  if (!(await ask("Delete this file?", [loss, "The file on your computer stays as it is."], "Delete"))) return;
  runs.cancel(file.documents.map((listed) => listed.id));
  await library.delete(file).catch((error) => problem(error.message));
}

const deleteButton = (file) =>
  h("button.quiet", { onclick: () => remove(file), "aria-label": `Delete ${file.name}` }, "Delete");

function documentRow(listed) {
  const { heading, progress, file } = listed;
  const isAlone = file.documents.length === 1;
  return h(
    isAlone ? "tr" : "tr.member",
    {},
    h(
      "td.title",
      {},
      h("a", { href: addressOf(listed) }, h("bdi", {}, titleOf(listed))),
      h("span.hint", {}, h("bdi", {}, heading.title && isAlone ? file.name : heading.opening)),
    ),
    h("td.figure", {}, number(heading.characters)),
    h("td.figure", {}, number(progress.names)),
    h("td", {}, status(listed)),
    h("td.figure", {}, isAlone && deleteButton(file)),
  );
}

function fileRow(file) {
  const next = file.documents.find((listed) => !listed.progress.complete);
  const done = file.documents.filter((listed) => listed.progress.complete).length;
  const about = `${number(done)} of ${count(file.documents.length, "document")} reviewed`;
  return h(
    "tr.file",
    {},
    h(
      "td.title",
      { colSpan: 3 },
      h("strong", {}, h("bdi", {}, file.name)),
      h("span.hint", {}, file.is_sample ? `A random sample: review it in this order, skipping none. ${about}` : about),
    ),
    h("td", {}, next && h("a", { href: addressOf(next) }, done ? "Continue" : "Begin")),
    h("td.figure", {}, deleteButton(file)),
  );
}

function actions() {
  const unsearched = library.documents.filter(
    ({ progress }) => !progress.complete && (!progress.searched || progress.unprocessed),
  );
  const find = () => runs.start(unsearched.map((listed) => listed.id));
  return [
    runs.size
      ? h("button", { onclick: () => runs.cancel() }, `Cancel the search (${number(runs.size)} left)`)
      : unsearched.length > 0 &&
        h("button", { onclick: find }, `Find names in ${count(unsearched.length, "document")}`),
    h("button", { onclick: () => offerDownload() }, "Download…"),
  ];
}

export function showLibrary(view, signal) {
  const list = h("section.documents");
  let [limit, scheduled] = [ROWS, 0];
  const showMore = () => {
    limit += 2 * ROWS;
    draw();
  };
  const draw = () => {
    if (!library.files.length) return fill(list, welcome());
    const entries = library.files.flatMap((file) =>
      file.documents.length > 1 ? [file, ...file.documents] : file.documents,
    );
    const headings = [
      h("th", {}, "Document"),
      h("th.figure", {}, "Characters"),
      h("th.figure", {}, "Names"),
      h("th", {}, "Review"),
      h("td"),
    ];
    return refill(
      list,
      h("div.row", {}, h("h2", {}, "Your documents"), actions()),
      h(
        "table",
        {},
        h("thead", {}, h("tr", {}, headings)),
        h(
          "tbody",
          {},
          entries.slice(0, limit).map((entry) => (entry.documents ? fileRow(entry) : documentRow(entry))),
        ),
      ),
      entries.length > limit && h("button.link", { onclick: showMore }, "Show more"),
    );
  };
  const drawSoon = () => {
    cancelAnimationFrame(scheduled);
    scheduled = requestAnimationFrame(draw);
  };
  library.addEventListener("change", drawSoon, { signal });
  runs.addEventListener("step", drawSoon, { signal });
  document.title = "Onomast";
  draw();
  fill(view, h("div.library", {}, h("div.column", {}, h("h1", {}, "Find the names in your sources"), intake(), list)));
}
