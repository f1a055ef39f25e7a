// GLSL for Quake's shaders. Uniforms choose what a stage does, so that a whole level needs only these programs.

import { ATTRIBUTES } from "./device.js";

export const UV_SOURCES = ["base", "lightmap", "environment", "vector"];

const SHARED = `
uniform mat3x2 uvBefore, uvAfter;
uniform vec2 turbulence;
vec3 inLevelAxes(vec3 point) { return vec3(point.x, -point.z, point.y); }
vec2 changed(vec2 uv, vec3 point) {
  vec2 ripple = sin((vec2(point.x + point.z, point.y) / 1024. + turbulence.y) * 6.2831853) * turbulence.x;
  return uvAfter * vec3(uvBefore * vec3(uv, 1) + ripple, 1);
}`;

export const STAGE_VERTEX = `${ATTRIBUTES}${SHARED}
uniform int uvSource;
uniform mat3 uvVectors;
// The colour is a constant, plus so much of the vertex's.
uniform vec4 constant, share, fogSurface;
uniform float fogDistance, portalRange;
uniform bool isSpecular;
out vec3 position;
out vec2 uv, inFog;
out vec4 colour;

// How far the eye looks through fog, in opaque distances: its depth, and the share of that which is inside.
vec2 fogCoordinates() {
  float depth = fogSurface.w - dot(fogSurface.xyz, position), eyeDepth = fogSurface.w - dot(fogSurface.xyz, eye);
  float inside = eyeDepth >= 0. ? step(0., depth) : depth < 1. ? 0. : depth / (depth - eyeDepth);
  return vec2(dot(eye - position, viewAxes[2]) / fogDistance, inside);
}

void main() {
  position = (model * vec4(vertexPosition, 1)).xyz;
  vec3 point = inLevelAxes(vertexPosition), normal = inLevelAxes(vertexNormal);
  vec3 toEye = normalize(inLevelAxes(eye - position)), mirrored = reflect(-toEye, normal);
  uv = uvSource == 0 ? vertexUv0 : uvSource == 1 ? vertexUv1 : (point * uvVectors).xy;
  if (uvSource == 2) uv = .5 + vec2(mirrored.y, -mirrored.z) / 2.;
  uv = changed(uv, point);
  colour = constant + share * vertexColour;
  // The engine's highlights all come from this one point.
  if (isSpecular) colour.a = pow(max(dot(reflect(normalize(point - vec3(-960, 1980, 96)), normal), toEye), 1e-6), 4.);
  if (portalRange > 0.) colour.a = min(distance(eye, position) / portalRange, 1.);
  inFog = fogCoordinates();
  gl_Position = viewProjection * vec4(position, 1);
}`;

const FRAGMENT = `
in vec3 position;
in vec2 uv, inFog;
in vec4 colour;
out vec4 result;
uniform sampler2D image;
uniform vec2 alphaRange;
// The channels that fog takes away, and those that it gives.
uniform vec4 fogFades, fogGives;
vec4 finished(vec4 texel) {
  float thickness = sqrt(clamp(inFog.x * inFog.y, 0., 1.));
  return texel * colour * (1. - fogFades * thickness) * (1. - fogGives * (1. - thickness));
}`;

export const STAGE_FRAGMENT = `${FRAGMENT}
void main() { result = finished(texture(image, uv)); }`;

export const MASKED_FRAGMENT = `${FRAGMENT}
void main() {
  result = finished(texture(image, uv));
  if (result.a < alphaRange.x || result.a >= alphaRange.y) discard;
}`;

export const SKY_BOX_FRAGMENT = `${FRAGMENT}
uniform samplerCube box;
void main() { result = texture(box, (position - eye).zyx); }`;

/** Clouds lie on a sphere round a point far below the eye, and cover all sides of the sky but its bottom. */
export const CLOUDS_FRAGMENT = `${FRAGMENT}${SHARED}
uniform float cloudHeight;
const float GROUND_RADIUS = 4096.;
void main() {
  vec3 ray = normalize(inLevelAxes(position - eye));
  float rise = ray.z * GROUND_RADIUS;
  float reach = sqrt(rise * rise + cloudHeight * (2. * GROUND_RADIUS + cloudHeight)) - rise;
  result = finished(texture(image, changed(acos(clamp(ray.xy * reach / (GROUND_RADIUS + cloudHeight), -1., 1.)), ray * reach)));
  if (-ray.z > max(abs(ray.x), abs(ray.y)) || result.a < alphaRange.x || result.a >= alphaRange.y) discard;
}`;
