// Where the data comes from: the server, or the exported page itself.

import { unpack } from "./packet.js";

/** @returns {Source} */
export function openSource() {
  const embedded = document.getElementById("answers");
  return embedded ? exportedSource(JSON.parse(embedded.textContent ?? "")) : serverSource;
}

/** @param {string} address @param {RequestInit} [options] */
export async function request(address, options) {
  const response = await fetch(address, options).catch(() => {
    throw new Error("ogretool does not answer. If it has stopped, start it again; if not, see its terminal.");
  });
  if (!response.ok) throw new Error(`ogretool answered ${response.status} ${response.statusText}`);
  return unpack(await response.arrayBuffer());
}

/** @type {Source} */
const serverSource = { isLive: true, read: (route) => request(`data/${route}`) };

/** @param {Record<string, string>} answers Each deflated, in base64. @returns {Source} */
function exportedSource(answers) {
  return {
    isLive: false,
    async read(route) {
      const text = atob(answers[route]);
      const bytes = new Uint8Array(text.length).map((_, place) => text.charCodeAt(place));
      const inflated = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
      return unpack(await new Response(inflated).arrayBuffer());
    },
  };
}
