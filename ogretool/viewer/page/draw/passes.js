// Draws with OGRE's materials: surfaces and skies, pass after pass.

import { axesOf, cross, fraction, scale, TURN, unit } from "../math.js";
import { WHOLE_PICTURE } from "./device.js";
import { fragmentShader, SKY_VERTEX, SURFACE_VERTEX, unitsOf } from "./pass_shaders.js";

/** @import { Geometry } from "./device.js" */
/** @import { Frame } from "./renderer.js" */

const FOG_MODES = ["none", "exp", "exp2", "linear"];
const PLANE_WIDTH = 100;

/** From 0 to 1. @type {Record<string, (phase: number) => number>} */
const WAVE_SHAPES = {
  sine: (phase) => (Math.sin(phase * TURN) + 1) / 2,
  triangle: (phase) => Math.abs(fraction(phase + 0.75) * 2 - 1),
  sawtooth: (phase) => phase,
  inverse_sawtooth: (phase) => 1 - phase,
  square: (phase) => Number(phase <= 0.5),
};

/** @type {WeakMap<Pass, string>} */
const shaders = new WeakMap();

/** @param {Frame} frame @param {Material} material @param {Geometry} geometry @param {boolean} facesEye */
export function drawPasses(frame, material, geometry, facesEye) {
  for (const [place, pass] of (material.passes ?? []).entries()) {
    const pbr = place === 0 ? material.pbr : undefined;
    const shader = shaders.get(pass) ?? fragmentShader(pass, pbr);
    shaders.set(pass, shader);
    const { ambient, diffuse, specular, emissive, shininess, blend, cull } = pass;
    frame.device.use(SURFACE_VERTEX, shader, {
      ...bindUnits(frame, unitsOf(pass, pbr)),
      ...{ ambient, diffuse, specular, emissive, shininess, facesEye, takesVertexColour: pass.vertex_colour },
      factors: pbr ? [pbr.normal_scale, pbr.roughness, pbr.metallic] : [1, 1, 0],
      ...fogUniforms(frame, pass),
    });
    frame.device.draw(geometry, {
      blend,
      cull,
      depthFunction: pass.depth_function,
      depthWrite: pass.depth_write,
      bias: pass.depth_bias,
    });
  }
}

/** @param {Frame} frame @param {Sky} sky */
export function drawSky(frame, sky) {
  const { slope, aspect } = frame.camera;
  for (const pass of frame.world.asset.materials[sky.material].passes ?? []) {
    frame.device.use(SKY_VERTEX, fragmentShader(pass, undefined, sky.kind), {
      ...bindUnits(frame, pass.units),
      ...fogUniforms(frame, pass),
      skyDistance: Math.abs(sky.distance),
      slopes: [slope * aspect, slope],
      skyAxes: (sky.normal ? planeAxes(unit(sky.normal)) : axesOf(sky.rotation ?? [1, 0, 0, 0])).flat(),
      sky: [sky.tiling ?? 1, sky.curvature ?? sky.distance / ((sky.scale ?? 1) * PLANE_WIDTH)],
    });
    frame.device.draw(WHOLE_PICTURE, { blend: pass.blend, depthFunction: "always_pass" });
  }
}

/** @param {number[]} normal */
function planeAxes(normal) {
  const up = unit(cross(normal, normal[1] || normal[2] ? [1, 0, 0] : [0, 0, -1]));
  return [cross(up, normal), scale(up, -1), normal];
}

/** @param {Frame} frame @param {Pass} pass */
function fogUniforms({ world }, { blend, takes_fog }) {
  const { fog } = world.asset;
  return {
    fog: fog && takes_fog ? [fog.density, fog.start, fog.end, FOG_MODES.indexOf(fog.mode)] : [0, 0, 1, 0],
    fogColour: neutralColour(blend) ?? fog?.colour.slice(0, 3) ?? [0, 0, 0],
  };
}

/** What leaves the picture as it is, if the blend adds or multiplies: what lies behind has had its fog.
 * @param {string[]} blend */
function neutralColour([ours, theirs]) {
  if (theirs === "one") return [0, 0, 0];
  return ours === "dest_colour" || theirs === "src_colour" ? [1, 1, 1] : null;
}

/** @param {Frame} frame @param {Unit[]} units */
function bindUnits(frame, units) {
  /** @type {Uniforms} */
  const uniforms = {};
  for (const [slot, each] of units.entries()) {
    const { images, duration, address_mode, mipmaps, filtering } = each;
    const isFilm = images.length > 1 && duration > 0;
    if (isFilm || each.scroll_speed.some(Boolean) || each.turns_per_second || each.waves.length) frame.moves = true;
    const image = images[isFilm ? Math.floor(fraction(frame.time / duration) * images.length) : 0];
    const modes = each.address_modes ?? [address_mode, address_mode];
    uniforms[`image${slot}`] = frame.textures.bind(slot, image, { modes, mipmaps, filtering }, each.cubic);
    uniforms[`layout${slot}`] = uvMatrix(each, frame.time);
  }
  return uniforms;
}

/** OGRE scales about the image's middle, scrolls, and then rotates. @param {Unit} unit @param {number} time */
export function uvMatrix({ scroll, scale, rotate, scroll_speed, turns_per_second, waves }, time) {
  const [scrollX, scrollY] = scroll_speed.map((speed, axis) => (speed ? fraction(-speed * time) : scroll[axis]));
  const turns = turns_per_second ? -turns_per_second * time : rotate / 360;
  /** @type {Record<string, number>} */
  const values = { scroll_x: scrollX, scroll_y: scrollY, scale_x: scale[0], scale_y: scale[1], rotate: turns };
  for (const { target, shape, base, amplitude, phase, frequency } of waves) {
    values[target] = base + amplitude * (WAVE_SHAPES[shape] ?? WAVE_SHAPES.square)(fraction(phase + frequency * time));
  }
  const [across, down] = [1 / (values.scale_x || 1), 1 / (values.scale_y || 1)];
  const [cosine, sine] = [Math.cos(values.rotate * TURN), Math.sin(values.rotate * TURN)];
  const [u, v] = [values.scroll_x - across / 2, values.scroll_y - down / 2];
  return [
    cosine * across,
    sine * across,
    -sine * down,
    cosine * down,
    cosine * u - sine * v + 0.5,
    sine * u + cosine * v + 0.5,
  ];
}
