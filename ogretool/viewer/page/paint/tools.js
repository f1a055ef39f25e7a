// The painter's tools: what each does to colours, and what it makes of a drag.

import { clamp } from "../math.js";
import { blurring, burning, colouring, dodging, restoring, sharpening } from "./effects.js";
import { figure, stamp, sweep } from "./marks.js";

/** @import { Layout } from "./layout.js" */
/** @import { Dab } from "./marks.js" */
/** @import { Effect, Sheet } from "./sheet.js" */
/** @typedef {typeof DEFAULTS} Settings */
/** @typedef {{sheet: Sheet, layout: Layout, settings: Settings, views: PaintView[]}} Work The first view is the user's own. */
/** @typedef {{move?: (point: PenPoint) => void, frame?: () => void, end?: () => void}} Gesture */
/** @typedef {object} Tool
 * @property {string} label
 * @property {string} key
 * @property {(keyof Settings)[]} settings Those that it heeds.
 * @property {(work: Work) => Effect} [effect]
 * @property {(work: Work, start: PenPoint) => Gesture} [begin] Without it, the pointer moves the camera.
 */

export const DEFAULTS = {
  colour: [216, 48, 40],
  /** In pixels of the view. */
  size: 24,
  hardness: 0.7,
  opacity: 1,
  pressure: /** @type {"size" | "opacity" | "both" | "nothing"} */ ("size"),
  tip: /** @type {Tip | null} */ (null),
  isFilled: false,
  fillsSubmesh: false,
  /** An axis of the mesh, or -1. */
  mirror: -1,
};

const STAMP_SPACING = 0.25;
const CURVE_PIXELS = [4, 12];

/** @type {(keyof Settings)[]} */
const FREEHAND = ["size", "hardness", "opacity", "pressure", "tip", "mirror"];
/** @type {(keyof Settings)[]} */
const RULED = ["colour", "size", "hardness", "opacity", "mirror"];

/** @param {Work} work */
const colour = ({ settings, sheet }) => colouring(settings.colour, sheet.file.is_grey);
/** The same share of any image, so that it is as plain to see. @param {Layout} layout */
export const blurRadius = ({ width, height }) => Math.max(1, Math.max(width, height) >> 9);

/** @type {Tool[]} */
export const TOOLS = [
  { label: "Brush", key: "1", settings: ["colour", ...FREEHAND], effect: colour, begin: freehand },
  { label: "Eraser", key: "2", settings: FREEHAND, effect: () => restoring, begin: freehand },
  { label: "Picker", key: "3", settings: ["colour"], begin: picking },
  {
    label: "Fill",
    key: "4",
    settings: ["colour", "opacity", "fillsSubmesh", "mirror"],
    effect: colour,
    begin: filling,
  },
  {
    label: "Blur",
    key: "5",
    settings: FREEHAND,
    effect: ({ layout }) => blurring(blurRadius(layout), layout.tiles),
    begin: freehand,
  },
  {
    label: "Sharpen",
    key: "6",
    settings: FREEHAND,
    effect: ({ layout }) => sharpening(blurRadius(layout), layout.tiles),
    begin: freehand,
  },
  { label: "Dodge", key: "7", settings: FREEHAND, effect: () => dodging, begin: freehand },
  { label: "Burn", key: "8", settings: FREEHAND, effect: () => burning, begin: freehand },
  { label: "Line", key: "9", settings: RULED, effect: colour, begin: ruled("line") },
  { label: "Rectangle", key: "0", settings: [...RULED, "isFilled"], effect: colour, begin: ruled("rectangle") },
  { label: "Ellipse", key: "l", settings: [...RULED, "isFilled"], effect: colour, begin: ruled("ellipse") },
  { label: "Look", key: "h", settings: [] },
];

/** @param {Work} work @param {Mark} mark */
function leave({ views, sheet }, mark) {
  for (const view of views) view.cover(mark, sheet.put);
}

/** @param {Settings} settings @param {PenPoint} point @returns {Dab} */
function dabAt({ size, opacity, pressure: use }, { x, y, pressure }) {
  const [growth, strength] = ["size", "opacity"].map((name) => (use === name || use === "both" ? pressure : 1));
  return { x, y, radius: Math.max((size * growth) / 2, 0.25), opacity: opacity * strength };
}

/** A curve through the pointer's places, however far apart. It ends one place behind, to know where it is going.
 * @type {NonNullable<Tool["begin"]>} */
