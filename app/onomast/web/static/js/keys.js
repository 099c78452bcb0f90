// The keyboard. The help lists this table, so the two cannot disagree.

import { chooseLink } from "./link-dialog.js";

/** Each binding has its keys as shown, what they do, and the command for each key. */
export const BINDINGS = [
  ["J  K", "Next or previous name", { j: ({ session }) => session.step(1), k: ({ session }) => session.step(-1) }],
  ["N", "Next name that waits for review", { n: ({ session }) => session.nextPending() }],
  ["A", "Accept, and go on", { a: ({ session, shift }) => session.accept(shift) }],
  ["R", "Reject, and go on", { r: ({ session, shift }) => session.reject(shift) }],
  [
    "1 … 9",
    "Set the type, or add the selected words as a name",
    { digit: ({ session, shift, digit }) => session.setType(session.labels[digit - 1], shift) },
  ],
  ["L", "Link to an entry of the register", { l: ({ session, shift }) => chooseLink(session, shift) }],
  ["Shift", "With A, R, L or a digit: for all like mentions", {}],
  ["M", "Mark the unmarked mentions of this name too", { m: ({ session }) => session.markUnmarked() }],
  [
    "Q  W",
    "Move the start by a word; with Shift, by a character",
    {
      q: ({ session, shift }) => session.moveEdge("start", -1, !shift),
      w: ({ session, shift }) => session.moveEdge("start", 1, !shift),
    },
  ],
  [
    "O  P",
    "Move the end likewise",
    {
      o: ({ session, shift }) => session.moveEdge("end", -1, !shift),
      p: ({ session, shift }) => session.moveEdge("end", 1, !shift),
    },
  ],
  ["S", "Search the text, to select words without the mouse", { s: ({ desk }) => desk.search() }],
  [
    "U",
    "Undo; with Shift, redo. Ctrl+Z works too",
    { u: ({ session, shift }) => (shift ? session.redo() : session.undo()) },
  ],
  ["F", "Finish the review, then go to the next document", { f: ({ desk, repeat }) => repeat || desk.finish() }],
  ["Esc", "Select nothing", { escape: ({ session }) => session.select(null) }],
];

const COMMANDS = Object.assign({}, ...BINDINGS.map(([, , commands]) => commands));
const WITH_CONTROL = { z: COMMANDS.u, y: ({ session }) => session.redo() };
const TAKES_TEXT = "textarea, select, input:not([type=checkbox], [type=range])";

export function onKey(event, session, desk) {
  if (event.altKey || document.querySelector("dialog[open]")) return;
  if (event.target.matches(TAKES_TEXT)) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  // On a Greek, Hebrew or Russian layout the key's place counts.
  const letter = /^[a-z]+$/i.test(event.key) ? event.key : event.code.replace("Key", "");
  const digit = /^\d$/.test(event.key) ? event.key : event.code.match(/^Digit(\d)$/)?.[1];
  const name = digit ? "digit" : letter.toLowerCase();
  const command = (event.ctrlKey || event.metaKey ? WITH_CONTROL : COMMANDS)[name];
  if (!command) return;
  event.preventDefault();
  // A French keyboard needs Shift for a digit.
  command({ session, desk, digit, repeat: event.repeat, shift: event.shiftKey && digit !== event.key });
}
