// Reads what `viewer/packet.py` writes: the length of some JSON, the JSON, and the arrays that it points to.

const ARRAYS = { f4: Float32Array, i4: Int32Array, u1: Uint8Array };

/** @param {ArrayBuffer} packet */
export function unpack(packet) {
  const start = 4 + new DataView(packet).getUint32(0, true);
  return JSON.parse(new TextDecoder().decode(packet.slice(4, start)), (_key, value) => {
    const type = value?.$array && ARRAYS[/** @type {keyof typeof ARRAYS} */ (value.$array)];
    return type ? new type(packet, start + value.offset, value.length) : value;
  });
}
