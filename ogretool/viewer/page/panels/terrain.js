// A terrain: its links and faults, and a player whose moves turn blocks on and off.

import { button, checkbox, counted, element, facts, field, menu, quiet, section } from "../dom.js";
import { distance } from "../math.js";
import { ACCENT, links, markers } from "../sketches.js";
import { pickAt } from "../tools/pointer.js";

/** @import { Viewer } from "../viewer.js" */
/** @import { World } from "../world.js" */

const STRATEGIES = ["exact", "directional"];
const WINDOWS = [3, 5, 7];
const ARROWS = "↑↗→↘↓↙←↖";
/** The directions as they lie on a compass, row by row. */
const COMPASS = [7, 0, 1, 6, -1, 2, 5, 4, 3];

/** @type {import("./inspector.js").Panel} */
export function terrainPanel(viewer, { world }) {
  if (!world.asset.terrain) return null;
  const { blocks, directions } = world.asset.terrain;
  const walk = new Walk(viewer, world, blocks);
  const blockOf = (/** @type {Choice | null} */ choice) => blocks.findIndex(({ node }) => node === choice?.node);
  const showLinks = (/** @type {boolean} */ isShown) => {
    viewer.layers.set("links", isShown ? links(world, blocks) : []);
    viewer.redraw();
  };
  showLinks(true);

  function stepAt(/** @type {number[]} */ place) {
    const block = blockOf(pickAt(viewer, place));
    if (block >= 0) walk.moveTo(block);
    return block >= 0;
  }

  function setWalking(/** @type {boolean} */ isWalking) {
    viewer.tool = isWalking ? { press: stepAt, drag: stepAt } : null;
    walk.path = isWalking ? [Math.max(blockOf(viewer.selection), 0)] : [];
    walk.replay();
  }

  function compass() {
    const here = blocks[walk.path[walk.path.length - 1]];
    const buttons = COMPASS.map((way) => {
      if (way < 0) return element("span");
      return Object.assign(
        button(ARROWS[way], () => walk.moveTo(here.links[way])),
        { ariaLabel: directions[way], disabled: here.links[way] < 0 },
      );
    });
    return element("div", { className: "compass" }, ...buttons);
  }

  function paging() {
    if (!viewer.source.isLive) return [quiet("Paging needs `ogretool view` running.")];
    const { step, levels } = walk.paging ?? {};
    return [
      checkbox(walk.path.length > 0, setWalking, "Walk a player across it"),
      field(
        "Strategy",
        menu("Strategy", STRATEGIES, STRATEGIES.indexOf(walk.strategy), (place) =>
          walk.replay({ strategy: STRATEGIES[place] }),
        ),
      ),
      field(
        "Window",
        menu(
          "Window",
          WINDOWS.map((side) => `${side} × ${side}`),
          WINDOWS.indexOf(walk.window),
          (place) => walk.replay({ window: WINDOWS[place] }),
        ),
      ),
      step && quiet("Click or drag over the blocks, or take one step:"),
      step && compass(),
      step &&
        facts([
          ["centre", step.centre],
          ["blocks on", levels?.filter((level) => level !== null).length],
          ["turned on", step.on],
          ["turned off", step.off],
          ["changed detail", step.changed],
          ["left on by mistake", step.orphans],
        ]),
    ];
  }

  function content() {
    const faulty = blocks.filter((block) => block.is_faulty).length;
    const chosen = blocks[blockOf(viewer.selection)];
    return [
      section(
        counted(blocks.length, "block"),
        checkbox(Boolean(viewer.layers.get("links")?.length), showLinks, "Links"),
        faulty > 0 && element("p", { className: "error" }, `${counted(faulty, "block")} with faults, drawn red`),
      ),
      section("Paging", ...paging()),
      chosen &&
        section(chosen.name, facts(chosen.links.map((link, way) => [directions[way], blocks[link]?.name ?? "none"]))),
    ];
  }

  return { title: "Terrain", content };
}

/** The blocks that the player has stood on. ogretool's own pager plays them, and the world follows its answer. */
class Walk {
  /** @type {number[]} */ path = [];
  /** @type {Paging | null} */ paging = null;
  strategy = STRATEGIES[0];
  window = WINDOWS[0];
  #requests = 0;

  /** @param {Viewer} viewer @param {World} world @param {Block[]} blocks */
  constructor(viewer, world, blocks) {
    this.viewer = viewer;
    this.world = world;
    this.blocks = blocks;
  }

  /** @param {number} block */
  moveTo(block) {
    if (block !== this.path.at(-1)) this.replay({ path: [...this.path, block] });
  }

  /** @param {Partial<Pick<Walk, "path" | "strategy" | "window">>} changes */
  async replay(changes = {}) {
    const { world, viewer, path, strategy, window } = Object.assign(this, changes);
    const request = ++this.#requests;
    /** @type {Paging | null} */
    const paging = path.length ? await world.part(`paging?strategy=${strategy}&window=${window}&path=${path}`) : null;
    if (request !== this.#requests) return;
    this.paging = paging;
    const numbers = new Map(this.blocks.map(({ node }, number) => [node, number]));
    for (const instance of world.asset.instances) {
      const number = numbers.get(instance.node);
      if (number === undefined) continue;
      const level = paging ? paging.levels[number] : 0;
      world.show(instance, level !== null);
      world.swapMesh(instance, (level ? this.blocks[number].low_mesh : null) ?? instance.mesh);
    }
    const standing = path.slice(-1).map((block) => this.blocks[block].node);
    viewer.layers.set("player", [markers(world, standing, ACCENT, distance(...world.bounds) / 25)]);
    viewer.tell("selection");
  }
}
