// A texture being painted, with its history. All work is done in tiles, so it costs what it touches and no more.

export const TILE = 64;
const TILE_BITS = 6;
const STEPS_ALWAYS_KEPT = 50;
const HISTORY_BYTES = 256 << 20;

/** @typedef {(sheet: Sheet, area: Area) => Uint8ClampedArray} Effect A tile as it would be under full paint. */
/** @typedef {{shares: Uint8Array, paint: Uint8ClampedArray}} Wet How much paint each texel of a tile has, and what paint. */
/** @typedef {{tiles: Map<number, Uint8ClampedArray>, version: number}} Step The other state of the tiles that it changed. */

/** The pixels of a tile, in rows as long as a whole tile's. @param {Raster} raster @param {Area} area */
export function cut({ width, pixels }, [left, top, right, bottom]) {
  const tile = new Uint8ClampedArray(4 * TILE * TILE);
  for (let y = top; y < bottom; y++) {
    tile.set(pixels.subarray(4 * (y * width + left), 4 * (y * width + right)), 4 * TILE * (y - top));
  }
  return tile;
}

/** @param {Raster} raster @param {Area} area @param {Uint8ClampedArray} tile */
function paste({ width, pixels }, [left, top, right, bottom], tile) {
  for (let y = top; y < bottom; y++) {
    const start = 4 * TILE * (y - top);
    pixels.set(tile.subarray(start, start + 4 * (right - left)), 4 * (y * width + left));
  }
}

const tilesAcross = (/** @type {number} */ side) => Math.ceil(side / TILE);

/** @param {Raster} raster */
const allTiles = ({ width, height }) => Array(tilesAcross(width) * tilesAcross(height)).keys();

/** @param {Raster} raster @param {number} tile */
function areaOf({ width, height }, tile) {
  const [left, top] = [TILE * (tile % tilesAcross(width)), TILE * Math.floor(tile / tilesAcross(width))];
  return [left, top, Math.min(left + TILE, width), Math.min(top + TILE, height)];
}

/** Makes a part of a mipmap from the level before it. @param {Raster} from @param {Raster} to @param {Area} area */
function shrink(from, to, [left, top, right, bottom]) {
  const [source, target] = [from.pixels, to.pixels];
  const [beside, below] = [from.width > 1 ? 4 : 0, from.height > 1 ? 4 * from.width : 0];
  for (let y = top; y < bottom; y++) {
    let at = 8 * (y * from.width + left);
    for (let place = 4 * (y * to.width + left); place < 4 * (y * to.width + right); place++) {
      target[place] = (source[at] + source[at + beside] + source[at + below] + source[at + beside + below] + 2) >> 2;
      at += place % 4 === 3 ? 5 : 1;
    }
  }
}

export class Sheet {
  /** The image as it is seen, and then its mipmaps. @type {Raster[]} */ levels = [];
  /** Without the paint that is not yet committed. @type {Raster} */ dry;
  /** As it was opened. @type {Raster} */ original;
  version = 0;
  savedVersion = 0;
  #versions = 0;
  /** @type {Step[]} */ #done = [];
  /** @type {Step[]} */ #undone = [];
  /** @type {Effect} */ #effect = (sheet, area) => cut(sheet.dry, area);
  /** Tiles with uncommitted paint. Null where a filter covers all. @type {Map<number, Wet | null>} */ #wet = new Map();
  /** Tiles whose mipmaps are out of date. @type {Set<number>} */ #stale;
  /** The wet tile that was last painted on. @type {Wet & {tile: number}} */
  #last = { tile: -1, shares: new Uint8Array(), paint: new Uint8ClampedArray() };

  /** @param {TextureFile} file @param {Uint8Array<ArrayBuffer>} bytes @param {string} [origin] Where it was found. */
  constructor(file, bytes, origin) {
    this.file = file;
    this.origin = origin;
    let { width, height } = file;
    this.original = { width, height, pixels: new Uint8ClampedArray(bytes.buffer, bytes.byteOffset, bytes.length) };
    this.dry = { width, height, pixels: this.original.pixels.slice() };
    this.levels.push({ width, height, pixels: this.original.pixels.slice() });
    while (width > 1 || height > 1) {
      [width, height] = [width >> 1 || 1, height >> 1 || 1];
      this.levels.push({ width, height, pixels: new Uint8ClampedArray(4 * width * height) });
    }
    this.#stale = new Set(allTiles(this.dry));
    this.refresh(() => {});
    if (file.addition) this.savedVersion = -1;
  }

  get isUnsaved() {
    return this.version !== this.savedVersion;
  }

  get canUndo() {
    return this.#done.length > 0;
  }

  get canRedo() {
    return this.#undone.length > 0;
  }

