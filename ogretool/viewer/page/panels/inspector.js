// The tabs beside the picture. A panel is a function that gives a tab for an asset, or nothing if it has none for it.

import { byId, element } from "../dom.js";
import { findingsPanel } from "./findings.js";
import { levelPanel } from "./level.js";
import { meshPanel } from "./mesh.js";
import { terrainPanel } from "./terrain.js";
import { treePanel } from "./tree.js";

/** @import { Shown, Viewer } from "../viewer.js" */
/** @typedef {{title: string, badge?: () => string, content: () => import("../dom.js").Child[]}} Tab */
/** @typedef {(viewer: Viewer, shown: Shown, until: AbortSignal) => Tab | null} Panel `until` ends with the asset. */

/** @type {Panel[]} */
const PANELS = [terrainPanel, levelPanel, treePanel, meshPanel, findingsPanel];

/** @param {Viewer} viewer */
export function attachInspector(viewer) {
  /** @type {Tab[]} */
  let tabs = [];
  let chosen = "";
  let lifetime = new AbortController();

  function fillTabs() {
    const buttons = tabs.map(({ title, badge }) => {
      const onclick = () => fill(title);
      const count = badge?.();
      return element(
        "button",
        { role: "tab", ariaSelected: String(title === chosen), onclick },
        title,
        count && element("b", {}, count),
      );
    });
    byId("tabs").replaceChildren(...buttons);
  }

  function fill(title = chosen) {
    const tab = tabs.find((each) => each.title === title) ?? tabs[0];
    if (!tab) return;
    chosen = tab.title;
    fillTabs();
    byId("panel").replaceChildren(element("div", {}, ...tab.content()));
  }

  viewer.addEventListener("asset", () => {
    const { shown } = viewer;
    lifetime.abort();
    lifetime = new AbortController();
    tabs = PANELS.flatMap((panel) => (shown && panel(viewer, shown, lifetime.signal)) ?? []);
    fill();
  });
  viewer.addEventListener("selection", () => fill());
  viewer.addEventListener("findings", () => (chosen === "Findings" ? fill() : fillTabs()));
}
