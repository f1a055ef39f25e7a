// The bar under the picture that chooses, plays and scrubs a clip.

import { button, byId, checkbox, element, menu, slider } from "../dom.js";
import { togglePlay } from "../tools/commands.js";

/** @import { Viewer } from "../viewer.js" */

/** @param {Viewer} viewer */
export function attachTimeline(viewer) {
  const bar = byId("timeline");
  let update = () => {};
  viewer.addEventListener("frame", () => update());
  viewer.addEventListener("asset", () => {
    if (!viewer.shown) return;
    const { player, world } = viewer.shown;
    const clips = menu("Clip", ["Rest pose", ...world.asset.clips.map(({ name }) => name)], 0, (place) =>
      viewer.play(place - 1),
    );
    const play = button("Play", () => {
      togglePlay(viewer);
      viewer.redraw();
    });
    const scrubber = slider("Time", 0, (share) => {
      player.isPlaying = false;
      player.seek(share * player.length);
      viewer.redraw();
    });
    const clock = element("output");
    bar.replaceChildren(
      clips,
      play,
      scrubber,
      clock,
      checkbox(player.loops, (loops) => Object.assign(player, { loops }), "Loop"),
    );
    bar.hidden = !world.asset.clips.length;
    update = () => {
      if (clips.selectedIndex !== player.number + 1) clips.selectedIndex = player.number + 1;
      play.disabled = scrubber.disabled = player.number < 0;
      play.textContent = player.isPlaying ? "Pause" : "Play";
      scrubber.valueAsNumber = player.time / player.length || 0;
      clock.textContent = `${player.time.toFixed(2)} / ${player.length.toFixed(2)} s`;
    };
  });
}
