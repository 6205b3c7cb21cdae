import { h } from "../common/dom.js";
import { Sparkline } from "../common/sparkline.js";

/** @import { Kernel } from "../common/kernel.js" */
/** @import { Frame } from "../common/theme.js" */

/**
 * From coarse to fine. 0 is the level that the method found.
 * @param {Kernel} kernel
 */
export function detailSlider(kernel) {
  const input = h("input", { type: "range", "aria-label": "Detail" });
  const counts = h("span", { class: "rv-muted rv-counts" });
  const track = h("span", { class: "rv-detail" }, input);
  input.oninput = () => kernel.set("detail", input.valueAsNumber);
  kernel.watch(["_scene", "detail"], () => {
    const { levels, found } = kernel.get("_scene") ?? { levels: [""], found: 0 };
    Object.assign(input, { min: -found, max: levels.length - 1 - found });
    input.valueAsNumber = kernel.get("detail");
    input.ariaValueText = counts.textContent = levels[found + input.valueAsNumber];
    track.style.setProperty("--rv-found", String(found / Math.max(1, levels.length - 1)));
  });
  const title = "Fewer or more clusters. The dot marks the level that the method found.";
  return h("div", { class: "rv-control", title }, "Detail", track, counts);
}

/**
 * Beside the exponent: what it does to a similarity, and what other exponents would give.
 * @param {Kernel} kernel
 * @param {Frame} frame
 */
export function curves(kernel, frame) {
  const conversion = new Sparkline(frame, "conversion", 64);
  conversion.element.title = "How a similarity from 0 to 1 becomes repulsion or attraction";
  const scores = ["bits", "entropy"].map((name) => ({ name, line: new Sparkline(frame, name) }));
  const group = h("div", { class: "rv-control" }, conversion.element);
  for (const { name, line } of scores) {
    line.element.title = `The ${name} across the exponent's slider. The dot is the method's result.`;
    group.append(line.element);
  }
  kernel.watch(["_scene", "_sweep"], () => {
    const curve = kernel.get("_scene")?.curve;
    group.hidden = !curve;
    if (!curve) return;
    conversion.show(curve.points);
    /** @type {Record<string, number>[]} */ const sweep = kernel.get("_sweep") ?? [];
    for (const { name, line } of scores) {
      line.element.hidden = !curve.swept;
      const points = sweep.map((run) => [Math.log(run.exponent), run[name]]);
      line.show(points, curve.swept && [Math.log(curve.exponent), curve[name]]);
    }
  });
  return group;
}
