import { sharpContext } from "../common/dom.js";
import { Axis } from "../matrix/axis.js";
import { paintCells } from "../matrix/cells.js";

/** @import { Matrix } from "../matrix/matrix.js" */
/** @import { Side } from "../matrix/layout.js" */

const SIZE = 150;

/**
 * A small copy of a matrix in another order, with the same shape and contrast.
 * @param {HTMLCanvasElement} canvas
 * @param {Matrix} matrix
 * @param {Side[]} sides
 */
export function paintThumbnail(canvas, matrix, sides) {
  const { palette } = matrix.frame;
  const extents = matrix.axes.map(({ fitted, count }) => fitted * count);
  const axes = sides.map(({ count }, side) => {
    const room = Math.round((extents[side] * SIZE) / Math.max(SIZE, ...extents));
    return Object.assign(new Axis(), { count, room, scale: room / count });
  });
  const context = sharpContext(canvas, axes[1].room, axes[0].room);
  context.fillStyle = palette.empty;
  context.fillRect(0, 0, axes[1].room, axes[0].room);
  const colours = [palette.ink, palette.against];
  paintCells(context, matrix.cells.ones, { sides, axes, colours, density: matrix.density });
}
