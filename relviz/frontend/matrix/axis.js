import { clamp } from "../common/dom.js";

export const LARGEST_CELL = 28;

/** Where one side's places fall on the canvas, in CSS pixels, as the picture is zoomed and panned. */
export class Axis {
  count = 1;
  /** The pixel at which the cells begin, and how many pixels they may take. */
  start = 0;
  room = 1;
  /** The size of a cell when all are in view, and its size now. */
  fitted = 1;
  scale = 1;
  /** The place at `start`. */
  offset = 0;

  get length() {
    return Math.min(this.room, this.count * this.scale);
  }

  get end() {
    return this.start + this.length;
  }

  /** The places in view, as [first, last). */
  get visible() {
    const last = Math.ceil(this.offset + this.length / this.scale - 1e-6);
    return [Math.floor(this.offset), Math.min(this.count, last)];
  }

  /**
   * The pixel at which a place begins, on the screen's own grid so that edges are sharp.
   * @param {number} place
   */
  pixel(place) {
    const exact = this.start + (place - this.offset) * this.scale;
    return Math.round(exact * devicePixelRatio) / devicePixelRatio;
  }

  /**
   * The visible pixels of the places [from, to), as [from, to). They are reversed if out of view.
   * @param {number} from
   * @param {number} to
   */
  span(from, to) {
    return [Math.max(this.pixel(from), this.start), Math.min(this.pixel(to), this.end)];
  }

  /**
   * The visible place nearest to a pixel.
   * @param {number} pixel
   */
  placeAt(pixel) {
    const [first, last] = this.visible;
    return clamp(Math.floor(this.offset + (pixel - this.start) / this.scale), first, last - 1);
  }

  /**
   * Magnify the fitted picture by `zoom`, keeping what is at `pixel` where it is.
   * @param {number} zoom
   * @param {number} pixel
   */
  zoomTo(zoom, pixel) {
    const held = this.offset + (pixel - this.start) / this.scale;
    this.scale = Math.min(this.fitted * zoom, Math.max(this.fitted, LARGEST_CELL));
    this.moveTo(held - (pixel - this.start) / this.scale);
  }

  /** @param {number} offset */
  moveTo(offset) {
    this.offset = clamp(offset, 0, this.count - this.length / this.scale);
  }

  /**
   * Pan as little as brings a place into view.
   * @param {number} place
   */
  include(place) {
    this.moveTo(clamp(this.offset, place + 1 - this.length / this.scale, place));
  }
}
