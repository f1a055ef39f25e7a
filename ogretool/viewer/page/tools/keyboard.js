// Shortcuts, and the keys that move the camera for as long as they are held.

import { add, scale } from "../math.js";

/** @import { Viewer } from "../viewer.js" */
/** @import { Command } from "./commands.js" */

/** Right, up and back, by the key's place on the keyboard. @type {Record<string, number[]>} */
const STEPS = {
  KeyW: [0, 0, -1],
  KeyS: [0, 0, 1],
  KeyA: [-1, 0, 0],
  KeyD: [1, 0, 0],
  KeyE: [0, 1, 0],
  KeyQ: [0, -1, 0],
};
const REACHES_PER_SECOND = 1.25;
const HURRY = 3;

/** @param {Viewer} viewer @param {Command[]} commands */
export function attachKeyboard(viewer, commands) {
  /** @type {Set<string>} */
  const held = new Set();
  let speed = 1;

  addEventListener("keydown", (event) => {
    const focused = /** @type {HTMLElement} */ (event.target);
    const chord = event.ctrlKey || event.metaKey ? `Ctrl+${event.shiftKey ? "Shift+" : ""}` : "";
    const controls =
      event.key === " " ? "input, select, button, summary" : `[type=search], [type=text]${chord ? "" : ", select"}`;
    if (focused.matches(controls) || event.altKey || document.querySelector("dialog[open]")) return;
    const command = commands.find(({ key }) => key.toLowerCase() === (chord + event.key).toLowerCase());
    speed = event.shiftKey ? HURRY : 1;
    if (event.code in STEPS && !chord) held.add(event.code);
    else if (command) command.run();
    else return;
    event.preventDefault();
    viewer.tell("settings");
  });
  addEventListener("keyup", (event) => {
    held.delete(event.code);
    speed = event.shiftKey ? HURRY : 1;
  });
  addEventListener("blur", () => held.clear());

  viewer.tickers.add((seconds) => {
    const step = [...held].reduce((sum, code) => add(sum, STEPS[code]), [0, 0, 0]);
    viewer.camera.move(scale(step, seconds * speed * REACHES_PER_SECOND * viewer.camera.reach));
    return held.size > 0;
  });
}
