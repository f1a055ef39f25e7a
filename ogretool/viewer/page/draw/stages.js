// Draws with a Quake shader: its sky box, its stages, and the fog that its faces lie in.

import { uvUniforms, waveAt } from "../level/waves.js";
import { clamp } from "../math.js";
import { ALPHA_BLEND, isOpaque, OPAQUE } from "./device.js";
import {
  CLOUDS_FRAGMENT,
  MASKED_FRAGMENT,
  SKY_BOX_FRAGMENT,
  STAGE_FRAGMENT,
  STAGE_VERTEX,
  UV_SOURCES,
} from "./stage_shaders.js";

/** @import { Geometry } from "./device.js" */
/** @import { Frame } from "./renderer.js" */

const OPAQUE_SORT = 3;
const PORTAL_RANGE = 256;
const NONE = [0, 0, 0, 0];
const CLAMPED = { modes: ["clamp", "clamp"], mipmaps: false };
const TIMED_CHANGES = ["scroll", "rotate", "stretch", "turb"];

/** @type {Record<string, string>} */
const CULLING = { front: "clockwise", back: "anticlockwise", none: "none" };
/** @type {Record<string, number[]>} */
const ALPHA_RANGES = { gt0: [0.002, 2], lt128: [-1, 0.5], ge128: [0.5, 2] };
/** What fog takes from a clear surface, by its blend. @type {Record<string, number[]>} */
const FOG_FADES = {
  "one,one": [1, 1, 1, 0],
  "zero,one_minus_src_colour": [1, 1, 1, 0],
  "src_alpha,one_minus_src_alpha": [0, 0, 0, 1],
  "one,one_minus_src_alpha": [1, 1, 1, 1],
};

/** A white stage, for what has no stage of its own. @type {Stage} */
const BLANK = {
  images: [],
  is_lightmap: false,
  frames_per_second: 0,
  clamp: false,
  blend: OPAQUE,
  uv_changes: [],
  colour: { kind: "identity", numbers: [] },
  alpha: { kind: "identity", numbers: [] },
  depth_equal: false,
  depth_write: true,
};

/** @param {Frame} frame @param {Shader} shader @param {Geometry} geometry */
export function drawStages(frame, shader, geometry) {
  const { device, textures } = frame;
  const fog = frame.shading === "full" && !shader.sky ? frame.world.asset.level?.fogs[shader.fog] : null;
  const fogging = {
    fogSurface: fog?.surface ?? [0, 0, 0, 1],
    fogDistance: Math.max(fog?.opaque_distance ?? 1, 1),
    fogGives: NONE,
  };
  const state = { cull: CULLING[shader.cull], bias: Number(shader.polygon_offset) };
  if (shader.sky) {
    const hasBox = shader.sky.box !== null;
    const uniforms = {
      ...stageUniforms(frame, BLANK, shader),
      constant: NONE,
      box: textures.bind(1, shader.sky.box ?? -1, CLAMPED, true),
    };
    device.use(STAGE_VERTEX, hasBox ? SKY_BOX_FRAGMENT : STAGE_FRAGMENT, { ...uniforms, ...fogging });
    device.draw(geometry, { ...state, blend: OPAQUE, depthWrite: true });
  }
  const fadesInFog = fog && shader.stages.length && !isOpaque(shader.stages[0].blend);
  for (const stage of stagesToDraw(shader, frame.shading)) {
    device.use(STAGE_VERTEX, shader.sky ? CLOUDS_FRAGMENT : stage.alpha_test ? MASKED_FRAGMENT : STAGE_FRAGMENT, {
      ...stageUniforms(frame, stage, shader),
      ...fogging,
      fogFades: (fadesInFog && FOG_FADES[stage.blend.join()]) || NONE,
    });
    device.draw(geometry, {
      ...state,
      blend: stage.blend,
      depthWrite: stage.depth_write,
      depthFunction: stage.depth_equal ? "equal" : "less_equal",
    });
  }
  if (fog && (shader.sort <= OPAQUE_SORT || shader.is_fog)) {
    const uniforms = {
      ...stageUniforms(frame, BLANK, shader),
      ...fogging,
      constant: [...fog.colour, 1],
      fogGives: [0, 0, 0, 1],
    };
    device.use(STAGE_VERTEX, STAGE_FRAGMENT, uniforms);
    device.draw(geometry, {
      ...state,
      blend: ALPHA_BLEND,
      depthFunction: shader.sort <= OPAQUE_SORT ? "equal" : "less_equal",
    });
  }
}

