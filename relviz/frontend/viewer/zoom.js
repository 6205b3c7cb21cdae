import { h, iconButton } from "../common/dom.js";

/** @param {import("../matrix/matrix.js").Matrix} matrix */
export function zoomButtons(matrix) {
  return h(
    "div",
    { class: "rv-joined" },
    iconButton("Zoom out", "M3 8h10", () => matrix.zoomBy(0.5)),
    iconButton("Zoom in", "M3 8h10M8 3v10", () => matrix.zoomBy(2)),
    iconButton("Show all", "M2 6V2h4M10 2h4v4M14 10v4h-4M6 14H2v-4", () => matrix.zoomBy(0)),
  );
}
