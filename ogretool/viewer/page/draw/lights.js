// A scene's lights as uniforms. One that has none is lit from over the viewer's shoulder, as `ogretool render` does.

import { add, axesOf, distance, scale } from "../math.js";
import { MOST_LIGHTS } from "./pass_shaders.js";

/** @import { Camera } from "../camera.js" */
/** @import { World } from "../world.js" */

const FILL = [0.3, 0.3, 0.3];
const STUDIO = [
  { brightness: 0.62, towards: [-0.45, 0.6, 0.65] },
  { brightness: 0.2, towards: [0.8, -0.1, 0.5] },
];

/** @param {World} world @param {Camera} camera */
export function lightUniforms(world, camera) {
  const { lights, ambient } = world.asset;
  const { eye, axes } = camera;
  const remoteness = (/** @type {Light} */ light) =>
    light.type === "directional" ? 0 : distance(world.placements[light.node].position, eye);
  const nearest = lights.toSorted((a, b) => remoteness(a) - remoteness(b)).slice(0, MOST_LIGHTS);
  const rows = lights.length
    ? nearest.map((light) => rowsOf(light, world))
    : STUDIO.map((lamp) => studioRows(lamp, axes));
  return {
    lights: rows.flat(),
    lightCount: rows.length,
    sceneAmbient: (lights.length && ambient?.slice(0, 3)) || FILL,
  };
}

/** @param {Light} light @param {World} world */
function rowsOf(light, world) {
  const { position, rotation } = world.placements[light.node];
  const back = axesOf(rotation)[2];
  return [
    light.type === "directional" ? [...back, 0] : [...position, 1],
    [...scale(light.diffuse, light.power), 0],
    [...scale(light.specular, light.power), 0],
    [light.constant, light.linear, light.quadratic, light.range],
    [...scale(back, -1), 0],
    [
      Math.cos(light.inner_angle / 2),
      Math.cos(light.outer_angle / 2),
      Math.max(light.falloff, 0),
      Number(light.type === "spot"),
    ],
  ].flat();
}

/** @param {{brightness: number, towards: number[]}} lamp @param {number[][]} axes */
function studioRows({ brightness, towards }, axes) {
  const direction = axes.reduce((sum, axis, place) => add(sum, axis, towards[place]), [0, 0, 0]);
  return [...direction, 0, ...Array(8).fill(brightness), ...Array(12).fill(0)];
}
