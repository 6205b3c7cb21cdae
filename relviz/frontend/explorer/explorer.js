// The explorer of a relation: see widgets/explorer.py.

import { control, disclosure, methodControls, methodMenu } from "../common/controls.js";
import { button, fill, h, iconButton } from "../common/dom.js";
import { Kernel } from "../common/kernel.js";
import { statusLine } from "../common/status.js";
import { Frame } from "../common/theme.js";
import { Viewer } from "../viewer/viewer.js";
import { selectionCard } from "./card.js";
import { curves, detailSlider } from "./sliders.js";
import { picker } from "./picker.js";
import { sharing } from "./sharing.js";

/** @import { Parameter } from "../common/controls.js" */
/** @import { Model } from "../common/kernel.js" */

const SELECTIONS = ["_rows", "_columns"];
/** @param {Parameter} parameter */
const inPlainSight = ({ name }) => name === "correct_degrees" || name === "exponent";

/** @param {{model: Model, el: HTMLElement}} widget */
export function render({ model, el }) {
  const kernel = new Kernel(model);
  const frame = new Frame(el);
  const flipping = h("input", { type: "checkbox", role: "switch" });

  /** @type {(name: string, side: number, values: unknown[]) => void} */
  const edit = (name, side, values) =>
    kernel.ask("edit", { name, side, values, version: kernel.get("_scene").version });
  /** @param {number[][]} items */
  const select = (items) => {
    SELECTIONS.forEach((name, side) => model.set(name, items[side]));
    model.save_changes();
  };
  const viewer = new Viewer(frame, {
    select,
    move: (side, items, to) => edit("move", side, [items, to]),
    reorder: (side, cluster, to) => edit("reorder", side, [cluster, to]),
    press(row, column) {
      if (flipping.checked) kernel.ask("flip", { row, column });
      return flipping.checked;
    },
  });

  const help = "Click a cell to turn yes into no, or no into yes. Your own data does not change.";
  const flipper = h("label", { class: "rv-control", title: help }, flipping, "Click to flip cells");
  const start = picker(kernel);
  const more = drawer(kernel, flipper, start.opener);
  const steps = history(kernel);
  const tools = h(
    "div",
    { class: "rv-bar" },
    detailSlider(kernel),
    methodControls(kernel, inPlainSight),
    curves(kernel, frame),
    h("div", { class: "rv-end" }, steps.buttons),
  );
  viewer.tools.append(disclosure("More", more));
  const head = h("div", { class: "rv-head" }, steps.trail, viewer.top, tools, more, steps.notice);
  frame.element.append(start.element, head, statusLine(kernel, frame.element), viewer.body);
  viewer.aside.prepend(selectionCard(kernel, viewer.matrix, edit, select));

  const showSelection = () => {
    const { names } = viewer.matrix.cells;
    /** @type {number[][]} */ const items = SELECTIONS.map((name) => kernel.get(name));
    viewer.matrix.select(
      items.map((some, side) => some.filter((item) => item < names[side].length)),
    );
  };
  kernel.watch(["_scene", "_strips"], () => {
    const [cells, scene, strips] = ["_cells", "_scene", "_strips"].map((name) => kernel.get(name));
    head.hidden = viewer.body.hidden = !scene;
    // Cells arrive just before their scene. A view that opens in between waits for the scene.
    if (!scene || scene.cells !== cells.version) return;
    flipper.hidden = !scene.flippable;
    flipping.checked &&= scene.flippable;
    viewer.show(cells, scene, strips);
    showSelection();
  });
  kernel.watch(SELECTIONS, showSelection);
  kernel.watch(["height", "outlines"], () =>
    viewer.matrix.set({ height: kernel.get("height"), outlined: kernel.get("outlines") }),
  );
  return () => frame.close();
}

/**
 * All that is a click away.
 * @param {Kernel} kernel
 * @param {HTMLElement} flipper
 * @param {HTMLElement} opener
 */
function drawer(kernel, flipper, opener) {
  /** @type {(name: string, label: string, help: string) => HTMLElement} */
  const toggle = (name, label, help) => control(kernel, { name, kind: "switch", help }, label);
  const others = methodControls(kernel, (parameter) => !inPlainSight(parameter));
  return h(
    "div",
    { class: "rv-drawer rv-more" },
    h("div", { class: "rv-bar" }, methodMenu(kernel), others),
    h(
      "div",
      { class: "rv-bar" },
      toggle("surprises", "Mark surprises", "Mark the cells that go against their block."),
      toggle("outlines", "Block outlines", "Draw lines between the clusters."),
      flipper,
    ),
    sharing(kernel, opener),
  );
}

/**
 * Undo and its kin, which show only once there is something to go back to.
 * @param {Kernel} kernel
 */
function history(kernel) {
  const undo = iconButton("Undo", "M5 3 2 6l3 3M2 6h8a3.5 3.5 0 0 1 0 7H7", () =>
    kernel.ask("undo"),
  );
  const redo = iconButton("Redo", "m11 3 3 3-3 3m3-3H6a3.5 3.5 0 0 0 0 7h3", () =>
    kernel.ask("redo"),
  );
  const title = "Let the search go on from these clusters";
  const refine = button("Refine from here", () => kernel.ask("refine"), { title });
  const pair = h("div", { class: "rv-joined" }, undo, redo);
  const trail = h("div", { class: "rv-control rv-trail" });
  const restore = button("Bring them back", () => kernel.ask("undo"));
  const words = "Your edits were set aside to compute this result. ";
  const notice = h("div", { class: "rv-notice", role: "status" }, words, restore);
  const back = button("← Back", () => kernel.ask("back"));
  kernel.watch(["_scene"], () => {
    const scene = kernel.get("_scene");
    if (!scene) return;
    [undo.disabled, redo.disabled] = [!scene.undo, !scene.redo];
    pair.hidden = !scene.undo && !scene.redo;
    refine.hidden = !scene.edited;
    notice.hidden = !scene.setAside;
    trail.hidden = !scene.trail.length;
    fill(trail, scene.drilled && back, h("b", {}, scene.trail.join(" › ")));
  });
  return { trail, notice, buttons: h("div", { class: "rv-group" }, refine, pair) };
}
