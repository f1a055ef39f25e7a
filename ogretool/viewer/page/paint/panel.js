// The Paint tab: the history and the saving, the texture, the tools with their settings, and the filters.

import { button, checkbox, counted, element, field, menu, quiet, row, section, slider } from "../dom.js";
import { imagesOf } from "../draw/pass_shaders.js";
import { adjusting, blurring, greying, inverting, sharpening } from "./effects.js";
import { unitShowing } from "./layout.js";
import { readTip } from "./marks.js";
import { isPaintable } from "./painter.js";
import { save, saveAs } from "./saving.js";
import { blurRadius, TOOLS } from "./tools.js";

/** @import { Child } from "../dom.js" */
/** @import { World } from "../world.js" */
/** @import { Flat } from "./flat.js" */
/** @import { Layout } from "./layout.js" */
/** @import { Painter } from "./painter.js" */
/** @import { Effect } from "./sheet.js" */
/** @import { Settings } from "./tools.js" */

export const LARGEST_BRUSH = 400;
const NEW_SIDES = [256, 512, 1024, 2048, 4096];
const PRESSURES = /** @type {const} */ (["size", "opacity", "both", "nothing"]);
const MOST_NAMED = 3;

/** Each slider runs from 0 to 1, and starts at its number.
 * @type {{label: string, sliders?: Record<string, number>, effect: (values: number[], layout: Layout) => Effect}[]} */
const FILTERS = [
  { label: "Invert", effect: () => inverting },
  { label: "Grey", effect: () => greying },
  {
    label: "Brightness and contrast",
    sliders: { Brightness: 0.5, Contrast: 0.5 },
    effect: ([brightness, contrast]) => adjusting(2 * brightness - 1, 1.98 * (contrast - 0.5)),
  },
  {
    label: "Blur",
    sliders: { Radius: 0.1 },
    effect: ([radius], { tiles }) => blurring(1 + Math.round(15 * radius), tiles),
  },
  {
    label: "Sharpen",
    sliders: { Amount: 0.25 },
    effect: ([amount], layout) => sharpening(blurRadius(layout), layout.tiles, 4 * amount),
  },
];

const warning = (/** @type {string} */ text) => element("p", { className: "warning" }, text);

/** @param {Painter} painter @param {Flat} flat */
export function paintPanel(painter, flat) {
  /** A part that is made anew on some events. The control that had the focus keeps it.
   * @param {string[]} events @param {() => Child[]} content */
  function live(events, content) {
    const part = element("section");
    const controls = () => [...part.querySelectorAll("button, input, select")];
    function fill() {
      const focused = controls().indexOf(/** @type {Element} */ (document.activeElement));
      part.replaceChildren(...element("div", {}, ...content()).childNodes);
      /** @type {HTMLElement | undefined} */ (controls()[focused])?.focus({ preventScroll: true });
    }
    for (const event of events) painter.addEventListener(event, fill);
    fill();
    return part;
  }
  return [
    live(["history", "target"], () => historyPart(painter)),
    live(["target"], () => texturePart(painter, flat)),
    live(["settings"], () => toolPart(painter)),
    filterPart(painter),
  ];
}

/** @param {Painter} painter */
function historyPart(painter) {
  const { sheet, message, shelf } = painter;
  /** @type {(label: string, isOn: unknown, work: () => unknown) => HTMLElement} */
  const action = (label, isOn, work) =>
    Object.assign(
      button(label, () => painter.later(work)),
      { disabled: !isOn },
    );
  const others = shelf.unsaved.filter((each) => each !== sheet);
  return [
    element(
      "div",
      { className: "buttons" },
      action("Undo", sheet?.canUndo, () => painter.travel("undo")),
      action("Redo", sheet?.canRedo, () => painter.travel("redo")),
      action("Save", sheet?.isUnsaved, () => sheet && save(painter, sheet)),
      action("Save As", sheet, () => sheet && saveAs(painter, sheet)),
    ),
    element("p", { role: "status", className: message.isError ? "error" : "" }, message.text),
    ...others.map((each) =>
      field(
        `Unsaved: ${each.file.label}`,
        action("Save this too", true, () => save(painter, each)),
      ),
    ),
  ];
}

