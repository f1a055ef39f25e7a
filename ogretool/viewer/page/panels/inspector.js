// The tabs beside the picture. A panel is a function that gives a tab for an asset, or nothing if it has none for it.

import { byId, element } from "../dom.js";
import { findingsPanel } from "./findings.js";
import { levelPanel } from "./level.js";
import { meshPanel } from "./mesh.js";
import { terrainPanel } from "./terrain.js";
import { treePanel } from "./tree.js";

/** @import { Shown, Viewer } from "../viewer.js" */
/** @typedef {object} Tab
 * @property {string} title
 * @property {() => import("../dom.js").Child[]} content
 * @property {() => string} [badge]
 * @property {(isShown: boolean) => void} [onShow]
 */
/** @typedef {(viewer: Viewer, shown: Shown, until: AbortSignal) => Tab | null} Panel `until` ends with the asset. */

/** @type {Panel[]} */
const PANELS = [terrainPanel, levelPanel, treePanel, meshPanel, findingsPanel];

/** @param {Viewer} viewer @param {Panel[]} leading Those that come before the usual ones. */
export function attachInspector(viewer, leading) {
  /** @type {Tab[]} */
  let tabs = [];
  /** @type {Tab | undefined} */
  let chosen;
  let lifetime = new AbortController();

  function fillTabs() {
    const buttons = tabs.map(({ title, badge }) => {
      const onclick = () => fill(title);
      const count = badge?.();
      return element(
        "button",
        { role: "tab", ariaSelected: String(title === chosen?.title), onclick },
        title,
        count && element("b", {}, count),
      );
    });
    byId("tabs").replaceChildren(...buttons);
  }

  function fill(title = chosen?.title) {
    const tab = tabs.find((each) => each.title === title) ?? tabs[0];
    if (!tab) return;
    if (tab !== chosen) {
      chosen?.onShow?.(false);
      tab.onShow?.(true);
    }
    chosen = tab;
    fillTabs();
    byId("panel").replaceChildren(element("div", {}, ...tab.content()));
  }

  viewer.addEventListener("asset", () => {
    const { shown } = viewer;
    lifetime.abort();
    lifetime = new AbortController();
    tabs = [...leading, ...PANELS].flatMap((panel) => (shown && panel(viewer, shown, lifetime.signal)) ?? []);
    fill();
  });
  viewer.addEventListener("selection", () => fill());
  viewer.addEventListener("findings", () => (chosen?.title === "Findings" ? fill() : fillTabs()));
  viewer.addEventListener("badges", fillTabs);
}
