// Builds the page's elements. A string always becomes text, so no name from an asset can be markup.

/** @typedef {Node | string | false | null | undefined} Child */

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Partial<HTMLElementTagNameMap[Tag]>} properties @param {Child[]} children */
export function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, properties);
  made.append(...children.filter((child) => child !== false && child !== null && child !== undefined));
  return made;
}

/** @param {string} title @param {Child[]} children */
export const section = (title, ...children) => element("section", {}, element("h2", {}, title), ...children);

/** @param {string} text */
export const quiet = (text) => element("small", {}, text);

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** @param {unknown} value @returns {string} */
export function shown(value) {
  if (Array.isArray(value)) return value.map(shown).join(", ");
  return typeof value === "number" && !Number.isInteger(value) ? String(Number(value.toFixed(4))) : String(value);
}

/** @param {Fact[]} rows */
export function facts(rows) {
  return element(
    "dl",
    {},
    ...rows.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, shown(value))]),
  );
}

/** @param {string} label @param {() => void} onclick */
export const button = (label, onclick) => element("button", { onclick }, label);

/** A line of a list that can be chosen. @param {boolean} isChosen @param {() => void} onclick @param {Child[]} children */
export function row(isChosen, onclick, ...children) {
  return element("button", { className: "row", ariaCurrent: String(isChosen), onclick }, ...children);
}

/** @param {boolean} checked @param {(isOn: boolean) => void} onChange @param {Child[]} label */
export function checkbox(checked, onChange, ...label) {
  const input = element("input", { type: "checkbox", checked, onchange: () => onChange(input.checked) });
  return element("label", {}, input, ...label);
}

/** @param {string} label @param {string[]} names @param {number} chosen @param {(place: number) => void} onChange */
export function menu(label, names, chosen, onChange) {
  const options = names.map((name, place) => element("option", { selected: place === chosen }, name));
  const select = element("select", { ariaLabel: label, onchange: () => onChange(select.selectedIndex) }, ...options);
  return select;
}

/** @param {string} label @param {Child} control */
export const field = (label, control) => element("label", { className: "field" }, element("span", {}, label), control);

/** From 0 to 1. @param {string} label @param {number} value @param {(value: number) => void} onChange */
export function slider(label, value, onChange) {
  const input = element("input", {
    type: "range",
    ariaLabel: label,
    min: "0",
    max: "1",
    step: "any",
    value: String(value),
  });
  input.oninput = () => onChange(input.valueAsNumber);
  return input;
}

/** @param {string} placeholder @param {(isMatch: ((text: string) => boolean) | null) => void} onChange */
export function searchBox(placeholder, onChange) {
  const input = element("input", { type: "search", placeholder, ariaLabel: placeholder });
  input.oninput = () => {
    const words = input.value.toLowerCase().split(" ").filter(Boolean);
    onChange(words.length ? (text) => words.every((word) => text.toLowerCase().includes(word)) : null);
  };
  return input;
}