function freehand(work, start) {
  const { settings } = work;
  const { tip, hardness } = settings;
  let points = [start, start];
  let last = dabAt(settings, start);
  let untilStamp = STAMP_SPACING * settings.size;

  /** @param {Dab} dab */
  function goTo(dab) {
    if (!tip) leave(work, sweep(last, dab, hardness));
    const length = Math.hypot(dab.x - last.x, dab.y - last.y);
    for (; tip && untilStamp <= length; untilStamp += Math.max(2 * STAMP_SPACING * dab.radius, 1)) {
      const share = untilStamp / length;
      leave(work, stamp({ ...dab, x: last.x + (dab.x - last.x) * share, y: last.y + (dab.y - last.y) * share }, tip));
    }
    untilStamp -= length;
    last = dab;
  }

  /** @param {PenPoint} point */
  function curveTowards(point) {
    const step = clamp(settings.size / 2, CURVE_PIXELS[0], CURVE_PIXELS[1]);
    for (const each of curve(points[0], points[1], points[2], point, step)) goTo(dabAt(settings, each));
    points = [points[1], points[2], point];
  }

  leave(work, tip ? stamp(last, tip) : sweep(last, last, hardness));
  return {
    move(point) {
      const { x, y } = points[points.length - 1];
      if (x === point.x && y === point.y) return;
      if (points.length < 3) points.push(point);
      else curveTowards(point);
    },
    end: () => points.length === 3 && curveTowards(points[2]),
  };
}

/** A Hermite curve from the second point to the third. Its tangents are no longer than it is, so it never overshoots.
 * @param {PenPoint} before @param {PenPoint} from @param {PenPoint} to @param {PenPoint} after @param {number} step */
function* curve(before, from, to, after, step) {
  const length = Math.hypot(to.x - from.x, to.y - from.y);
  /** @type {(one: PenPoint, other: PenPoint, axis: "x" | "y") => number} */
  const heading = (one, other, axis) => {
    const apart = Math.hypot(other.x - one.x, other.y - one.y);
    return apart ? (other[axis] - one[axis]) / apart : (to[axis] - from[axis]) / length;
  };
  const count = Math.ceil(length / step);
  for (let piece = 1; piece <= count; piece++) {
    const t = piece / count;
    const along = (/** @type {"x" | "y"} */ axis) => {
      const leaving = (heading(before, from, axis) + heading(from, to, axis)) / 2;
      const arriving = (heading(from, to, axis) + heading(to, after, axis)) / 2;
      const bend = length * t * (1 - t) * ((1 - t) * leaving - t * arriving);
      return from[axis] + (to[axis] - from[axis]) * t * t * (3 - 2 * t) + bend;
    };
    yield { x: along("x"), y: along("y"), pressure: from.pressure + (to.pressure - from.pressure) * t };
  }
}

/** A shape that follows the pointer, drawn anew once a frame. @param {string} kind @returns {Tool["begin"]} */
function ruled(kind) {
  return (work, start) => {
    const { settings } = work;
    const from = dabAt(settings, { ...start, pressure: 1 });
    /** @type {Dab | null} */
    let to = null;
    function frame() {
      if (!to) return;
      work.sheet.wipe();
      leave(
        work,
        kind === "line"
          ? sweep(from, to, settings.hardness)
          : figure(kind, from, to, settings.hardness, settings.isFilled),
      );
      to = null;
    }
    function move(/** @type {PenPoint} */ { x, y }) {
      to = { ...from, x, y };
    }
    return { move, frame, end: frame };
  };
}

/** @type {NonNullable<Tool["begin"]>} */
function filling({ views, sheet, layout, settings }, { x, y }) {
  for (const spot of views.map((view) => view.spotAt(x, y))) {
    if (spot) layout.fill(spot, settings.fillsSubmesh, (column, row) => sheet.put(column, row, settings.opacity));
  }
  return {};
}

/** Takes the texel's own colour, without the light on it. @type {NonNullable<Tool["begin"]>} */
function picking({ views, sheet, settings }, start) {
  let last = start;
  function end() {
    const texel = views[0].texelAt(last.x, last.y);
    const at = texel && 4 * (texel[1] * sheet.dry.width + texel[0]);
    if (at !== null) settings.colour = [...sheet.dry.pixels.subarray(at, at + 3)];
  }
  function move(/** @type {PenPoint} */ point) {
    last = point;
  }
  return { move, end };
}
