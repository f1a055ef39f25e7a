// Quake's waves, and the texture coordinates that a stage's `tcMod` lines make of them.

import { fraction, TURN } from "../math.js";

/** From -1 to 1; the sawteeth from 0 to 1. @type {Record<string, (phase: number) => number>} */
const SHAPES = {
  sin: (phase) => Math.sin(phase * TURN),
  square: (phase) => (phase < 0.5 ? 1 : -1),
  triangle: (phase) => Math.abs(fraction(phase + 0.75) * 4 - 2) - 1,
  sawtooth: (phase) => phase,
  inversesawtooth: (phase) => 1 - phase,
};
const UNCHANGED = [1, 0, 0, 1, 0, 0];

/** @param {Wave} wave @param {number} time @param {number} shift Of the phase. */
export function waveAt({ shape, base, amplitude, phase, frequency }, time, shift = 0) {
  if (shape === "noise") return base + amplitude * noise((time + phase) * frequency);
  const height = Object.hasOwn(SHAPES, shape) ? SHAPES[shape] : SHAPES.sin;
  return base + amplitude * height(fraction(phase + shift + time * frequency));
}

/** Wanders between -1 and 1. @param {number} place */
export function noise(place) {
  const [before, after] = [0, 1].map((step) => 2 * fraction(Math.sin(Math.floor(place) + step) * 43758.5453) - 1);
  return before + (after - before) * fraction(place);
}

/** `tcMod turb` differs from vertex to vertex. All that comes before it is one matrix, and all after it another.
 * @param {Setting[]} changes @param {number} time */
export function uvUniforms(changes, time) {
  const matrices = [UNCHANGED, UNCHANGED];
  let turbulence = null;
  for (const change of changes) {
    const place = turbulence ? 1 : 0;
    const [, amplitude, phase, frequency] = change.numbers;
    if (change.kind === "turb") turbulence = [amplitude, fraction(phase + time * frequency)];
    else matrices[place] = followedBy(matrices[place], matrixOf(change, time));
  }
  return { uvBefore: matrices[0], uvAfter: matrices[1], turbulence: turbulence ?? [0, 0] };
}

/** As `tcMod transform` takes it. @param {Setting} change @param {number} time */
function matrixOf({ kind, numbers, wave }, time) {
  if (kind === "transform") return numbers;
  if (kind === "scale") return [numbers[0], 0, 0, numbers[1], 0, 0];
  if (kind === "scroll") return [1, 0, 0, 1, fraction(numbers[0] * time), fraction(numbers[1] * time)];
  if (kind === "stretch" && wave) return aboutMiddle(1 / (waveAt(wave, time) || 1), 0);
  const radians = (-numbers[0] * time * TURN) / 360;
  return kind === "rotate" ? aboutMiddle(Math.cos(radians), Math.sin(radians)) : UNCHANGED;
}

/** @param {number} cosine @param {number} sine */
function aboutMiddle(cosine, sine) {
  return [cosine, sine, -sine, cosine, (1 - cosine + sine) / 2, (1 - sine - cosine) / 2];
}

/** @param {number[]} first @param {number[]} second */
function followedBy(first, [uu, uv, vu, vv, u, v]) {
  const turned = (/** @type {number} */ start) => [
    uu * first[start] + vu * first[start + 1],
    uv * first[start] + vv * first[start + 1],
  ];
  const [across, down] = turned(4);
  return [...turned(0), ...turned(2), across + u, down + v];
}
