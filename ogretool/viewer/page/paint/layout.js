// Where an asset's triangles lie on one image: their texels, their UV islands, and the gutter around those.

import { unitsOf } from "../draw/pass_shaders.js";
import { uvMatrix } from "../draw/passes.js";
import { clamp } from "../math.js";

/** @import { World } from "../world.js" */

const COVERED = 0;
const FAR = 255;
/** Beyond this many repeats of an image, a triangle has no texel that it has not had already. */
const MOST_REPEATS = 2;
const LARGE_TRIANGLE = 1000;
const EVERYWHERE = [-Infinity, -Infinity, Infinity, Infinity];

/** The first of a material's units that shows an image. @param {Material} material @param {number} image */
export function unitShowing({ passes = [], pbr }, image) {
  return passes.flatMap((pass) => unitsOf(pass, pbr)).find(({ images }) => images.includes(image));
}

/** The time at which a moving texture stands still to be painted. @param {Unit} unit @param {number} image */
export function stillTime({ images, duration }, image) {
  return (duration * (images.indexOf(image) + 0.5)) / images.length;
}

export class Layout {
  /** @type {Map<string, Patch | null>} */ #patches = new Map();
  /** For each texel: covered by a triangle, or how near the nearest island is. @type {Uint8Array} */ #gaps;

  /** @param {World} world @param {number} image @param {{width: number, height: number}} size */
  constructor(world, image, { width, height }) {
    this.world = world;
    this.image = image;
    this.width = width;
    this.height = height;
    /** How far paint runs into the gutter, in texels. A large image is mostly seen through its mipmaps. */
    this.bleed = Math.max(3, Math.max(width, height) >> 8);
    this.instances = world.asset.instances.filter((instance) => this.patchesOf(instance).length);
    const patches = [...this.#patches.values()].filter((patch) => patch !== null);
    this.#gaps = new Uint8Array(width * height).fill(FAR);
    const area = patches.reduce((sum, patch) => sum + this.#rasterise(patch, patch.borders.keys(), this.#gaps), 0);
    let covered = 0;
    for (const gap of this.#gaps) covered += Number(gap === COVERED);
    this.overlaps = area > covered * 1.01 + 2 * Math.sqrt(covered);
    this.tiles =
      this.overlaps &&
      patches.some(({ submesh, places }) =>
        submesh.indices.some((vertex) =>
          [width, height].some((side, axis) => Math.abs(places[2 * vertex + axis] / side - 0.5) > 0.51),
        ),
      );
    for (const patch of covered < width * height ? patches : []) {
      for (const triangle of this.#distinct(patch, patch.borders.keys())) {
        this.#besideBorders(patch, triangle, EVERYWHERE, (x, y, gap) => {
          this.#gaps[y * width + x] = Math.min(this.#gaps[y * width + x], gap);
        });
      }
    }
  }

  /** @param {Instance} instance */
  patchesOf(instance) {
    return this.world.meshOf(instance).submeshes.flatMap((_, number) => this.patchOf(instance, number) ?? []);
  }

  /** Null if the submesh does not show the image by its UVs. @param {Instance} instance @param {number} number */
  patchOf(instance, number) {
    const { world, image } = this;
    const key = [world.standIns.get(instance) ?? instance.mesh, number, instance.materials?.[number]].join();
    if (!this.#patches.has(key)) {
      const mesh = world.meshOf(instance);
      const submesh = mesh.submeshes[number];
      const vertices = mesh.vertex_sets[submesh.vertex_set];
      const unit = unitShowing(world.materialOf(instance, number), image);
      const isMapped = unit && !unit.environment_map && vertices.uvs.length && !instance.faces_eye;
      this.#patches.set(key, isMapped && submesh.corners === 3 ? this.#newPatch(submesh, vertices, unit) : null);
    }
    return this.#patches.get(key) ?? null;
  }

  /** @param {Submesh} submesh @param {VertexSet} vertices @param {Unit} unit @returns {Patch} */
  #newPatch(submesh, vertices, unit) {
    const uvs = vertices.uvs[unit.uv_set] ?? vertices.uvs[0];
    const matrix = uvMatrix(unit, stillTime(unit, this.image));
    const places = uvs.map((_, at) => {
      const [axis, first] = [at % 2, at - (at % 2)];
      const share = matrix[axis] * uvs[first] + matrix[2 + axis] * uvs[first + 1] + matrix[4 + axis];
      return clamp(share * (axis ? this.height : this.width), -1e9, 1e9);
    });
    const [across, down] = unit.address_modes ?? [unit.address_mode, unit.address_mode];
    return {
      submesh,
      places,
      column: addressing(across, this.width),
      row: addressing(down, this.height),
      ...connections(submesh.indices, vertices.positions, places),
    };
  }

