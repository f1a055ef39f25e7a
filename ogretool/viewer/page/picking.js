// What lies under the pointer: the triangle, with the point on it, or else the marker of a node.

import { add, cross, dot, rowOf, subtract, untransform } from "./math.js";

/** @import { Camera } from "./camera.js" */
/** @import { World } from "./world.js" */

const MARKER_REACH = 0.03;

/** The nearest surface that faces the eye.
 * @param {World} world @param {{origin: Vector, direction: Vector}} ray @returns {Choice | null} */
export function pickSurface(world, ray) {
  let nearest = Infinity;
  let choice = null;
  for (const instance of world.shownInstances) {
    const mesh = world.meshOf(instance);
    const matrix = world.matrixOf(instance.node);
    const origin = untransform(matrix, ray.origin);
    const direction = untransform(matrix, ray.direction, 0);
    const isPosed = mesh.vertex_sets.some((vertices) => world.shapeOf(vertices) !== vertices);
    if (!isPosed && !meetsBox(origin, direction, mesh.bounds)) continue;
    for (const [number, submesh] of mesh.submeshes.entries()) {
      const { passes, shader } = world.materialOf(instance, number);
      if (submesh.corners !== 3 || world.hidden.has(submesh) || (shader?.is_fog && !shader.stages.length)) continue;
      const isOneSided = (passes?.[0].cull ?? shader?.cull) === (passes ? "clockwise" : "front");
      const vertices = mesh.vertex_sets[submesh.vertex_set];
      const { positions } = world.shapeOf(vertices);
      for (let triangle = 0; 3 * triangle < submesh.indices.length; triangle++) {
        const corners = rowOf(submesh.indices, triangle);
        const hit = meetTriangle(
          origin,
          direction,
          corners.map((vertex) => rowOf(positions, vertex)),
          isOneSided,
        );
        if (!hit || hit.reach >= nearest) continue;
        nearest = hit.reach;
        choice = {
          node: instance.node,
          instance,
          submesh: number,
          triangle,
          shares: hit.shares,
          point: add(ray.origin, ray.direction, nearest),
        };
      }
    }
  }
  return choice;
}

/** The nearest of some nodes that is drawn close to a place in the picture.
 * @param {World} world @param {number[]} nodes @param {Camera} camera @param {number[]} place @returns {Choice | null} */
export function pickMarker(world, nodes, camera, [x, y]) {
  let nearest = MARKER_REACH;
  let choice = null;
  for (const node of nodes) {
    const drawn = camera.project(world.placements[node].position);
    const apart = drawn ? Math.hypot((drawn[0] - x) * camera.aspect, drawn[1] - y) : Infinity;
    if (apart < nearest) [nearest, choice] = [apart, { node }];
  }
  return choice;
}

/** @param {Vector} origin @param {Vector} direction @param {Box} box */
function meetsBox(origin, direction, box) {
  const spans = [0, 1, 2].map((axis) => box.map((corner) => (corner[axis] - origin[axis]) / direction[axis]));
  const enters = Math.max(0, ...spans.map((span) => Math.min(...span)));
  return !(enters > Math.min(...spans.map((span) => Math.max(...span))) * 1.0001);
}

/** By Möller and Trumbore's method.
 * @param {Vector} origin @param {Vector} direction @param {number[][]} corners @param {boolean} isOneSided */
function meetTriangle(origin, direction, [first, second, third], isOneSided) {
  const along = subtract(second, first);
  const across = subtract(third, first);
  const sideways = cross(direction, across);
  const facing = dot(along, sideways);
  const offset = subtract(origin, first);
  const u = dot(offset, sideways) / facing;
  if (!(u >= 0 && u <= 1) || (isOneSided && facing < 0)) return null;
  const upwards = cross(offset, along);
  const v = dot(direction, upwards) / facing;
  const reach = dot(across, upwards) / facing;
  return v >= 0 && u + v <= 1 && reach > 0 ? { reach, shares: [1 - u - v, u, v] } : null;
}
