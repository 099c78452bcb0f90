// Downloads documents, and says beforehand what the file will and will not hold.

import { call, download } from "./api.js";
import { Dialog } from "./dialog.js";
import { count, field, fill, h, number, select } from "./dom.js";
import { library } from "./library.js";
import { problem } from "./notices.js";
import { allSaved } from "./review.js";
import { setup } from "./setup.js";

const FORMATS = {
  tei: ["TEI", "A new TEI file with the text and its names."],
  page: ["PAGE XML", "Your own file with the new names added as tags. The tags that it had stay as they were."],
  alto: ["ALTO", "Your own file with the new names added as tags. The tags that it had stay as they were."],
  jsonl: ["JSON Lines", "Everything, with a record of your review. Use it for eval, train, estimate or as examples."],
  csv: ["Table (CSV)", "One row for each name, for a spreadsheet."],
  html: ["Web page", "The text with its names highlighted, to read or print."],
  inline: ["Text with marks", "Plain text with <<PER … /PER>> around each name. Links are left out."],
  conll: ["CoNLL", "One word on each line, for training other taggers. Links are left out."],
  hipe: ["HIPE", "The table of the HIPE shared tasks."],
  prodigy: ["Prodigy", "Tasks for the Prodigy annotation tool."],
  xmi: ["UIMA XMI", "For import into INCEpTION."],
};
const OWN_TEI =
  "Your own TEI file with your corrections. Where you rejected or corrected a name that it " +
  "marked, that element is removed or changed. All else stays byte for byte.";
const FROM_SOURCE_ONLY = ["page", "alto"];

function scopesFor(listed) {
  const complete = library.documents.filter(({ progress }) => progress.complete);
  const files = (listed ? [listed.file] : library.files).filter((file) => file.documents.length > 1);
  const scopes = [
    listed && ["This document", [listed]],
    (!listed || library.documents.length > 1) && [
      `All ${count(library.documents.length, "document")}`,
      library.documents,
    ],
    ...(library.files.length > 1 ? files.map((file) => [`All of ${file.name}`, file.documents]) : []),
    complete.length > 0 &&
      complete.length < library.documents.length && [`Only the ${number(complete.length)} reviewed`, complete],
  ];
  return scopes.filter(Boolean);
}

function caveats(documents, hidden) {
  const total = (measure) => documents.reduce((sum, { progress }) => sum + Number(measure(progress)), 0);
  const [pending, unfinished] = [total((progress) => progress.pending), total((progress) => !progress.complete)];
  const unsearched = total((progress) => !progress.complete && (progress.unprocessed > 0 || !progress.searched));
  const which = (amount) => (documents.length === 1 ? "this document" : `${number(amount)} of the documents`);
  return [
    pending > 0 && `Includes ${count(pending, "proposed name")} that nobody has reviewed.`,
    hidden > 0 && `Includes ${count(hidden, "name")} that the filter hides. Reject them to leave them out.`,
    unsearched > 0 && `No model has searched all of ${which(unsearched)}, so names may be missing.`,
    unfinished > 0 && `The review of ${which(unfinished)} is not finished: do not use the file as gold data yet.`,
  ].filter(Boolean);
}

function differenceList({ count: total, first }, isOneDocument) {
  const item = ({ document: name, text, label, problem: what }) =>
    h("li", {}, !isOneDocument && [h("bdi", {}, name), ": "], "“", h("bdi", {}, text), `” (${label}) ${what}.`);
  return h(
    "div.notice.warning.differences",
    {},
    h("strong", {}, `The file will differ from your review in ${count(total, "place")}. JSON Lines holds everything.`),
    h("ul", {}, first.map(item), total > first.length && h("li", {}, "…")),
  );
}

/** `listed` is the open document, and `hidden` the number of its names that the filter hides. */
export function offerDownload(listed = null, hidden = 0) {
  const dialog = new Dialog("Download");
  const [formatChoice, about, check] = [h("div"), h("div"), h("div", { role: "status" })];
  let [documents, to, latest] = [[], null, 0];
  const request = () => ({ documents: documents.map(({ id }) => id), to, profile: setup.profile() });

  function setFormat(format) {
    to = format;
    const isOwnTei = to === "tei" && documents.some(({ file }) => file.format === "tei");
    fill(
      about,
      h("p", {}, isOwnTei ? OWN_TEI : FORMATS[to][1]),
      h(
        "ul.hint",
        {},
        caveats(documents, hidden).map((text) => h("li", {}, text)),
      ),
    );
    fill(check, h("p.hint", {}, "Checking the file…"));
    const turn = ++latest;
    dialog.attempt(async () => {
      const differences = await call("POST", "workbench/download/check", request()).finally(
        () => turn === latest && fill(check),
      );
      if (turn !== latest) return;
      fill(
        check,
        differences.count
          ? differenceList(differences, documents.length === 1)
          : h("p.status.complete", {}, "✓ The file will hold the names as you see them."),
      );
    });
  }

  function setScope(chosen) {
    documents = chosen;
    const isFrom = (format) => documents.every(({ file }) => file.format === format);
    const offered = Object.keys(FORMATS).filter((format) => !FROM_SOURCE_ONLY.includes(format) || isFrom(format));
    const format = offered.includes(to) ? to : (offered.find(isFrom) ?? (listed ? "tei" : "jsonl"));
    fill(
      formatChoice,
      field(
        "Format",
        select(
          offered.map((name) => [name, FORMATS[name][0]]),
          format,
          setFormat,
        ),
      ),
    );
    setFormat(format);
  }

  const save = dialog.button("button.primary", "Download", async () => {
    await allSaved();
    const warnings = JSON.parse((await download("workbench/download", request())).get("Onomast-Warnings"));
    dialog.done();
    if (warnings) problem(`The file is saved, with ${count(warnings.count, "warning")}. ${warnings.first.join(" ")}`);
  });
  const scopeChoice = h("div");
  dialog.show([h("div.pair.even", {}, scopeChoice, formatChoice), about, check], [dialog.closeButton(), save]);
  save.disabled = true;
  dialog.attempt(async () => {
    await allSaved();
    await library.load();
    const scopes = scopesFor(listed && library.find(listed.id));
    fill(
      scopeChoice,
      field(
        "Documents",
        select(
          scopes.map(([label], index) => [index, label]),
          0,
          (index) => setScope(scopes[index][1]),
        ),
      ),
    );
    setScope(scopes[0][1]);
    save.disabled = false;
    save.focus();
  });
}
