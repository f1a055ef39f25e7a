// The eye: it orbits a target, or flies and takes the target along.

import {
  add,
  clamp,
  cornersOf,
  cross,
  distance,
  dot,
  midpoint,
  scale,
  subtract,
  toLevelAxes,
  toSceneAxes,
  unit,
} from "./math.js";

const STEEPEST = Math.PI / 2 - 1e-4;
const FRAMING_SLOPE = Math.tan(Math.PI / 10);
const FRAMING_MARGIN = 1.15;

export class Camera {
  target = [0, 0, 0];
  reach = 1;
  yaw = 0.65;
  pitch = 0.4;
  /** Half the picture's height, at a distance of one. */ slope = FRAMING_SLOPE;
  aspect = 4 / 3;
  isOrthographic = false;
  isZUp = false;
  flies = false;
  /** The up direction of a scene's camera, which may be tilted. @type {number[] | null} */ tilt = null;

  /** Right, up and back. */
  get axes() {
    const level = Math.cos(this.pitch);
    const turned = this.isZUp ? toLevelAxes : (/** @type {number[]} */ axis) => axis;
    const back = turned([level * Math.sin(this.yaw), Math.sin(this.pitch), level * Math.cos(this.yaw)]);
    const right = unit(cross(this.tilt ?? turned([0, 1, 0]), back));
    return [right, cross(back, right), back];
  }

  get eye() {
    return add(this.target, this.axes[2], this.reach);
  }

  /** @param {Vector} eye @param {Vector} target */
  aim(eye, target) {
    const back = unit(subtract(eye, target));
    const [x, y, z] = this.isZUp ? toSceneAxes(back) : back;
    this.tilt = null;
    this.yaw = Math.atan2(x, z);
    this.pitch = clamp(Math.asin(y), -STEEPEST, STEEPEST);
    this.reach = distance(eye, target) || 1;
    this.target = [...target];
  }

  /** @param {number} across @param {number} down In radians. */
  turn(across, down) {
    const { eye } = this;
    this.tilt = null;
    this.yaw -= across;
    this.pitch = clamp(this.pitch + down, -STEEPEST, STEEPEST);
    if (this.flies) this.target = add(eye, this.axes[2], -this.reach);
  }

  /** @param {Vector} steps Right, up and back. */
  move(steps) {
    this.target = this.axes.reduce((target, axis, place) => add(target, axis, steps[place]), this.target);
  }

  /** @param {number} across @param {number} down In heights of the picture. */
  pan(across, down) {
    this.move(scale([-across, down, 0], 2 * this.slope * this.reach));
  }

  /** @param {number} factor Above 1 is further away. */
  zoom(factor) {
    if (this.flies && !this.isOrthographic) this.move([0, 0, Math.log(factor) * this.reach * 2]);
    else this.reach = clamp(this.reach * factor, 1e-6, 1e12);
  }

  /** Steps back until all of a box is in view. @param {Box} box */
  frame(box) {
    const [right, up, back] = this.axes;
    this.target = midpoint(...box);
    const reaches = cornersOf(box).map((corner) => {
      const offset = subtract(corner, this.target);
      const spread = Math.max(Math.abs(dot(offset, right)) / this.aspect, Math.abs(dot(offset, up)));
      return (spread * FRAMING_MARGIN) / this.slope + dot(offset, back);
    });
    this.reach = Math.max(...reaches) || this.reach;
  }

  /** Through a place in the picture, from -1 to 1 with Y up. @param {number} x @param {number} y */
  ray(x, y) {
    const [right, up, back] = this.axes;
    const spread = add(scale(right, x * this.slope * this.aspect), up, y * this.slope);
    return this.isOrthographic
      ? { origin: add(this.eye, spread, this.reach), direction: scale(back, -1) }
      : { origin: this.eye, direction: unit(subtract(spread, back)) };
  }

  /** Where a point is in the picture, as `ray` takes it; null if it is behind the eye. @param {Vector} point */
  project(point) {
    const offset = subtract(point, this.eye);
    const [x, y, z] = this.axes.map((axis) => dot(offset, axis));
    const half = this.slope * (this.isOrthographic ? this.reach : -z);
    return half > 0 ? [x / half / this.aspect, y / half] : null;
  }

  /** From the world to clip space, with room for all of a box and the grid around it. @param {Box} bounds */
  viewProjection(bounds) {
    const { eye, axes, isOrthographic } = this;
    const far = distance(eye, midpoint(...bounds)) + 3 * distance(...bounds) + this.reach;
    const near = Math.max(this.reach / 100, far / 1e5);
    const height = this.slope * (isOrthographic ? this.reach : 1);
    const [stretch, shift] = isOrthographic
      ? [-1 / far, 0]
      : [(far + near) / (near - far), (2 * far * near) / (near - far)];
    const [x, y, z] = axes.map((axis) => [...axis, -dot(axis, eye)]);
    return [0, 1, 2, 3].flatMap((column) => {
      const w = Number(column === 3);
      return [
        x[column] / height / this.aspect,
        y[column] / height,
        z[column] * stretch + shift * w,
        isOrthographic ? w : -z[column],
      ];
    });
  }
}
