// Plays clips and pose sliders on a world. Morphs come first and bones after them, as in OGRE.

import { clamp } from "./math.js";

/** @import { World } from "./world.js" */

export class Player {
  /** The number of the chosen clip, or -1. */ number = -1;
  /** @type {Clip | null} */ #clip = null;
  /** @type {Map<Pose, number>} */ amounts = new Map();
  time = 0;
  isPlaying = false;
  loops = true;

  /** @param {World} world */
  constructor(world) {
    this.world = world;
  }

  get length() {
    return this.world.asset.clips[this.number]?.length ?? 0;
  }

  /** @param {number} number -1 for the rest pose. */
  async choose(number) {
    this.number = number;
    /** @type {Clip | null} */
    const clip = number < 0 ? null : await this.world.part(`clip/${number}`);
    if (this.number !== number) return;
    const earlier = this.#movedMeshes();
    this.#clip = clip;
    this.isPlaying = clip !== null;
    this.world.transforms.set(this.world.asset.transforms);
    this.world.place();
    this.world.skins.clear();
    this.seek(0);
    for (const mesh of earlier) this.#pose(mesh);
  }

  /** @param {number} seconds */
  advance(seconds) {
    const time = this.time + seconds;
    this.isPlaying = this.length > 0 && (this.loops || time < this.length);
    this.seek(this.isPlaying ? time % this.length : this.length);
  }

  /** @param {number} time */
  seek(time) {
    this.time = time;
    if (!this.#clip) return;
    const { world } = this;
    const { nodes, skins } = this.#clip;
    for (const track of nodes) world.transforms.set(nodePose(track, time), 10 * track.target);
    if (nodes.length) world.place();
    for (const track of skins) world.skins.set(world.asset.meshes[track.target], blend(...framesAt(track, time)));
    for (const mesh of this.#movedMeshes()) this.#pose(mesh);
  }

  #movedMeshes() {
    const { skins = [], morphs = [] } = this.#clip ?? {};
    return new Set([...skins, ...morphs].map(({ target }) => this.world.asset.meshes[target]));
  }

  /** @param {Mesh} mesh @param {Pose} pose @param {number} amount */
  setPose(mesh, pose, amount) {
    this.amounts.set(pose, amount);
    this.#pose(mesh);
  }

  /** @param {Mesh} mesh */
  #pose(mesh) {
    const shapes = mesh.vertex_sets.map((vertices) => this.world.reshape(vertices));
    for (const track of this.#clip?.morphs ?? []) {
      if (this.world.asset.meshes[track.target] !== mesh) continue;
      const { positions, normals } = shapes[track.vertex_set ?? 0];
      const frame = blend(...framesAt(track, this.time));
      positions.set(frame.subarray(0, positions.length));
      normals?.set(frame.subarray(positions.length));
    }
    for (const pose of mesh.poses) addPose(shapes[pose.vertex_set].positions, pose, this.amounts.get(pose) ?? 0);
    const matrices = this.world.skins.get(mesh);
    if (!matrices) return;
    mesh.vertex_sets.forEach((vertices, place) => {
      skin(shapes[place].positions, 1, vertices, matrices);
      if (shapes[place].normals) skin(shapes[place].normals, 0, vertices, matrices);
    });
  }
}

/** The frames before and after a time, and the share of the later.
 * @param {Track} track @param {number} time @returns {[Float32Array, Float32Array, number]} */
function framesAt({ frames, count, length }, time) {
  const place = clamp(time / length || 0, 0, 1) * (count - 1);
  const size = frames.length / count;
  const start = Math.min(Math.floor(place), count - 2);
  const frame = (/** @type {number} */ number) => frames.subarray(number * size, (number + 1) * size);
  return [frame(start), frame(start + 1), place - start];
}

/** @param {Float32Array} before @param {Float32Array} after @param {number} share */
function blend(before, after, share) {
  return before.map((value, place) => value + (after[place] - value) * share);
}

/** @param {Track} track @param {number} time */
function nodePose(track, time) {
  const [before, after, share] = framesAt(track, time);
  // A quaternion and its negative are one rotation; blend towards the nearer.
  const sign = [3, 4, 5, 6].reduce((sum, place) => sum + before[place] * after[place], 0) < 0 ? -1 : 1;
  const nearer = after.map((value, place) => (place >= 3 && place < 7 ? sign * value : value));
  return blend(before, nearer, share);
}

/** @param {Float32Array} positions @param {Pose} pose @param {number} amount */
function addPose(positions, { vertices, offsets }, amount) {
  for (let row = 0; amount && row < vertices.length; row++) {
    for (let axis = 0; axis < 3; axis++) positions[3 * vertices[row] + axis] += amount * offsets[3 * row + axis];
  }
}

/** @param {Float32Array} rows @param {number} w 1 for points, 0 for directions.
 * @param {VertexSet} vertices @param {Float32Array} matrices A bone past the last stands still. */
function skin(rows, w, { bones, weights }, matrices) {
  if (!bones || !weights) return;
  for (let vertex = 0; 3 * vertex < rows.length; vertex++) {
    const point = [rows[3 * vertex], rows[3 * vertex + 1], rows[3 * vertex + 2]];
    for (let slot = 4 * vertex; slot < 4 * vertex + 4 && weights[slot]; slot++) {
      for (let axis = 0, at = 16 * bones[slot]; axis < 3 && at < matrices.length; axis++, at++) {
        const moved = matrices[at] * point[0] + matrices[at + 4] * point[1] + matrices[at + 8] * point[2];
        rows[3 * vertex + axis] += weights[slot] * (moved + matrices[at + 12] * w - point[axis]);
      }
    }
  }
}
