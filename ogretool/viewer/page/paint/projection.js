// One object as a camera sees it. Each of its texels is asked where it is in the picture, so a stroke knows no seams.

import { Camera } from "../camera.js";
import { mirrors } from "../draw/batches.js";
import { add, cross, dot, midpoint, rowOf, scale, subtract, transform, unit } from "../math.js";
import { pickSurface } from "../picking.js";
import { readDepths } from "./depth.js";
import { cornersOf, signedArea, within } from "./layout.js";
import { reflected } from "./marks.js";

/** @import { Shown, Viewer } from "../viewer.js" */
/** @import { World } from "../world.js" */
/** @import { Layout } from "./layout.js" */
/** @typedef {{patch: Patch, drawn: Float64Array, triangles: number[], areas: number[]}} Part What faces the eye. */

/** A vertex is drawn at x, y and depth, each times w; then come w, and how much nearer something must be to hide it. */
const [X, Y, DEPTH, W, SLACK, STRIDE] = [0, 1, 2, 3, 4, 5];
/** In a corner, its place on the image comes first. */
const DRAWN = 2;
const SLACK_PIXELS = 1.5;
const ALL = [-Infinity, -Infinity, Infinity, Infinity];

/** @implements {PaintView} */
export class Projection {
  /** @type {Part[] | undefined} */ #parts;
  #depths = { width: 0, height: 0, values: new Float32Array() };

  /** @param {Viewer} viewer @param {Shown} shown @param {Layout} layout @param {Instance} instance
   * @param {Camera} camera @param {boolean} isAlone Whether other objects are left out. */
  constructor(viewer, shown, layout, instance, camera = viewer.camera, isAlone = false) {
    this.viewer = viewer;
    this.shown = shown;
    this.layout = layout;
    this.instance = instance;
    this.camera = Object.assign(new Camera(), camera);
    this.isAlone = isAlone;
    this.width = viewer.canvas.clientWidth;
    this.height = viewer.canvas.clientHeight;
  }

  /** The same object from beyond its mirror, so that a stroke reaches the other side even if that is turned away.
   * @param {number} axis */
  mirrored(axis) {
    const { camera } = this;
    const { point, normal } = mirrorOf(this.shown.world, this.instance, axis);
    const turned = (/** @type {Vector} */ vector) => add(vector, normal, -2 * dot(vector, normal));
    const moved = (/** @type {Vector} */ place) => add(point, turned(subtract(place, point)));
    const twin = Object.assign(new Camera(), camera);
    twin.aim(moved(camera.eye), moved(camera.target));
    twin.tilt = turned(camera.axes[1]);
    return reflected(
      new Projection(this.viewer, this.shown, this.layout, this.instance, twin, true),
      0,
      this.width / 2,
    );
  }

