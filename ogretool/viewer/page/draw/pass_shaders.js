// GLSL for OGRE's fixed-function passes, with the arithmetic of `ogretool render`. No text from an asset gets into it.

import { ATTRIBUTES, UV_SETS } from "./device.js";

export const MOST_LIGHTS = 16;

const VARYINGS = [
  "vec3 position",
  "vec3 smoothNormal",
  "vec4 colour",
  "vec4 tangent",
  "vec2 uv0",
  "vec2 uv1",
  "vec2 uv2",
  "vec2 uv3",
];
const varyings = (/** @type {string} */ way) => VARYINGS.map((each) => `${way} ${each};`).join("\n");

export const SURFACE_VERTEX = `${ATTRIBUTES}${varyings("out")}
uniform bool facesEye;
void main() {
  position = (model * vec4(vertexPosition, 1)).xyz;
  vec3 size = vec3(length(model[0].xyz), length(model[1].xyz), length(model[2].xyz));
  if (facesEye) position += viewAxes * vec3(vertexUv1 * size.xy, 0);
  smoothNormal = mat3(model) * (vertexNormal / (size * size)) * size.x;
  tangent = vec4(mat3(model) * vertexTangent.xyz, vertexTangent.w * sign(determinant(mat3(model))));
  colour = vertexColour;
  uv0 = vertexUv0; uv1 = vertexUv1; uv2 = vertexUv2; uv3 = vertexUv3;
  gl_PointSize = 3.;
  gl_Position = viewProjection * vec4(position, 1);
}`;

/** Its vertices are places in the picture. */
export const SKY_VERTEX = `${ATTRIBUTES}${varyings("out")}
uniform vec2 slopes;
void main() {
  position = viewAxes * vec3(vertexPosition.xy * slopes, -1);
  colour = vec4(1);
  gl_Position = vec4(vertexPosition.xy, 0, 1);
}`;

/** Each sets `skyUv` from `heading`, which is in the sky's own axes. @type {Record<string, string>} */
const SKIES = {
  "sky box": "vec2 skyUv = vec2(0);",
  "sky dome": `
  float radius = 100. - sky.y, viewer = radius - 5.;
  float reach = (sqrt(viewer * viewer * (heading.y * heading.y - 1.) + radius * radius) - viewer * heading.y) * sky.x / 100.;
  vec2 skyUv = vec2(heading.x * reach, 1. - heading.z * reach);
  if (heading.y < -.7071) discard;`,
  "sky plane": `
  vec2 onPlane = heading.xy * sky.y / -heading.z, skyUv = (onPlane + .5) * sky.x;
  if (sky.y * heading.z >= 0. || max(abs(onPlane.x), abs(onPlane.y)) > .5) discard;`,
};

const LIGHTING = `
uniform int lightCount;
// For each light: its place, with w = 0 for a direction; its two colours; how it fades; its axis; its cone.
uniform vec4 lights[${6 * MOST_LIGHTS}];
uniform vec3 sceneAmbient;
void shine(vec3 normal, vec3 heading, float shininess, bool isMetal, out vec3 received, out vec3 gleam) {
  received = gleam = vec3(0);
  for (int first = 0; first < 6 * lightCount; first += 6) {
    vec4 place = lights[first], fade = lights[first + 3], cone = lights[first + 5];
    vec3 towards = place.xyz - position * place.w;
    float reach = length(towards), strength = 1.;
    towards /= reach;
    if (place.w > 0.) strength = step(reach, fade.w) / max(fade.x + (fade.y + fade.z * reach) * reach, 1e-6);
    if (cone.w > 0.) {
      float inside = clamp((-dot(towards, lights[first + 4].xyz) - cone.y) / max(cone.x - cone.y, 1e-6), 0., 1.);
      strength *= inside > 0. ? pow(inside, cone.z) : 0.;
    }
    float cosine = dot(normal, towards);
    if (cosine <= 0.) continue;
    received += lights[first + 1].rgb * cosine * strength;
    float mirrored = pow(max(dot(normal, normalize(towards - heading)), 1e-6), clamp(shininess, 1., 128.));
    gleam += lights[first + (isMetal ? 1 : 2)].rgb * mirrored * strength;
  }
}`;

