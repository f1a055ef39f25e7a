// An asset as it stands at this moment: where its nodes are, what is hidden, and what shape its meshes have.

import { add, axesOf, boxAround, combineRotations, cornersOf, rotate, scale, times, transform } from "./math.js";

/** @typedef {{position: number[], rotation: number[], scale: number[]}} Placement */

/** @type {Placement} */
const ORIGIN = { position: [0, 0, 0], rotation: [1, 0, 0, 0], scale: [1, 1, 1] };

export class World {
  /** @type {Placement[]} */ placements = [];
  /** @type {Set<Submesh | Instance>} */ hidden = new Set();
  /** Meshes that are drawn in place of an instance's own. @type {Map<Instance, number>} */ standIns = new Map();
  /** @type {Map<VertexSet, Shape>} */ #shapes = new Map();
  /** The primitives that are left of a submesh after culling. @type {Map<Submesh, Int32Array>} */ culled = new Map();
  /** The skinning matrices of each posed mesh. @type {Map<Mesh, Float32Array>} */ skins = new Map();
  /** The pixels of images that are being painted. @type {Map<number, Uint8Array<ArrayBuffer>>} */ painted = new Map();
  /** Counts the changes of what is drawn where. */ revision = 0;

  /** @param {Asset} asset @param {<Content>(key: string) => Promise<Content>} part Reads more of the asset. */
  constructor(asset, part) {
    this.asset = asset;
    this.part = part;
    this.transforms = asset.transforms.slice();
    this.matrices = new Float32Array(16 * asset.nodes.length);
    this.place();
    /** @type {Box} */
    this.bounds = this.boundsOf(0) ?? [scale(ORIGIN.scale, -1), ORIGIN.scale];
  }

  /** Follows `transforms` down the tree. As in OGRE, scales multiply axis by axis, so nothing is ever sheared. */
  place() {
    this.asset.nodes.forEach((node, number) => {
      const parent = this.placements[node.parent] ?? ORIGIN;
      const own = this.transforms.subarray(10 * number, 10 * number + 10);
      const placed = {
        position: add(parent.position, rotate(parent.rotation, times(parent.scale, own))),
        rotation: combineRotations(parent.rotation, own.subarray(3, 7)),
        scale: times(parent.scale, own.subarray(7)),
      };
      const [x, y, z] = axesOf(placed.rotation).map((axis, place) => scale(axis, placed.scale[place]));
      this.matrices.set([...x, 0, ...y, 0, ...z, 0, ...placed.position, 1], 16 * number);
      this.placements[number] = placed;
    });
    this.revision++;
  }

  /** @param {number} node */
  matrixOf(node) {
    return this.matrices.subarray(16 * node, 16 * node + 16);
  }

  /** @param {Instance} instance */
  meshOf(instance) {
    return this.asset.meshes[this.standIns.get(instance) ?? instance.mesh];
  }

  /** @param {Instance} instance @param {number} submesh */
  materialOf(instance, submesh) {
    return this.asset.materials[instance.materials?.[submesh] ?? this.meshOf(instance).submeshes[submesh].material];
  }

  /** @param {Submesh} submesh */
  indicesOf(submesh) {
    return this.culled.get(submesh) ?? submesh.indices;
  }

  /** @param {VertexSet} vertices @returns {Shape} */
  shapeOf(vertices) {
    return this.#shapes.get(vertices) ?? vertices;
  }

  /** Gives the vertices a new copy of their own shape, for the caller to move. @param {VertexSet} vertices */
  reshape(vertices) {
    const shape = { positions: vertices.positions.slice(), normals: vertices.normals?.slice() ?? null };
    this.#shapes.set(vertices, shape);
    return shape;
  }

  /** @param {Submesh | Instance} thing @param {boolean} isShown */
  show(thing, isShown) {
    if (isShown) this.hidden.delete(thing);
    else this.hidden.add(thing);
    this.revision++;
  }

  /** @param {Instance} instance @param {number} mesh */
  swapMesh(instance, mesh) {
    this.standIns.set(instance, mesh);
    this.revision++;
  }

  get shownInstances() {
    return this.asset.instances.filter((instance) => !this.hidden.has(instance));
  }

  /** A node and all below it. @param {number} top */
  subtree(top) {
    const { nodes } = this.asset;
    let end = top + 1;
    while (end < nodes.length && nodes[end].parent >= top) end++;
    return (/** @type {number} */ node) => node >= top && node < end;
  }

  /** Around the meshes at and below a node; if there are none, around those nodes. @param {number} top */
  boundsOf(top) {
    const isInside = this.subtree(top);
    const corners = this.asset.instances
      .filter((instance) => isInside(instance.node))
      .flatMap((instance) => this.cornersOf(instance));
    return (
      boxAround(corners) ?? boxAround(this.placements.filter((_, node) => isInside(node)).map((each) => each.position))
    );
  }

  /** @param {Instance} instance */
  cornersOf(instance) {
    const matrix = this.matrixOf(instance.node);
    return cornersOf(this.meshOf(instance).bounds).map((corner) => transform(matrix, corner));
  }
}
