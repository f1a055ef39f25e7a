// Groups the instances of each submesh and material, so that one draw call shows them all.

import { distance, midpoint, transform } from "../math.js";
import { isOpaque } from "./device.js";

/** @import { World } from "../world.js" */
/** @typedef {object} Batch
 * @property {Submesh} submesh
 * @property {VertexSet} vertices
 * @property {Material} material
 * @property {Instance[]} instances
 * @property {Float32Array} matrices
 * @property {boolean} mirrors
 * @property {number} sort Lower is drawn earlier.
 * @property {number[]} middle Of its first instance.
 */

const [SOLID, CLEAR] = [3, 9];
/** So many instances of something clear are sorted one by one; more share a draw call. */
const MOST_SORTED = 8;

/** @param {World} world @returns {Batch[]} */
export function batchesOf(world) {
  /** @type {Map<string, Instance[]>} */
  const groups = new Map();
  for (const instance of world.shownInstances) {
    const key = [world.standIns.get(instance) ?? instance.mesh, mirrors(world, instance), instance.materials].join();
    const group = groups.get(key) ?? [];
    group.push(instance);
    groups.set(key, group);
  }
  return [...groups.values()].flatMap((instances) => {
    const mesh = world.meshOf(instances[0]);
    const together = placed(world, instances);
    return mesh.submeshes.flatMap((submesh, number) => {
      if (world.hidden.has(submesh)) return [];
      const material = world.materialOf(instances[0], number);
      const sort = material.shader?.sort ?? (material.passes && !isOpaque(material.passes[0].blend) ? CLEAR : SOLID);
      const isSorted = sort >= CLEAR && instances.length <= MOST_SORTED;
      const parts = isSorted ? instances.map((instance) => placed(world, [instance])) : [together];
      return parts.map((part) => ({
        ...part,
        submesh,
        material,
        sort,
        vertices: mesh.vertex_sets[submesh.vertex_set],
      }));
    });
  });
}

/** What is clear is drawn last, from far to near. @param {Batch[]} batches @param {Vector} eye */
export function inDrawingOrder(batches, eye) {
  const farFirst = (/** @type {Batch} */ a, /** @type {Batch} */ b) =>
    a.sort >= CLEAR && a.material.passes ? distance(b.middle, eye) - distance(a.middle, eye) : 0;
  return batches.toSorted((a, b) => a.sort - b.sort || farFirst(a, b));
}

/** @param {World} world @param {Instance} instance */
export function mirrors(world, instance) {
  const [x, y, z] = world.placements[instance.node].scale;
  return x * y * z < 0;
}

/** @param {World} world @param {Instance[]} instances */
function placed(world, instances) {
  const matrices = new Float32Array(16 * instances.length);
  for (const [place, instance] of instances.entries()) matrices.set(world.matrixOf(instance.node), 16 * place);
  const middle = transform(matrices, midpoint(...world.meshOf(instances[0]).bounds));
  return { instances, matrices, middle, mirrors: mirrors(world, instances[0]) && !instances[0].faces_eye };
}
