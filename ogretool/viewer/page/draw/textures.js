// Owns the one texture of each image. All that draws asks for it by number, so a change to one shows everywhere.

import { readImage } from "../images.js";

/** @import { World } from "../world.js" */
/** @typedef {{modes: string[], mipmaps: boolean, filtering?: string[]}} Sampling In OGRE's words. */

const WHITE = new Uint8Array(6 * 4).fill(255);

export class Textures {
  /** @type {Map<number, WebGLTexture>} */ #loaded = new Map();
  /** @type {Map<string, WebGLSampler>} */ #samplers = new Map();

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.gl = gl;
    this.white = [1, 6].map((sides) => this.#create({ width: 1, height: 1, sides }, WHITE));
  }

  /** An image that cannot be used gets a `fault`, and is drawn white.
   * @param {World} world @param {(share: number) => void} onProgress */
  async load(world, onProgress) {
    const { images } = world.asset;
    let done = 0;
    const loadOne = async (/** @type {Picture} */ image, /** @type {number} */ number) => {
      const largest = this.gl.getParameter(this.gl.MAX_TEXTURE_SIZE);
      if (Math.max(image.width, image.height) > largest) image.fault = `this browser takes ${largest} pixels a side`;
      try {
        if (!image.fault) this.#loaded.set(number, this.#create(image, await readImage(world, number)));
      } catch (error) {
        image.fault = /** @type {Error} */ (error).message;
      }
      onProgress(++done / images.length);
    };
    await Promise.all(images.map(loadOne));
  }

  /** @param {number} slot @param {number | undefined} image @param {Sampling} sampling */
  bind(slot, image, sampling, isCube = false) {
    const { gl } = this;
    gl.activeTexture(gl.TEXTURE0 + slot);
    gl.bindTexture(
      isCube ? gl.TEXTURE_CUBE_MAP : gl.TEXTURE_2D,
      this.#loaded.get(image ?? -1) ?? this.white[Number(isCube)],
    );
    gl.bindSampler(slot, this.#sampler(sampling));
    return slot;
  }

  /** @param {number} image @param {Raster} raster */
  replace(image, { width, height, pixels }) {
    this.gl.deleteTexture(this.#loaded.get(image) ?? null);
    this.#loaded.set(image, this.#create({ width, height, sides: 1 }, new Uint8Array(pixels.buffer)));
  }

  /** Sends a part of one mipmap. @param {number} image @param {number} level @param {Raster} raster @param {Area} area */
  update(image, level, { width, pixels }, [left, top, right, bottom]) {
    const { gl } = this;
    const start = 4 * (top * width + left);
    gl.bindTexture(gl.TEXTURE_2D, this.#loaded.get(image) ?? null);
    gl.pixelStorei(gl.UNPACK_ROW_LENGTH, width);
    gl.texSubImage2D(
      gl.TEXTURE_2D,
      level,
      left,
      top,
      right - left,
      bottom - top,
      gl.RGBA,
      gl.UNSIGNED_BYTE,
      pixels,
      start,
    );
    gl.pixelStorei(gl.UNPACK_ROW_LENGTH, 0);
  }

  dispose() {
    for (const texture of [...this.#loaded.values(), ...this.white]) this.gl.deleteTexture(texture);
    for (const sampler of this.#samplers.values()) this.gl.deleteSampler(sampler);
  }

  /** @param {{width: number, height: number, sides: number}} size @param {Uint8Array | ImageBitmap} image */
  #create({ width, height, sides }, image) {
    const { gl } = this;
    const texture = gl.createTexture();
    const kind = sides > 1 ? gl.TEXTURE_CUBE_MAP : gl.TEXTURE_2D;
    gl.bindTexture(kind, texture);
    if (image instanceof Uint8Array) {
      for (let side = 0; side < sides; side++) {
        const target = sides > 1 ? gl.TEXTURE_CUBE_MAP_POSITIVE_X + side : kind;
        gl.texImage2D(
          target,
          0,
          gl.RGBA8,
          width,
          height,
          0,
          gl.RGBA,
          gl.UNSIGNED_BYTE,
          image,
          4 * width * height * side,
        );
      }
    } else gl.texImage2D(kind, 0, gl.RGBA8, gl.RGBA, gl.UNSIGNED_BYTE, image);
    gl.generateMipmap(kind);
    return texture;
  }

  /** Both engines blend four texels of the nearest mipmap, unless told otherwise. @param {Sampling} sampling */
  #sampler({ modes, mipmaps, filtering }) {
    const { gl } = this;
    const [shrinking, enlarging, between] = filtering ?? ["linear", "linear", "point"];
    const key = [modes, mipmaps, filtering].join();
    let sampler = this.#samplers.get(key);
    if (sampler) return sampler;
    sampler = gl.createSampler();
    const filters =
      shrinking === "point"
        ? [gl.NEAREST, gl.NEAREST_MIPMAP_NEAREST, gl.NEAREST_MIPMAP_LINEAR]
        : [gl.LINEAR, gl.LINEAR_MIPMAP_NEAREST, gl.LINEAR_MIPMAP_LINEAR];
    gl.samplerParameteri(
      sampler,
      gl.TEXTURE_MIN_FILTER,
      filters[!mipmaps || between === "none" ? 0 : between === "point" ? 1 : 2],
    );
    gl.samplerParameteri(sampler, gl.TEXTURE_MAG_FILTER, enlarging === "point" ? gl.NEAREST : gl.LINEAR);
    const [across, down] = modes.map((mode) =>
      mode === "wrap" ? gl.REPEAT : mode === "mirror" ? gl.MIRRORED_REPEAT : gl.CLAMP_TO_EDGE,
    );
    gl.samplerParameteri(sampler, gl.TEXTURE_WRAP_S, across);
    gl.samplerParameteri(sampler, gl.TEXTURE_WRAP_T, down);
    this.#samplers.set(key, sampler);
    return sampler;
  }
}
