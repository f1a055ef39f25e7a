// A scene's nodes, or a level's entities, and what the selected one holds.

import { element, facts, field, menu, quiet, row, searchBox, section } from "../dom.js";
import { viewpointsOf } from "../viewpoints.js";

/** @import { Viewer } from "../viewer.js" */
/** @import { World } from "../world.js" */

const MOST_ROWS = 300;
const FEW_NODES = 60;

/** @type {import("./inspector.js").Panel} */
export function treePanel(viewer, { world }) {
  const { nodes, kind, level } = world.asset;
  if (kind === "mesh") return null;
  /** @type {number[][]} */
  const children = nodes.map(() => []);
  for (const [number, { parent }] of nodes.entries()) children[parent]?.push(number);
  const opened = new Set(nodes.length <= FEW_NODES ? nodes.keys() : [0]);
  const list = element("div", { className: "list tree" });
  /** @type {((text: string) => boolean) | null} */
  let isMatch = null;

  /** The nodes that are not folded away, each with its depth. */
  function unfolded() {
    const found = [];
    const pending = children[0].map((node) => [node, 0]).reverse();
    for (let next = pending.pop(); next; next = pending.pop()) {
      const [node, depth] = next;
      found.push(next);
      for (const child of opened.has(node) ? children[node].toReversed() : []) pending.push([child, depth + 1]);
    }
    return found;
  }

  function line(/** @type {number[]} */ [node, depth]) {
    const { name, objects } = nodes[node];
    const fold = () => {
      if (!opened.delete(node)) opened.add(node);
      fill();
    };
    const arrow = element("button", {
      className: "fold",
      ariaLabel: "Fold",
      ariaExpanded: String(opened.has(node)),
      onclick: fold,
    });
    const label = row(
      node === viewer.selection?.node,
      () => viewer.select({ node }),
      element("span", {}, name || "unnamed"),
      quiet(objects[0]?.kind ?? ""),
    );
    const made = element(
      "div",
      { ondblclick: () => viewer.frameSelection() },
      Object.assign(arrow, { disabled: !children[node].length }),
      label,
    );
    made.style.paddingLeft = `${Math.min(depth, 12) * 12}px`;
    return made;
  }

  function fill() {
    const matches = (/** @type {number} */ node) => isMatch?.(`${nodes[node].name} ${nodes[node].user_data.flat()}`);
    const all = isMatch ? [...nodes.keys()].filter(matches).map((node) => [node, 0]) : unfolded();
    const place = all.findIndex(([node]) => node === viewer.selection?.node);
    const first = place < MOST_ROWS ? 0 : place - MOST_ROWS / 2;
    const lines = all.slice(first, first + MOST_ROWS).map(line);
    const rest = all.length - lines.length;
    list.replaceChildren(...lines, quiet(rest ? `and ${rest.toLocaleString("en")} more: search to see them` : ""));
    requestAnimationFrame(() => list.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" }));
  }

  const search = searchBox(level ? "Search entities" : "Search nodes", (matcher) => {
    isMatch = matcher;
    fill();
  });

  return {
    title: level ? "Entities" : "Scene",
    content() {
      for (let node = nodes[viewer.selection?.node ?? 0].parent; node > 0; node = nodes[node].parent) opened.add(node);
      fill();
      return [
        !level && viewpointMenu(viewer, world, "Camera"),
        search,
        list,
        ...(viewer.selection ? details(world, viewer.selection.node) : []),
      ];
    },
  };
}

/** @param {Viewer} viewer @param {World} world @param {string} label */
export function viewpointMenu(viewer, world, label) {
  const all = viewpointsOf(world);
  const choose = (/** @type {number} */ place) => {
    all[place - 1]?.apply(viewer.camera);
    viewer.tell("settings");
  };
  return all.length > 0 && field(label, menu(label, ["Go to…", ...all.map(({ name }) => name)], 0, choose));
}

/** @param {World} world @param {number} node */
function details(world, node) {
  const { name, line, objects, user_data } = world.asset.nodes[node];
  if (world.asset.level) return [section(name || "world", facts(user_data))];
  const own = [...world.transforms.subarray(10 * node, 10 * node + 10)];
  const transform = facts([
    ["position", own.slice(0, 3)],
    ["rotation", own.slice(3, 7)],
    ["scale", own.slice(7)],
    ["in the world", world.placements[node].position],
  ]);
  return [
    section(name || "unnamed", line ? quiet(`line ${line}`) : null, transform),
    ...objects.map((each) => section(each.kind, facts(each.facts))),
    user_data.length > 0 && section("User data", facts(user_data)),
  ];
}
