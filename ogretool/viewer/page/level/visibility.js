// The leaf that the eye is in, and the faces that its potentially visible set (PVS) leaves to be drawn.

import { dot } from "../math.js";

/** @import { World } from "../world.js" */

export class Visibility {
  leaf = 0;
  /** The cluster whose PVS is drawn; from outside the level it is -1, and all is drawn. */ drawnCluster = -1;
  isFrozen = false;
  triangles = 0;

  /** @param {World} world @param {Level} level */
  constructor(world, level) {
    this.world = world;
    this.level = level;
    this.#cull();
  }

  get cluster() {
    return this.level.leaves[4 * this.leaf] ?? -1;
  }

  get area() {
    return this.level.leaves[4 * this.leaf + 1];
  }

  /** @param {Vector} eye @param {boolean} seesAll */
  follow(eye, seesAll) {
    const { planes, children } = this.level;
    let node = children.length ? 0 : -1;
    while (node >= 0) node = children[2 * node + Number(dot(planes.subarray(4 * node), eye) < planes[4 * node + 3])];
    this.leaf = ~node;
    const cluster = seesAll ? -1 : this.cluster;
    if (this.isFrozen || cluster === this.drawnCluster) return;
    this.drawnCluster = cluster;
    this.#cull();
  }

  #cull() {
    const isListed = this.#listedFaces();
    const instance = this.world.asset.instances.find((each) => each.node === 0);
    const mesh = instance && this.world.meshOf(instance);
    this.triangles = 0;
    for (const submesh of mesh?.submeshes ?? []) {
      const faces = mesh?.vertex_sets[submesh.vertex_set].faces ?? [];
      const left = isListed ? submesh.indices.filter((vertex) => isListed[faces[vertex]]) : submesh.indices;
      this.world.culled.set(submesh, left);
      this.triangles += left.length / 3;
    }
  }

  #listedFaces() {
    const { leaves, leaf_faces, face_count, pvs, pvs_row } = this.level;
    if (this.drawnCluster < 0 || !pvs.length) return null;
    const isListed = new Uint8Array(face_count);
    for (let start = 0; start < leaves.length; start += 4) {
      const [cluster, , first, count] = leaves.subarray(start, start + 4);
      if (cluster < 0 || !(pvs[this.drawnCluster * pvs_row + (cluster >> 3)] & (1 << (cluster & 7)))) continue;
      for (const face of leaf_faces.subarray(first, first + count)) isListed[face] = 1;
    }
    return isListed;
  }
}