/** @param {Shader} shader @param {string} shading @returns {Stage[]} */
function stagesToDraw({ stages, sky, sort }, shading) {
  const isByVertex = (/** @type {Stage} */ stage) => stage.colour.kind.endsWith("vertex");
  if (shading === "full" || sky) return stages;
  if (shading === "textures") {
    return stages.map((stage) =>
      stage.is_lightmap ? { ...stage, images: [] } : isByVertex(stage) ? { ...stage, colour: BLANK.colour } : stage,
    );
  }
  const lightmap = stages.find((stage) => stage.is_lightmap);
  if (sort > OPAQUE_SORT && !lightmap) return [];
  return [
    lightmap
      ? { ...BLANK, is_lightmap: true, images: lightmap.images }
      : { ...BLANK, colour: (stages.find(isByVertex) ?? BLANK).colour },
  ];
}

/** @param {Frame} frame @param {Stage} stage @param {Shader} shader @returns {Uniforms} */
function stageUniforms(frame, stage, shader) {
  const { images, colour, alpha, uv_source, uv_changes, is_lightmap } = stage;
  const { time } = frame;
  if (images.length > 1 || colour.wave || alpha.wave || uv_changes.some(({ kind }) => TIMED_CHANGES.includes(kind)))
    frame.moves = true;
  const image = images[Math.floor(time * Math.max(stage.frames_per_second, 0)) % images.length];
  const mode = stage.clamp ? "clamp" : "wrap";
  const [tint, tintShare] = generated(colour, time);
  const [opacity, opacityShare] = generated(
    alpha.kind === "identity" && colour.kind === "vertex" ? colour : alpha,
    time,
  );
  const [red, green = red, blue = red] = tint;
  return {
    ...uvUniforms(is_lightmap ? [] : uv_changes, time),
    image: frame.textures.bind(0, image, is_lightmap ? CLAMPED : { modes: [mode, mode], mipmaps: shader.mipmaps }),
    uvSource: Math.max(UV_SOURCES.indexOf(uv_source?.kind ?? (is_lightmap ? "lightmap" : "base")), 0),
    uvVectors: [...(uv_source?.numbers ?? []), ...Array(9).fill(0)].slice(0, 9),
    constant: [red, green, blue, opacity[0]],
    share: [tintShare, tintShare, tintShare, opacityShare],
    isSpecular: alpha.kind === "lightingspecular",
    portalRange: alpha.kind === "portal" ? alpha.numbers[0] || PORTAL_RANGE : 0,
    alphaRange: ALPHA_RANGES[stage.alpha_test ?? ""] ?? [-1, 2],
    cloudHeight: shader.sky?.cloud_height ?? 0,
    fogFades: NONE,
  };
}

/** An `rgbGen` or `alphaGen` as a constant, and how much of the vertex's own is added to that.
 * @param {Setting} setting @param {number} time @returns {[number[], number]} */
function generated({ kind, numbers, wave }, time) {
  if (wave) return [[clamp(waveAt(wave, time), 0, 1)], 0];
  if (kind === "const") return [numbers, 0];
  if (kind === "oneminusvertex") return [[1], -1];
  return ["vertex", "exactvertex", "lightingdiffuse"].includes(kind) ? [[0], 1] : [[1], 0];
}
