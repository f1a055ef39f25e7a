// The texture laid flat beside the picture, under the UVs of the object being painted.

import { element } from "../dom.js";
import { clamp } from "../math.js";
import { followPointer } from "../tools/pointer.js";
import { cornersOf } from "./layout.js";
import { reflected } from "./marks.js";

/** @import { Painter } from "./painter.js" */

const MARGIN = 0.94;
/** With more triangles, their lines would hide the image, and only the borders of islands are drawn. */
const MOST_OUTLINED = 5000;

export class Flat {
  /** Where the image's top left corner is, and how many pixels a texel is wide. */ #place = { x: 0, y: 0, zoom: 1 };
  #isMoved = false;
  #picture = element("canvas");
  /** It takes the pointer. */ canvas = element("canvas", { id: "flat-picture" });
  element = element("div", { id: "flat", hidden: true }, this.#picture, this.canvas);
  showsUvs = true;

  /** @param {Painter} painter */
  constructor(painter) {
    this.painter = painter;
    const pan = (/** @type {number} */ across, /** @type {number} */ down) => this.#move(across, down, 1, 0, 0);
    const tool = painter.toolFor(this.canvas, () => this.#views());
    followPointer(this.canvas, {
      tool: () => tool,
      turn: pan,
      pan,
      zoom: (factor, { offsetX, offsetY }) => this.#move(0, 0, 1 / factor, offsetX, offsetY),
      click: () => {},
      frame: () => this.fit(),
    });
    new ResizeObserver(() => (this.#isMoved ? this.#drawAll() : this.fit())).observe(this.element);
    painter.addEventListener("target", () => (this.#isMoved ? this.#drawAll() : this.fit()));
    painter.addEventListener("pixels", () => this.#drawImage());
  }

  fit() {
    const { clientWidth, clientHeight } = this.element;
    const { width, height } = this.painter.sheet?.file ?? { width: 1, height: 1 };
    const zoom = MARGIN * Math.min(clientWidth / width, clientHeight / height);
    this.#place = { x: (clientWidth - zoom * width) / 2, y: (clientHeight - zoom * height) / 2, zoom };
    this.#isMoved = false;
    this.#drawAll();
  }

  /** Pans, and zooms about a point. @param {number} across @param {number} down @param {number} factor @param {number} aboutX @param {number} aboutY */
  #move(across, down, factor, aboutX, aboutY) {
    const { x, y, zoom } = this.#place;
    const growth = clamp(zoom * factor, 1 / 64, 128) / zoom;
    this.#place = {
      x: aboutX + (x - aboutX) * growth + across,
      y: aboutY + (y - aboutY) * growth + down,
      zoom: zoom * growth,
    };
    this.#isMoved = true;
    this.#drawAll();
  }

  /** The view as it stands, and its mirror image about the middle of the texture. @returns {PaintView[]} */
  #views() {
    const { layout, instance, settings } = this.painter;
    if (!layout || !instance) return [];
    const { width, height } = layout;
    const { x: left, y: top, zoom } = this.#place;
    /** @type {PaintView} */
    const view = {
      cover({ area, cover }, put) {
        const [firstX, lastX] = [area[0], area[2]].map((x, end) =>
          clamp(Math.floor((x - left) / zoom) + 3 * end - 1, 0, width),
        );
        const [firstY, lastY] = [area[1], area[3]].map((y, end) =>
          clamp(Math.floor((y - top) / zoom) + 3 * end - 1, 0, height),
        );
        for (let row = firstY; row < lastY; row++) {
          for (let column = firstX; column < lastX; column++) {
            const share = cover(left + (column + 0.5) * zoom, top + (row + 0.5) * zoom, zoom);
            if (share > 0) put(column, row, share);
          }
        }
      },
      texelAt(x, y) {
        const [column, row] = [Math.floor((x - left) / zoom), Math.floor((y - top) / zoom)];
        return column >= 0 && row >= 0 && column < width && row < height ? [column, row] : null;
      },
      spotAt(x, y) {
        const texel = view.texelAt(x, y);
        return texel && layout.spotAt(instance, texel[0], texel[1]);
      },
    };
    if (settings.mirror < 0) return [view];
    return [
      view,
      settings.mirror === 1
        ? reflected(view, 1, top + (zoom * height) / 2)
        : reflected(view, 0, left + (zoom * width) / 2),
    ];
  }

  #drawAll() {
    if (this.element.hidden) return;
    const [width, height] = [this.element.clientWidth, this.element.clientHeight].map(
      (side) => Math.round(side * devicePixelRatio) || 1,
    );
    for (const canvas of [this.#picture, this.canvas]) Object.assign(canvas, { width, height });
    this.#drawImage();
    if (this.showsUvs) this.#drawUvs();
  }

  /** From the nearest mipmap, so it costs the same for any size of texture. */
  #drawImage() {
    const { sheet } = this.painter;
    if (!sheet || this.element.hidden) return;
    const { x: left, y: top, zoom } = this.#place;
    const level = clamp(Math.floor(-Math.log2(zoom * devicePixelRatio)), 0, sheet.levels.length - 1);
    const { width, height, pixels } = sheet.levels[level];
    const image = new ImageData(this.#picture.width, this.#picture.height);
    const [source, target] = [pixels, image.data].map((bytes) => new Uint32Array(bytes.buffer));
    /** @type {(count: number, start: number, side: number, whole: number) => Int32Array} */
    const lines = (count, start, side, whole) =>
      new Int32Array(count).map((_, pixel) =>
        Math.floor((((pixel + 0.5) / devicePixelRatio - start) / zoom / whole) * side),
      );
    const columns = lines(image.width, left, width, sheet.file.width);
    for (const [y, row] of lines(image.height, top, height, sheet.file.height).entries()) {
      for (let x = 0; row >= 0 && row < height && x < columns.length; x++) {
        if (columns[x] >= 0 && columns[x] < width) target[y * columns.length + x] = source[row * width + columns[x]];
      }
    }
    this.#picture.getContext("2d")?.putImageData(image, 0, 0);
  }

  #drawUvs() {
    const { layout, instance } = this.painter;
    const context = this.canvas.getContext("2d");
    if (!layout || !instance || !context) return;
    const { x, y, zoom } = this.#place;
    const patches = layout.patchesOf(instance);
    const isDense = patches.reduce((sum, { borders }) => sum + borders.length, 0) > MOST_OUTLINED;
    const [inner, outer] = [new Path2D(), new Path2D()];
    for (const patch of patches) {
      for (const [triangle, borders] of patch.borders.entries()) {
        const corners = borders || !isDense ? cornersOf(patch, triangle) : [];
        for (const [edge, [fromX, fromY]] of corners.entries()) {
          const [path, [toX, toY]] = [(borders >> edge) & 1 ? outer : inner, corners[(edge + 1) % 3]];
          path.moveTo(x + fromX * zoom, y + fromY * zoom);
          path.lineTo(x + toX * zoom, y + toY * zoom);
        }
      }
    }
    context.scale(devicePixelRatio, devicePixelRatio);
    context.strokeStyle = "#ffffff38";
    if (!isDense) context.stroke(inner);
    context.strokeStyle = "#ffc061";
    context.stroke(outer);
  }
}
