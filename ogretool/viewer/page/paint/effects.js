// What the tools and the filters do to colours. None changes alpha.

import { clamp, dot } from "../math.js";
import { cut, TILE } from "./sheet.js";

/** @import { Effect } from "./sheet.js" */

const LUMA = [0.299, 0.587, 0.114];
/** What one stroke at full opacity does to the middle tones, as a gamma. */
const EXPOSURE = 1.5;

/** @param {(value: number, channel: number) => number} curve From and to 0 to 255. @returns {Effect} */
function byCurve(curve) {
  const table = new Uint8ClampedArray(4 * 256).map((_, at) => (at >> 8 === 3 ? at & 255 : curve(at & 255, at >> 8)));
  return (sheet, area) => {
    const tile = cut(sheet.dry, area);
    for (let at = 0; at < tile.length; at++) tile[at] = table[((at & 3) << 8) | tile[at]];
    return tile;
  };
}

/** @param {number[]} colour @param {boolean} isGrey Whether the file can hold only grey. */
export const colouring = (colour, isGrey) => byCurve((_, channel) => (isGrey ? dot(colour, LUMA) : colour[channel]));

/** @type {Effect} */
export const restoring = (sheet, area) => cut(sheet.original, area);

export const dodging = byCurve((value) => 255 * (value / 255) ** (1 / EXPOSURE));
export const burning = byCurve((value) => 255 * (value / 255) ** EXPOSURE);
export const inverting = byCurve((value) => 255 - value);

/** Both from -1 to 1. @param {number} brightness @param {number} contrast */
export function adjusting(brightness, contrast) {
  const slope = Math.tan(((contrast + 1) * Math.PI) / 4);
  return byCurve((value) => (value + 255 * brightness - 127.5) * slope + 127.5);
}

/** @type {Effect} */
export function greying(sheet, area) {
  const tile = cut(sheet.dry, area);
  for (let at = 0; at < tile.length; at += 4) {
    tile[at] = tile[at + 1] = tile[at + 2] = LUMA[0] * tile[at] + LUMA[1] * tile[at + 1] + LUMA[2] * tile[at + 2];
  }
  return tile;
}

/** @param {number} radius In texels. @param {boolean} wraps Whether opposite edges of the image meet. */
export const blurring = (radius, wraps) => towardsMean(radius, wraps, 1);

/** @param {number} radius @param {boolean} wraps @param {number} amount */
export const sharpening = (radius, wraps, amount = 1) => towardsMean(radius, wraps, -amount);

/** Moves each texel towards the mean of the square around it, by a table of summed areas.
 * @param {number} radius @param {boolean} wraps @param {number} share @returns {Effect} */
function towardsMean(radius, wraps, share) {
  const span = 2 * radius + 1;
  const side = TILE + span;
  const sums = new Int32Array(side * side);
  /** @type {(first: number, size: number) => number[]} */
  const linesFrom = (first, size) =>
    Array.from({ length: side - 1 }, (_, step) => first - radius + step).map((line) =>
      wraps ? ((line % size) + size) % size : clamp(line, 0, size - 1),
    );
  return ({ dry }, area) => {
    const tile = cut(dry, area);
    const [columns, rows] = [linesFrom(area[0], dry.width), linesFrom(area[1], dry.height)];
    for (let channel = 0; channel < 3; channel++) {
      for (let y = 1; y < side; y++) {
        const start = 4 * rows[y - 1] * dry.width + channel;
        for (let x = 1, sum = 0; x < side; x++) {
          sum += dry.pixels[start + 4 * columns[x - 1]];
          sums[y * side + x] = sums[(y - 1) * side + x] + sum;
        }
      }
      for (let y = 0, at = channel; y < TILE; y++) {
        for (let corner = y * side; corner < y * side + TILE; corner++, at += 4) {
          const below = corner + span * side;
          const mean = (sums[below + span] - sums[below] - sums[corner + span] + sums[corner]) / (span * span);
          tile[at] += (mean - tile[at]) * share;
        }
      }
    }
    return tile;
  };
}
