// What the Python side sends. Fields keep the names that they have in its models. Y is up, and matrices are by column.

type Vector = ArrayLike<number> & Iterable<number>;
type Box = [number[], number[]];
type Numbers = Float32Array | Int32Array | Uint8Array;
type Fact = [string, unknown];

interface Listing {
  title: string;
  assets: { name: string; kind: string }[];
  can_paint: boolean;
}

interface Asset {
  name: string;
  kind: string;
  path: string;
  /** Changes when one of its files does. */
  state: string;
  /** If it cannot be read, there is only this, the name and the state. */
  error?: string;
  nodes: SceneNode[];
  /** Ten numbers for each node: its position, its rotation with w first, and its scale. */
  transforms: Float32Array;
  instances: Instance[];
  meshes: Mesh[];
  materials: Material[];
  images: Picture[];
  lights: Light[];
  cameras: SceneCamera[];
  skies: Sky[];
  clips: { name: string; length: number; plays_at_once: boolean }[];
  ambient?: number[];
  background?: number[];
  fog?: { mode: string; colour: number[]; density: number; start: number; end: number };
  level?: Level;
  terrain?: { blocks: Block[]; directions: string[] };
}

interface SceneNode {
  name: string;
  parent: number;
  line?: number;
  objects: { kind: string; facts: Fact[] }[];
  user_data: Fact[];
}

interface Instance {
  node: number;
  mesh: number;
  /** In place of those of the submeshes. */
  materials?: number[];
  faces_eye?: boolean;
}

interface Mesh {
  name: string;
  vertex_sets: VertexSet[];
  submeshes: Submesh[];
  bounds: Box;
  bones: { handle: number; name: string; parent: number | null; position: number[] }[];
  poses: Pose[];
  lods: { value: number; mesh: number }[];
}

interface Shape {
  positions: Float32Array;
  normals: Float32Array | null;
}

interface VertexSet extends Shape {
  colours?: Float32Array;
  tangents?: Float32Array;
  uvs: Float32Array[];
  /** Four for each vertex. */
  bones?: Int32Array;
  weights?: Float32Array;
  /** The level's face that each vertex belongs to. */
  faces?: Int32Array;
}

interface Submesh {
  name?: string;
  material: number;
  vertex_set: number;
  corners: number;
  indices: Int32Array;
}

interface Pose {
  name: string;
  vertex_set: number;
  vertices: Int32Array;
  offsets: Float32Array;
}

interface Picture {
  label: string;
  origin?: string;
  fault?: string;
  width: number;
  height: number;
  /** Six for a cube map. */
  sides: number;
}

interface Material {
  name: string;
  origin?: string;
  line?: number;
  fault?: string;
  passes?: Pass[];
  pbr?: Pbr;
  shader?: Shader;
}

interface Pass {
  units: Unit[];
  lighting: boolean;
  ambient: number[];
  diffuse: number[];
  specular: number[];
  emissive: number[];
  shininess: number;
  vertex_colour: boolean;
  blend: string[];
  alpha_test?: [string, number];
  cull: string;
  depth_write: boolean;
  depth_function: string;
  depth_bias: number;
  takes_fog: boolean;
}

interface Combine {
  operation: string;
  first: string;
  second: string;
  manual: number[];
}

interface Unit {
  images: number[];
  duration: number;
  cubic: boolean;
  uv_set: number;
  address_mode: string;
  address_modes?: string[];
  mipmaps: boolean;
  filtering?: string[];
  colour: Combine;
  alpha: Combine;
  environment_map?: string;
  scroll: number[];
  scale: number[];
  rotate: number;
  scroll_speed: number[];
  turns_per_second: number;
  waves: (Wave & { target: string })[];
}

interface Pbr {
  is_metal: boolean;
  metallic: number;
  roughness: number;
  normal_scale: number;
  normal_map?: Unit;
  metal_roughness_map?: Unit;
}

interface Light {
  node: number;
  type: string;
  diffuse: number[];
  specular: number[];
  power: number;
  range: number;
  constant: number;
  linear: number;
  quadratic: number;
  inner_angle: number;
  outer_angle: number;
  falloff: number;
}

interface SceneCamera {
  node: number;
  name: string;
  projection: string;
  fov_y: number;
  ortho_height?: number;
  tracks: number | null;
}

interface Sky {
  kind: string;
  material: number;
  distance: number;
  rotation?: number[];
  curvature?: number;
  tiling?: number;
  normal?: number[];
  scale?: number;
}

/** Frames of equal size at equal steps. `target` is a node or a mesh. */
interface Track {
  target: number;
  vertex_set?: number;
  length: number;
  count: number;
  frames: Float32Array;
}

interface Clip {
  nodes: Track[];
  skins: Track[];
  morphs: Track[];
}

interface Wave {
  shape: string;
  base: number;
  amplitude: number;
  phase: number;
  frequency: number;
}

interface Setting {
  kind: string;
  numbers: number[];
  wave?: Wave;
}

interface Stage {
  images: number[];
  is_lightmap: boolean;
  frames_per_second: number;
  clamp: boolean;
  blend: string[];
  colour: Setting;
  alpha: Setting;
  uv_source?: Setting;
  uv_changes: Setting[];
  alpha_test?: string;
  depth_equal: boolean;
  depth_write: boolean;
}

interface Shader {
  stages: Stage[];
  cull: string;
  polygon_offset: boolean;
  mipmaps: boolean;
  sort: number;
  motions: Setting[];
  is_fog: boolean;
  sky?: { box: number | null; cloud_height: number };
  /** The volume that its faces lie in, or -1. */
  fog: number;
  surface: string[];
  contents: string[];
}

interface Level {
  /** The plane and the two children of each node of the BSP tree. */
  planes: Float32Array;
  children: Int32Array;
  /** The cluster, area, first face and face count of each. */
  leaves: Int32Array;
  leaf_faces: Int32Array;
  face_count: number;
  pvs: Uint8Array;
  pvs_row: number;
  starts: number[];
  eye_height: number;
  fogs: ({ colour: number[]; opaque_distance: number; surface?: number[] } | null)[];
}

interface Brushes {
  contents: string;
  count: number;
  positions: Float32Array;
  indices: Int32Array;
}

interface Block {
  name: string;
  node: number;
  /** A block's number for each direction, or a negative one. */
  links: number[];
  low_mesh: number | null;
  is_faulty: boolean;
}

interface Paging {
  step: { centre: string; move: string; on: string[]; off: string[]; changed: string[]; orphans: string[] };
  levels: (number | null)[];
}

interface Finding {
  rule: string;
  severity: string;
  message: string;
  path?: string;
  line?: number;
  where?: string;
}

// What the page's own modules share.

interface Source {
  /** Whether a server stands behind it, which follows the disk and answers queries. */
  isLive: boolean;
  read<Content>(route: string): Promise<Content>;
}

/** What is selected; and if it was clicked, where. */
interface Choice {
  node: number;
  instance?: Instance;
  submesh?: number;
  triangle?: number;
  point?: number[];
  /** Of each corner of the triangle. */
  shares?: number[];
}

/** Lines or triangles of one colour, drawn over the picture. */
interface Sketch {
  positions: Float32Array;
  indices?: Int32Array;
  corners: number;
  colour: number[];
  /** Whether it shows through what is in front of it. */
  xray?: boolean;
}

type Uniforms = Record<string, number | boolean | Vector>;
