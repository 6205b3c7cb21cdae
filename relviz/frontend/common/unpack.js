const ARRAYS = {
  int8: Int8Array,
  uint8: Uint8Array,
  int16: Int16Array,
  uint16: Uint16Array,
  int32: Int32Array,
  uint32: Uint32Array,
  float32: Float32Array,
  float64: Float64Array,
};

/**
 * A value from Python, with each `{dtype, bytes}` turned back into a typed array.
 * @param {any} value
 * @param {(bytes: any) => ArrayBufferView} [find] gets the bytes, where the value only names them
 * @returns {any}
 */
export function unpack(value, find = (bytes) => bytes) {
  if (value === null || typeof value !== "object") return value;
  if (Array.isArray(value)) return value.map((part) => unpack(part, find));
  if ("dtype" in value) {
    const { buffer, byteOffset, byteLength } = find(value.bytes);
    // The copy aligns the bytes, which may lie anywhere in their message.
    const aligned = /** @type {ArrayBuffer} */ (buffer.slice(byteOffset, byteOffset + byteLength));
    return new ARRAYS[/** @type {keyof typeof ARRAYS} */ (value.dtype)](aligned);
  }
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, unpack(part, find)]));
}

/** @param {string} text */
export function fromBase64(text) {
  const letters = atob(text);
  return new Uint8Array(letters.length).map((_, at) => letters.charCodeAt(at));
}
