// A material or a shader: where it is defined, and each of its images with where that was found.

import { counted, element, quiet, section } from "../dom.js";
import { imagesOf } from "../draw/pass_shaders.js";
import { drawImage } from "../images.js";

/** @import { World } from "../world.js" */

const THUMBNAIL = 96;

/** @param {World} world @param {Material} material */
export function materialSection(world, material) {
  const { name, origin, line, fault, passes = [], shader } = material;
  const count = shader
    ? counted(shader.stages.length, "stage")
    : `${passes.length} ${passes.length > 1 ? "passes" : "pass"}`;
  return section(
    shader ? "Shader" : "Material",
    element("h3", {}, name || "unnamed"),
    fault ? element("p", { className: "warning" }, fault) : quiet(origin ? `${count}, in ${origin}:${line}` : count),
    ...imagesOf(material).map((number) => imageCard(world, number)),
  );
}

/** @param {World} world @param {number} number */
function imageCard(world, number) {
  const { label, origin, fault, width, height } = world.asset.images[number];
  const thumbnail = element("canvas", { width: THUMBNAIL, height: THUMBNAIL });
  drawImage(thumbnail, world, number);
  const problem = fault ?? (origin ? null : "not found; -r adds a place to look");
  const about = problem
    ? element("p", { className: "warning" }, problem)
    : quiet(`${width} × ${height}, from ${origin}`);
  return element("figure", {}, thumbnail, element("figcaption", {}, label, about));
}