/** @type {Record<string, string>} */
const OPERATIONS = {
  source1: "a",
  source2: "b",
  modulate: "a * b",
  modulate_x2: "2. * a * b",
  modulate_x4: "4. * a * b",
  add: "a + b",
  add_signed: "a + b - .5",
  add_smooth: "a + b - a * b",
  subtract: "a - b",
  dotproduct: "vec4(4. * dot(a.rgb - .5, b.rgb - .5))",
  blend_texture_alpha: "mix(b, a, texel.a)",
  blend_current_alpha: "mix(b, a, current.a)",
  blend_diffuse_alpha: "mix(b, a, base.a)",
  blend_diffuse_colour: "mix(b, a, base)",
};
/** @type {Record<string, string>} */
const SOURCES = { src_texture: "texel", src_current: "current", src_diffuse: "base", src_specular: "vec4(0)" };
/** @type {Record<string, string>} */
const COMPARISONS = { less: "<", less_equal: "<=", equal: "==", not_equal: "!=", greater_equal: ">=", greater: ">" };

/** @type {(table: Record<string, string>, word: string) => string | undefined} */
const lookUp = (table, word) => (Object.hasOwn(table, word) ? table[word] : undefined);
const literal = (/** @type {number} */ value) => value.toExponential();

/** A pass's texture units, and then the maps of its PBR description. @param {Pass} pass @param {Pbr} [pbr] */
export function unitsOf(pass, pbr) {
  return [...pass.units, pbr?.normal_map, pbr?.metal_roughness_map].filter((unit) => !!unit);
}

/** @param {Material} material */
export function imagesOf({ passes = [], pbr, shader }) {
  const users = [...passes.flatMap((pass) => unitsOf(pass, pbr)), ...(shader?.stages ?? [])];
  return [...new Set([...users.flatMap(({ images }) => images), shader?.sky?.box ?? []].flat())];
}

/** @param {Pass} pass @param {Pbr} [pbr] @param {string} [sky] The kind of sky that it is drawn on. */
export function fragmentShader(pass, pbr, sky) {
  const units = unitsOf(pass, pbr);
  const sample = (/** @type {Unit} */ unit) => sampling(unit, units.indexOf(unit), sky);
  const isLit = pass.lighting && !sky;
  const [comparison = "", threshold = 0] = pass.alpha_test ?? [];
  const test = lookUp(COMPARISONS, comparison);
  return `${varyings("in")}
${units.map((unit, slot) => `uniform ${unit.cubic ? "samplerCube" : "sampler2D"} image${slot}; uniform mat3x2 layout${slot};`).join("\n")}
uniform vec4 ambient, diffuse, specular, emissive, fog;
uniform vec3 fogColour, factors;
uniform mat3 skyAxes;
uniform vec2 sky;
uniform float shininess, skyDistance;
uniform bool takesVertexColour;
out vec4 result;
${isLit ? LIGHTING : ""}
void main() {
  ${sky ? `vec3 heading = normalize(position) * skyAxes, normal = vec3(0); ${SKIES[sky]}` : SURFACE_DIRECTIONS}
  ${pbr?.normal_map ? tilting(sample(pbr.normal_map)) : ""}
  vec3 mirrored = reflect(heading, normal), sphere = mirrored * viewAxes + vec3(0, 0, 1), highlights = vec3(0);
  vec4 base = colour, texel, a, b;
  ${isLit ? lighting(pbr?.is_metal ? metal(pass, pbr, sample) : "") : ""}
  vec4 current = base;
  ${pass.units.map((unit) => combining(unit, sample(unit))).join("\n")}
  ${test ? `if (!(round(current.a * 255.) ${test} ${literal(threshold)})) discard;` : comparison === "always_fail" ? "discard;" : ""}
  result = vec4(min(current.rgb + highlights, 1.), current.a);
  float depth = ${sky ? skyDepth(sky) : "dot(eye - position, viewAxes[2])"};
  ${FOGGING}
}`;
}

const SURFACE_DIRECTIONS = `
  vec3 heading = normalize(position - eye), facing = cross(dFdx(position), dFdy(position));
  vec3 normal = smoothNormal == vec3(0) ? normalize(facing) : normalize(gl_FrontFacing ? smoothNormal : -smoothNormal);`;

