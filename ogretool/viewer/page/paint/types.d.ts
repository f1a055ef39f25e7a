// What the painter's server sends, and what its modules share.

interface TextureFile {
  /** The server's name for it. */
  number: number;
  width: number;
  height: number;
  /** What the material calls it. */
  label: string;
  path: string;
  /** What Save As suggests. */
  other_name: string;
  /** Why it needs Save As. */
  obstacle?: string;
  /** What saving changes besides the painted texels. */
  remark?: string;
  is_grey: boolean;
  /** Materials that use it, in any script. */
  users: string[];
  /** For a new texture, until it is saved: the material that gets it, and in which kind of unit. */
  addition?: { material: string; script: string };
  unit: Unit;
}

/** Left, top, right and bottom. */
type Area = number[];

interface Raster {
  width: number;
  height: number;
  pixels: Uint8ClampedArray<ArrayBuffer>;
}

/** In the pixels of a view, from its top left. */
interface PenPoint {
  x: number;
  y: number;
  pressure: number;
}

/** A shape in a view. */
interface Mark {
  area: Area;
  /** From 0 to 1. `texel` is how many pixels a texel is wide there, which is how far an edge is smoothed. */
  cover(x: number, y: number, texel: number): number;
}

/** The triangles of a submesh as they lie on an image. */
interface Patch {
  submesh: Submesh;
  /** For each vertex, its place in texels. */
  places: Float32Array;
  /** From a place to the image's column and row, as the texture unit repeats it; -1 outside. */
  column(x: number): number;
  row(y: number): number;
  /** For each triangle, a bit for each edge that ends its UV island. */
  borders: Uint8Array;
  islands: Int32Array;
}

interface Spot {
  patch: Patch;
  triangle: number;
}

/** The model or the flat image, as the pen meets it. */
interface PaintView {
  cover(mark: Mark, put: (x: number, y: number, share: number) => void): void;
  spotAt(x: number, y: number): Spot | null;
  texelAt(x: number, y: number): number[] | null;
}

interface Tip {
  name: string;
  side: number;
  strengths: Float32Array;
}
