// The shapes that the tools leave in a view.

import { clamp } from "../math.js";

/** @typedef {{x: number, y: number, radius: number, opacity: number}} Dab */

const LARGEST_TIP = 256;

/** From 1 well inside an edge to 0 outside it. @param {number} depth How far inside. @param {number} soft @param {number} texel */
function fade(depth, soft, texel) {
  const share = (depth + texel / 2) / (soft + texel);
  return share >= 1 ? 1 : share > 0 ? share * share * (3 - 2 * share) : 0;
}

/** @param {{x: number, y: number}} from @param {{x: number, y: number}} to @param {number} margin */
function around(from, to, margin) {
  const [xs, ys] = [
    [from.x, to.x],
    [from.y, to.y],
  ];
  return [Math.min(...xs) - margin, Math.min(...ys) - margin, Math.max(...xs) + margin, Math.max(...ys) + margin];
}

/** All that a round brush covers on its way between two dabs. @param {Dab} from @param {Dab} to @param {number} hardness @returns {Mark} */
export function sweep(from, to, hardness) {
  const [across, down] = [to.x - from.x, to.y - from.y];
  const perLength = 1 / (across * across + down * down || 1);
  const [startX, startY, startRadius, startOpacity] = [from.x, from.y, from.radius, from.opacity];
  const [growth, gain] = [to.radius - startRadius, to.opacity - startOpacity];
  return {
    area: around(from, to, Math.max(from.radius, to.radius)),
    cover(x, y, texel) {
      const along = clamp(((x - startX) * across + (y - startY) * down) * perLength, 0, 1);
      const offX = x - startX - along * across;
      const offY = y - startY - along * down;
      const radius = startRadius + along * growth;
      const depth = radius - Math.sqrt(offX * offX + offY * offY);
      return fade(depth, radius * (1 - hardness), texel) * (startOpacity + along * gain);
    },
  };
}

/** @param {Dab} dab @param {Tip} tip @returns {Mark} */
export function stamp(dab, { side, strengths }) {
  const perPixel = side / (2 * dab.radius);
  /** @type {(column: number, row: number) => number} */
  const at = (column, row) =>
    column >= 0 && row >= 0 && column < side && row < side ? strengths[row * side + column] : 0;
  return {
    area: around(dab, dab, dab.radius),
    cover(x, y) {
      const u = (x - dab.x + dab.radius) * perPixel - 0.5;
      const v = (y - dab.y + dab.radius) * perPixel - 0.5;
      const column = Math.floor(u);
      const row = Math.floor(v);
      const upper = at(column, row) + (at(column + 1, row) - at(column, row)) * (u - column);
      const lower = at(column, row + 1) + (at(column + 1, row + 1) - at(column, row + 1)) * (u - column);
      return (upper + (lower - upper) * (v - row)) * dab.opacity;
    },
  };
}

/** How far outside its edge a point is, given from its middle. @type {Record<string, (x: number, y: number, a: number, b: number) => number>} */
const OUTLINES = {
  rectangle: (x, y, a, b) => Math.max(Math.abs(x) - a, Math.abs(y) - b),
  ellipse(x, y, a, b) {
    const level = Math.sqrt((x / a) ** 2 + (y / b) ** 2);
    return level ? (level * (level - 1)) / Math.sqrt((x / (a * a)) ** 2 + (y / (b * b)) ** 2) : -Math.min(a, b);
  },
};

/** Between two corners: filled, or outlined with the brush.
 * @param {string} kind @param {Dab} from @param {Dab} to @param {number} hardness @param {boolean} isFilled @returns {Mark} */
export function figure(kind, from, to, hardness, isFilled) {
  const [middleX, middleY] = [(from.x + to.x) / 2, (from.y + to.y) / 2];
  const [a, b] = [to.x - from.x, to.y - from.y].map((side) => Math.max(Math.abs(side) / 2, 0.5));
  const [outside, { radius, opacity }] = [OUTLINES[kind], to];
  return {
    area: around(from, to, isFilled ? 1 : radius + 1),
    cover(x, y, texel) {
      const apart = outside(x - middleX, y - middleY, a, b);
      return (
        opacity * (isFilled ? fade(-apart, 0, texel) : fade(radius - Math.abs(apart), radius * (1 - hardness), texel))
      );
    },
  };
}

/** A view that shows everything reflected about an upright or a level line.
 * @param {PaintView} view @param {0 | 1} axis @param {number} middle @returns {PaintView} */
export function reflected(view, axis, middle) {
  const flipX = (/** @type {number} */ x) => (axis === 0 ? 2 * middle - x : x);
  const flipY = (/** @type {number} */ y) => (axis === 1 ? 2 * middle - y : y);
  return {
    cover({ area: [left, top, right, bottom], cover }, put) {
      const area = around({ x: flipX(left), y: flipY(top) }, { x: flipX(right), y: flipY(bottom) }, 0);
      view.cover({ area, cover: (x, y, texel) => cover(flipX(x), flipY(y), texel) }, put);
    },
    spotAt: (x, y) => view.spotAt(flipX(x), flipY(y)),
    texelAt: (x, y) => view.texelAt(flipX(x), flipY(y)),
  };
}

/** A tip paints where its image is opaque; or if all of it is, where it differs from its corner.
 * @param {File} file @returns {Promise<Tip>} */
export async function readTip(file) {
  const image = await createImageBitmap(file).catch(() => {
    throw new Error(`The browser cannot read ${file.name}. A tip is a PNG, JPEG, WebP, GIF or BMP file.`);
  });
  const longest = Math.max(image.width, image.height);
  const side = Math.min(longest, LARGEST_TIP);
  const [width, height] = [image.width, image.height].map((each) => Math.round((each * side) / longest) || 1);
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(width, height).getContext("2d")
  );
  context.drawImage(image, 0, 0, width, height);
  const { data } = context.getImageData(0, 0, width, height);
  const isOpaque = data.every((value, at) => at % 4 !== 3 || value === 255);
  const lightness = (/** @type {number} */ at) => (data[at] + data[at + 1] + data[at + 2]) / 765;
  const strengths = new Float32Array(side * side);
  for (let at = 0; at < data.length; at += 4) {
    const [x, y] = [((at / 4) % width) + ((side - width) >> 1), Math.floor(at / 4 / width) + ((side - height) >> 1)];
    strengths[y * side + x] = isOpaque ? Math.abs(lightness(at) - Math.round(lightness(0))) : data[at + 3] / 255;
  }
  return { name: file.name, side, strengths };
}
