// A map of the items, coloured by cluster, to point at and select from.

import { clamp, fill, h, percent, sharpContext } from "../common/dom.js";
import { isAdding, keepShiftClicks } from "../common/selecting.js";
import { categoryColour } from "../common/theme.js";
import { shortened } from "../matrix/margins.js";
import { cover } from "../matrix/pointer.js";

/** @import { Frame } from "../common/theme.js" */

/**
 * @typedef {object} Layout from io/groups_scene.py
 * @property {number} k
 * @property {Int32Array} clusters -1 for an unplaced item, which is not on the map
 * @property {Float32Array} points x and y of each item in turn
 * @property {Float32Array} sureness
 *
 * @typedef {object} Handlers
 * @property {(items: number[], adding: boolean) => void} [pick] gets a click or a box
 * @property {(item: number) => void} [point] gets -1 when no item is pointed at
 */

const PADDING = 26;
const REACH = 14;
const MOST_NAMED = 40;
/** Where a name is tried, in lines below its dot. */
const LINES = [-1, 1, -2, 2, -3, 3, -4, 4];
const STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

export class ItemMap {
  /** @type {Layout | null} */ #layout = null;
  /** @type {string[]} */ #names = [];
  /** The items on the map, cluster by cluster. @type {number[]} */ #placed = [];
  /** Each item's pixel, as [x, y]. @type {number[][]} */ #pixels = [];
  /** Where numbers stand, as x, y, cluster. @type {number[][]} */ #badges = [];
  /** @type {Set<number>} */ #chosen = new Set();
  /** @type {string[] | null} */ #labels = null;
  #pointed = -1;
  #height = 200;
  #width = 0;
  #rings = h("div");
  #box = h("div", { class: "rv-box", hidden: true });
  #tip = h("div", { class: "rv-tip", hidden: true, role: "tooltip", "aria-live": "polite" });

