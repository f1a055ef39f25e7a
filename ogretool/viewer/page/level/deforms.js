// A shader's `deformVertexes`: waves, bulges, movement, and sprites that turn to the eye.

import {
  add,
  cross,
  distance,
  dot,
  midpoint,
  rowOf,
  scale,
  subtract,
  toLevelAxes,
  toSceneAxes,
  unit,
} from "../math.js";
import { noise, waveAt } from "./waves.js";

/** @param {Shape} shape Is changed. @param {VertexSet} vertices @param {Setting[]} motions
 * @param {number} time @param {number[][]} axes The camera's. */
export function deform(shape, vertices, motions, time, axes) {
  const { positions, normals } = shape;
  for (const motion of motions) {
    if (motion.kind.startsWith("autosprite")) {
      for (let first = 0; 3 * (first + 4) <= positions.length; first += 4) {
        const corners = [0, 1, 2, 3].map((corner) => rowOf(positions, first + corner));
        const uvs = vertices.uvs[0].subarray(2 * first, 2 * first + 8);
        const turned =
          motion.kind === "autosprite"
            ? sprite(corners, uvs, axes)
            : pivoted(corners, rowOf(normals ?? [], first), axes[2]);
        positions.set(turned.flat(), 3 * first);
      }
      continue;
    }
    for (let vertex = 0; normals && 3 * vertex < positions.length; vertex++) {
      const [position, normal] = [rowOf(positions, vertex), rowOf(normals, vertex)];
      if (motion.kind === "normal") normals.set(wobbled(motion, position, normal, time), 3 * vertex);
      else positions.set(moved(motion, position, normal, vertices.uvs[0][2 * vertex], time), 3 * vertex);
    }
  }
}

/** @param {Setting} motion @param {number[]} position @param {number[]} normal @param {number} u @param {number} time */
function moved({ kind, numbers, wave }, position, normal, u, time) {
  if (kind === "bulge") return add(position, normal, Math.sin(u * numbers[0] + time * numbers[2]) * numbers[1]);
  if (!wave) return position;
  if (kind === "move") return add(position, toSceneAxes(numbers), waveAt(wave, time));
  const shift = wave.frequency ? dot(toLevelAxes(position), [1, 1, 1]) / (numbers[0] || 0.01) : 0;
  return add(position, normal, waveAt(wave, time, shift));
}

/** @param {Setting} motion @param {number[]} position @param {number[]} normal @param {number} time */
function wobbled({ numbers: [amplitude, frequency] }, position, normal, time) {
  const place = dot(position, [0.98, 1.31, 0.77]) + time * frequency;
  return unit(
    add(
      normal,
      [0, 100, 200].map((offset) => noise(place + offset)),
      amplitude,
    ),
  );
}

/** A square of the same size that faces the eye, with its image upright.
 * @param {number[][]} corners @param {Float32Array} uvs @param {number[][]} axes */
function sprite(corners, uvs, [right, up]) {
  const middle = scale(
    corners.reduce((sum, corner) => add(sum, corner)),
    1 / 4,
  );
  const half = distance(corners[0], middle) * Math.SQRT1_2;
  const side = (/** @type {number} */ corner, /** @type {number} */ axis) =>
    4 * uvs[2 * corner + axis] > uvs[axis] + uvs[2 + axis] + uvs[4 + axis] + uvs[6 + axis] ? half : -half;
  return corners.map((_, corner) => add(add(middle, right, side(corner, 0)), up, -side(corner, 1)));
}

/** A rectangle turned about its long axis to face the eye.
 * @param {number[][]} corners @param {number[]} normal @param {number[]} back */
function pivoted(corners, normal, back) {
  const partners = corners.map((corner) => corners.toSorted((a, b) => distance(a, corner) - distance(b, corner))[1]);
  const ends = corners.map((corner, place) => midpoint(corner, partners[place]));
  const [along] = ends.map((end) => subtract(end, ends[0])).sort((a, b) => dot(b, b) - dot(a, a));
  const [before, after] = [normal, back].map((facing) => unit(cross(along, facing)));
  return corners.map((corner, place) => add(ends[place], after, dot(subtract(corner, ends[place]), before)));
}