  /** The part of an area, in texels, that is worth visiting. @param {Area} area */
  #limited([left, top, right, bottom]) {
    const [across, down] = [this.width, this.height].map((side) => (side * MOST_REPEATS) / 2 + this.bleed);
    const [x, y] = [(left + right) / 2, (top + bottom) / 2];
    return [
      Math.max(left, x - across),
      Math.max(top, y - down),
      Math.min(right, x + across),
      Math.min(bottom, y + down),
    ];
  }

  /** The runs of texels whose middles lie in a triangle and in an area. They are not yet wrapped into the image.
   * @param {Patch} patch @param {number} triangle @param {Area} area @param {(y: number, from: number, to: number) => void} visit */
  spans(patch, triangle, area, visit) {
    const corners = cornersOf(patch, triangle).sort((a, b) => a[1] - b[1]);
    const [first, second, third] = corners;
    const [left, top, right, bottom] = this.#limited(within(corners, area, 0));
    for (let y = Math.ceil(top - 0.5); y + 0.5 < bottom; y++) {
      const long = crossing(first, third, y + 0.5);
      const short = y + 0.5 < second[1] ? crossing(first, second, y + 0.5) : crossing(second, third, y + 0.5);
      const [from, to] = [Math.max(Math.min(long, short), left), Math.min(Math.max(long, short), right)];
      visit(y, Math.ceil(from - 0.5), Math.ceil(to - 0.5));
    }
  }

  /** The texels of the gutter that a triangle is the nearest to, each with the nearest point of its edge.
   * An island that painted all within its reach would mark the edge of the one beside it.
   * @param {Patch} patch @param {number} triangle @param {Area} area
   * @param {(x: number, y: number, edge: number, along: number) => void} visit */
  gutter(patch, triangle, area, visit) {
    this.#besideBorders(patch, triangle, area, (x, y, gap, edge, along) => {
      if (gap <= this.#gaps[y * this.width + x]) visit(x, y, edge, along);
    });
  }

  /** @param {Patch} patch @param {number} triangle @param {Area} area
   * @param {(x: number, y: number, gap: number, edge: number, along: number) => void} visit */
  #besideBorders(patch, triangle, area, visit) {
    const { bleed, width } = this;
    for (let edge = 0; patch.borders[triangle] >> edge; edge++) {
      if (!((patch.borders[triangle] >> edge) & 1)) continue;
      const corners = cornersOf(patch, triangle);
      const ends = [corners[edge], corners[(edge + 1) % 3]];
      const [[startX, startY], [endX, endY]] = ends;
      const [across, down] = [endX - startX, endY - startY];
      const perLength = 1 / (across * across + down * down || 1);
      const [left, top, right, bottom] = this.#limited(within(ends, area, bleed));
      for (let y = Math.floor(top); y < bottom; y++) {
        const row = patch.row(y);
        const upper = down ? startX + across * clamp((y + 0.5 - bleed - startY) / down, 0, 1) : startX;
        const lower = down ? startX + across * clamp((y + 0.5 + bleed - startY) / down, 0, 1) : endX;
        const last = Math.min(Math.max(upper, lower) + bleed, right);
        for (let x = Math.floor(Math.max(Math.min(upper, lower) - bleed, left)); row >= 0 && x < last; x++) {
          const column = patch.column(x);
          if (column < 0 || this.#gaps[row * width + column] === COVERED) continue;
          const along = clamp(((x + 0.5 - startX) * across + (y + 0.5 - startY) * down) * perLength, 0, 1);
          const apart = Math.sqrt((x + 0.5 - startX - along * across) ** 2 + (y + 0.5 - startY - along * down) ** 2);
          if (apart < bleed) visit(column, row, 1 + Math.floor((apart / bleed) * (FAR - 1)), edge, along);
        }
      }
    }
  }

  /** Each texel of a triangle's island or of its whole submesh, and of the gutter around.
   * @param {Spot} spot @param {boolean} isWhole @param {(x: number, y: number) => void} visit */
  fill({ patch, triangle }, isWhole, visit) {
    const triangles = [...patch.islands.keys()].filter(
      (each) => isWhole || patch.islands[each] === patch.islands[triangle],
    );
    const mask = new Uint8Array(this.width * this.height).fill(FAR);
    this.#rasterise(patch, triangles, mask);
    for (let at = 0; at < mask.length; at++)
      if (mask[at] === COVERED) visit(at % this.width, Math.floor(at / this.width));
    for (const each of this.#distinct(patch, triangles)) this.gutter(patch, each, EVERYWHERE, visit);
  }

  /** Marks the texels of some triangles as covered, and gives the sum of their areas.
   * @param {Patch} patch @param {Iterable<number>} triangles @param {Uint8Array} mask */
  #rasterise(patch, [...triangles], mask) {
    const { width } = this;
    for (const triangle of this.#distinct(patch, triangles)) {
      this.spans(patch, triangle, EVERYWHERE, (y, from, to) => {
        const start = patch.row(y) * width;
        for (let x = from, end = 0; start >= 0 && x < to; x = end) {
          end = Math.min(to, (Math.floor(x / width) + 1) * width);
          const [one, other] = [patch.column(x), patch.column(end - 1)];
          if (one >= 0) mask.fill(COVERED, start + Math.min(one, other), start + Math.max(one, other) + 1);
        }
      });
    }
    return triangles.reduce((sum, triangle) => sum + Math.abs(signedArea(cornersOf(patch, triangle))), 0);
  }

  /** The leaves of a tree all lie on the same texels. @param {Patch} patch @param {Iterable<number>} triangles */
  *#distinct(patch, triangles) {
    const seen = new Set();
    for (const triangle of triangles) {
      const corners = cornersOf(patch, triangle);
      const key = Math.abs(signedArea(corners)) > LARGE_TRIANGLE && [corners, patch.borders[triangle]].join();
      if (!key || !seen.has(key)) yield triangle;
      seen.add(key);
    }
  }

  /** The triangle of an instance that lies on a texel. @param {Instance} instance @param {number} x @param {number} y @returns {Spot | null} */
  spotAt(instance, x, y) {
    for (const patch of this.patchesOf(instance)) {
      for (const triangle of patch.borders.keys()) {
        let isOn = false;
        const [left, top] = within(cornersOf(patch, triangle), EVERYWHERE, 1);
        const [u, v] = [
          x + Math.ceil((left - x) / this.width) * this.width,
          y + Math.ceil((top - y) / this.height) * this.height,
        ];
        this.spans(patch, triangle, [u, v, u + 1, v + 1], (_, from, to) => {
          isOn = from < to;
        });
        if (isOn) return { patch, triangle };
      }
    }
    return null;
  }
}

