// A level: where the eye is in its tree, how it is shaded, its brushes, and the surface that was clicked.

import { checkbox, element, facts, field, menu, quiet, section } from "../dom.js";
import { toLevelAxes } from "../math.js";
import { materialSection } from "./material.js";
import { viewpointMenu } from "./tree.js";

/** @import { Viewer } from "../viewer.js" */
/** @import { World } from "../world.js" */

const SHADINGS = { full: "As in the game", light: "Light only", textures: "Textures only" };
const BRUSH_COLOURS = [
  [0.6, 0.7, 1],
  [1, 0.4, 0.4],
  [0.4, 1, 0.6],
  [1, 0.85, 0.3],
  [0.9, 0.5, 1],
  [0.3, 0.9, 1],
];

/** @type {import("./inspector.js").Panel} */
export function levelPanel(viewer, { world, visibility }, until) {
  if (!visibility) return null;
  const position = element("div");
  const update = () =>
    position.replaceChildren(
      facts([
        ["position", toLevelAxes(viewer.camera.eye).map(Math.round)],
        ["leaf", visibility.leaf],
        ["cluster", visibility.cluster < 0 ? "none: in a wall, or outside" : visibility.cluster],
        ["area", visibility.area],
        ["triangles in the PVS", visibility.triangles],
      ]),
    );
  viewer.addEventListener("frame", update, { signal: until });
  const freeze = (/** @type {boolean} */ isFrozen) => {
    visibility.isFrozen = isFrozen;
    viewer.redraw();
  };
  const shadings = Object.keys(SHADINGS);
  const shade = (/** @type {number} */ place) => {
    viewer.shading = shadings[place];
    viewer.redraw();
  };
  const brushes = brushList(viewer, world);

  return {
    title: "Level",
    content: () => [
      viewpointMenu(viewer, world, "Start"),
      field("Shading", menu("Shading", Object.values(SHADINGS), shadings.indexOf(viewer.shading), shade)),
      section("Camera", position, checkbox(visibility.isFrozen, freeze, "Freeze the PVS")),
      brushes,
      ...surface(world, viewer.selection),
    ],
  };
}

/** They are worked out when the list is first opened. @param {Viewer} viewer @param {World} world */
function brushList(viewer, world) {
  const list = element("details", {}, element("summary", {}, "Brushes by contents"));
  const fill = async () => {
    /** @type {Brushes[]} */
    const kinds = await world.part("brushes");
    for (const [place, { contents, count, positions, indices }] of kinds.entries()) {
      const colour = [...BRUSH_COLOURS[place % BRUSH_COLOURS.length], 0.2];
      const show = (/** @type {boolean} */ isShown) => {
        viewer.layers.set(`brushes ${contents}`, isShown ? [{ positions, indices, corners: 3, colour }] : []);
        viewer.redraw();
      };
      list.append(checkbox(false, show, contents, quiet(count.toLocaleString("en"))));
    }
  };
  list.addEventListener("toggle", fill, { once: true });
  return list;
}

/** @param {World} world @param {Choice | null} choice */
function surface(world, choice) {
  if (!choice?.instance || choice.submesh === undefined)
    return [section("Shader", quiet("Click a surface to see its shader."))];
  const mesh = world.meshOf(choice.instance);
  const { vertex_set, indices } = mesh.submeshes[choice.submesh];
  const material = world.materialOf(choice.instance, choice.submesh);
  const face = mesh.vertex_sets[vertex_set].faces?.[indices[3 * (choice.triangle ?? 0)]];
  const { surface = [], contents = [], motions = [] } = material.shader ?? {};
  /** @type {Fact[]} */
  const rows = [
    ["face", face],
    ["model", mesh.name],
    ["surface", surface],
    ["contents", contents],
    ["deforms", motions.map(({ kind }) => kind)],
  ];
  return [materialSection(world, material), facts(rows.filter(([, value]) => String(value)))];
}