  /**
   * @param {Frame} frame
   * @param {Handlers} [handlers]
   */
  constructor(frame, handlers = {}) {
    this.frame = frame;
    this.handlers = handlers;
    const help = "Map. Arrow keys go from item to item, Enter selects, and Escape clears.";
    this.canvas = h("canvas", { tabIndex: 0, role: "application", "aria-label": help });
    this.element = h("div", { class: "rv-map" }, this.canvas, this.#rings, this.#box, this.#tip);
    this.#listen();
    frame.onChange(() => this.#paint());
    const fit = () => this.element.clientWidth !== this.#width && this.#paint();
    new ResizeObserver(() => requestAnimationFrame(fit)).observe(this.element);
  }

  /**
   * @param {Layout} layout
   * @param {string[]} names
   * @param {string[] | null} labels the short names that are written on the map, where they are few
   */
  show(layout, names, labels) {
    const { clusters } = layout;
    [this.#layout, this.#names, this.#labels] = [layout, names, labels];
    this.#placed = [...clusters.keys()].filter((item) => clusters[item] >= 0);
    this.#placed.sort((a, b) => clusters[a] - clusters[b]);
    this.#point(-1);
    this.#paint();
  }

  /** @param {number} height */
  resize(height) {
    if (height === this.#height) return;
    this.#height = height;
    this.#paint();
  }

  /** @param {number[]} items */
  select(items) {
    if (!items.length && !this.#chosen.size) return;
    this.#chosen = new Set(items);
    this.#paint();
  }

  /**
   * Put rings round some items.
   * @param {number[]} items
   */
  ring(items) {
    const pixels = items.map((item) => this.#pixels[item]).filter(Boolean);
    fill(this.#rings, ...pixels.map(([x, y]) => h("i", { style: `left:${x}px;top:${y}px` })));
  }

  get #badgeRadius() {
    return 0.8 * this.frame.small;
  }

  #paint() {
    const width = (this.#width = this.element.clientWidth);
    if (!this.frame.ready || !width || !this.#layout) return;
    const { clusters, sureness } = this.#layout;
    const { palette } = this.frame;
    const context = sharpContext(this.canvas, width, this.#height);
    context.fillStyle = palette.empty;
    context.fillRect(0, 0, width, this.#height);
    this.#project(this.#layout, [width, this.#height]);
    const radius = clamp(Math.sqrt((width * this.#height) / this.#placed.length) / 7, 0.9, 5.5);
    const chosen = this.#chosen;
    for (const item of [...this.#placed.filter((each) => !chosen.has(each)), ...chosen]) {
      if (!this.#pixels[item]) continue;
      const [x, y] = this.#pixels[item];
      const strength = chosen.has(item) ? 1 : 0.25 + 0.65 * sureness[item] ** 2;
      context.globalAlpha = strength * (chosen.size && !chosen.has(item) ? 0.35 : 1);
      context.fillStyle = categoryColour(clusters[item]);
      context.beginPath();
      context.arc(x, y, radius, 0, 2 * Math.PI);
      context.fill();
    }
    context.globalAlpha = 1;
    Object.assign(context, { textAlign: "center", textBaseline: "middle" });
    this.#paintBadges(context);
    const named = chosen.size ? [...chosen] : this.#placed;
    if (this.#labels && named.length <= MOST_NAMED)
      this.#paintNames(context, named, this.#labels, radius);
  }

  /**
   * Both axes keep one scale, so that distances stay true.
   * @param {Layout} layout
   * @param {number[]} size
   */
  #project({ points, clusters, k }, size) {
    const sorted = [0, 1].map((axis) =>
      Float32Array.from(this.#placed, (item) => points[2 * item + axis]).sort(),
    );
    const [low, high] = [0, -1].map((end) => sorted.map((values) => values.at(end) ?? 0));
    const scales = size.map((room, axis) => (room - 2 * PADDING) / (high[axis] - low[axis] || 1));
    const scale = Math.min(...scales);
    this.#pixels = [];
    /** @type {number[][][]} */ const members = Array.from({ length: k }, () => []);
    for (const item of this.#placed) {
      const [x, y] = [0, 1].map((axis) => points[2 * item + axis] - (low[axis] + high[axis]) / 2);
      const pixel = [size[0] / 2 + x * scale, size[1] / 2 - y * scale];
      members[clusters[item]].push((this.#pixels[item] = pixel));
    }
    /** @type {(pixels: number[][], axis: number) => number} */
    const median = (pixels, axis) =>
      Float32Array.from(pixels, (pixel) => pixel[axis]).sort()[pixels.length >> 1];
    // Among few items, a badge would hide one of them.
    const badged = k > 1 && this.#placed.length > MOST_NAMED ? [...members.keys()] : [];
    this.#badges = [];
    // Where two would overlap, the larger cluster has its badge.
    for (const cluster of badged.sort((a, b) => members[b].length - members[a].length)) {
      const [x, y] = [0, 1].map((axis) => median(members[cluster], axis));
      if (this.#badges.every(([u, v]) => Math.hypot(u - x, v - y) > 2 * this.#badgeRadius))
        this.#badges.push([x, y, cluster]);
    }
  }

  /** @param {CanvasRenderingContext2D} context */
  #paintBadges(context) {
    const { palette, font, small } = this.frame;
    context.font = `600 ${small}px ${font}`;
    this.#badges.forEach(([x, y, cluster]) => {
      context.beginPath();
      context.arc(x, y, this.#badgeRadius, 0, 2 * Math.PI);
      context.fillStyle = `${palette.paper}dd`;
      context.fill();
      Object.assign(context, { strokeStyle: categoryColour(cluster), lineWidth: 1.5 });
      context.stroke();
      context.fillStyle = palette.text;
      context.fillText(String(cluster), x, y + 0.5);
    });
  }

  /**
   * Name each item on the nearest line where that covers no earlier name.
   * @param {CanvasRenderingContext2D} context
   * @param {number[]} items
   * @param {string[]} labels
   * @param {number} radius
   */
  #paintNames(context, items, labels, radius) {
    const { palette, font, small } = this.frame;
    Object.assign(context, { font: `${small}px ${font}`, lineJoin: "round" });
    /** @type {{text: string, x: number, y: number, half: number}[]} */ const written = [];
    for (const item of items.filter((each) => this.#pixels[each])) {
      const [text, [left, top]] = [
        shortened(context, labels[item], 10 * small),
        this.#pixels[item],
      ];
      const half = context.measureText(text).width / 2 + 2;
      const x = clamp(left, half, this.#width - half);
      const y = LINES.map(
        (line) => top + 1.1 * small * line + Math.sign(line) * (radius - small / 2),
      )
        .filter((at) => at === clamp(at, small / 2, this.#height - small / 2))
        .find((at) =>
          written.every((o) => Math.abs(o.x - x) >= o.half + half || Math.abs(o.y - at) > small),
        );
      if (y === undefined) continue;
      written.push({ text, x, y, half });
      context.fillStyle = `${palette.text}55`;
      const side = Math.sign(y - top);
      context.fillRect(left - 0.5, top + side * radius, 1, y - top - side * (radius + small / 2));
    }
    Object.assign(context, { fillStyle: palette.text, strokeStyle: palette.empty, lineWidth: 3 });
    for (const { text, x, y } of written) {
      context.strokeText(text, x, y);
      context.fillText(text, x, y);
    }
  }

  /** @param {number} item or -1 */
  #point(item) {
    this.#pointed = item;
    this.ring([item]);
    this.handlers.point?.(item);
    this.#tip.hidden = item < 0;
    if (item < 0 || !this.#layout) return;
    const { clusters, sureness } = this.#layout;
    const facts = ` cluster ${clusters[item]} · ${percent(sureness[item])}`;
    fill(this.#tip, h("b", {}, this.#names[item]), h("span", { class: "rv-muted" }, facts));
    const [x, y] = this.#pixels[item];
    const left = clamp(x + 12, 0, this.#width - this.#tip.offsetWidth);
    Object.assign(this.#tip.style, { left: `${left}px`, top: `${y + 14}px` });
  }

  /** @param {number[]} point */
  #nearest([x, y]) {
    let [best, least] = [-1, REACH];
    for (const item of this.#placed) {
      const distance = Math.hypot(this.#pixels[item][0] - x, this.#pixels[item][1] - y);
      if (distance < least) [best, least] = [item, distance];
    }
    return best;
  }

  /**
   * What a click means: a cluster's badge, an item, or nothing.
   * @param {number[]} point
   */
  #clicked(point) {
    const badge = this.#badges.find(
      ([x, y]) => Math.hypot(x - point[0], y - point[1]) < this.#badgeRadius,
    );
    if (badge) return this.#placed.filter((item) => this.#layout?.clusters[item] === badge[2]);
    return [this.#nearest(point)].filter((item) => item >= 0);
  }

  #listen() {
    const { canvas, handlers } = this;
    /** @type {number[] | null} */ let start = null;
    /** @type {(from: number[], to: number[]) => number[][]} */
    const spans = (from, to) => [0, 1].map((axis) => [from[axis], to[axis]].sort((a, b) => a - b));
    canvas.onpointerdown = ({ button, offsetX, offsetY, pointerId }) => {
      if (button || !handlers.pick) return;
      start = [offsetX, offsetY];
      canvas.setPointerCapture(pointerId);
    };
    canvas.onpointermove = ({ offsetX: x, offsetY: y }) => {
      if (!start) return this.#point(this.#nearest([x, y]));
      this.#box.hidden &&= Math.hypot(x - start[0], y - start[1]) < 5;
      cover(this.#box, spans(start, [x, y]).reverse());
    };
    canvas.onpointerup = canvas.onpointercancel = (event) => {
      const { type, offsetX, offsetY } = event;
      if (start && type === "pointerup") {
        const box = spans(start, [offsetX, offsetY]);
        /** @param {number} item */
        const inside = (item) =>
          this.#pixels[item].every((at, axis) => at === clamp(at, box[axis][0], box[axis][1]));
        const items = this.#box.hidden ? this.#clicked(start) : this.#placed.filter(inside);
        handlers.pick?.(items, isAdding(event));
      }
      [start, this.#box.hidden] = [null, true];
    };
    keepShiftClicks(canvas);
    canvas.onpointerleave = canvas.onblur = () => this.#point(-1);
    canvas.onkeydown = (event) => {
      const step = STEPS[/** @type {keyof typeof STEPS} */ (event.key)];
      const at = this.#placed.indexOf(this.#pointed);
      if (step) this.#point(this.#placed.at(at < 0 ? 0 : (at + step) % this.#placed.length) ?? -1);
      else if (event.key === "Escape" && start) [start, this.#box.hidden] = [null, true];
      else if (event.key === "Escape") handlers.pick?.([], false);
      else if (event.key === "Enter" && at >= 0) handlers.pick?.([this.#pointed], event.shiftKey);
      else return;
      event.preventDefault();
    };
  }
}
