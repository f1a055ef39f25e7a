// The bar over the picture, with its menus; and the list of shortcuts.

import { byId, element, facts } from "../dom.js";

/** @import { Command } from "../tools/commands.js" */
/** @import { Viewer } from "../viewer.js" */

/** @type {Fact[]} */
const GESTURES = [
  ["Drag", "Orbit, or look around when flying"],
  ["Shift or right drag", "Pan; also with two fingers"],
  ["Wheel or pinch", "Zoom"],
  ["Click", "Select; twice to frame"],
  ["W A S D, Q E", "Move; faster with Shift"],
];

const keyName = (/** @type {string} */ key) => (key === " " ? "Space" : key.length > 1 ? key : key.toUpperCase());

/** @param {Viewer} viewer @param {Command[]} commands */
export function attachToolbar(viewer, commands) {
  const run = (/** @type {Command} */ command) => () => {
    command.run();
    viewer.tell("settings");
  };
  for (const command of commands) {
    document.querySelector(`[data-key="${command.key}"]`)?.addEventListener("click", run(command));
    if (!command.group) continue;
    const role = command.isOn ? "menuitemcheckbox" : "menuitem";
    const item = element(
      "button",
      { role, onclick: run(command) },
      command.label,
      element("kbd", {}, keyName(command.key)),
    );
    const update = () => Object.assign(item, { ariaChecked: command.isOn ? String(command.isOn()) : null });
    for (const event of ["asset", "settings"]) viewer.addEventListener(event, update);
    byId(`menu-${command.group}`).append(item);
  }
  addEventListener("pointerdown", ({ target }) => {
    for (const menu of byId("toolbar").querySelectorAll("details"))
      menu.open &&= menu.contains(/** @type {Node} */ (target));
  });
  byId("shortcuts").append(
    facts([...GESTURES, ...commands.map(({ key, label }) => /** @type {Fact} */ ([keyName(key), label]))]),
  );
}
