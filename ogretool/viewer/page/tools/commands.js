// All that a key or a button of the toolbar can do. The toolbar and the list of shortcuts are both made from it.

import { byId, element } from "../dom.js";
import { firstView, viewpointsOf } from "../viewpoints.js";

/** @import { Viewer } from "../viewer.js" */
/** @typedef {{key: string, label: string, run: () => void, isOn?: () => boolean, group?: string}} Command */

/** @param {Viewer} viewer @returns {Command[]} */
export function commandsOf(viewer) {
  let viewpoint = 0;

  /** @type {(key: string, label: string, name: keyof Viewer["switches"]) => Command} */
  const overlay = (key, label, name) => toggle(key, label, "Show", () => viewer.switches, name);
  /** @type {(key: string, label: string, name: "flies" | "isOrthographic" | "isZUp") => Command} */
  const cameraMode = (key, label, name) => toggle(key, label, "View", () => viewer.camera, name);

  function nextViewpoint() {
    const all = viewer.shown ? viewpointsOf(viewer.shown.world) : [];
    all[++viewpoint % all.length]?.apply(viewer.camera);
  }

  function resetView() {
    viewpoint = 0;
    if (viewer.shown) viewer.camera = firstView(viewer.shown.world, viewer.camera.aspect);
  }

  return [
    { key: "f", label: "Frame the selection", group: "View", run: () => viewer.frameSelection() },
    { key: "r", label: "Reset the view", group: "View", run: resetView },
    { key: "c", label: "Next camera or start", group: "View", run: nextViewpoint },
    cameraMode("v", "Fly", "flies"),
    cameraMode("o", "Orthographic", "isOrthographic"),
    cameraMode("z", "Z is up", "isZUp"),
    { key: "p", label: "Save a screenshot", group: "View", run: () => saveScreenshot(viewer) },
    overlay("x", "Wireframe", "wireframe"),
    overlay("n", "Normals", "normals"),
    overlay("j", "Bones", "bones"),
    overlay("b", "Bounds", "bounds"),
    overlay("g", "Grid", "grid"),
    overlay("k", "Node markers", "markers"),
    overlay("m", "Moving materials", "motion"),
    { key: " ", label: "Play or pause", run: () => togglePlay(viewer) },
    { key: "Escape", label: "Select nothing", run: () => viewer.select(null) },
    { key: "/", label: "Search the assets", run: () => byId("assets").querySelector("input")?.focus() },
    { key: "i", label: "Show or hide the panels", run: () => document.body.classList.toggle("bare") },
    { key: "?", label: "List the shortcuts", run: () => /** @type {HTMLDialogElement} */ (byId("help")).showModal() },
  ];
}

/** @template {string} Name @param {string} key @param {string} label @param {string} group
 * @param {() => Record<Name, boolean>} owner @param {Name} name @returns {Command} */
function toggle(key, label, group, owner, name) {
  const isOn = () => owner()[name];
  return { key, label, group, isOn, run: () => Object.assign(owner(), { [name]: !isOn() }) };
}

/** @param {Viewer} viewer */
export function togglePlay({ shown }) {
  if (!shown || shown.player.number < 0) return;
  const { player } = shown;
  if (player.time >= player.length) player.seek(0);
  player.isPlaying = !player.isPlaying;
}

/** @param {Viewer} viewer */
function saveScreenshot(viewer) {
  viewer.draw(); // the browser clears a canvas once it has been shown
  const download = `${viewer.shown?.world.asset.name.split("/").pop()}.png`;
  element("a", { download, href: viewer.canvas.toDataURL() }).click();
}
