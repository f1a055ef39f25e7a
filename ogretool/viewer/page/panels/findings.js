// What `validate` says of the asset. A click on a finding goes to its place, if that is in the picture.

import { element, quiet } from "../dom.js";
import { imagesOf } from "../draw/pass_shaders.js";
import { boxAround, rowOf, transform } from "../math.js";

/** @import { Viewer } from "../viewer.js" */
/** @import { World } from "../world.js" */

const MOST_ROWS = 300;
const SEVERITIES = ["error", "warning", "note"];

/** @type {import("./inspector.js").Panel} */
export function findingsPanel(viewer, { world }) {
  const badge = () => String(viewer.findings?.filter(({ severity }) => severity !== "note").length || "");

  function card(/** @type {Finding} */ finding) {
    const { severity, rule, message, path, line, where } = finding;
    const choice = placeOf(finding, world);
    const place = [
      path
        ?.split("/")
        .pop()
        ?.concat(line ? `:${line}` : ""),
      where,
    ]
      .filter(Boolean)
      .join(", ");
    return element(
      "button",
      { className: "finding", disabled: !choice, onclick: () => choice && goTo(viewer, world, choice) },
      element("span", { className: severity }, severity),
      quiet(rule),
      element("p", {}, message),
      quiet(place),
    );
  }

  function content() {
    const { findings } = viewer;
    if (!findings?.length) return [quiet(findings ? "validate finds nothing wrong." : "Checking…")];
    const worstFirst = findings.toSorted((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
    const rest = findings.length - MOST_ROWS;
    return [
      ...worstFirst.slice(0, MOST_ROWS).map(card),
      rest > 0 && quiet(`and ${rest} more: ogretool validate lists them all`),
    ];
  }

  return { title: "Findings", badge, content };
}

/** @param {Viewer} viewer @param {World} world @param {Choice} choice */
function goTo(viewer, world, choice) {
  viewer.select(choice);
  const { instance, submesh, triangle } = choice;
  if (!instance || submesh === undefined) return viewer.frameSelection();
  const mesh = world.meshOf(instance);
  const { indices, vertex_set } = mesh.submeshes[submesh];
  const { positions } = mesh.vertex_sets[vertex_set];
  const corners = triangle === undefined ? [...indices] : rowOf(indices, triangle);
  const box = boxAround(corners.map((vertex) => transform(world.matrixOf(instance.node), rowOf(positions, vertex))));
  if (box) viewer.camera.frame(box);
}

/** @param {Finding} finding @param {World} world @returns {Choice | null} */
function placeOf({ where, path, line, message }, world) {
  const { nodes, instances, images } = world.asset;
  const [, noun, name] = /^(\w+)(?: '?|\[)(.*?)['\]]?$/.exec(where ?? "") ?? [];
  const inFile = (/** @type {string} */ file) => Boolean(path?.endsWith(file.split("/").pop() ?? ""));
  const inMesh = instances.find((instance) => inFile(world.meshOf(instance).name) || world.asset.kind === "mesh");

  if (noun === "entities" && nodes[Number(name) + 1]) return { node: Number(name) + 1 };
  if (noun === "faces") return faceOf(world, Number(name));
  if (noun === "submesh" && inMesh && world.meshOf(inMesh).submeshes[Number(name)])
    return { node: inMesh.node, instance: inMesh, submesh: Number(name) };
  let node = noun === "node" || noun === "block" ? nodes.findIndex((each) => each.name === name) : -1;
  if (node < 0 && line && inFile(world.asset.path))
    node = nodes.findLastIndex((each) => each.line && each.line <= line);
  if (node > 0) return { node };

  const isNamed = (/** @type {string} */ text) => text === name || message.includes(`'${text}'`);
  const meant = new Set(
    world.asset.materials.filter(
      (each) => isNamed(each.name) || imagesOf(each).some((image) => isNamed(images[image].label)),
    ),
  );
  for (const instance of meant.size ? instances : []) {
    const submesh = world
      .meshOf(instance)
      .submeshes.findIndex((_, number) => meant.has(world.materialOf(instance, number)));
    if (submesh >= 0) return { node: instance.node, instance, submesh };
  }
  return null;
}

/** @param {World} world @param {number} face @returns {Choice | null} */
function faceOf(world, face) {
  for (const instance of world.asset.instances) {
    const mesh = world.meshOf(instance);
    for (const [submesh, { indices, vertex_set }] of mesh.submeshes.entries()) {
      const corner = indices.findIndex((vertex) => mesh.vertex_sets[vertex_set].faces?.[vertex] === face);
      if (corner >= 0) return { node: instance.node, instance, submesh, triangle: corner / 3 };
    }
  }
  return null;
}