  get historyBytes() {
    return [...this.#done, ...this.#undone].reduce((sum, { tiles }) => sum + tiles.size * 4 * TILE * TILE, 0);
  }

  /** @param {Effect} effect */
  begin(effect) {
    this.wipe();
    this.#effect = effect;
  }

  /** A stroke never builds up on itself, so it looks the same at any speed. Alpha is never changed.
   * @type {(x: number, y: number, share: number) => void} */
  put = (x, y, share) => {
    const { width, pixels } = this.levels[0];
    const tile = (y >> TILE_BITS) * ((width + TILE - 1) >> TILE_BITS) + (x >> TILE_BITS);
    if (tile !== this.#last.tile) this.#moisten(tile);
    const { shares, paint } = this.#last;
    const inTile = ((y & (TILE - 1)) << TILE_BITS) | (x & (TILE - 1));
    const amount = (share * 255 + 0.5) | 0;
    if (amount <= shares[inTile]) return;
    shares[inTile] = amount;
    const dry = this.dry.pixels;
    for (let channel = 0, at = 4 * (y * width + x); channel < 3; channel++, at++) {
      pixels[at] = dry[at] + ((paint[4 * inTile + channel] - dry[at]) * amount) / 255;
    }
  };

  /** @param {number} tile */
  #moisten(tile) {
    const wet = this.#wet.get(tile) ?? {
      shares: new Uint8Array(TILE * TILE),
      paint: this.#effect(this, areaOf(this.dry, tile)),
    };
    this.#wet.set(tile, wet);
    this.#stale.add(tile);
    this.#last = { tile, ...wet };
  }

  /** Covers all of it, in place of any uncommitted paint. @param {Effect} effect */
  flood(effect) {
    for (const tile of allTiles(this.dry)) {
      const area = areaOf(this.dry, tile);
      paste(this.levels[0], area, effect(this, area));
      this.#wet.set(tile, null);
      this.#stale.add(tile);
    }
    this.#last.tile = -1;
  }

  /** Takes off the paint that is not committed. */
  wipe() {
    for (const tile of this.#dryOut()) {
      const area = areaOf(this.dry, tile);
      paste(this.levels[0], area, cut(this.dry, area));
      this.#stale.add(tile);
    }
  }

  /** Makes the paint a step of the history, if it has changed anything. */
  commit() {
    /** @type {Step["tiles"]} */
    const tiles = new Map();
    for (const tile of this.#dryOut()) {
      const area = areaOf(this.dry, tile);
      const [before, after] = [cut(this.dry, area), cut(this.levels[0], area)];
      if (before.every((value, place) => value === after[place])) continue;
      paste(this.dry, area, after);
      tiles.set(tile, before);
    }
    if (!tiles.size) return false;
    this.#done.push({ tiles, version: this.version });
    this.#undone = [];
    this.version = ++this.#versions;
    while (this.#done.length > STEPS_ALWAYS_KEPT && this.historyBytes > HISTORY_BYTES) this.#done.shift();
    return true;
  }

  #dryOut() {
    const tiles = [...this.#wet.keys()];
    this.#wet.clear();
    this.#last.tile = -1;
    return tiles;
  }

  undo() {
    this.#travel(this.#done, this.#undone);
  }

  redo() {
    this.#travel(this.#undone, this.#done);
  }

  /** @param {Step[]} from @param {Step[]} to */
  #travel(from, to) {
    this.wipe();
    const step = from.pop();
    if (!step) return;
    for (const [tile, pixels] of step.tiles) {
      const area = areaOf(this.dry, tile);
      step.tiles.set(tile, cut(this.dry, area));
      for (const raster of [this.dry, this.levels[0]]) paste(raster, area, pixels);
      this.#stale.add(tile);
    }
    [step.version, this.version] = [this.version, step.version];
    to.push(step);
  }

  /** Brings the mipmaps up to date, and tells of each part of each level that has changed since the last call.
   * @param {(level: number, raster: Raster, area: Area) => void} onChange */
  refresh(onChange) {
    let tiles = this.#stale;
    this.#stale = new Set();
    this.#last.tile = -1;
    for (const [level, raster] of this.levels.entries()) {
      const next = this.levels[level + 1] ?? raster;
      const above = new Set();
      for (const tile of tiles) {
        const area = areaOf(raster, tile);
        if (level) shrink(this.levels[level - 1], raster, area);
        onChange(level, raster, area);
        const [x, y] = [Math.min(area[0] >> 1, next.width - 1), Math.min(area[1] >> 1, next.height - 1)];
        above.add((y >> TILE_BITS) * tilesAcross(next.width) + (x >> TILE_BITS));
      }
      tiles = above;
    }
  }
}
