// Draws one frame: skies, surfaces, and what lies over them.

import { deform } from "../level/deforms.js";
import { ACCENT } from "../sketches.js";
import { batchesOf, inDrawingOrder } from "./batches.js";
import { ALPHA_BLEND, ATTRIBUTES, Device } from "./device.js";
import { lightUniforms } from "./lights.js";
import { drawPasses, drawSky } from "./passes.js";
import { drawStages } from "./stages.js";

/** @import { Camera } from "../camera.js" */
/** @import { World } from "../world.js" */
/** @import { Batch } from "./batches.js" */
/** @import { Geometry } from "./device.js" */
/** @import { Textures } from "./textures.js" */
/** @typedef {object} Shot
 * @property {World} world
 * @property {Textures} textures
 * @property {Camera} camera
 * @property {number} time For materials that move.
 * @property {string} shading Of a level: `full`, `light` or `textures`.
 * @property {boolean} wireframe
 * @property {Choice | null} highlight
 * @property {Sketch[]} sketches
 */
/** @typedef {Shot & {device: Device, moves: boolean}} Frame Whatever draws something that moves says so. */

const BACKDROP = [0.16, 0.17, 0.2];
const WIRE = [0.85, 0.92, 1, 0.45];

// A little nearer than the surface that it lies on.
const FLAT_VERTEX = `${ATTRIBUTES}
void main() {
  vec3 position = (model * vec4(vertexPosition, 1)).xyz;
  gl_Position = viewProjection * vec4(position, 1);
  vec4 nearer = viewProjection * vec4(mix(position, eye, .002), 1);
  if (gl_Position.w > 0.) gl_Position.z = nearer.z / nearer.w * gl_Position.w;
  gl_PointSize = 5.;
}`;
const FLAT_FRAGMENT = "uniform vec4 colour; out vec4 result; void main() { result = colour; }";

/** @type {WeakMap<Int32Array, Int32Array>} */
const edges = new WeakMap();

export class Renderer {
  /** @type {{world?: World, revision?: number, batches: Batch[]}} */ #grouped = { batches: [] };

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.device = new Device(gl);
  }

  /** @param {Shot} shot @returns {boolean} Whether the picture changes with time. */
  draw(shot) {
    const { device } = this;
    const { world, camera } = shot;
    const { eye, axes } = camera;
    const { background, level, skies } = world.asset;
    const frame = { ...shot, device, moves: false };
    if (this.#grouped.world !== world || this.#grouped.revision !== world.revision) {
      this.#grouped = { world, revision: world.revision, batches: batchesOf(world) };
    }
    const batches = inDrawingOrder(this.#grouped.batches, eye).filter(({ submesh }) => world.indicesOf(submesh).length);

    // Exporters write black where the artist chose no background, and dark things would be lost on it.
    const backdrop = level ? [0, 0, 0] : background?.slice(0, 3).some(Boolean) ? background : BACKDROP;
    const view = { viewProjection: camera.viewProjection(world.bounds), viewAxes: axes.flat(), eye };
    device.beginFrame(backdrop, { ...view, ...lightUniforms(world, camera) });
    for (const sky of skies) drawSky(frame, sky);
    for (const batch of batches) drawBatch(frame, batch);
    for (const batch of shot.wireframe ? batches : []) this.#outline(geometryOf(world, batch), WIRE);
    if (shot.highlight) this.#highlight(world, shot.highlight);
    for (const { positions, indices, corners, colour, xray } of shot.sketches) {
      const geometry = { vertices: { positions }, indices, corners };
      this.#flat(geometry, colour, xray);
      if (corners === 3) this.#outline(geometry, [...colour.slice(0, 3), 0.6]);
    }
    device.endFrame();
    return frame.moves;
  }

  /** @param {World} world @param {Choice} choice */
  #highlight(world, { instance, submesh: number }) {
    if (!instance || number === undefined || world.hidden.has(instance)) return;
    const mesh = world.meshOf(instance);
    const submesh = mesh.submeshes[number];
    if (!submesh || world.hidden.has(submesh)) return;
    const vertices = mesh.vertex_sets[submesh.vertex_set];
    const geometry = geometryOf(world, { submesh, vertices, matrices: world.matrixOf(instance.node), mirrors: false });
    this.#flat(geometry, [...ACCENT.slice(0, 3), 0.25]);
  }

  /** @param {Geometry} geometry @param {number[]} colour */
  #outline(geometry, colour) {
    const { indices, corners } = geometry;
    if (!indices || corners !== 3) return;
    const lines =
      edges.get(indices) ??
      new Int32Array(2 * indices.length).map(
        (_, end) => indices[3 * Math.floor(end / 6) + ((((end % 6) + 1) >> 1) % 3)],
      );
    edges.set(indices, lines);
    this.#flat({ ...geometry, indices: lines, corners: 2 }, colour);
  }

  /** @param {Geometry} geometry @param {number[]} colour */
  #flat(geometry, colour, xray = false) {
    this.device.use(FLAT_VERTEX, FLAT_FRAGMENT, { colour });
    this.device.draw(geometry, { blend: ALPHA_BLEND, depthFunction: xray ? "always_pass" : "less_equal" });
  }
}

/** @param {World} world @param {Pick<Batch, "submesh" | "vertices" | "matrices" | "mirrors">} batch @returns {Geometry} */
function geometryOf(world, { submesh, vertices, matrices, mirrors }) {
  const shaped = { ...vertices, ...world.shapeOf(vertices) };
  return { vertices: shaped, indices: world.indicesOf(submesh), corners: submesh.corners, matrices, mirrors };
}

/** @param {Frame} frame @param {Batch} batch */
function drawBatch(frame, batch) {
  const { world } = frame;
  const { material, vertices } = batch;
  const { shader } = material;
  if (!shader) return drawPasses(frame, material, geometryOf(world, batch), Boolean(batch.instances[0].faces_eye));
  const isSprite = (/** @type {Setting} */ motion) => motion.kind.startsWith("autosprite");
  if (shader.motions.length) deform(world.reshape(vertices), vertices, shader.motions, frame.time, frame.camera.axes);
  if (!shader.motions.every(isSprite)) frame.moves = true;
  // A sprite's corners may have come out in either order.
  drawStages(frame, shader.motions.some(isSprite) ? { ...shader, cull: "none" } : shader, geometryOf(world, batch));
}
