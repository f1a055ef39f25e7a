// Mouse, pen and touch on the picture. The viewer's tool has the first say; else a drag moves the camera and a click selects.

import { pickMarker, pickSurface } from "../picking.js";

/** @import { Tool, Viewer } from "../viewer.js" */
/** @typedef {object} Handling What the pointer does to a view. Distances are in pixels.
 * @property {() => Tool | null} tool
 * @property {(across: number, down: number) => void} turn
 * @property {(across: number, down: number) => void} pan
 * @property {(factor: number, event: MouseEvent) => void} zoom Above 1 is further away.
 * @property {(place: number[]) => void} click
 * @property {() => void} frame
 */

const [RIGHT, MIDDLE] = [2, 4];
const CLICK_PIXELS = 4;
const RADIANS_PER_PIXEL = 0.006;
const ZOOM_PER_PIXEL = 0.0015;
const PIXELS_PER_LINE = 30;

/** What is at a place in the picture. @param {Viewer} viewer @param {number[]} place */
export function pickAt({ shown, camera, markedNodes }, place) {
  if (!shown) return null;
  return (
    pickMarker(shown.world, markedNodes, camera, place) ?? pickSurface(shown.world, camera.ray(place[0], place[1]))
  );
}

/** @param {Viewer} viewer */
export function attachPointer(viewer) {
  const { canvas } = viewer;
  /** @param {(camera: Viewer["camera"]) => void} change */
  function move(change) {
    change(viewer.camera);
    viewer.redraw();
  }
  followPointer(canvas, {
    tool: () => viewer.tool,
    turn: (across, down) => move((camera) => camera.turn(across * RADIANS_PER_PIXEL, down * RADIANS_PER_PIXEL)),
    pan: (across, down) => move((camera) => camera.pan(across / canvas.clientHeight, down / canvas.clientHeight)),
    zoom: (factor) => move((camera) => camera.zoom(factor)),
    click: (place) => viewer.select(pickAt(viewer, place)),
    frame: () => viewer.frameSelection(),
  });
}

/** @param {HTMLCanvasElement} canvas @param {Handling} view */
export function followPointer(canvas, view) {
  /** The last event of each pointer that is down. @type {Map<number, PointerEvent>} */
  const down = new Map();
  let travelled = 0;
  /** The tool that has this drag. @type {Tool | null} */
  let holder = null;
  let toolHadIt = false;

  const placeOf = (/** @type {MouseEvent} */ event) => [
    (2 * event.offsetX) / canvas.clientWidth - 1,
    1 - (2 * event.offsetY) / canvas.clientHeight,
  ];

  /** @param {boolean} isCancelled */
  function letGo(isCancelled) {
    holder?.release?.(isCancelled);
    holder = null;
  }

  canvas.onpointerdown = (event) => {
    if ([...down.values()].some(({ pointerType }) => pointerType === "pen")) return; // the hand that holds the pen
    if (event.pointerType === "pen") down.clear();
    canvas.setPointerCapture(event.pointerId);
    down.set(event.pointerId, event);
    travelled = down.size > 1 ? Infinity : 0;
    letGo(true);
    const tool = view.tool();
    toolHadIt = down.size === 1 && event.button === 0 && Boolean(tool?.press(placeOf(event), event));
    holder = toolHadIt ? tool : null;
  };

  canvas.onpointermove = (event) => {
    const last = down.get(event.pointerId);
    if (!last) return;
    down.set(event.pointerId, event);
    if (holder) return holder.drag(placeOf(event), event);
    const [across, downwards] = [event.clientX - last.clientX, event.clientY - last.clientY];
    const other = [...down.values()].find((each) => each !== event);
    // Where a tool has the left button, the right one stands in for it.
    const pans = other || event.shiftKey || event.buttons & (view.tool() ? MIDDLE : MIDDLE | RIGHT);
    travelled += Math.hypot(across, downwards);
    if (other) view.zoom(gap(last, other) / gap(event, other), event);
    view[pans ? "pan" : "turn"](across / down.size, downwards / down.size);
  };

  canvas.onpointerup = (event) => {
    if (!down.delete(event.pointerId)) return;
    letGo(false);
    if (event.button === 0 && travelled < CLICK_PIXELS && !toolHadIt) view.click(placeOf(event));
  };
  canvas.onpointercancel = (event) => down.delete(event.pointerId) && letGo(true);
  canvas.ondblclick = () => toolHadIt || view.frame();
  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.onwheel = (event) => {
    event.preventDefault();
    if (!holder) view.zoom(Math.exp(event.deltaY * (event.deltaMode ? PIXELS_PER_LINE : 1) * ZOOM_PER_PIXEL), event);
  };
}

/** @param {PointerEvent} one @param {PointerEvent} other */
function gap(one, other) {
  return Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY) || 1;
}
