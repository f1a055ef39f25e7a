// The open textures. They outlive the asset, and take the place of its images each time that it is read.

import { request } from "../source.js";
import { Sheet } from "./sheet.js";

/** @import { Loader } from "../loader.js" */
/** @import { Viewer } from "../viewer.js" */

/** @param {string} route @param {Record<string, string | number>} fields @param {BodyInit} [body] */
export async function post(route, fields, body) {
  const query = new URLSearchParams(Object.entries(fields).map(([name, value]) => [name, String(value)]));
  const answer = await request(`paint/${route}?${query}`, { method: "POST", body });
  if (answer.error) throw new Error(answer.error);
  return answer;
}

export class Shelf {
  /** @type {Sheet[]} */ sheets = [];

  /** @param {Viewer} viewer @param {Loader} loader */
  constructor(viewer, loader) {
    this.viewer = viewer;
    this.loader = loader;
  }

  get unsaved() {
    return this.sheets.filter((sheet) => sheet.isUnsaved);
  }

  /** The numbers of the asset's images that a sheet stands for. @param {Sheet} sheet */
  imagesOf({ file, origin }) {
    const images = this.viewer.shown?.world.asset.images ?? [];
    const isIt = (/** @type {Picture} */ image) =>
      image.origin === file.path || (image.label === file.label && (image.origin ?? null) === origin);
    return [...images.keys()].filter((number) => images[number].sides === 1 && isIt(images[number]));
  }

  /** @param {number} image */
  sheetOf(image) {
    return this.sheets.findLast((sheet) => this.imagesOf(sheet).includes(image));
  }

  /** @param {number} image */
  async open(image) {
    const origin = this.viewer.shown?.world.asset.images[image].origin;
    return this.sheetOf(image) ?? (await this.#take("open", { image }, origin));
  }

  /** @param {Material} material @param {string} name @param {number} side */
  create(material, name, side) {
    return this.#take("new", {
      material: this.viewer.shown?.world.asset.materials.indexOf(material) ?? -1,
      name,
      side,
    });
  }

  /** @param {string} route @param {Record<string, string | number>} fields @param {string} [origin] */
  async #take(route, fields, origin) {
    const state = this.viewer.shown?.world.asset.state ?? "";
    const { file, pixels } = await post(route, { ...fields, asset: this.loader.number, state });
    const sheet = new Sheet(file, pixels, origin);
    const isWorthKeeping = (/** @type {Sheet} */ each) => each.isUnsaved || each.canUndo || each.canRedo;
    this.sheets = [...this.sheets.filter(isWorthKeeping), sheet];
    this.#show(sheet);
    return sheet;
  }

  showAll() {
    for (const sheet of this.sheets) this.#show(sheet);
  }

  /** @param {Sheet} sheet */
  #show(sheet) {
    if (!this.viewer.shown) return;
    const { world, textures } = this.viewer.shown;
    const { images, materials } = world.asset;
    const { addition, label, path, width, height, unit } = sheet.file;
    const passes = materials.find(
      ({ name, origin }) => name === addition?.material && origin === addition.script,
    )?.passes;
    if (passes && !passes[0].units.length) {
      passes[0] = { ...passes[0], units: [{ ...unit, images: [images.length] }] };
      images.push({ label, origin: path, width, height, sides: 1 });
    }
    for (const number of this.imagesOf(sheet)) {
      Object.assign(images[number], { width, height, fault: undefined });
      world.painted.set(number, new Uint8Array(sheet.levels[0].pixels.buffer));
      textures.replace(number, sheet.levels[0]);
    }
    this.viewer.redraw();
  }

  /** Sends what has been painted since the last call to the graphics card, and says whether there was any. */
  upload() {
    let hasChanged = false;
    for (const sheet of this.sheets) {
      /** @type {number[] | undefined} */
      let images;
      sheet.refresh((level, raster, area) => {
        images ??= this.imagesOf(sheet);
        for (const image of images) this.viewer.shown?.textures.update(image, level, raster, area);
        hasChanged = true;
      });
    }
    return hasChanged;
  }

  /** A sheet with no unsaved work gives way to its file, if another program has changed that. */
  async followDisk() {
    for (const sheet of this.sheets.filter((each) => !each.isUnsaved)) {
      const { has_changed } = await post("state", { texture: sheet.file.number });
      if (!has_changed) continue;
      this.sheets = this.sheets.filter((each) => each !== sheet);
      if (this.imagesOf(sheet).length) this.loader.open(this.loader.number);
    }
  }
}
