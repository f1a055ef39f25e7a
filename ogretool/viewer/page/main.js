// Puts the page together.

import { byId } from "./dom.js";
import { Loader, notify } from "./loader.js";
import { attachAssets } from "./panels/assets.js";
import { attachInspector } from "./panels/inspector.js";
import { attachTimeline } from "./panels/timeline.js";
import { attachToolbar } from "./panels/toolbar.js";
import { openSource } from "./source.js";
import { commandsOf } from "./tools/commands.js";
import { attachKeyboard } from "./tools/keyboard.js";
import { attachPointer } from "./tools/pointer.js";
import { Viewer } from "./viewer.js";

addEventListener("error", ({ message }) => notify("Something went wrong", message));
addEventListener("unhandledrejection", ({ reason }) => notify("Something went wrong", reason.message));

const canvas = /** @type {HTMLCanvasElement} */ (byId("picture"));
const gl = canvas.getContext("webgl2", { alpha: false });

if (gl) {
  const viewer = new Viewer(canvas, gl, openSource());
  const loader = new Loader(viewer);
  /** @type {Listing} */
  const listing = await viewer.source.read("listing");
  const painting = listing.can_paint ? (await import("./paint/main.js")).attachPainter(viewer, loader) : null;
  const commands = [...commandsOf(viewer), ...(painting?.commands ?? [])];
  Object.assign(globalThis, { viewer }); // for scripts that drive the page
  canvas.addEventListener("webglcontextlost", () =>
    notify("The browser took the graphics card away", "Reload the page."),
  );
  attachPointer(viewer);
  attachKeyboard(viewer, commands);
  attachToolbar(viewer, commands);
  attachInspector(viewer, painting ? [painting.panel] : []);
  attachTimeline(viewer);
  attachAssets(listing, loader);
} else {
  document.body.classList.add("bare");
  notify(
    "This browser has no WebGL2",
    "Turn on hardware acceleration, or use another browser. `ogretool render` draws pictures without one.",
  );
}
