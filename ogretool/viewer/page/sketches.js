// The lines that explain a picture: grid, bounds, bones, normals, markers and terrain links.

import { add, cornersOf, distance, IDENTITY, midpoint, rowOf, toLevelAxes, transform, unit } from "./math.js";

/** @import { World } from "./world.js" */

export const ACCENT = [1, 0.68, 0.22, 1];
const AXES = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
];
const BOX_EDGES = [0, 1, 2, 3, 4, 5, 6, 7, 0, 2, 1, 3, 4, 6, 5, 7, 0, 4, 1, 5, 2, 6, 3, 7];
const MOST_NORMALS = 200_000;

/** @param {number[][]} ends Two for each line. @param {number[]} colour @returns {Sketch} */
export function lines(ends, colour, xray = false) {
  return { positions: new Float32Array(ends.flat()), corners: 2, colour, xray };
}

/** Squares of a round size, in the plane of the origin. @param {Box} bounds @param {boolean} isZUp */
export function grid(bounds, isZUp) {
  const size = distance(...bounds) || 1;
  const step = 10 ** Math.floor(Math.log10(size / 2));
  const count = Math.ceil((0.75 * size) / step);
  const middle = midpoint(...bounds).map((value, axis) =>
    axis === (isZUp ? 2 : 1) ? 0 : Math.round(value / step) * step,
  );
  const ends = [];
  for (let line = -count; line <= count; line++) {
    ends.push([line, 0, -count], [line, 0, count], [-count, 0, line], [count, 0, line]);
  }
  return lines(
    ends.map((end) => add(middle, isZUp ? toLevelAxes(end) : end, step)),
    [0.7, 0.75, 0.85, 0.16],
  );
}

/** @param {number[][]} corners As `cornersOf` gives them. */
const edgesOf = (corners) => BOX_EDGES.map((corner) => corners[corner]);

/** @param {Box} box */
export function outline(box) {
  return lines(edgesOf(cornersOf(box)), [...ACCENT.slice(0, 3), 0.7], true);
}

/** @param {World} world */
export function bounds(world) {
  return lines(
    world.shownInstances.flatMap((instance) => edgesOf(world.cornersOf(instance))),
    [0.5, 0.9, 0.6, 0.8],
  );
}

/** @param {World} world @param {number[]} nodes @param {number[]} colour */
export function markers(world, nodes, colour, size = world.asset.level ? 12 : distance(...world.bounds) / 100) {
  const cross = (/** @type {number} */ node) =>
    AXES.flatMap((axis) => [-size, size].map((reach) => add(world.placements[node].position, axis, reach)));
  return lines(nodes.flatMap(cross), colour, true);
}

/** @param {World} world */
export function bones(world) {
  const ends = world.shownInstances.flatMap((instance) => {
    const mesh = world.meshOf(instance);
    const skin = world.skins.get(mesh);
    const joints = new Map(
      mesh.bones.map(({ handle, position }) => {
        const posed = transform(skin?.subarray(16 * handle) ?? IDENTITY, position);
        return [handle, transform(world.matrixOf(instance.node), posed)];
      }),
    );
    return mesh.bones.flatMap(({ handle, parent }) => [parent ?? handle, handle].map((end) => joints.get(end) ?? []));
  });
  return [2, 1].map((corners) => ({ ...lines(ends, [0.45, 0.95, 1, 1], true), corners }));
}

/** @param {World} world @param {Instance[]} instances */
export function normals(world, instances) {
  const length = world.asset.level ? 8 : distance(...world.bounds) / 60;
  const ends = [];
  for (const instance of instances) {
    const matrix = world.matrixOf(instance.node);
    for (const vertices of world.meshOf(instance).vertex_sets) {
      const { positions, normals } = world.shapeOf(vertices);
      for (let vertex = 0; normals && 3 * vertex < positions.length && ends.length < 2 * MOST_NORMALS; vertex++) {
        const foot = transform(matrix, rowOf(positions, vertex));
        ends.push(foot, add(foot, unit(transform(matrix, rowOf(normals, vertex), 0)), length));
      }
    }
  }
  return lines(ends, [0.45, 0.7, 1, 0.9]);
}

/** Each link runs half way to its neighbour, so one that is not returned leaves a gap.
 * @param {World} world @param {Block[]} blocks */
export function links(world, blocks) {
  const placeOf = (/** @type {Block} */ block) => world.placements[block.node].position;
  const endsOf = (/** @type {Block} */ block) =>
    block.links
      .filter((link) => link >= 0)
      .flatMap((link) => [placeOf(block), midpoint(placeOf(block), placeOf(blocks[link]))]);
  const faulty = blocks.filter((block) => block.is_faulty);
  const red = [1, 0.35, 0.35, 1];
  return [
    lines(blocks.filter((block) => !block.is_faulty).flatMap(endsOf), [0.15, 0.55, 1, 0.9], true),
    lines(faulty.flatMap(endsOf), red, true),
    markers(
      world,
      faulty.map((block) => block.node),
      red,
    ),
  ];
}
