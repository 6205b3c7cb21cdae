// The groups, as they form.

import { control } from "../common/controls.js";
import { fill, h } from "../common/dom.js";
import { categoryColour } from "../common/theme.js";
import { ItemMap } from "../groups/map.js";
import { exhibit } from "./exhibit.js";

/** @import { Kernel } from "../common/kernel.js" */
/** @import { Frame } from "../common/theme.js" */
/** @import { Exhibit } from "./exhibit.js" */

/**
 * @param {Kernel} kernel
 * @param {Frame} frame
 */
export function forming(kernel, frame) {
  const map = new ItemMap(frame);
  const summary = h("div", { class: "rv-muted" }, "Looking for groups");
  const list = h("div", { class: "rv-groups" });
  const body = h("div", { class: "rv-formed" }, map.element, list);
  const help = "The number of groups. Left empty, the answers choose it.";
  const k = control(kernel, { name: "k", kind: "integer", help });
  const top = h("div", { class: "rv-bar" }, summary, h("div", { class: "rv-end" }, k));
  const element = h("section", { class: "rv-forming", "aria-label": "Groups" }, top, body);
  kernel.watch(["show_groups"], () => (element.hidden = !kernel.get("show_groups")));
  kernel.watch(["_groups"], () => {
    const found = kernel.get("_groups");
    body.hidden = !found?.groups.length;
    if (!found) return;
    summary.textContent = found.summary;
    fill(list, ...found.groups.map(group));
    map.show(found.map, found.names, !list.querySelector("img"));
  });
  return element;
}

/**
 * @param {{size: number, members: Exhibit[]}} members
 * @param {number} cluster
 */
function group({ size, members }, cluster) {
  const rest = size - members.length;
  return h(
    "div",
    { style: `border-color: ${categoryColour(cluster)}`, title: `Group ${cluster}` },
    ...members.map(exhibit),
    rest > 0 && h("small", { class: "rv-muted" }, `+${rest.toLocaleString("en")}`),
  );
}