const FOGGING = `
  float clearness = fog.w > 2.5 ? (fog.z - depth) / (fog.z - fog.y) : exp(-pow(abs(depth * fog.x), fog.w));
  if (fog.w > 0.) result.rgb = mix(fogColour, result.rgb, clamp(clearness, 0., 1.));`;

/** OGRE fogs a sky as it does any surface: a box and a dome are cubes around the eye. @param {string} sky */
function skyDepth(sky) {
  const towards = sky === "sky plane" ? "abs(heading.z)" : "max(abs(heading.x), max(abs(heading.y), abs(heading.z)))";
  return `skyDistance / ${towards} / length(position)`;
}

/** @param {string} map */
function tilting(map) {
  return `vec3 tilt = (2. * ${map}.rgb - 1.) * vec3(factors.xx, 1), along = normalize(tangent.xyz);
  if (tangent.xyz != vec3(0)) normal = normalize(mat3(along, cross(normal, along) * sign(tangent.w), normal) * tilt);`;
}

/** @param {Pass} pass @param {Pbr} pbr @param {(unit: Unit) => string} sample */
function metal(pass, pbr, sample) {
  return `vec2 finish = clamp(factors.yz${pbr.metal_roughness_map ? ` * ${sample(pbr.metal_roughness_map)}.gb` : ""}, 0., 1.);
  vec3 albedo = diffuse.rgb${pass.units.length ? ` * ${sample(pass.units[0])}.rgb` : ""};
  gloss = (1. - finish.x) / 2. * (1. - finish.y) + albedo * finish.y * (1. - finish.x / 2.);
  sharpness = 2. / pow(max(finish.x, .1), 4.) - 2.;
  matte = 1. - .4 * finish.y;`;
}

/** @param {string} forMetal */
function lighting(forMetal) {
  return `vec3 gloss = specular.rgb, received, gleam;
  float sharpness = shininess, matte = 1.;
  ${forMetal}
  shine(normal, heading, sharpness, ${Boolean(forMetal)}, received, gleam);
  vec4 own = takesVertexColour ? colour : diffuse;
  vec3 unlit = emissive.rgb + (takesVertexColour ? colour : ambient).rgb * sceneAmbient;
  base = clamp(vec4(unlit + own.rgb * received * matte, own.a), 0., 1.);
  highlights = gleam * gloss;`;
}

/** @param {Unit} unit @param {number} slot @param {string} [sky] */
function sampling(unit, slot, sky) {
  if (unit.cubic)
    return `texture(image${slot}, ${unit.environment_map === "cubic_normal" ? "normal" : "mirrored"} * vec3(1, 1, -1))`;
  const own = sky ? "skyUv" : `uv${unit.uv_set < UV_SETS ? Number(unit.uv_set) : 0}`;
  return `texture(image${slot}, layout${slot} * vec3(${unit.environment_map ? "normalize(sphere).xy / 2. + .5" : own}, 1))`;
}

/** @param {Unit} unit @param {string} texel */
function combining(unit, texel) {
  return `texel = ${texel};
  { ${combination(unit.colour, 3)} vec3 rgb = a.rgb; ${combination(unit.alpha, 1)} current = vec4(rgb, a.a); }`;
}

/** Leaves its result in `a`. The numbers are the share of `blend_manual`, and then each manual source's own.
 * @param {Combine} combine @param {number} width */
function combination({ operation, first, second, manual }, width) {
  const numbers = [...manual];
  const formula =
    operation === "blend_manual" ? `mix(b, a, ${literal(numbers.shift() ?? 0)})` : lookUp(OPERATIONS, operation);
  const taken = first === second ? Math.max(width, numbers.length >> 1) : width;
  const source = (/** @type {string} */ name) => {
    if (name !== "src_manual") return lookUp(SOURCES, name) ?? "current";
    const [red = 1, green = 1, blue = 1] = numbers.splice(0, taken);
    return `clamp(vec4(${[red, green, blue, red].map(literal)}), 0., 1.)`;
  };
  return `a = ${source(first)}; b = ${source(second)}; a = clamp(${formula ?? "a * b"}, 0., 1.);`;
}
