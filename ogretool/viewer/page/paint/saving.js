// Save and Save As, with their questions. Whatever goes wrong, the painted texels stay in the page.

import { element } from "../dom.js";
import { post } from "./shelf.js";

/** @import { Painter } from "./painter.js" */
/** @import { Sheet } from "./sheet.js" */

const nameOf = (/** @type {string} */ path) => path.slice(path.lastIndexOf("/") + 1);

/** Gives the label of the button that was pressed; or nothing for Cancel.
 * @param {string} title @param {import("../dom.js").Child[]} content @param {string[]} choices @returns {Promise<string>} */
function ask(title, content, choices) {
  const buttons = choices.map((value) => element("button", { value }, value));
  const cancel = element("button", { value: "" }, "Cancel");
  const form = element("form", { method: "dialog" }, ...content, element("footer", {}, ...buttons, cancel));
  const dialog = element("dialog", { className: "question" }, element("h3", {}, title), form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue);
    };
  });
}

/** @param {Painter} painter @param {Sheet} sheet */
export async function save(painter, sheet, fields = {}) {
  const { obstacle, path } = sheet.file;
  if (obstacle) return saveAs(painter, sheet, `${nameOf(path)} cannot be saved in its place: ${obstacle}.`);
  try {
    if (await send(painter, sheet, fields)) return;
  } catch (error) {
    return saveAs(painter, sheet, `It was not saved. ${/** @type {Error} */ (error).message}`);
  }
  const text = `${path} has changed on disk since it was opened. If you overwrite it, that version is kept as a backup.`;
  const choice = await ask("The file has changed", [element("p", {}, text)], ["Save As", "Overwrite"]);
  if (choice === "Overwrite") await save(painter, sheet, { overwrite: 1 });
  else if (choice) await saveAs(painter, sheet);
}

/** @param {Painter} painter @param {Sheet} sheet @param {string} trouble */
export async function saveAs(painter, sheet, trouble = "", name = sheet.file.other_name) {
  const input = element("input", { type: "text", ariaLabel: "File name", value: name, autofocus: true });
  const folder = sheet.file.path.slice(0, -nameOf(sheet.file.path).length) || "the current folder";
  const content = [
    trouble && element("p", { className: "warning" }, trouble),
    element("p", {}, `A new file in ${folder}`),
    input,
  ];
  const choice = await ask("Save As", content, ["Save", "Download"]);
  if (choice === "Download") download(sheet, input.value);
  if (choice !== "Save") return;
  await send(painter, sheet, { name: input.value }).catch((error) =>
    saveAs(painter, sheet, `It was not saved. ${error.message}`, input.value),
  );
}

/** False if the file has changed on disk. @param {Painter} painter @param {Sheet} sheet @param {Record<string, string | number>} fields */
async function send(painter, sheet, fields) {
  const { version, file } = sheet;
  painter.preview(null);
  painter.say("Saving…");
  /** @type {{has_changed?: boolean, file: TextureFile, backups: string[]}} */
  const answer = await post("save", { ...fields, texture: file.number }, new Blob([sheet.dry.pixels])).finally(() =>
    painter.say(""),
  );
  if (answer.has_changed) return false;
  sheet.savedVersion = version;
  sheet.file = { ...file, ...answer.file };
  const { path, label, remark } = sheet.file;
  const isElsewhere = "name" in fields && !file.addition;
  const said = [
    `Saved ${path}.`,
    file.addition && `${file.addition.script} now names it.`,
    isElsewhere &&
      (nameOf(path) === nameOf(label)
        ? `A game finds it only if it looks there before ${sheet.origin}.`
        : `The material still names ${label}.`),
    ...answer.backups.map((backup) => `The file as it was is ${backup}.`),
    remark,
  ];
  painter.say(said.filter(Boolean).join(" "));
  painter.tell("target");
  return true;
}

/** For when ogretool cannot write, or has stopped. A TGA needs no canvas, which would spoil the clear texels.
 * @param {Sheet} sheet @param {string} name */
function download({ dry: { width, height, pixels } }, name) {
  const header = new Uint8Array([0, 0, 2, ...Array(9).fill(0), width, width >> 8, height, height >> 8, 32, 8]);
  const rows = new Uint8Array(pixels.length);
  for (let at = 0; at < rows.length; at++) {
    const row = Math.floor(at / (4 * width));
    rows[at + (height - 1 - 2 * row) * 4 * width] = pixels[at % 2 ? at : at ^ 2];
  }
  const href = URL.createObjectURL(new Blob([header, rows]));
  element("a", { download: name.replace(/(\.[^.]*)?$/, ".tga"), href }).click();
}
