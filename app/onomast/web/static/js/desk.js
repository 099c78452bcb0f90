// The view of one document: its text, and beside it the tools of review.

import { ask } from "./dialog.js";
import { count, fill, h, number, refill } from "./dom.js";
import { offerDownload } from "./download-dialog.js";
import { inspector } from "./inspector.js";
import { onKey } from "./keys.js";
import { addressOf, library, titleOf } from "./library.js";
import { nameList } from "./name-list.js";
import { isPending } from "./names.js";
import { runBar } from "./run-bar.js";
import { runs } from "./runs.js";
import { Session } from "./session.js";
import { TextView } from "./text-view.js";

function navigation(listed) {
  const documents = listed.file.is_sample ? listed.file.documents : library.documents;
  const index = documents.indexOf(listed);
  const link = (other, label, arrow) =>
    h("a.arrow", { "aria-label": label, title: label, ...(other && { href: addressOf(other) }) }, arrow);
  return h(
    "nav",
    { "aria-label": "Documents" },
    h("a", { href: "#/" }, "All documents"),
    documents.length > 1 && [
      link(documents[index - 1], "Previous document", "‹"),
      h("span.hint", {}, `${number(index + 1)} of ${number(documents.length)}`),
      link(documents[index + 1], "Next document", "›"),
    ],
  );
}

function titleBlock(listed) {
  const { title, name, date, language, characters } = listed.heading;
  const facts = [title && name, date, language, count(characters, "character")].filter(Boolean);
  return h(
    "header",
    {},
    h("h1", {}, h("bdi", {}, titleOf(listed))),
    h(
      "p.hint",
      {},
      facts.map((fact, index) => [index > 0 && " · ", h("bdi", {}, fact)]),
    ),
  );
}

/** The next unfinished document, from the same file if it has one. */
function nextUnfinished(listed) {
  const index = library.documents.indexOf(listed);
  const candidates = [...listed.file.documents, ...library.documents.slice(index), ...library.documents];
  return candidates.find((other) => other !== listed && !other.progress.complete);
}

function confirmFinish(session) {
  const { review, hidden } = session;
  const pending = session.shown.filter(isPending).length;
  return ask(
    "Finish this review?",
    [
      "You confirm that you have read the whole text, and that every name in it is marked. It can then serve as gold data.",
      pending > 0 && `This accepts ${count(pending, "name")} that you have not decided on.`,
      hidden.length > 0 && `This rejects ${count(hidden.length, "name")} that the confidence filter hides.`,
      !review.hasRun && "No model has searched this text, so its names are up to you.",
      review.unprocessed.length > 0 && "No model has searched the hatched passages, so their names are up to you.",
    ],
    "Finish review",
  );
}

class Desk {
  #tools = h("div.tools");
  #saving = h("span.saving", { role: "status" });
  #footer = h("footer");
  #spoken = h("p.unseen", { "aria-live": "polite" });
  #isDrawn = true;

  constructor(review, signal) {
    this.review = review;
    this.listed = library.find(review.id);
    const session = (this.session = new Session(review, signal));
    this.text = new TextView(review.text, {
      onname: (key) => session.select(review.names.find((name) => name.key === key)),
      onrange: (range) => {
        session.selectRange(range);
        this.draw();
        this.text.reselect();
      },
    });
    this.inspector = inspector(session);
    this.names = nameList(session);
    this.run = runBar(review, this.text);
    this.element = h(
      "div.desk",
      {},
      h(
        "div.reading",
        {},
        h("div.toolbar", {}, this.run.element, this.#saving, this.#tools),
        this.run.warnings,
        h("div.scroller", {}, h("article", {}, titleBlock(this.listed), this.text.element)),
      ),
      h("aside", {}, this.inspector.element, this.names.element, this.#footer, this.#spoken),
    );
    this.#listen(signal);
  }

  draw() {
    const { review, session } = this;
    const { selected, shown, hues } = session;
    this.#isDrawn = true;
    this.text.paint({ names: shown, gaps: review.isComplete ? [] : review.unprocessed, selected, hues });
    for (const part of [this.inspector, this.names, this.run]) part.draw();
    refill(
      this.#tools,
      h(
        "button.quiet",
        { onclick: () => session.undo(), disabled: !review.undoable.length, title: "Undo (U)" },
        "Undo",
      ),
      h(
        "button.quiet",
        { onclick: () => session.redo(), disabled: !review.redoable.length, title: "Redo (Shift+U)" },
        "Redo",
      ),
      h("button", { onclick: () => offerDownload(this.listed, session.hidden.length) }, "Download…"),
    );
    fill(this.#spoken, selected && `${selected.form}, ${selected.label}`);
    this.#drawFooter();
    this.#drawSaving();
  }

  search() {
    this.names.query.focus();
  }

  async finish() {
    if (!this.review.isComplete) {
      const isPlain = this.review.hasRun && !this.review.names.some(isPending) && !this.review.unprocessed.length;
      if (runs.has(this.review.id) || !(isPlain || (await confirmFinish(this.session)))) return;
      this.session.finish();
    } else if (nextUnfinished(this.listed)) {
      location.hash = addressOf(nextUnfinished(this.listed));
    }
  }

  #listen(signal) {
    const { review, session } = this;
    // One command may change several things. They are drawn together, before the next frame.
    session.addEventListener("change", () => {
      this.#isDrawn = false;
      queueMicrotask(() => this.#isDrawn || this.draw());
    });
    session.addEventListener("reveal", () =>
      queueMicrotask(() => session.selected && this.text.reveal(session.selected.start)),
    );
    review.addEventListener("sync", () => this.#drawSaving(), { signal });
    runs.addEventListener(
      "step",
      async ({ detail: id }) => {
        if (id === review.id) await review.refresh();
        if (!signal.aborted) this.draw();
      },
      { signal },
    );
    window.addEventListener("focus", () => review.refresh(), { signal });
    document.addEventListener("keydown", (event) => onKey(event, session, this), { signal });
  }

  #drawFooter() {
    const { review, listed } = this;
    const pending = review.names.filter(isPending).length;
    Object.assign(listed.progress, { pending, complete: review.isComplete });
    const finish = (label) =>
      h(
        pending || !(review.hasRun || review.isComplete) ? "button" : "button.primary",
        { onclick: () => this.finish(), disabled: runs.has(review.id) },
        label,
        h("kbd", { "aria-hidden": true }, "F"),
      );
    refill(
      this.#footer,
      review.isComplete
        ? [
            h("span.status.complete", {}, "✓ Reviewed"),
            h("button.link", { onclick: () => this.session.reopen() }, "Reopen"),
            nextUnfinished(listed) && finish("Next document"),
          ]
        : [h("span.hint", {}, pending > 0 && `${number(pending)} to review`), finish("Finish review")],
    );
  }

  #drawSaving() {
    const { failure, isSaved, undoable, redoable } = this.review;
    const state = isSaved ? undoable.length + redoable.length > 0 && "Saved" : "Saving…";
    fill(this.#saving, failure ? "Not saved. Keep this tab open: retrying…" : state);
    this.#saving.classList.toggle("failed", Boolean(failure));
    this.#saving.title = failure ?? "";
  }
}

export function showDesk(view, review, signal) {
  const desk = new Desk(review, signal);
  document.title = `${titleOf(desk.listed)} · Onomast`;
  desk.draw();
  fill(document.getElementById("place"), navigation(desk.listed));
  fill(view, desk.element);
  desk.text.element.focus({ preventScroll: true });
}
