// WebGL itself: programs, buffers, and the state of one draw call.

import { IDENTITY } from "../math.js";

/** @typedef {{vertices: Partial<VertexSet>, indices?: Int32Array, corners: number, matrices?: Float32Array, mirrors?: boolean}} Geometry */
/** @typedef {{blend: string[], cull?: string, depthFunction?: string, depthWrite?: boolean, bias?: number}} State In OGRE's words. */
/** @typedef {{program: WebGLProgram, uniforms: Map<string, {type: number, location: WebGLUniformLocation | null}>}} Program */

export const OPAQUE = ["one", "zero"];
export const ALPHA_BLEND = ["src_alpha", "one_minus_src_alpha"];
export const UV_SETS = 4;
export const WHOLE_PICTURE = { vertices: { positions: new Float32Array([-1, -1, 0, 3, -1, 0, -1, 3, 0]) }, corners: 3 };

/** What every shader starts with. */
const PRELUDE = `#version 300 es
precision highp float;
uniform mat4 viewProjection;
uniform mat3 viewAxes;
uniform vec3 eye;
`;

/** For vertex shaders, in the order in which `Device.draw` binds them. */
export const ATTRIBUTES = `
layout(location = 0) in vec3 vertexPosition;
layout(location = 1) in vec3 vertexNormal;
layout(location = 2) in vec4 vertexColour;
layout(location = 3) in vec4 vertexTangent;
layout(location = 4) in vec2 vertexUv0;
layout(location = 5) in vec2 vertexUv1;
layout(location = 6) in vec2 vertexUv2;
layout(location = 7) in vec2 vertexUv3;
layout(location = 8) in mat4 model;
invariant gl_Position;
`;
const FIRST_UV = 4;
const MODEL = 8;

/** @param {string[]} blend */
export const isOpaque = (blend) => blend.join() === OPAQUE.join();