/** @param {Painter} painter @param {Flat} flat */
function texturePart(painter, flat) {
  const { instance, material, viewer } = painter;
  const world = viewer.shown?.world;
  if (!world || !instance || !material) return [];
  const mesh = world.meshOf(instance);
  const choose = (/** @type {number} */ submesh, image = painter.image) =>
    painter.later(() => painter.choose(instance, submesh, image));
  const names = mesh.submeshes.map((_, number) => `${number}  ${world.materialOf(instance, number).name}`);
  const rows = imagesOf(material).map((number) => {
    const image = world.asset.images[number];
    const about = isPaintable(image) ? `${image.width} × ${image.height}` : image.fault ? "unreadable" : "cube map";
    const line = row(
      number === painter.image,
      () => choose(painter.submesh, number),
      element("span", {}, image.label),
      quiet(about),
    );
    return Object.assign(line, { disabled: !isPaintable(image), title: image.fault ?? image.origin ?? "" });
  });
  const hasUvs = mesh.vertex_sets[mesh.submeshes[painter.submesh].vertex_set].uvs.length > 0;
  /** @type {(change: (isOn: boolean) => void) => (isOn: boolean) => void} */
  const changing = (change) => (isOn) => {
    change(isOn);
    painter.tell("target");
  };
  return [
    element("h2", {}, mesh.name),
    names.length > 1
      ? field("Submesh", menu("Submesh", names, painter.submesh, choose))
      : element("h3", {}, material.name),
    ...rows,
    !hasUvs && warning("This submesh has no UVs, so paint has no place on it. Unwrap it in a modeller first."),
    hasUvs && !material.passes?.[0].units.length && newTextureForm(painter, material),
    ...remarks(painter, world).map(warning),
    element(
      "div",
      { className: "buttons" },
      checkbox(
        !flat.element.hidden,
        changing((isOn) => Object.assign(flat.element, { hidden: !isOn })),
        "Flat view",
      ),
      !flat.element.hidden &&
        checkbox(
          flat.showsUvs,
          changing((isOn) => Object.assign(flat, { showsUvs: isOn })),
          "UVs",
        ),
    ),
  ];
}

/** Where else a stroke will show, and what saving will do. @param {Painter} painter @param {World} world */
function remarks({ sheet, layout, material, image }, world) {
  if (!sheet || !layout || !material) return [];
  const { users, remark, obstacle, is_grey, addition } = sheet.file;
  const inAsset = world.asset.materials.filter((each) => imagesOf(each).includes(image)).map(({ name }) => name);
  const others = [...new Set([...inAsset, ...users])].filter((name) => name !== material.name);
  const named = others.slice(0, MOST_NAMED).join(", ") + (others.length > MOST_NAMED ? ", …" : "");
  const pass = material.passes?.[0];
  return [
    others.length > 0 && `Shared with ${counted(others.length, "other material")}: ${named}.`,
    layout.instances.length > 1 && `Shared by ${counted(layout.instances.length, "object")}: a stroke shows on each.`,
    layout.tiles
      ? "The UVs tile: a stroke repeats."
      : layout.overlaps && "Some UVs overlap: a stroke there shows elsewhere too.",
    unitShowing(material, image)?.environment_map && "It is a reflection, so it can be painted only in the flat view.",
    is_grey && "The file holds only grey, and so paint is grey.",
    addition && `Saving adds it to ${addition.script}.`,
    addition &&
      pass?.lighting &&
      pass.diffuse.slice(0, 3).some((part) => part < 1) &&
      "The material's colour tints the paint.",
    obstacle ? `It needs Save As: ${obstacle}.` : remark,
  ].filter((text) => typeof text === "string");
}

/** @param {Painter} painter @param {Material} material */
function newTextureForm(painter, material) {
  const name = element("input", { type: "text", value: `${material.name.replace(/\W+/g, "_").toLowerCase()}.png` });
  const size = menu(
    "Side",
    NEW_SIDES.map((side) => `${side} × ${side}`),
    2,
    () => {},
  );
  const create = () => painter.later(() => painter.addTexture(name.value, NEW_SIDES[size.selectedIndex]));
  return element(
    "div",
    {},
    quiet("This material has no texture."),
    field("File", name),
    field("Side", size),
    button("New texture", create),
  );
}

