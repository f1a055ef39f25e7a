// A mesh, or that of the selected node: its submeshes, levels of detail and poses, and one submesh's material and UVs.

import { checkbox, counted, element, facts, field, menu, quiet, row, section, shown, slider } from "../dom.js";
import { imagesOf } from "../draw/pass_shaders.js";
import { subtract } from "../math.js";
import { materialSection } from "./material.js";
import { uvSection } from "./uv_layout.js";

/** @import { Viewer } from "../viewer.js" */
/** @import { World } from "../world.js" */

/** @param {Mesh} mesh */
const trianglesOf = (mesh) =>
  mesh.submeshes.reduce((sum, each) => sum + (each.corners === 3 ? each.indices.length / 3 : 0), 0);

/** @type {import("./inspector.js").Panel} */
export function meshPanel(viewer, { world, player }) {
  const { instances, level } = world.asset;
  if (level || !instances.length) return null;

  function content() {
    const { selection } = viewer;
    const instance =
      selection?.instance ?? instances.find(({ node }) => instances.length === 1 || node === selection?.node);
    if (!instance) return [quiet("Click a mesh in the picture, or its node in the scene.")];
    const mesh = world.meshOf(instance);
    const number = selection?.submesh ?? 0;
    const submesh = mesh.submeshes[number];
    const material = submesh && world.materialOf(instance, number);
    const poses = mesh.poses.map((pose) => {
      const move = (/** @type {number} */ amount) => {
        player.setPose(mesh, pose, amount);
        viewer.redraw();
      };
      return field(pose.name, slider(pose.name, player.amounts.get(pose) ?? 0, move));
    });
    return [
      section(mesh.name, figures(mesh), detailMenu(viewer, world, instance)),
      section(
        "Submeshes",
        element(
          "div",
          { className: "list" },
          ...mesh.submeshes.map((_, place) => submeshRow(viewer, world, instance, place)),
        ),
      ),
      poses.length > 0 && section("Poses", ...poses),
      material && materialSection(world, material),
      material && uvSection(world, mesh.vertex_sets[submesh.vertex_set], submesh, imagesOf(material)[0]),
    ];
  }

  return { title: "Mesh", content };
}

/** @param {Mesh} mesh */
function figures(mesh) {
  const vertices = mesh.vertex_sets.reduce((sum, { positions }) => sum + positions.length / 3, 0);
  /** @type {Fact[]} */
  const rows = [
    ["triangles", trianglesOf(mesh)],
    ["vertices", vertices],
    ["bones", mesh.bones.length],
    ["size", subtract(mesh.bounds[1], mesh.bounds[0])],
  ];
  return facts(rows.filter(([, value]) => value));
}

/** @param {Viewer} viewer @param {World} world @param {Instance} instance */
function detailMenu(viewer, world, instance) {
  const { meshes } = world.asset;
  const levels = [{ mesh: instance.mesh, value: 0 }, ...meshes[instance.mesh].lods];
  const names = levels.map(
    ({ mesh, value }, level) =>
      `${level ? `${level}, from ${shown(value)}` : "Full"}: ${counted(trianglesOf(meshes[mesh]), "triangle")}`,
  );
  const chosen = levels.findIndex(({ mesh }) => meshes[mesh] === world.meshOf(instance));
  const choose = (/** @type {number} */ level) => {
    world.swapMesh(instance, levels[level].mesh);
    viewer.tell("selection");
  };
  return levels.length > 1 && field("Detail", menu("Level of detail", names, chosen, choose));
}

/** @param {Viewer} viewer @param {World} world @param {Instance} instance @param {number} number */
function submeshRow(viewer, world, instance, number) {
  const submesh = world.meshOf(instance).submeshes[number];
  const isChosen = viewer.selection?.submesh === number;
  const name = `${number}  ${submesh.name ?? world.materialOf(instance, number).name}`;
  const show = (/** @type {boolean} */ isShown) => {
    world.show(submesh, isShown);
    viewer.redraw();
  };
  const choose = () => viewer.select({ node: instance.node, instance, submesh: isChosen ? undefined : number });
  const count = counted(submesh.indices.length / submesh.corners, ["point", "line", "triangle"][submesh.corners - 1]);
  const box = Object.assign(checkbox(!world.hidden.has(submesh), show), { ariaLabel: `Show submesh ${number}` });
  return element("div", {}, box, row(isChosen, choose, element("span", {}, name), quiet(count)));
}
