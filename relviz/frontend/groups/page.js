// The exported page of a clustering: see io/html.py.

import { Frame } from "../common/theme.js";
import { fromBase64, unpack } from "../common/unpack.js";
import { GroupsViewer } from "./viewer.js";

/**
 * @param {HTMLElement} host
 * @param {unknown} packed with its arrays in base64
 */
export function render(host, packed) {
  const { cells, scene } = unpack(packed, fromBase64);
  const frame = new Frame(host);
  /** @type {GroupsViewer} */
  const viewer = new GroupsViewer(frame, (items) => viewer.select(items));
  frame.element.append(viewer.top, viewer.body);
  viewer.show(cells, scene);
}
