// Vectors of three, quaternions with w first, boxes, and 4 x 4 matrices by column.

export const TURN = 2 * Math.PI;
export const IDENTITY = new Float32Array([1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]);

/** @type {(a: Vector, b: Vector, share?: number) => number[]} */
export const add = (a, b, share = 1) => [a[0] + b[0] * share, a[1] + b[1] * share, a[2] + b[2] * share];
/** @type {(a: Vector, b: Vector) => number[]} */
export const subtract = (a, b) => add(a, b, -1);
/** @type {(a: Vector, factor: number) => number[]} */
export const scale = (a, factor) => [a[0] * factor, a[1] * factor, a[2] * factor];
/** @type {(a: Vector, b: Vector) => number[]} */
export const times = (a, b) => [a[0] * b[0], a[1] * b[1], a[2] * b[2]];
/** @type {(a: Vector, b: Vector) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
/** @type {(a: Vector, b: Vector) => number[]} */
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
/** @type {(a: Vector, b: Vector) => number} */
export const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
/** @type {(a: Vector) => number[]} */
export const unit = (a) => scale(a, 1 / (Math.hypot(a[0], a[1], a[2]) || 1));
/** @type {(a: Vector, b: Vector) => number[]} */
export const midpoint = (a, b) => scale(add(a, b), 0.5);
/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
/** @type {(value: number) => number} */
export const fraction = (value) => value - Math.floor(value);
/** @type {(rows: Vector, row: number) => number[]} */
export const rowOf = (rows, row) => [rows[3 * row], rows[3 * row + 1], rows[3 * row + 2]];
/** @type {(point: Vector) => number[]} */
export const toLevelAxes = (point) => [point[0], -point[2], point[1]];
/** @type {(point: Vector) => number[]} */
export const toSceneAxes = (point) => [point[0], point[2], -point[1]];

/** @param {Vector} rotation @param {Vector} vector */
export function rotate([w, ...axis], vector) {
  const twice = scale(cross(axis, vector), 2);
  return add(add(vector, twice, w), cross(axis, twice));
}

/** @param {Vector} first @param {Vector} second */
export function combineRotations([w, ...a], [v, ...b]) {
  const product = [w * v - dot(a, b), ...add(add(cross(a, b), b, w), a, v)];
  const length = Math.hypot(...product) || 1;
  return product.map((part) => part / length);
}

/** The X, Y and Z axes of a rotation. @param {Vector} rotation */
export function axesOf(rotation) {
  return [0, 4, 8].map((start) => rotate(rotation, IDENTITY.subarray(start)));
}

/** @param {Vector} matrix @param {Vector} point @param {number} w 0 for a direction. */
export function transform(matrix, [x, y, z], w = 1) {
  return [0, 1, 2].map((row) => matrix[row] * x + matrix[4 + row] * y + matrix[8 + row] * z + matrix[12 + row] * w);
}

/** For a matrix whose axes are at right angles. @param {Float32Array} matrix @param {Vector} point */
export function untransform(matrix, point, w = 1) {
  const offset = add(point, matrix.subarray(12), -w);
  return [0, 4, 8].map((start) => matrix.subarray(start)).map((axis) => dot(offset, axis) / dot(axis, axis));
}

/** @param {Box} box */
export function cornersOf(box) {
  return [0, 1, 2, 3, 4, 5, 6, 7].map((bits) => [box[bits & 1][0], box[(bits >> 1) & 1][1], box[bits >> 2][2]]);
}

/** @param {Iterable<Vector>} points @returns {Box | null} */
export function boxAround(points) {
  const low = [Infinity, Infinity, Infinity];
  const high = [-Infinity, -Infinity, -Infinity];
  for (const point of points) {
    for (let axis = 0; axis < 3; axis++) {
      if (point[axis] < low[axis]) low[axis] = point[axis];
      if (point[axis] > high[axis]) high[axis] = point[axis];
    }
  }
  return Number.isFinite(distance(low, high)) ? [low, high] : null;
}
