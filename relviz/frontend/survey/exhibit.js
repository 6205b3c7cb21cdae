import { h } from "../common/dom.js";

/**
 * An item, from io/exhibits.py. A coarse picture has so few pixels that they should stay sharp.
 * @typedef {{text: string, image: string | null, coarse?: boolean}} Exhibit
 */

/** @param {Exhibit} item */
export function exhibit({ text, image, coarse }) {
  if (!image) return h("span", { "data-long": text.length > 60 }, text);
  return h("img", { src: image, alt: text, draggable: false, class: coarse ? "rv-coarse" : "" });
}
