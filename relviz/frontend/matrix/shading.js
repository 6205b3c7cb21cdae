// Shading by density: cells are added up in bins of a pixel or two, anew in every frame.

/** @import { Axis } from "./axis.js" */
/** @import { Side, Sparse } from "./layout.js" */

const SMALLEST_BIN = 1.4;
const SHADES = 255;
const FULL_WEIGHT = 127;

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Sparse} sparse
 * @param {Side[]} sides
 * @param {Axis[]} axes
 * @param {string[]} colours for positive and negative weights
 * @param {number} density that earns the full colour
 */
export function shade(context, sparse, sides, axes, colours, density) {
  const bins = axes.map(({ visible, scale }) => {
    const size = scale * devicePixelRatio >= 1 ? 1 : Math.ceil(SMALLEST_BIN / scale);
    return binsOf(visible[0], visible[1], size);
  });
  const [down, across] = bins;
  const area = down.size * across.size;
  const expected = area * density;
  const full = Math.min(area, Math.max(1, expected + 1.5 * Math.sqrt(expected)));
  const sums = sumBins(sparse, sides, bins);
  recolour(sums, SHADES / (full * FULL_WEIGHT), rampOf(colours));
  const bytes = new Uint8ClampedArray(sums.buffer, 0, sums.byteLength);
  const image = new ImageData(bytes, across.count + 1, down.count);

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
 * The density of the matrix's denser parts. It sets the contrast, which so holds still in a pan.
 * @param {Sparse} sparse
 * @param {Side[]} sides
 */
export function typicalDensity(sparse, sides) {
  const bins = sides.map(({ count }) => binsOf(0, count, Math.ceil(count / 48)));
  const sums = sumBins(sparse, sides, bins).map(Math.abs).sort();
  let rest = 0.8 * sums.reduce((total, sum) => total + sum, 0);
  const typical = sums.find((sum) => (rest -= sum) <= 0) ?? 0;
  return typical / (FULL_WEIGHT * bins[0].size * bins[1].size);
}

// One of each serves every view, because a frame is finished before the next begins.
let scratch = new Int32Array(0);
/** @type {OffscreenCanvasRenderingContext2D | null} */ let raster = null;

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

/**
 * The sum of the weights in each bin. The next call overwrites it.
 * @param {Sparse} sparse
 * @param {Side[]} sides
 * @param {ReturnType<typeof binsOf>[]} bins
 */
function sumBins(sparse, sides, [down, across]) {
  const { starts, places, weights } = arranged(sparse, sides);
  // Columns out of view fall in one spare bin to the right, which keeps the inner loop plain.
  const width = across.count + 1;
  const binOf = new Int32Array(sides[1].count).fill(across.count);
  for (let bin = 0; bin < across.count; bin++) {
    binOf.fill(bin, across.first + bin * across.size, across.first + (bin + 1) * across.size);
  }
  if (scratch.length < width * down.count) scratch = new Int32Array(width * down.count);
  const sums = scratch.subarray(0, width * down.count).fill(0);
  for (let bin = 0, row = down.first; bin < down.count; bin++, row += down.size) {
    const line = bin * width;
    const end = starts[Math.min(row + down.size, sides[0].count)];
    for (let at = starts[row]; at < end; at++) sums[line + binOf[places[at]]] += weights[at];
  }
  return sums;
}

/** @typedef {{starts: Int32Array, places: Int32Array, weights: Int8Array}} Arranged */
/** @type {WeakMap<Side[], Map<Sparse, Arranged>>} */ const kept = new WeakMap();

/**
 * The cells in display order, so that a frame reads them in one sweep through memory.
 * @param {Sparse} sparse
 * @param {Side[]} sides
 * @returns {Arranged}
 */
function arranged(sparse, sides) {
  const known = kept.get(sides)?.get(sparse);
  if (known) return known;
  const [{ order }, { places: placeOf }] = sides;
  const starts = new Int32Array(order.length + 1);
  const places = new Int32Array(sparse.columns.length);
  const weights = new Int8Array(sparse.columns.length);
  for (let row = 0, next = 0; row < order.length; starts[++row] = next) {
    for (let at = sparse.starts[order[row]]; at < sparse.starts[order[row] + 1]; at++, next++) {
      places[next] = placeOf[sparse.columns[at]];
      weights[next] = sparse.weights ? sparse.weights[at] : FULL_WEIGHT;
    }
  }
  kept.set(sides, new Map(kept.get(sides)).set(sparse, { starts, places, weights }));
  return { starts, places, weights };
}

/**
 * Turn sums into pixels, in place. The least positive sum still gets a shade.
 * @param {Int32Array} sums
 * @param {number} gain
 * @param {Int32Array} ramp
 */
function recolour(sums, gain, ramp) {
  for (let at = 0; at < sums.length; at++) {
    const level = (sums[at] * gain + SHADES + 0.999) | 0;
    sums[at] = ramp[Math.max(0, Math.min(2 * SHADES, level))];
  }
}

/** @type {Map<string, Int32Array>} */ const ramps = new Map();

/**
 * Pixels from the negative colour through clear to the positive. Near clear they change quickly,
 * so that a lone one still shows.
 * @param {string[]} colours
 */
function rampOf(colours) {
  const known = ramps.get(colours.join());
  if (known) return known;
  const ramp = new Int32Array(2 * SHADES + 1);
  for (let level = -SHADES; level <= SHADES; level++) {
    const colour = colours[level < 0 ? 1 : 0];
    const rgb = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
    const alpha = 255 * Math.abs(level / SHADES) ** 0.7;
    new Uint8Array(ramp.buffer).set([...rgb, alpha], 4 * (level + SHADES));
  }
  ramps.set(colours.join(), ramp);
  return ramp;
}
