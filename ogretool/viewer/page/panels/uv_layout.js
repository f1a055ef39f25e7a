// A submesh's triangles, drawn flat over its image.

import { element, field, menu, quiet, section } from "../dom.js";
import { drawImage } from "../images.js";

/** @import { World } from "../world.js" */

const SIDE = 560;

/** @param {World} world @param {VertexSet} vertices @param {Submesh} submesh @param {number} [image] */
export function uvSection(world, { uvs }, submesh, image) {
  if (!uvs.length) return section("UV layout", quiet("This submesh has no UVs."));
  const [picture, lines] = [0, 1].map(() => element("canvas", { width: SIDE, height: SIDE }));
  const remark = quiet("");
  const show = (/** @type {number} */ set) => {
    drawLayout(lines, uvs[set], submesh);
    const tiles = submesh.indices.some((vertex) =>
      [0, 1].some((axis) => Math.abs(uvs[set][2 * vertex + axis] - 0.5) > 0.501),
    );
    remark.textContent = tiles ? "Some UVs lie outside the image." : "";
  };
  if (image !== undefined) drawImage(picture, world, image);
  show(0);
  const sets = uvs.length > 1 && field("Set", menu("UV set", [...uvs.keys()].map(String), 0, show));
  return section("UV layout", sets, element("div", { className: "uv" }, picture, lines), remark);
}

/** @param {HTMLCanvasElement} canvas @param {Float32Array} uvs @param {Submesh} submesh */
function drawLayout(canvas, uvs, { indices, corners }) {
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.reset();
  context.strokeStyle = "#ffc061";
  for (let first = 0; first < indices.length; first += corners) {
    context.beginPath();
    for (const vertex of indices.subarray(first, first + corners))
      context.lineTo(uvs[2 * vertex] * SIDE, uvs[2 * vertex + 1] * SIDE);
    context.closePath();
    context.stroke();
  }
}
