import { h, sharpContext } from "./dom.js";

/** @import { Frame } from "./theme.js" */

const PADDING = 4;

/** A small line chart with a caption, and a dot where things now stand. Points are [x, y]. */
export class Sparkline {
  /** @type {{points: number[][], dot?: number[] | null}} */ #shown = { points: [] };

  /**
   * @param {Frame} frame
   * @param {string} label
   */
  constructor(frame, label, width = 84, height = 28) {
    this.frame = frame;
    this.size = [width, height];
    this.canvas = h("canvas", { role: "img", "aria-label": label });
    this.caption = h("span", { class: "rv-muted" }, label);
    this.element = h("div", { class: "rv-sparkline" }, this.canvas, this.caption);
    frame.onChange(() => this.#paint());
  }

  /**
   * @param {number[][]} points
   * @param {number[] | null} [dot]
   */
  show(points, dot) {
    this.#shown = { points, dot };
    this.#paint();
  }

  #paint() {
    const { points, dot } = this.#shown;
    const { palette } = this.frame;
    const [width, height] = this.size;
    const context = sharpContext(this.canvas, width, height);
    const [x, y] = this.size.map((size, axis) => {
      const values = [...points, ...(dot ? [dot] : [])].map((point) => point[axis]);
      const [low, high] = [Math.min(...values), Math.max(...values)];
      return (/** @type {number} */ value) => {
        const share = high > low ? (value - low) / (high - low) : 0.5;
        return PADDING + (axis ? 1 - share : share) * (size - 2 * PADDING);
      };
    });
    context.fillStyle = palette.empty;
    context.fillRect(0, 0, width, height);
    if (points.some((point) => point[1] < 0)) {
      context.fillStyle = palette.line;
      context.fillRect(0, Math.round(y(0)), width, 1);
    }
    context.beginPath();
    for (const point of points) context.lineTo(x(point[0]), y(point[1]));
    Object.assign(context, { strokeStyle: palette.ink, lineWidth: 1.5, lineJoin: "round" });
    context.stroke();
    if (!dot) return;
    context.beginPath();
    context.arc(x(dot[0]), y(dot[1]), 3, 0, 2 * Math.PI);
    context.fillStyle = palette.against;
    context.fill();
  }
}
