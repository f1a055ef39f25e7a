// What is being painted, and with what. Panels hear of changes as events: `target`, `pixels`, `history` and `settings`.

import { imagesOf } from "../draw/pass_shaders.js";
import { add } from "../math.js";
import { pickSurface } from "../picking.js";
import { ACCENT, lines } from "../sketches.js";
import { Layout, stillTime, unitShowing } from "./layout.js";
import { mirrorOf, Projection } from "./projection.js";
import { Shelf } from "./shelf.js";
import { DEFAULTS, TOOLS } from "./tools.js";

/** @import { Loader } from "../loader.js" */
/** @import { Shown, Tool as PointerTool, Viewer } from "../viewer.js" */
/** @import { Effect, Sheet } from "./sheet.js" */
/** @import { Gesture } from "./tools.js" */

export class Painter extends EventTarget {
  settings = { ...DEFAULTS };
  tool = TOOLS[0];
  /** Whether the pointer paints. */ isActive = false;
  /** @type {Instance | null} */ instance = null;
  submesh = 0;
  image = -1;
  /** @type {Sheet | null} */ sheet = null;
  /** @type {Layout | null} */ layout = null;
  /** What was last done, or why it could not be. */ message = { text: "", isError: false };
  /** @type {{sheet: Sheet, gesture: Gesture} | null} */ #stroke = null;
  /** Opening a texture takes a while, and what the user does meanwhile waits here. */ #queue = Promise.resolve();
  /** The chosen object's node, by name, since a reload makes all objects anew. */ #nodeName = "";

  /** @param {Viewer} viewer @param {Loader} loader */
  constructor(viewer, loader) {
    super();
    this.viewer = viewer;
    this.shelf = new Shelf(viewer, loader);
    this.pointerTool = this.toolFor(
      viewer.canvas,
      () => this.#views(),
      (place) => this.#aimAt(place),
    );
    viewer.tickers.add(() => {
      this.#stroke?.gesture.frame?.();
      this.#show();
      return false;
    });
    viewer.addEventListener("selection", () => this.isActive && this.#followSelection());
  }

  get material() {
    return this.instance && this.viewer.shown?.world.materialOf(this.instance, this.submesh);
  }

  /** @param {string} event */
  tell(event) {
    if (event === "target" || event === "settings") this.#drawMirror();
    this.dispatchEvent(new Event(event));
    this.viewer.redraw();
  }

  /** @param {string} text */
  say(text, isError = false) {
    this.message = { text, isError };
    this.tell("history");
  }

  /** Does something once all before it is done. @param {() => unknown} work */
  later(work) {
    this.#queue = this.#queue.then(work).then(
      () => {},
      (error) => this.say(error.message, true),
    );
    return this.#queue;
  }

  /** Puts the open textures on an asset that has just been read. @param {Shown} shown */
  adopt({ world }) {
    const { instances, nodes } = world.asset;
    const solid = instances.filter((each) => !each.faces_eye && world.meshOf(each).submeshes.length);
    const same = solid.find(({ node }) => nodes[node].name === this.#nodeName);
    const isTextured = (/** @type {Instance} */ each) => imagesOf(world.materialOf(each, 0)).length;
    const { sheet } = this;
    this.shelf.showAll();
    this.preview(null);
    this.instance = same ?? solid.find(isTextured) ?? solid[0] ?? null;
    if (!same || !world.meshOf(same).submeshes[this.submesh]) this.submesh = 0;
    this.image = sheet ? (this.shelf.imagesOf(sheet)[0] ?? -1) : -1;
    this.sheet = this.layout = null;
    this.later(() => this.shelf.followDisk());
  }

  /** @param {boolean} isActive */
  activate(isActive) {
    this.isActive = isActive;
    if (isActive || this.viewer.tool === this.pointerTool) this.viewer.tool = isActive ? this.pointerTool : null;
    if (isActive) this.#followSelection();
    else this.preview(null);
    this.tell("settings");
  }

  #followSelection() {
    const { selection, shown } = this.viewer;
    const chosen = selection?.instance ?? shown?.world.asset.instances.find(({ node }) => node === selection?.node);
    this.later(() => (chosen ? this.choose(chosen, selection?.submesh ?? 0) : this.choose()));
  }

  /** Opens the image, if the submesh has it, and else the submesh's first. */
  async choose(instance = this.instance, submesh = this.submesh, image = this.image) {
    const { shown } = this.viewer;
    if (!shown || !instance || !shown.world.asset.instances.includes(instance)) return;
    const { world } = shown;
    if (!world.meshOf(instance).submeshes[submesh]) return;
    const usable = imagesOf(world.materialOf(instance, submesh)).filter((each) =>
      isPaintable(world.asset.images[each]),
    );
    const wanted = usable.includes(image) ? image : (usable[0] ?? -1);
    const isSame = wanted === this.image && (wanted < 0 || this.layout);
    if (isSame && instance === this.instance && submesh === this.submesh) return this.tell("target");
    Object.assign(this, { instance, submesh, image: wanted });
    this.#nodeName = world.asset.nodes[instance.node].name;
    try {
      if (isSame) return;
      this.preview(null);
      this.sheet = this.layout = null;
      const sheet = wanted < 0 ? null : await this.shelf.open(wanted);
      if (sheet && this.viewer.shown === shown)
        Object.assign(this, { sheet, layout: new Layout(world, wanted, sheet.file) });
    } finally {
      this.tell("target");
    }
  }

