// The exported page: see io/html.py.

import { Frame } from "../common/theme.js";
import { fromBase64, unpack } from "../common/unpack.js";
import { Viewer } from "./viewer.js";

/**
 * @param {HTMLElement} host
 * @param {unknown} packed with its arrays in base64
 */
export function render(host, packed) {
  const { cells, scene, strips } = unpack(packed, fromBase64);
  const frame = new Frame(host);
  /** @type {Viewer} */
  const viewer = new Viewer(frame, { select: (items) => viewer.matrix.select(items) });
  frame.element.append(viewer.top, viewer.body);
  viewer.matrix.set({ height: Math.max(400, innerHeight - 280) });
  viewer.show(cells, scene, strips);
}
