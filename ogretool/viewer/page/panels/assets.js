// The searchable list of a folder's or an archive's assets.

import { byId, counted, element, quiet, row, searchBox } from "../dom.js";

/** @import { Loader } from "../loader.js" */

const MOST_ROWS = 500;

/** Opens the asset that the address names, or else the first scene or level.
 * @param {Listing} listing @param {Loader} loader */
export function attachAssets({ title, assets }, loader) {
  const list = element("div", { className: "list" });
  /** @type {((text: string) => boolean) | null} */
  let isMatch = null;

  function fill() {
    const found = [...assets.entries()].filter(([, { name, kind }]) => isMatch?.(`${name} ${kind}`) ?? true);
    const rows = found
      .slice(0, MOST_ROWS)
      .map(([number, { name, kind }]) =>
        row(number === loader.number, () => open(number), element("span", { title: name }, name), quiet(kind)),
      );
    const rest = found.length - rows.length;
    list.replaceChildren(
      ...rows,
      quiet(rest ? `and ${rest.toLocaleString("en")} more: search to see them` : counted(found.length, "asset")),
    );
  }

  function open(/** @type {number} */ number) {
    const { name } = assets[number];
    byId("name").textContent = name;
    document.title = `${name} · ogretool`;
    if (assets.length > 1) location.replace(`#${new URLSearchParams({ asset: name })}`);
    loader.open(number);
    fill();
  }

  const search = searchBox("Search assets", (matcher) => {
    isMatch = matcher;
    fill();
  });
  search.onkeydown = ({ key }) => {
    if (key === "Enter") list.querySelector("button")?.click();
  };
  byId("assets").append(element("h2", {}, title), search, list);
  byId("assets").hidden = assets.length < 2;
  const wanted = new URLSearchParams(location.hash.slice(1)).get("asset");
  const places = [
    assets.findIndex(({ name }) => name === wanted),
    assets.findIndex(({ kind }) => kind === "scene" || kind === "level"),
  ];
  open(places.find((place) => place >= 0) ?? 0);
}
