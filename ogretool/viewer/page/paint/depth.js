// How far away the picture is at each pixel, as the renderer draws it: cut-outs and glass hide nothing.

import { ATTRIBUTES, OPAQUE, WHOLE_PICTURE } from "../draw/device.js";

/** @import { Camera } from "../camera.js" */
/** @import { Shown, Viewer } from "../viewer.js" */

const VERTEX = `${ATTRIBUTES} void main() { gl_Position = vec4(vertexPosition, 1); }`;
// Only bytes can be read back everywhere, so each pixel gets the four bytes of its depth.
const FRAGMENT = `uniform highp sampler2D depths; out vec4 result;
void main() {
  highp uint bits = floatBitsToUint(texelFetch(depths, ivec2(gl_FragCoord.xy), 0).r);
  result = vec4(uvec4(bits, bits >> 8, bits >> 16, bits >> 24) & 255u) / 255.;
}`;

/** From 0 to 1, bottom row first. @param {Viewer} viewer @param {Shown} shown @param {Camera} camera */
export function readDepths({ gl, renderer, time }, { world, textures }, camera) {
  const [width, height] = [gl.drawingBufferWidth, gl.drawingBufferHeight];
  const [frame, colours, depths] = [gl.createFramebuffer(), gl.createRenderbuffer(), gl.createTexture()];
  /** @param {WebGLTexture | null} texture */
  const attach = (texture) => gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, texture, 0);
  gl.bindFramebuffer(gl.FRAMEBUFFER, frame);
  gl.bindRenderbuffer(gl.RENDERBUFFER, colours);
  gl.renderbufferStorage(gl.RENDERBUFFER, gl.RGBA8, width, height);
  gl.framebufferRenderbuffer(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.RENDERBUFFER, colours);
  gl.bindTexture(gl.TEXTURE_2D, depths);
  gl.texStorage2D(gl.TEXTURE_2D, 1, gl.DEPTH_COMPONENT32F, width, height);
  for (const filter of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER])
    gl.texParameteri(gl.TEXTURE_2D, filter, gl.NEAREST);
  gl.bindTexture(gl.TEXTURE_2D, null);
  attach(depths);
  renderer.draw({ world, textures, camera, time, shading: "full", wireframe: false, highlight: null, sketches: [] });

  attach(null);
  gl.activeTexture(gl.TEXTURE0);
  gl.bindTexture(gl.TEXTURE_2D, depths);
  gl.bindSampler(0, null);
  renderer.device.use(VERTEX, FRAGMENT, { depths: 0 });
  renderer.device.draw(WHOLE_PICTURE, { blend: OPAQUE });
  const values = new Float32Array(width * height);
  gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(values.buffer));
  gl.deleteFramebuffer(frame);
  gl.deleteRenderbuffer(colours);
  gl.deleteTexture(depths);
  return { width, height, values };
}
