// What the user is looking at, and how. Panels and tools change it, and hear of changes as events:
// `asset`, `selection`, `settings`, `findings`, `badges` and `frame`.

import { Camera } from "./camera.js";
import { Renderer } from "./draw/renderer.js";
import { Visibility } from "./level/visibility.js";
import { Player } from "./posing.js";
import * as sketches from "./sketches.js";
import { firstView } from "./viewpoints.js";

/** @import { Textures } from "./draw/textures.js" */
/** @import { World } from "./world.js" */
/** @typedef {{world: World, textures: Textures, player: Player, visibility?: Visibility}} Shown */
/** @typedef {object} Tool Takes the pointer before the camera does.
 * @property {(place: number[], event: PointerEvent) => boolean} press Says whether it takes this drag.
 * @property {(place: number[], event: PointerEvent) => void} drag
 * @property {(isCancelled: boolean) => void} [release]
 */

const LONGEST_STEP = 0.25;

export class Viewer extends EventTarget {
  /** @type {Shown | null} */ shown = null;
  /** @type {Choice | null} */ selection = null;
  /** Null until they have come. @type {Finding[] | null} */ findings = null;
  /** @type {Tool | null} */ tool = null;
  /** What panels add to the picture, by name. @type {Map<string, Sketch[]>} */ layers = new Map();
  /** Called before each frame with the seconds since the last; true asks for another.
   * @type {Set<(seconds: number) => boolean>} */ tickers = new Set();
  switches = {
    wireframe: false,
    normals: false,
    bones: false,
    bounds: false,
    grid: false,
    markers: false,
    motion: true,
  };
  shading = "full";
  camera = new Camera();
  time = 0;
  frames = 0;
  #isFrameDue = false;
  /** When the last frame was drawn, if it asked for this one. */ #lastFrame = 0;

  /** @param {HTMLCanvasElement} canvas @param {WebGL2RenderingContext} gl @param {Source} source */
  constructor(canvas, gl, source) {
    super();
    this.canvas = canvas;
    this.gl = gl;
    this.source = source;
    this.renderer = new Renderer(gl);
    this.switches.motion = !matchMedia("(prefers-reduced-motion)").matches;
    new ResizeObserver(() => this.redraw()).observe(canvas);
  }

  /** The same asset, read anew, keeps the camera, the selected node and the clip.
   * @param {World} world @param {Textures} textures */
  show(world, textures) {
    const { asset } = world;
    const earlier = this.shown;
    const player = new Player(world);
    const selected = this.selection && earlier?.world.asset.nodes[this.selection.node].name;
    let clip = asset.clips.findIndex((each) => each.plays_at_once && this.switches.motion);
    earlier?.textures.dispose();
    this.shown = { world, textures, player, visibility: asset.level && new Visibility(world, asset.level) };
    this.selection = this.findings = this.tool = null;
    this.layers.clear();
    this.#fitCanvas();
    if (earlier?.world.asset.name === asset.name) {
      const node = selected ? asset.nodes.findIndex(({ name }) => name === selected) : -1;
      this.selection = node < 0 ? null : { node };
      clip = asset.clips.findIndex(({ name }) => name === earlier.world.asset.clips[earlier.player.number]?.name);
    } else {
      this.camera = firstView(world, this.camera.aspect);
      Object.assign(this.switches, { grid: asset.kind === "mesh", bones: asset.kind === "skeleton" });
      this.switches.markers = !asset.instances.length;
    }
    this.tell("asset");
    if (clip >= 0) this.play(clip);
  }

  /** Says that something has changed, and draws it. @param {string} event */
  tell(event) {
    this.dispatchEvent(new Event(event));
    this.redraw();
  }

  /** @param {Choice | null} choice */
  select(choice) {
    this.selection = choice;
    this.tell("selection");
  }

  /** @param {number} clip */
  async play(clip) {
    await this.shown?.player.choose(clip);
    this.tell("settings");
  }

  frameSelection() {
    const world = this.shown?.world;
    const box = world && (this.selection ? world.boundsOf(this.selection.node) : world.bounds);
    if (box) this.camera.frame(box);
    this.redraw();
  }

  /** The nodes that are drawn as a marker, having no mesh. */
  get markedNodes() {
    if (!this.shown || !this.switches.markers) return [];
    const { nodes, instances } = this.shown.world.asset;
    const withMesh = new Set(instances.map(({ node }) => node));
    return [...nodes.keys()].filter((node) => node > 0 && !withMesh.has(node));
  }

  redraw() {
    if (this.#isFrameDue) return;
    this.#isFrameDue = true;
    requestAnimationFrame((now) => {
      const seconds = this.#lastFrame && Math.min((now - this.#lastFrame) / 1000, LONGEST_STEP);
      const player = this.shown?.player;
      this.#isFrameDue = false;
      if (this.switches.motion) this.time += seconds;
      if (player?.isPlaying) player.advance(seconds);
      const wishes = [...this.tickers].map((ticker) => ticker(seconds));
      const goesOn = (this.draw() && this.switches.motion) || player?.isPlaying || wishes.includes(true);
      this.#lastFrame = goesOn ? now : 0;
      if (goesOn) this.redraw();
    });
  }

  /** Draws at once, and says whether the picture changes with time. */
  draw() {
    if (!this.shown) return false;
    const { world, textures, visibility } = this.shown;
    const { camera, time, shading } = this;
    this.#fitCanvas();
    visibility?.follow(camera.eye, camera.isOrthographic);
    const looks = {
      shading,
      wireframe: this.switches.wireframe,
      highlight: this.selection,
      sketches: this.#sketches(world),
    };
    const moves = this.renderer.draw({ world, textures, camera, time, ...looks });
    this.frames++;
    this.dispatchEvent(new Event("frame"));
    return moves;
  }

  #fitCanvas() {
    const { canvas } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map(
      (side) => Math.round(side * devicePixelRatio) || 1,
    );
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    this.camera.aspect = width / height;
  }

  /** @param {World} world */
  #sketches(world) {
    const { switches, selection } = this;
    const drawn = [...this.layers.values()].flat();
    if (switches.grid) drawn.push(sketches.grid(world.bounds, this.camera.isZUp));
    if (switches.bounds) drawn.push(sketches.bounds(world));
    if (switches.bones) drawn.push(...sketches.bones(world));
    if (switches.markers) drawn.push(sketches.markers(world, this.markedNodes, [0.6, 1, 0.7, 0.8]));
    if (switches.normals)
      drawn.push(sketches.normals(world, selection?.instance ? [selection.instance] : world.shownInstances));
    if (selection && selection.submesh === undefined) {
      const box = world.boundsOf(selection.node);
      drawn.push(sketches.markers(world, [selection.node], sketches.ACCENT), ...(box ? [sketches.outline(box)] : []));
    }
    return drawn;
  }
}
