// Starts the page, and shows the view that the address names.

import { showDesk } from "./desk.js";
import { fill, h, select } from "./dom.js";
import { showHelp } from "./help-dialog.js";
import { library } from "./library.js";
import { addFiles, showLibrary } from "./library-view.js";
import { problem } from "./notices.js";
import { editProfile } from "./profile-dialog.js";
import { allSaved, hasUnsavedEdits, Review } from "./review.js";
import { runs } from "./runs.js";
import { setup } from "./setup.js";

const view = document.getElementById("view");
let shown = new AbortController();
let openReview = null;

function showSetup() {
  const { base, edits } = setup.choice;
  const models = select(
    setup.models.map((name) => [name, name]),
    setup.model,
    (model) => setup.change({ model }),
  );
  const profile = Object.keys(edits).length ? `${base}, edited` : base;
  fill(
    document.getElementById("setup"),
    h("button", { onclick: () => editProfile(openReview) }, h("span.hint", {}, "Profile "), profile),
    h("label", {}, h("span.hint", {}, "Model "), models),
  );
}

function showFailure(error) {
  document.title = "Onomast";
  fill(
    view,
    h(
      "section.failure",
      {},
      h("h1", {}, "This cannot be shown"),
      h("p.notice.problem", {}, error.message),
      h(
        "p",
        {},
        h("button", { onclick: () => location.reload() }, "Try again"),
        " ",
        h("a", { href: "#/" }, "All documents"),
      ),
    ),
  );
}

async function route() {
  shown.abort();
  const { signal } = (shown = new AbortController());
  const id = location.hash.match(/^#\/documents\/([0-9a-f]{32})$/)?.[1];
  openReview = null;
  view.inert = true;
  fill(document.getElementById("place"));
  try {
    if (!id) await allSaved().catch(() => {}); // the list is worth showing even with counts that lag
    const [review] = await Promise.all([
      id && Review.open(id),
      library.find(id) || library.load(),
      setup.model || setup.load(),
    ]);
    if (signal.aborted) return;
    view.inert = false;
    openReview = review;
    showSetup();
    if (review) showDesk(view, review, signal);
    else showLibrary(view, signal);
  } catch (error) {
    if (signal.aborted) return;
    view.inert = false;
    showFailure(error);
  }
}

function addDropped({ items, files }) {
  const folder = [...items].map((item) => item.webkitGetAsEntry()).find((entry) => entry?.isDirectory);
  if (folder) problem(`“${folder.name}” is a folder. Open it, select its files, and drop those.`);
  else addFiles([...files]);
}

// A file that misses the drop zone would replace the page.
for (const type of ["dragover", "dragleave", "drop"]) {
  window.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop" && !document.querySelector("dialog")) addDropped(event.dataTransfer);
  });
}
window.addEventListener("beforeunload", (event) => {
  if (hasUnsavedEdits() || runs.size) event.preventDefault();
});
window.addEventListener("hashchange", route);
setup.addEventListener("change", showSetup);
document.getElementById("help").addEventListener("click", showHelp);
route();
