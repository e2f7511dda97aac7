import { type Data, type Drawing, label, marker, type Point, type Surface } from "./drawing.js";
import { findNonFinite, roughText, shareOf, summarise } from "./numbers.js";
import { representatives, tile } from "./tiles.js";

/** One of an element's red, green and blue, from 0 to 255. */
type Colouring = (firstValue: number, part: number) => number;

const margin = { left: 40, right: 84, top: 20, bottom: 8 };

/** From dark blue to yellow, ever lighter, so that its order needs no colour vision. */
const heatStops = [
  [34, 24, 92],
  [48, 84, 150],
  [30, 148, 146],
  [110, 202, 100],
  [250, 236, 80],
];

function heat(share: number, part: number): number {
  const position = share * (heatStops.length - 1);
  const stop = Math.floor(position);
  const from = heatStops[stop]?.[part] ?? 0;
  return from + ((heatStops[stop + 1]?.[part] ?? from) - from) * (position - stop);
}

export function drawHeatMap(surface: Surface, data: Data, width: number, channel: number): Drawing {
  const { values, channels } = data;
  const range = channels === 1 ? data.summary : summarise(values, channel, channels);
  const drawing = drawRaster(surface, data, width, (first, part) =>
    heat(shareOf(values[first + channel] ?? NaN, range), part),
  );
  if (range.least > range.most) return drawing;

  const { pen } = surface;
  const x = margin.left + drawing.size.x + 14;
  const height = Math.min(
    Math.max(drawing.size.y, 60),
    surface.size.y - margin.top - margin.bottom,
  );
  for (let y = 0; y < height; ++y) {
    pen.fillStyle = `rgb(${[0, 1, 2].map((part) => heat(1 - y / height, part)).join()})`;
    pen.fillRect(x, margin.top + y, 10, 1);
  }
  label(surface, roughText(range.most), { x: x + 15, y: margin.top + 5 }, "left");
  label(surface, roughText(range.least), { x: x + 15, y: margin.top + height - 5 }, "left");
  return drawing;
}

/** Grey, or red, green and blue. A fourth channel is left out: many programs leave it at 0. */
export function drawImage(surface: Surface, data: Data, width: number): Drawing {
  const { values, channels, summary } = data;
  const white = values instanceof Uint8Array ? 255 : 1;
  const range = summary.least >= 0 && summary.most <= white ? { least: 0, most: white } : summary;
  return drawRaster(surface, data, width, (first, part) => {
    const channel = channels === 1 ? 0 : part;
    return channel < channels ? 255 * shareOf(values[first + channel] ?? NaN, range) : 0;
  });
}

function drawRaster(
  surface: Surface,
  { values, channels, count, summary }: Data,
  width: number,
  colouring: Colouring,
): Drawing & { size: Point } {
  const room = {
    x: Math.max(1, surface.size.x - margin.left - margin.right),
    y: Math.max(1, surface.size.y - margin.top - margin.bottom),
  };
  const height = Math.ceil(count / width);
  // Cells are square, unless the picture would then be too thin to see.
  const fit = Math.min(room.x / width, room.y / height, 48);
  const scale = fit < 4 ? fit : Math.floor(fit);
  const size = {
    x: Math.max(Math.round(width * scale), 16),
    y: Math.max(Math.round(height * scale), 16),
  };
  const tiling = tile(count, width, size);
  const allFinite = summary.nans + summary.infinities === 0;
  const shown = representatives(tiling, values, channels, allFinite);

  const image = new ImageData(tiling.columns, tiling.rows);
  shown.forEach((element, i) => {
    if (element >= count) return;
    for (let part = 0; part < 3; ++part)
      image.data[4 * i + part] = colouring(element * channels, part);
    image.data[4 * i + 3] = 255;
  });
  const small = new OffscreenCanvas(image.width, image.height);
  small.getContext("2d")?.putImageData(image, 0, 0);
  surface.pen.imageSmoothingEnabled = false;
  surface.pen.drawImage(small, margin.left, margin.top, size.x, size.y);

  const placeOf = (element: number) => ({
    x: margin.left + (((element % width) + 0.5) / width) * size.x,
    y: margin.top + ((Math.floor(element / width) + 0.5) / height) * size.y,
  });
  const mark = marker(surface);
  for (const element of allFinite ? [] : shown) {
    const odd = findNonFinite(values, element * channels, (element + 1) * channels);
    if (element < count && odd >= 0) mark(values[odd] ?? NaN, placeOf(element));
  }
  label(surface, "0", { x: margin.left - 6, y: margin.top - 9 }, "right");
  label(surface, String(width - 1), { x: margin.left + size.x, y: margin.top - 9 }, "right");
  label(surface, String(height - 1), { x: margin.left - 6, y: margin.top + size.y - 5 }, "right");

  return {
    size,
    placeOf,
    elementAt({ x, y }) {
      const column = Math.floor(((x - margin.left) / size.x) * tiling.columns);
      const row = Math.floor(((y - margin.top) / size.y) * tiling.rows);
      const element =
        column >= 0 && column < tiling.columns ? shown[row * tiling.columns + column] : undefined;
      return element !== undefined && element < count ? element : undefined;
    },
  };
}