export class Device {
  /** @type {Map<string, Map<string, Program>>} */ #programs = new Map();
  /** Those used in this frame, and those of the last. @type {Map<Numbers, WebGLBuffer>[]} */ #buffers = [
    new Map(),
    new Map(),
  ];
  /** @type {Uniforms} */ #shared = {};
  /** @type {Set<Program>} */ #prepared = new Set();
  drawCalls = 0;

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.gl = gl;
    /** @type {Record<string, number>} */
    this.words = {
      one: gl.ONE,
      zero: gl.ZERO,
      src_colour: gl.SRC_COLOR,
      dest_colour: gl.DST_COLOR,
      src_alpha: gl.SRC_ALPHA,
      dest_alpha: gl.DST_ALPHA,
      one_minus_src_colour: gl.ONE_MINUS_SRC_COLOR,
      one_minus_dest_colour: gl.ONE_MINUS_DST_COLOR,
      one_minus_src_alpha: gl.ONE_MINUS_SRC_ALPHA,
      one_minus_dest_alpha: gl.ONE_MINUS_DST_ALPHA,
      always_fail: gl.NEVER,
      always_pass: gl.ALWAYS,
      less: gl.LESS,
      less_equal: gl.LEQUAL,
      equal: gl.EQUAL,
      not_equal: gl.NOTEQUAL,
      greater_equal: gl.GEQUAL,
      greater: gl.GREATER,
    };
    for (const feature of [gl.DEPTH_TEST, gl.POLYGON_OFFSET_FILL]) gl.enable(feature);
    for (let column = 0; column < 4; column++) gl.vertexAttribDivisor(MODEL + column, 1);
  }

  /** @param {Vector} background @param {Uniforms} shared For every program in this frame. */
  beginFrame(background, shared) {
    const { gl } = this;
    this.#shared = shared;
    this.#prepared.clear();
    this.drawCalls = 0;
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.depthMask(true);
    gl.clearColor(background[0], background[1], background[2], 1);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
  }

  /** An array keeps its buffer for as long as each frame draws it. To change one, draw a new array. */
  endFrame() {
    const [used, earlier] = this.#buffers;
    for (const [array, buffer] of earlier) if (!used.has(array)) this.gl.deleteBuffer(buffer);
    this.#buffers = [new Map(), used];
  }

  /** Compiles the program when it is first used. @param {string} vertex @param {string} fragment @param {Uniforms} uniforms */
  use(vertex, fragment, uniforms) {
    const byFragment = this.#programs.get(vertex) ?? new Map();
    const program = byFragment.get(fragment) ?? this.#link(vertex, fragment);
    this.#programs.set(vertex, byFragment.set(fragment, program));
    this.gl.useProgram(program.program);
    if (!this.#prepared.has(program)) this.#set(program, this.#shared);
    this.#prepared.add(program);
    this.#set(program, uniforms);
  }

  /** @param {Geometry} geometry @param {State} state */
  draw({ vertices, indices, corners, matrices = IDENTITY, mirrors }, state) {
    const { gl } = this;
    const count = indices?.length ?? (vertices.positions?.length ?? 0) / 3;
    if (!count) return;
    this.#apply(state);
    gl.frontFace(mirrors ? gl.CW : gl.CCW);
    this.#attach(0, vertices.positions, 3);
    this.#attach(1, vertices.normals, 3);
    this.#attach(2, vertices.colours, 4, 1);
    this.#attach(3, vertices.tangents, 4);
    for (let set = 0; set < UV_SETS; set++) this.#attach(FIRST_UV + set, vertices.uvs?.[set] ?? vertices.uvs?.[0], 2);
    this.#bind(gl.ARRAY_BUFFER, matrices);
    for (let column = 0; column < 4; column++) {
      gl.enableVertexAttribArray(MODEL + column);
      gl.vertexAttribPointer(MODEL + column, 4, gl.FLOAT, false, 64, 16 * column);
    }
    const mode = [gl.POINTS, gl.LINES, gl.TRIANGLES][corners - 1];
    if (indices) {
      this.#bind(gl.ELEMENT_ARRAY_BUFFER, indices);
      gl.drawElementsInstanced(mode, count, gl.UNSIGNED_INT, 0, matrices.length / 16);
    } else gl.drawArraysInstanced(mode, 0, count, matrices.length / 16);
    this.drawCalls++;
  }

  /** @param {State} state */
  #apply({ blend, cull = "none", depthFunction = "less_equal", depthWrite = false, bias = 0 }) {
    const { gl, words } = this;
    gl[isOpaque(blend) ? "disable" : "enable"](gl.BLEND);
    gl.blendFunc(words[blend[0]] ?? gl.ONE, words[blend[1]] ?? gl.ONE);
    gl[cull === "none" ? "disable" : "enable"](gl.CULL_FACE);
    gl.cullFace(cull === "clockwise" ? gl.BACK : gl.FRONT);
    gl.depthFunc(words[depthFunction] ?? gl.LEQUAL);
    gl.depthMask(depthWrite);
    gl.polygonOffset(-Math.sign(bias), -2 * bias);
  }

  /** @param {number} location @param {Float32Array | null | undefined} rows @param {number} width */
  #attach(location, rows, width, fallback = 0) {
    const { gl } = this;
    if (rows) {
      this.#bind(gl.ARRAY_BUFFER, rows);
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, width, gl.FLOAT, false, 0, 0);
    } else {
      gl.disableVertexAttribArray(location);
      gl.vertexAttrib4f(location, fallback, fallback, fallback, 1);
    }
  }

  /** @param {number} target @param {Numbers} array */
  #bind(target, array) {
    const [used, earlier] = this.#buffers;
    const known = used.get(array) ?? earlier.get(array);
    const buffer = known ?? this.gl.createBuffer();
    used.set(array, buffer);
    this.gl.bindBuffer(target, buffer);
    if (!known) this.gl.bufferData(target, array, this.gl.STATIC_DRAW);
  }

  /** @param {Program} program @param {Uniforms} values */
  #set(program, values) {
    const { gl } = this;
    for (const [name, value] of Object.entries(values)) {
      const uniform = program.uniforms.get(name);
      if (!uniform) continue;
      const { type, location } = uniform;
      const numbers = typeof value === "object" ? [...value] : [Number(value)];
      if (type === gl.FLOAT) gl.uniform1fv(location, numbers);
      else if (type === gl.FLOAT_VEC2) gl.uniform2fv(location, numbers);
      else if (type === gl.FLOAT_VEC3) gl.uniform3fv(location, numbers);
      else if (type === gl.FLOAT_VEC4) gl.uniform4fv(location, numbers);
      else if (type === gl.FLOAT_MAT3x2) gl.uniformMatrix3x2fv(location, false, numbers);
      else if (type === gl.FLOAT_MAT3) gl.uniformMatrix3fv(location, false, numbers);
      else if (type === gl.FLOAT_MAT4) gl.uniformMatrix4fv(location, false, numbers);
      else gl.uniform1iv(location, numbers);
    }
  }

  /** @param {string} vertex @param {string} fragment @returns {Program} */
  #link(vertex, fragment) {
    const { gl } = this;
    const program = gl.createProgram();
    const shaders = [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].map((type, place) => {
      const shader = /** @type {WebGLShader} */ (gl.createShader(type));
      gl.shaderSource(shader, PRELUDE + [vertex, fragment][place]);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
      return shader;
    });
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS) && !gl.isContextLost()) {
      throw new Error([gl.getProgramInfoLog(program), ...shaders.map((each) => gl.getShaderInfoLog(each))].join("\n"));
    }
    const uniforms = new Map();
    for (let place = 0; place < gl.getProgramParameter(program, gl.ACTIVE_UNIFORMS); place++) {
      const { name, type } = /** @type {WebGLActiveInfo} */ (gl.getActiveUniform(program, place));
      uniforms.set(name.replace("[0]", ""), { type, location: gl.getUniformLocation(program, name) });
    }
    return { program, uniforms };
  }
}