  /** @param {number} x @param {number} y */
  #hit(x, y) {
    const ray = this.camera.ray((2 * x) / this.width - 1, 1 - (2 * y) / this.height);
    const hit = this.#amongTheSeen(() => pickSurface(this.shown.world, ray));
    const patch = hit?.instance === this.instance && this.layout.patchOf(this.instance, hit.submesh ?? 0);
    return hit && patch ? { patch, triangle: hit.triangle ?? 0, shares: hit.shares ?? [] } : null;
  }

  /** @param {number} x @param {number} y */
  spotAt(x, y) {
    return this.#hit(x, y);
  }

  /** @param {number} x @param {number} y */
  texelAt(x, y) {
    const hit = this.#hit(x, y);
    if (!hit) return null;
    const corners = cornersOf(hit.patch, hit.triangle);
    const [u, v] = [0, 1].map((axis) =>
      Math.floor(
        dot(
          hit.shares,
          corners.map((corner) => corner[axis]),
        ),
      ),
    );
    const texel = [hit.patch.column(u), hit.patch.row(v)];
    return texel.includes(-1) ? null : texel;
  }

  /** @template Result @param {() => Result} work */
  #amongTheSeen(work) {
    const { world } = this.shown;
    const others = this.isAlone ? world.shownInstances.filter((each) => each !== this.instance) : [];
    for (const other of others) world.show(other, false);
    const result = work();
    for (const other of others) world.show(other, true);
    return result;
  }

  /** @type {PaintView["cover"]} */
  cover(mark, put) {
    const [left, top, right, bottom] = mark.area;
    const seen = [Math.max(left, 0), Math.max(top, 0), Math.min(right, this.width), Math.min(bottom, this.height)];
    this.#parts ??= this.#prepare();
    for (const part of this.#parts) {
      const { triangles, areas } = part;
      for (let at = 0; at < areas.length; at += 4) {
        const misses = areas[at] > right || areas[at + 1] > bottom || areas[at + 2] < left || areas[at + 3] < top;
        if (!misses) this.#coverTriangle(part, triangles[at / 4], mark, seen, put);
      }
    }
  }

  #prepare() {
    const { world } = this.shown;
    const { instance } = this;
    this.#depths = this.#amongTheSeen(() => readDepths(this.viewer, this.shown, this.camera));
    const mesh = world.meshOf(instance);
    const sets = mesh.vertex_sets.map((vertices) => this.#draw(world.shapeOf(vertices).positions));
    return mesh.submeshes.flatMap((submesh, number) => {
      const patch = this.layout.patchOf(instance, number);
      if (!patch || world.hidden.has(submesh)) return [];
      const cull = world.materialOf(instance, number).passes?.[0].cull;
      const front = cull === "none" ? 0 : (cull === "clockwise") === mirrors(world, instance) ? 1 : -1;
      return facing(patch, sets[submesh.vertex_set], front);
    });
  }

  /** @param {Float32Array} positions */
  #draw(positions) {
    const { camera, width, height } = this;
    const { world } = this.shown;
    const [toClip, toWorld, back] = [
      camera.viewProjection(world.bounds),
      world.matrixOf(this.instance.node),
      camera.axes[2],
    ];
    const wOf = (/** @type {number[]} */ point) => dot(point, [toClip[3], toClip[7], toClip[11]]) + toClip[15];
    const pixel = (2 * camera.slope * (camera.isOrthographic ? camera.reach : 1)) / height;
    const drawn = new Float64Array((STRIDE * positions.length) / 3);
    for (let vertex = 0; 3 * vertex < positions.length; vertex++) {
      const point = transform(toWorld, rowOf(positions, vertex));
      const [[x, y, z], w] = [transform(toClip, point), wOf(point)];
      const nearer = add(point, back, SLACK_PIXELS * pixel * w);
      const slack = w > 0 ? (z / w - transform(toClip, nearer)[2] / wOf(nearer)) / 2 : Infinity;
      drawn.set([((w + x) * width) / 2, ((w - y) * height) / 2, (w + z) / 2, w, slack], STRIDE * vertex);
    }
    return drawn;
  }

  /** @param {Part} part @param {number} triangle @param {Mark} mark @param {Area} seen @param {Parameters<PaintView["cover"]>[1]} put */
  #coverTriangle({ patch, drawn }, triangle, { cover }, seen, put) {
    const corners = cornersOf(patch, triangle).map((place, corner) => {
      const start = STRIDE * patch.submesh.indices[3 * triangle + corner];
      return [...place, ...drawn.subarray(start, start + STRIDE)];
    });
    const polygon = clipped(corners, seen);
    if (!polygon.length) return;
    const area = within(polygon, ALL, 1);
    const [first] = corners;
    const [across, down] = gradients(corners);
    const texel = texelWidth(polygon[0], across, down);
    const isSeen = this.#sightOf(corners);
    /** @type {(column: number, row: number, x: number, y: number, depth: number, w: number) => void} */
    const paint = (column, row, x, y, depth, w) => {
      const share = w > 0 ? cover(x / w, y / w, texel) : 0;
      if (share > 0 && isSeen(x / w, y / w, depth / w)) put(column, row, share);
    };
    const [stepX, stepY, stepDepth, stepW] = across;
    this.layout.spans(patch, triangle, area, (v, from, to) => {
      const row = patch.row(v);
      let [x, y, depth, w] = across.map(
        (step, part) => first[DRAWN + part] + step * (from + 0.5 - first[0]) + down[part] * (v + 0.5 - first[1]),
      );
      for (let u = from; row >= 0 && u < to; u++, x += stepX, y += stepY, depth += stepDepth, w += stepW) {
        const column = patch.column(u);
        if (column >= 0) paint(column, row, x, y, depth, w);
      }
    });
    this.layout.gutter(patch, triangle, area, (column, row, edge, along) => {
      const [from, to] = [corners[edge], corners[(edge + 1) % 3]];
      const part = (/** @type {number} */ name) => from[DRAWN + name] + (to[DRAWN + name] - from[DRAWN + name]) * along;
      paint(column, row, part(X), part(Y), part(DEPTH), part(W));
    });
  }

  /** Whether a point of a triangle is what one of the four pixels around it shows. A pixel's middle is not the point,
   * so the triangle's plane is followed to there.
   * @param {number[][]} corners @returns {(x: number, y: number, depth: number) => boolean} */
  #sightOf(corners) {
    const { width, height, values } = this.#depths;
    const [perX, perY] = [width / this.width, height / this.height];
    const rows = corners.map((corner) => [corner[DRAWN + X], corner[DRAWN + Y], corner[DRAWN + W]]);
    const volume = dot(rows[0], cross(rows[1], rows[2]));
    const [slopeX, slopeY] = rows.reduce(
      (sum, _, at) => add(sum, cross(rows[(at + 1) % 3], rows[(at + 2) % 3]), corners[at][DRAWN + DEPTH] / volume),
      [0, 0, 0],
    );
    const nearest = Math.min(
      ...corners.map((corner) => (corner[DRAWN + W] > 0 ? corner[DRAWN + DEPTH] / corner[DRAWN + W] : 0)),
    );
    const slack = Math.min(...corners.map((corner) => corner[DRAWN + SLACK])) + 2e-7;
    return (x, y, depth) => {
      const left = Math.floor(x * perX - 0.5);
      const top = Math.floor(y * perY - 0.5);
      for (let pixel = 0; pixel < 4; pixel++) {
        const column = left + (pixel & 1);
        const row = top + (pixel >> 1);
        if (column < 0 || row < 0 || column >= width || row >= height) continue;
        const there = depth + slopeX * ((column + 0.5) / perX - x) + slopeY * ((row + 0.5) / perY - y);
        if (Math.max(Math.min(depth, there), nearest) <= values[(height - 1 - row) * width + column] + slack)
          return true;
      }
      return false;
    };
  }
}