  /** Gives the chosen material a texture, which is in memory until it is saved. @param {string} name @param {number} side */
  async addTexture(name, side) {
    if (this.material) await this.shelf.create(this.material, name, side);
    await this.choose();
  }

  /** What is pressed on is what is painted. @param {number[]} place */
  async #aimAt([x, y]) {
    const { shown, camera } = this.viewer;
    if (!shown) return;
    shown.player.isPlaying = false;
    const hit = pickSurface(shown.world, camera.ray(x, y));
    if (hit?.instance) await this.choose(hit.instance, hit.submesh);
    if (this.viewer.selection) this.viewer.select(null);
  }

  #views() {
    const { viewer, layout, instance, settings } = this;
    if (!viewer.shown || !layout || !instance) return [];
    const view = new Projection(viewer, viewer.shown, layout, instance);
    return settings.mirror < 0 ? [view] : [view, view.mirrored(settings.mirror)];
  }

  /** Takes the drags on a canvas.
   * @param {HTMLElement} canvas @param {() => PaintView[]} views @param {(place: number[]) => Promise<void>} [aim] @returns {PointerTool} */
  toolFor(canvas, views, aim) {
    /** @param {PointerEvent} event */
    const pointOf = ({ clientX, clientY, pointerType, pressure }) => {
      const { left, top } = canvas.getBoundingClientRect();
      return { x: clientX - left, y: clientY - top, pressure: pointerType === "pen" ? pressure : 1 };
    };
    return {
      press: (place, event) => {
        if (!this.tool.begin || event.altKey || event.shiftKey) return false;
        const start = pointOf(event);
        this.later(async () => {
          await aim?.(place);
          this.#begin(views(), start);
        });
        return true;
      },
      drag: (_, event) => {
        const merged = event.getCoalescedEvents?.() ?? [];
        for (const point of (merged.length ? merged : [event]).map(pointOf))
          this.later(() => this.#stroke?.gesture.move?.(point));
        this.viewer.redraw();
      },
      release: (isCancelled) => this.later(() => this.#end(isCancelled)),
    };
  }

  /** @param {PaintView[]} views @param {PenPoint} start */
  #begin(views, start) {
    const { sheet, layout, settings, tool, material, viewer } = this;
    if (!sheet || !layout || !material || !tool.begin || !views.length) return;
    const unit = unitShowing(material, this.image);
    viewer.time = unit ? stillTime(unit, this.image) : 0;
    viewer.switches.motion = false;
    this.preview(null);
    const work = { sheet, layout, settings, views };
    if (tool.effect) sheet.begin(tool.effect(work));
    this.#stroke = { sheet, gesture: tool.begin(work, start) };
    viewer.tell("settings");
  }

  /** @param {boolean} isCancelled */
  #end(isCancelled) {
    if (!this.#stroke) return;
    const { sheet, gesture } = this.#stroke;
    this.#stroke = null;
    if (isCancelled) sheet.wipe();
    else gesture.end?.();
    this.#commit(sheet);
    this.tell("settings");
  }

  /** @param {Sheet} sheet */
  #commit(sheet) {
    const hasChanged = sheet.commit();
    this.#show();
    if (hasChanged) this.say("");
  }

  /** Whether a filter is shown, and not yet applied. */ isPreviewing = false;

  /** @param {Effect | null} filter */
  preview(filter) {
    if (!filter && !this.isPreviewing) return;
    if (filter) this.sheet?.flood(filter);
    else this.sheet?.wipe();
    this.isPreviewing = Boolean(filter && this.sheet);
    this.#show();
    this.tell("history");
  }

  applyPreview() {
    this.isPreviewing = false;
    if (this.sheet) this.#commit(this.sheet);
    this.tell("history");
  }

  /** @param {"undo" | "redo"} way */
  travel(way) {
    if (this.#stroke) return;
    if (this.isPreviewing) return this.preview(null);
    this.sheet?.[way]();
    this.#show();
    this.say("");
  }

  #show() {
    if (this.shelf.upload()) this.dispatchEvent(new Event("pixels"));
  }

  #drawMirror() {
    const { viewer, instance, settings } = this;
    viewer.layers.delete("mirror");
    if (!viewer.shown || !instance || !this.isActive || settings.mirror < 0) return;
    const { point, sides } = mirrorOf(viewer.shown.world, instance, settings.mirror);
    const corners = [0, 1, 1, 3, 3, 2, 2, 0].map((bits) =>
      add(add(point, sides[0], bits & 1 ? 1 : -1), sides[1], bits & 2 ? 1 : -1),
    );
    viewer.layers.set("mirror", [lines(corners, ACCENT)]);
  }
}

/** @param {Picture} image */
export const isPaintable = ({ sides, fault }) => sides === 1 && !fault;
