// The views that an asset brings along: its cameras and its player starts.

import { Camera } from "./camera.js";
import { add, axesOf, distance, midpoint, unit } from "./math.js";

/** @import { World } from "./world.js" */
/** @typedef {{name: string, apply: (camera: Camera) => void}} Viewpoint */

// Quake's 90 degrees across a picture of 4 by 3.
const GAME_SLOPE = 0.75;
const GAME_REACH = 256;
const OGRE_ORTHO_HEIGHT = 1000;

/** @param {World} world @returns {Viewpoint[]} */
export function viewpointsOf(world) {
  const { cameras, nodes, level } = world.asset;
  return [
    ...cameras.map((each) => ({
      name: each.name || nodes[each.node].name || "Camera",
      apply: (/** @type {Camera} */ camera) => lookThrough(camera, each, world),
    })),
    ...(level?.starts ?? []).map((node, place) => ({
      name: `Player start ${place + 1}`,
      apply: (/** @type {Camera} */ camera) => standAt(camera, node, world),
    })),
  ];
}

/** The first viewpoint from which something is seen, or else a view of everything.
 * @param {World} world @param {number} aspect */
export function firstView(world, aspect) {
  for (const viewpoint of viewpointsOf(world).slice(0, 4)) {
    const camera = Object.assign(new Camera(), { aspect });
    viewpoint.apply(camera);
    const isSeen = (/** @type {Instance} */ instance) =>
      world.cornersOf(instance).some((corner) => camera.project(corner)?.every((place) => Math.abs(place) < 1));
    if (world.asset.level || world.asset.instances.some(isSeen)) return camera;
  }
  const camera = Object.assign(new Camera(), { aspect });
  camera.frame(world.bounds);
  return camera;
}

/** @param {Camera} camera @param {SceneCamera} own @param {World} world */
function lookThrough(camera, own, world) {
  const { position, rotation } = world.placements[own.node];
  const [, up, back] = axesOf(rotation);
  const isOrthographic = own.projection === "orthographic";
  const slope = Math.tan(own.fov_y / 2) || 1;
  const reach = isOrthographic
    ? (own.ortho_height || OGRE_ORTHO_HEIGHT) / 2 / slope
    : distance(position, midpoint(...world.bounds)) || 1;
  Object.assign(camera, { slope, isOrthographic, flies: false });
  camera.aim(position, own.tracks === null ? add(position, back, -reach) : world.placements[own.tracks].position);
  if (own.tracks === null) camera.tilt = up;
}

/** @param {Camera} camera @param {number} node @param {World} world */
function standAt(camera, node, world) {
  const { position, rotation } = world.placements[node];
  const eye = add(position, [0, world.asset.level?.eye_height ?? 0, 0]);
  const [x, , z] = axesOf(rotation)[2];
  Object.assign(camera, { slope: GAME_SLOPE, isOrthographic: false, isZUp: false, flies: true });
  camera.aim(eye, add(eye, unit([x, 0, z]), -GAME_REACH));
}
