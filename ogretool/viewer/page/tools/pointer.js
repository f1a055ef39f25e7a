// Mouse, pen and touch on the picture. The viewer's tool has the first say; else a drag moves the camera and a click selects.

import { pickMarker, pickSurface } from "../picking.js";

/** @import { Viewer } from "../viewer.js" */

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
  /** The last event of each pointer that is down. @type {Map<number, PointerEvent>} */
  const down = new Map();
  let travelled = 0;
  let toolHasIt = false;

  const placeOf = (/** @type {MouseEvent} */ event) => [
    (2 * event.offsetX) / canvas.clientWidth - 1,
    1 - (2 * event.offsetY) / canvas.clientHeight,
  ];

  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    down.set(event.pointerId, event);
    travelled = down.size > 1 ? Infinity : 0;
    toolHasIt = down.size === 1 && event.button === 0 && Boolean(viewer.tool?.press(placeOf(event), event));
  };

  canvas.onpointermove = (event) => {
    const last = down.get(event.pointerId);
    if (!last) return;
    down.set(event.pointerId, event);
    if (toolHasIt) return viewer.tool?.drag(placeOf(event), event);
    const { camera } = viewer;
    const [across, downwards] = [event.clientX - last.clientX, event.clientY - last.clientY];
    const other = [...down.values()].find((each) => each !== event);
    const height = canvas.clientHeight * down.size;
    travelled += Math.hypot(across, downwards);
    if (other) camera.zoom(gap(last, other) / gap(event, other));
    if (other || event.shiftKey || event.buttons & 6) camera.pan(across / height, downwards / height);
    else camera.turn(across * RADIANS_PER_PIXEL, downwards * RADIANS_PER_PIXEL);
    viewer.redraw();
  };

  canvas.onpointerup = (event) => {
    const isClick = down.delete(event.pointerId) && event.button === 0 && travelled < CLICK_PIXELS;
    if (isClick && !toolHasIt) viewer.select(pickAt(viewer, placeOf(event)));
  };
  canvas.onpointercancel = (event) => down.delete(event.pointerId);
  canvas.ondblclick = () => viewer.frameSelection();
  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.onwheel = (event) => {
    event.preventDefault();
    viewer.camera.zoom(Math.exp(event.deltaY * (event.deltaMode ? PIXELS_PER_LINE : 1) * ZOOM_PER_PIXEL));
    viewer.redraw();
  };
}

/** @param {PointerEvent} one @param {PointerEvent} other */
function gap(one, other) {
  return Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY) || 1;
}
