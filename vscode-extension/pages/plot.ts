import { type Data, type Drawing, label, marker, type Surface, themeColour } from "./drawing.js";
import { findNonFinite, roughText, shareOf, summarise } from "./numbers.js";

const margin = { left: 64, right: 16, top: 16, bottom: 28 };

/** A line for each channel. Where elements share a pixel, it spans their least and greatest. */
export function drawPlot(surface: Surface, { values, channels, count, summary }: Data): Drawing {
  const { pen, size } = surface;
  const width = Math.max(1, size.x - margin.left - margin.right);
  const height = Math.max(1, size.y - margin.top - margin.bottom);
  const xOf = (element: number) => margin.left + ((element + 0.5) / count) * width;
  const yOf = (value: number) =>
    margin.top + height * (1 - Math.max(0, Math.min(1, shareOf(value, summary))));
  const yOfAny = (value: number) => (Number.isNaN(value) ? margin.top + height / 2 : yOf(value));
  const columns = Math.min(count, width);
  const startOf = (column: number) => Math.ceil((column * count) / columns);

  for (let tick = 0; tick <= 4; ++tick) {
    const element = Math.round(((count - 1) * tick) / 4);
    const at = { x: xOf(element), y: size.y - margin.bottom / 2 };
    label(surface, String(element), at, tick === 4 && count > 999 ? "right" : "center");
    if (summary.least > summary.most) continue;
    const value = summary.least * (1 - tick / 4) + summary.most * (tick / 4);
    label(surface, roughText(value), { x: margin.left - 8, y: yOf(value) }, "right");
    pen.fillStyle = themeColour("rule");
    pen.fillRect(margin.left, Math.round(yOf(value)), width, 1);
  }

  const marks: [value: number, x: number][] = [];
  for (let channel = 0; channel < channels; ++channel) {
    const [line, dots] = [new Path2D(), new Path2D()];
    let joined = false;
    for (let column = 0; column < columns; ++column) {
      const [start, end] = [startOf(column) * channels + channel, startOf(column + 1) * channels];
      const x = xOf(startOf(column));
      const { least, most, nans, infinities } = summarise(values, start, channels, end);
      if (nans > 0) marks.push([NaN, x]);
      if (infinities > 0) {
        const signs = new Set<number>();
        for (let i = start; i < end; i += channels) {
          if (values[i] === Infinity) signs.add(Infinity);
          if (values[i] === -Infinity) signs.add(-Infinity);
        }
        for (const value of signs) marks.push([value, x]);
      }
      if (least <= most) {
        line[joined ? "lineTo" : "moveTo"](x, yOf(least));
        line.lineTo(x, yOf(most));
        if (!joined || count * 6 < width) {
          dots.moveTo(x, yOf(least));
          dots.arc(x, yOf(least), 2.5, 0, 2 * Math.PI);
        }
      }
      joined = least <= most;
    }
    pen.strokeStyle = pen.fillStyle = themeColour(
      channels > 1 ? `line${String(channel)}` : "line2",
    );
    pen.lineWidth = 1.5;
    pen.lineJoin = "round";
    pen.stroke(line);
    pen.fill(dots);
  }
  const mark = marker(surface);
  for (const [value, x] of marks) mark(value, { x, y: yOfAny(value) });

  return {
    elementAt({ x }) {
      const column = Math.floor(((x - margin.left) / width) * columns);
      if (column < 0 || column >= columns) return undefined;
      const odd = findNonFinite(values, startOf(column) * channels, startOf(column + 1) * channels);
      return odd < 0 ? startOf(column) : Math.floor(odd / channels);
    },
    placeOf: (element) => ({ x: xOf(element), y: yOfAny(values[element * channels] ?? NaN) }),
  };
}