/** @param {Pick<Patch, "submesh" | "places">} patch @param {number} triangle */
export function cornersOf({ submesh: { indices }, places }, triangle) {
  return [0, 1, 2].map((corner) => 2 * indices[3 * triangle + corner]).map((at) => [places[at], places[at + 1]]);
}

/** @param {number[][]} corners */
export function signedArea([a, b, c]) {
  return ((b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1])) / 2;
}

/** What an area shares with the box around some points, each widened by a margin.
 * @param {number[][]} points @param {Area} area @param {number} margin */
export function within(points, area, margin) {
  const [xs, ys] = [points.map(([x]) => x), points.map(([, y]) => y)];
  return [
    Math.max(Math.min(...xs), area[0]) - margin,
    Math.max(Math.min(...ys), area[1]) - margin,
    Math.min(Math.max(...xs), area[2]) + margin,
    Math.min(Math.max(...ys), area[3]) + margin,
  ];
}

/** @param {number[]} upper @param {number[]} lower @param {number} y */
function crossing(upper, lower, y) {
  return upper[0] + ((lower[0] - upper[0]) * (y - upper[1])) / (lower[1] - upper[1]);
}

/** @param {string} mode @param {number} size @returns {(line: number) => number} */
function addressing(mode, size) {
  const period = mode === "mirror" ? 2 * size : size;
  return (line) => {
    if (line >= 0 && line < size) return line;
    if (mode !== "wrap" && mode !== "mirror") return -1;
    const wrapped = ((line % period) + period) % period;
    return wrapped < size ? wrapped : period - 1 - wrapped;
  };
}

/** Vertices are one if they agree in space and on the image. An edge is a border unless a triangle lies on its other side.
 * @param {Int32Array} indices @param {Float32Array} positions @param {Float32Array} places */
function connections(indices, positions, places) {
  const count = places.length / 2;
  /** @type {Map<string, number>} */
  const firsts = new Map();
  const corners = indices.map((vertex) => {
    const key = `${positions.subarray(3 * vertex, 3 * vertex + 3)} ${places[2 * vertex]} ${places[2 * vertex + 1]}`;
    if (!firsts.has(key)) firsts.set(key, vertex);
    return firsts.get(key) ?? vertex;
  });
  const parents = new Int32Array(indices.length / 3).map((_, triangle) => triangle);
  const rootOf = (/** @type {number} */ triangle) => {
    for (; parents[triangle] !== triangle; triangle = parents[triangle]) parents[triangle] = parents[parents[triangle]];
    return triangle;
  };
  // A directed edge has its triangle on its left.
  const patch = { submesh: /** @type {Submesh} */ ({ indices }), places };
  const edges = Array.from(parents, (triangle) => {
    const isLeft = signedArea(cornersOf(patch, triangle)) > 0;
    const ends = [0, 1, 2].map((edge) => [corners[3 * triangle + edge], corners[3 * triangle + ((edge + 1) % 3)]]);
    return ends.map(([from, to]) => (isLeft ? from * count + to : to * count + from));
  });
  const owners = new Map(edges.flatMap((three, triangle) => three.map((edge) => [edge, triangle])));
  const borders = new Uint8Array(parents.length);
  for (const [triangle, three] of edges.entries()) {
    for (const [place, edge] of three.entries()) {
      const opposite = owners.get((edge % count) * count + Math.floor(edge / count));
      if (opposite === undefined) borders[triangle] |= 1 << place;
      parents[rootOf(triangle)] = rootOf(opposite ?? owners.get(edge) ?? triangle);
    }
  }
  return { borders, islands: parents.map((_, triangle) => rootOf(triangle)) };
}
