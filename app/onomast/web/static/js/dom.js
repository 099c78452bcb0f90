// Builds elements. A string always becomes text, never markup.

/** h("button.primary", {onclick, "aria-label": …}, ...children). Children may be nested lists, or false. */
export function h(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  if (tag === "button") element.type = "button";
  fill(element, ...children);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-")) element.setAttribute(name, value);
    else element[name] = value;
  }
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
}

/** Like `fill`, for a panel that is redrawn while one of its buttons may have the focus. */
export function refill(element, ...children) {
  const buttons = () => [...element.querySelectorAll("button, input, select")];
  const focused = buttons().indexOf(document.activeElement);
  fill(element, ...children);
  buttons()[focused]?.focus({ preventScroll: true });
}

export function field(label, control, hint) {
  return h("label.field", {}, h("span.label", {}, label), hint && h("span.hint", {}, hint), control);
}

export function select(choices, value, onchange) {
  const options = choices.map(([key, label]) => h("option", { value: key }, label));
  return h("select", { value, onchange: (event) => onchange(event.target.value) }, options);
}

/** A button that opens the file picker. */
export function fileButton(selector, label, { onfiles, ...properties }) {
  const onchange = () => {
    onfiles([...input.files]);
    input.value = "";
  };
  const input = h("input", { type: "file", hidden: true, onchange, ...properties });
  return [h(selector, { onclick: () => input.click() }, label), input];
}

const numbers = new Intl.NumberFormat("en");

export const number = (value) => numbers.format(value);
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(100 * share)}%`;
