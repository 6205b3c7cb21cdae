// Painting the cells. The work follows the ones in view and the pixels, never the number of cells.

import { shade } from "./shading.js";

/** @import { Axis } from "./axis.js" */
/** @import { Side, Sparse } from "./layout.js" */

const SMALLEST_TILE = 7;

/**
 * Paint cells one by one where they are large or moving, and otherwise shade them by density.
 * @param {CanvasRenderingContext2D} context
 * @param {Sparse} sparse
 * @param {object} how
 * @param {Side[]} how.sides
 * @param {Axis[]} how.axes
 * @param {string[]} how.colours for positive and negative weights
 * @param {number} how.density that earns the full colour when cells share a pixel
 * @param {ArrayLike<number>[] | null} [how.moving] each item's place, between two orders
 */
export function paintCells(context, sparse, { sides, axes, colours, density, moving }) {
  if (moving || axes.every(({ scale }) => scale >= SMALLEST_TILE)) {
    eachTile(sparse, sides, axes, moving, (x, y, width, height, weight) => {
      if (sparse.weights) context.globalAlpha = Math.abs(weight);
      context.fillStyle = colours[weight < 0 ? 1 : 0];
      context.fillRect(x, y, width, height);
    });
    context.globalAlpha = 1;
  } else {
    shade(context, sparse, sides, axes, colours, density);
  }
}

/**
 * Visit the rectangle of each stored cell in view.
 * @param {Sparse} sparse
 * @param {Side[]} sides
 * @param {Axis[]} axes
 * @param {ArrayLike<number>[] | null | undefined} moving
 * @param {(x: number, y: number, width: number, height: number, weight: number) => void} visit
 */
export function eachTile({ starts, columns, weights }, sides, [down, across], moving, visit) {
  const [rowPlaces, columnPlaces] = moving ?? sides.map(({ places }) => places);
  const [first, last] = moving ? [0, down.count] : down.visible;
  const [left, right] = across.visible;
  const gap = Math.min(down.scale, across.scale) >= SMALLEST_TILE ? 1 : 0;
  for (const row of sides[0].order.subarray(first, last)) {
    const y = down.pixel(rowPlaces[row]);
    const height = down.pixel(rowPlaces[row] + 1) - y - gap;
    for (let at = starts[row]; at < starts[row + 1]; at++) {
      const place = columnPlaces[columns[at]];
      if (place <= left - 1 || place >= right) continue;
      const x = across.pixel(place);
      const weight = weights ? weights[at] / 127 : 1;
      visit(x + gap, y + gap, across.pixel(place + 1) - x - gap, height, weight);
    }
  }
}
