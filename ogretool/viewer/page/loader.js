// Brings an asset from the source into the viewer, and again whenever its files change.

import { byId } from "./dom.js";
import { Textures } from "./draw/textures.js";
import { World } from "./world.js";

/** @import { Viewer } from "./viewer.js" */

const POLL_MILLISECONDS = 500;

/** Shows a message over the picture, or none. @param {string} title @param {string} detail */
export function notify(title = "", detail = "") {
  byId("notice").hidden = !title;
  byId("notice-title").textContent = title;
  byId("notice-detail").textContent = detail;
}

export class Loader {
  number = -1;
  /** Of the files when they were last read; empty while they are being read. */ #state = "";
  #attempts = 0;

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    if (viewer.source.isLive) this.#watch();
  }

  /** @param {number} number An asset's place in the listing. */
  async open(number) {
    const { viewer } = this;
    const attempt = ++this.#attempts;
    const isWanted = () => attempt === this.#attempts;
    const progress = /** @type {HTMLProgressElement} */ (byId("progress"));
    /** @type {World["part"]} */
    const part = async (key) => {
      /** @type {Awaited<ReturnType<typeof JSON.parse>>} */
      const content = await viewer.source.read(`${number}/${key}`);
      if (content.error) throw new Error(content.error);
      return content;
    };
    this.number = number;
    this.#state = "";
    progress.removeAttribute("value");
    progress.hidden = false;
    try {
      /** @type {Asset} */
      const asset = await viewer.source.read(`${number}/document`);
      if (!isWanted()) return;
      if (asset.error) {
        this.#state = asset.state;
        return notify(`${asset.name} cannot be shown`, asset.error);
      }
      const world = new World(asset, part);
      const textures = new Textures(viewer.gl);
      await textures.load(world, (share) => progress.setAttribute("value", String(share)));
      if (!isWanted()) return textures.dispose();
      notify();
      viewer.show(world, textures);
      this.#state = asset.state;
      // Checking competes with the first picture for the processor, so it comes second.
      viewer.addEventListener("frame", () => this.#check(world), { once: true });
    } catch (error) {
      if (isWanted()) notify("It could not be loaded", /** @type {Error} */ (error).message);
    } finally {
      if (isWanted()) progress.hidden = true;
    }
  }

  /** @param {World} world */
  async #check(world) {
    /** @type {Finding[]} */
    const findings = await world.part("findings");
    if (this.viewer.shown?.world !== world) return;
    this.viewer.findings = findings;
    this.viewer.dispatchEvent(new Event("findings"));
  }

  async #watch() {
    const state = this.#state;
    const now = state && (await this.viewer.source.read(`${this.number}/state`).catch(() => null));
    byId("offline").hidden = now !== null;
    if (now && now !== state && state === this.#state) await this.open(this.number);
    setTimeout(() => this.#watch(), POLL_MILLISECONDS);
  }
}