/** Across an axis of the mesh: through its origin if that is near its middle, and else through its middle.
 * @param {World} world @param {Instance} instance @param {number} axis */
export function mirrorOf(world, instance, axis) {
  const { bounds } = world.meshOf(instance);
  const [matrix, middle] = [world.matrixOf(instance.node), midpoint(...bounds)];
  if (Math.abs(middle[axis]) < (bounds[1][axis] - bounds[0][axis]) / 4) middle[axis] = 0;
  const sides = [1, 2]
    .map((step) => (axis + step) % 3)
    .map((other) => scale(matrix.subarray(4 * other), 0.6 * (bounds[1][other] - bounds[0][other])));
  return { point: transform(matrix, middle), normal: unit(matrix.subarray(4 * axis)), sides };
}

/** @param {Patch} patch @param {Float64Array} drawn @param {number} front The way that a seen triangle turns; 0 for either. @returns {Part} */
function facing(patch, drawn, front) {
  /** @type {Part} */
  const part = { patch, drawn, triangles: [], areas: [] };
  for (const triangle of patch.borders.keys()) {
    const rows = rowOf(patch.submesh.indices, triangle).map((vertex) =>
      [X, Y, W].map((name) => drawn[STRIDE * vertex + name]),
    );
    const turn = dot(rows[0], cross(rows[1], rows[2]));
    if (!turn || turn * front < 0) continue;
    const isAhead = rows.every(([, , w]) => w > 0);
    part.triangles.push(triangle);
    part.areas.push(
      ...(isAhead
        ? within(
            rows.map(([x, y, w]) => [x / w, y / w]),
            ALL,
            0,
          )
        : ALL),
    );
  }
  return part;
}

/** The part of a triangle that is drawn inside an area. @param {number[][]} corners @param {Area} area */
function clipped(corners, [left, top, right, bottom]) {
  /** @type {((corner: number[]) => number)[]} */
  const sides = [
    (corner) => corner[DRAWN + DEPTH],
    (corner) => corner[DRAWN + X] - left * corner[DRAWN + W],
    (corner) => corner[DRAWN + Y] - top * corner[DRAWN + W],
    (corner) => right * corner[DRAWN + W] - corner[DRAWN + X],
    (corner) => bottom * corner[DRAWN + W] - corner[DRAWN + Y],
  ];
  return sides.reduce((polygon, inside) => {
    if (polygon.every((corner) => inside(corner) >= 0)) return polygon;
    return polygon.flatMap((from, at) => {
      const to = polygon[(at + 1) % polygon.length];
      const [here, there] = [inside(from), inside(to)];
      const kept = here >= 0 ? [from] : [];
      return here >= 0 === there >= 0
        ? kept
        : [...kept, from.map((value, part) => value + ((to[part] - value) * here) / (here - there))];
    });
  }, corners);
}

/** How what is drawn changes from texel to texel, across and down. @param {number[][]} corners */
function gradients(corners) {
  const [a, b, c] = corners;
  const twice = 2 * signedArea(corners) || Infinity;
  return [1, 0].map((other) =>
    [X, Y, DEPTH, W].map((name) => {
      const at = DRAWN + name;
      return (
        ((b[at] - a[at]) * (c[other] - a[other]) - (c[at] - a[at]) * (b[other] - a[other])) / (other ? twice : -twice)
      );
    }),
  );
}

/** In pixels, at a corner. @param {number[]} corner @param {number[]} across @param {number[]} down */
function texelWidth(corner, across, down) {
  const w = corner[DRAWN + W];
  const [one, other] = [across, down].map((step) =>
    [X, Y].map((name) => (step[name] - (corner[DRAWN + name] / w) * step[W]) / w),
  );
  return Math.sqrt(Math.abs(one[0] * other[1] - one[1] * other[0])) || 1;
}
