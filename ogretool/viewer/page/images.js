// The pixels of an asset's images. They never pass through a 2D canvas, which would premultiply them by their alpha.

/** @import { World } from "./world.js" */

/** Raw RGBA, side after side for a cube map; or a decoded JPEG. @param {World} world @param {number} number */
export async function readImage(world, number) {
  const painted = world.painted.get(number);
  if (painted) return painted;
  /** @type {{pixels: Uint8Array<ArrayBuffer>, jpeg?: Uint8Array<ArrayBuffer>}} */
  const { pixels, jpeg } = await world.part(`image/${number}`);
  return jpeg ? createImageBitmap(new Blob([jpeg]), { colorSpaceConversion: "none" }) : pixels;
}

/** Fills a canvas with an image, to be looked at. @param {HTMLCanvasElement} canvas @param {World} world @param {number} number */
export async function drawImage(canvas, world, number) {
  const { width, height, fault } = world.asset.images[number];
  if (fault) return;
  const image = await readImage(world, number);
  const whole =
    image instanceof Uint8Array
      ? await createImageBitmap(new ImageData(new Uint8ClampedArray(image.subarray(0, 4 * width * height)), width))
      : image;
  canvas.getContext("2d")?.drawImage(whole, 0, 0, canvas.width, canvas.height);
}
