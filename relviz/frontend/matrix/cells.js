// Painting the cells. The work follows the ones in view and the pixels, never the number of cells.

/** @import { Axis } from "./axis.js" */
/** @import { Side, Sparse } from "./layout.js" */

const SMALLEST_TILE = 4;
const SMALLEST_BIN = 1.4;
const SHADES = 256;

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
  const gap = Math.min(down.scale, across.scale) >= 7 ? 1 : 0;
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

/**
 * The density of the matrix's denser parts. It sets the contrast, which so holds still in a pan.
 * @param {Sparse} sparse
 * @param {Side[]} sides
 */
export function typicalDensity(sparse, sides) {
  const bins = sides.map(({ count }) => binsOf(0, count, Math.ceil(count / 48)));
  const sums = sumBins(sparse, sides, bins).map(Math.abs).sort();
  let rest = 0.8 * sums.reduce((total, sum) => total + sum, 0);
  return (sums.find((sum) => (rest -= sum) <= 0) ?? 0) / (bins[0].size * bins[1].size);
}

/**
 * Bins of `size` places that cover [from, to). They start at multiples, so a pan does not shimmer.
 * @param {number} from
 * @param {number} to
 * @param {number} size
 */
function binsOf(from, to, size) {
  const first = from - (from % size);
  return { first, size, count: Math.ceil((to - first) / size) };
}

let scratch = new Float32Array(0);

/**
 * The sum of the cells in each bin. The next call overwrites it.
 * @param {Sparse} sparse
 * @param {Side[]} sides
 * @param {ReturnType<typeof binsOf>[]} bins
 */
function sumBins({ starts, columns, weights }, [rows, { places }], [down, across]) {
  // Columns out of view fall in one spare bin to the right, which keeps the inner loop plain.
  const width = across.count + 1;
  if (scratch.length < width * down.count) scratch = new Float32Array(width * down.count);
  const sums = scratch.subarray(0, width * down.count).fill(0);
  const binOf = new Int32Array(places.length);
  for (let column = 0; column < places.length; column++) {
    const bin = Math.floor((places[column] - across.first) / across.size);
    binOf[column] = bin >= 0 && bin < across.count ? bin : across.count;
  }
  const { order } = rows;
  const last = Math.min(order.length, down.first + down.count * down.size);
  for (let place = down.first; place < last; place++) {
    const line = Math.floor((place - down.first) / down.size) * width;
    const end = starts[order[place] + 1];
    let at = starts[order[place]];
    if (weights) for (; at < end; at++) sums[line + binOf[columns[at]]] += weights[at] / 127;
    else for (; at < end; at++) sums[line + binOf[columns[at]]]++;
  }
  return sums;
}

/** @type {OffscreenCanvasRenderingContext2D | null} */ let raster = null;

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Sparse} sparse
 * @param {Side[]} sides
 * @param {Axis[]} axes
 * @param {string[]} colours
 * @param {number} density
 */
function shade(context, sparse, sides, axes, colours, density) {
  const bins = axes.map(({ visible, scale }) => {
    const size = scale * devicePixelRatio >= 1 ? 1 : Math.ceil(SMALLEST_BIN / scale);
    return binsOf(visible[0], visible[1], size);
  });
  const [down, across] = bins;
  const sums = sumBins(sparse, sides, bins);
  const area = down.size * across.size;
  const expected = area * density;
  const full = Math.min(area, Math.max(1, expected + 1.5 * Math.sqrt(expected)));
  const image = new ImageData(across.count + 1, down.count);
  const pixels = new Uint32Array(image.data.buffer);
  const [positive, negative] = colours.map(ramp);
  const top = SHADES - 1;
  for (let at = 0; at < sums.length; at++) {
    const level = (sums[at] * top) / full;
    if (level > 0) pixels[at] = positive[level < top ? Math.ceil(level) : top];
    else if (level < 0) pixels[at] = negative[-level < top ? Math.ceil(-level) : top];
  }
  raster ??= new OffscreenCanvas(1, 1).getContext("2d");
  if (!raster) return;
  if (raster.canvas.width < image.width) raster.canvas.width = image.width;
  if (raster.canvas.height < image.height) raster.canvas.height = image.height;
  raster.putImageData(image, 0, 0);
  const [[y, bottom], [x, right]] = bins.map(({ first, size, count }, side) =>
    [first, first + size * count].map((place) => axes[side].pixel(place)),
  );
  context.imageSmoothingEnabled = false;
  context.drawImage(raster.canvas, 0, 0, across.count, down.count, x, y, right - x, bottom - y);
}

/**
 * Pixels from clear to `colour`. They rise steeply at first, so that a lone one still shows.
 * @param {string} colour
 */
function ramp(colour) {
  const rgb = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
  const bytes = new Uint8Array(4 * SHADES);
  for (let level = 1; level < SHADES; level++) {
    bytes.set([...rgb, 255 * (level / (SHADES - 1)) ** 0.7], 4 * level);
  }
  return new Uint32Array(bytes.buffer);
}