/** @param {Painter} painter */
function toolPart(painter) {
  const buttons = TOOLS.map((tool) => {
    const onclick = () => Object.assign(painter, { tool }).tell("settings");
    return element(
      "button",
      { ariaPressed: String(tool === painter.tool), title: `Key ${tool.key.toUpperCase()}`, onclick },
      tool.label,
    );
  });
  const controls = settingControls(painter);
  return [
    element("div", { className: "tools" }, ...buttons),
    ...painter.tool.settings.map((name) => controls[name]()),
    quiet(
      painter.tool.begin
        ? "Orbit with the right button or Alt, and pan with Shift."
        : "Drag to orbit, and click to choose what to paint.",
    ),
  ];
}

/** @param {Painter} painter @returns {Record<keyof Settings, () => Child>} */
function settingControls(painter) {
  const { settings } = painter;
  const set = (/** @type {Partial<Settings>} */ change) => {
    Object.assign(settings, change);
    painter.tell("settings");
  };
  /** @type {(label: string, name: "size" | "hardness" | "opacity", low: number, high: number, per: number) => Child} */
  const range = (label, name, low, high, per) => {
    const value = String(Math.round(settings[name] * per));
    const output = element("output", {}, value);
    const input = element("input", { type: "range", ariaLabel: label, min: String(low), max: String(high), value });
    input.oninput = () => {
      settings[name] = input.valueAsNumber / per;
      output.value = input.value;
    };
    return field(label, element("div", { className: "range" }, input, output));
  };
  return {
    colour() {
      const value = `#${settings.colour.map((part) => part.toString(16).padStart(2, "0")).join("")}`;
      const input = element("input", { type: "color", value });
      input.oninput = () => {
        settings.colour = [1, 3, 5].map((at) => Number.parseInt(input.value.slice(at, at + 2), 16));
      };
      return field("Colour", input);
    },
    size: () => range("Size", "size", 1, LARGEST_BRUSH, 1),
    hardness: () =>
      !(settings.tip && painter.tool.settings.includes("tip")) && range("Hardness", "hardness", 0, 100, 100),
    opacity: () => range("Opacity", "opacity", 1, 100, 100),
    pressure: () =>
      field(
        "Pen pressure",
        menu("Pen pressure", [...PRESSURES], PRESSURES.indexOf(settings.pressure), (place) =>
          set({ pressure: PRESSURES[place] }),
        ),
      ),
    tip() {
      const input = element("input", { type: "file", accept: "image/*", id: "tip-file", hidden: true });
      input.onchange = () =>
        painter.later(async () => input.files?.length && set({ tip: await readTip(input.files[0]) }));
      const choose = button(settings.tip?.name ?? "From an image…", () => input.click());
      const choices = element(
        "div",
        { className: "buttons" },
        choose,
        settings.tip && button("Round", () => set({ tip: null })),
        input,
      );
      return element("div", { className: "field" }, element("span", {}, "Tip"), choices);
    },
    isFilled: () => checkbox(settings.isFilled, (isFilled) => set({ isFilled }), "Filled"),
    fillsSubmesh: () =>
      field(
        "Fills",
        menu("Fills", ["UV island", "submesh"], Number(settings.fillsSubmesh), (place) =>
          set({ fillsSubmesh: place > 0 }),
        ),
      ),
    mirror: () =>
      field(
        "Mirror",
        menu("Mirror", ["off", "X", "Y", "Z"], settings.mirror + 1, (place) => set({ mirror: place - 1 })),
      ),
  };
}

/** @param {Painter} painter */
function filterPart(painter) {
  const controls = element("div");
  const choice = menu("Filter", ["Choose…", ...FILTERS.map(({ label }) => label)], 0, (place) => {
    if (!place) return painter.preview(null);
    const { sliders = {}, effect } = FILTERS[place - 1];
    const values = Object.values(sliders);
    const show = () => painter.later(() => painter.layout && painter.preview(effect(values, painter.layout)));
    const moving = (/** @type {number} */ at) => (/** @type {number} */ value) => {
      values[at] = value;
      show();
    };
    const apply = button("Apply", () => painter.later(() => painter.applyPreview()));
    const cancel = button("Cancel", () => painter.later(() => painter.preview(null)));
    controls.replaceChildren(
      ...Object.keys(sliders).map((label, at) => field(label, slider(label, values[at], moving(at)))),
      element("div", { className: "buttons" }, apply, cancel),
    );
    show();
  });
  function update() {
    choice.disabled = !painter.sheet;
    if (painter.isPreviewing) return;
    choice.selectedIndex = 0;
    controls.replaceChildren();
  }
  for (const event of ["history", "target"]) painter.addEventListener(event, update);
  return section("Whole texture", field("Filter", choice), controls);
}
