// Adds the painter to the page. It is loaded only under `--paint`.

import { element, quiet } from "../dom.js";
import { clamp } from "../math.js";
import { Flat } from "./flat.js";
import { Painter } from "./painter.js";
import { LARGEST_BRUSH, paintPanel } from "./panel.js";
import { save, saveAs } from "./saving.js";
import { TOOLS } from "./tools.js";

/** @import { Loader } from "../loader.js" */
/** @import { Panel } from "../panels/inspector.js" */
/** @import { Command } from "../tools/commands.js" */
/** @import { Viewer } from "../viewer.js" */

const SIZE_STEP = 1.25;

/** @param {Viewer} viewer @param {Loader} loader @returns {{panel: Panel, commands: Command[]}} */
export function attachPainter(viewer, loader) {
  const painter = new Painter(viewer, loader);
  const flat = new Flat(painter);
  const content = element("div", { id: "paint" }, ...paintPanel(painter, flat));
  Object.assign(globalThis, { painter }); // for scripts that drive the page
  document.head.append(element("link", { rel: "stylesheet", href: "paint/style.css" }));
  viewer.canvas.parentElement?.after(flat.element);
  attachRing(painter, [viewer.canvas, flat.canvas]);
  addEventListener("beforeunload", (event) => {
    if (painter.shelf.unsaved.length) event.preventDefault();
  });
  painter.addEventListener("history", () => viewer.dispatchEvent(new Event("badges")));

  /** @type {Panel} */
  function panel(_, shown) {
    painter.adopt(shown);
    const { level, instances } = shown.world.asset;
    const refusal = level
      ? "A level cannot be painted. Convert it to a scene, and paint that."
      : !instances.length && "It has no mesh to paint.";
    return {
      title: "Paint",
      badge: () => (painter.shelf.unsaved.length ? "unsaved" : ""),
      content: () => [refusal ? quiet(refusal) : content],
      onShow: (isShown) => painter.activate(isShown && !refusal),
    };
  }
  return { panel, commands: commandsOf(painter, flat) };
}

/** @param {Painter} painter @param {Flat} flat @returns {Command[]} */
function commandsOf(painter, flat) {
  /** @param {number} factor */
  function resize(factor) {
    const { settings } = painter;
    settings.size = clamp(Math[factor > 1 ? "ceil" : "floor"](settings.size * factor), 1, LARGEST_BRUSH);
    painter.tell("settings");
  }
  function toggleFlat() {
    flat.element.hidden = !flat.element.hidden;
    painter.tell("target");
  }
  /** @type {(key: string, label: string, work: () => unknown) => Command} */
  const command = (key, label, work) => ({ key, label, run: () => painter.later(work) });
  return [
    ...TOOLS.map((tool) => command(tool.key, tool.label, () => Object.assign(painter, { tool }).tell("settings"))),
    command("[", "Smaller brush", () => resize(1 / SIZE_STEP)),
    command("]", "Larger brush", () => resize(SIZE_STEP)),
    command("u", "Flat view", toggleFlat),
    command("Ctrl+Z", "Undo", () => painter.travel("undo")),
    command("Ctrl+Shift+Z", "Redo", () => painter.travel("redo")),
    command("Ctrl+Y", "Redo", () => painter.travel("redo")),
    command("Ctrl+S", "Save the texture", () => painter.sheet && save(painter, painter.sheet)),
    command("Ctrl+Shift+S", "Save it under another name", () => painter.sheet && saveAs(painter, painter.sheet)),
  ];
}

/** Shows the brush's size around the pointer. @param {Painter} painter @param {HTMLElement[]} canvases */
function attachRing(painter, canvases) {
  const ring = element("div", { id: "ring", hidden: true });
  document.body.append(ring);
  addEventListener("pointermove", ({ target, clientX, clientY }) => {
    ring.hidden =
      !painter.isActive || !painter.tool.settings.includes("size") || !canvases.some((each) => each === target);
    Object.assign(ring.style, { left: `${clientX}px`, top: `${clientY}px`, width: `${painter.settings.size}px` });
  });
  painter.addEventListener("settings", () => {
    ring.style.width = `${painter.settings.size}px`;
    document.body.classList.toggle("painting", painter.isActive && Boolean(painter.tool.begin));
  });
}
