import type { BufferContent } from "../src/gpu/protocol.js";
import type { Data, Drawing } from "./drawing.js";
import { decode, findNonFinite, type Numbers, roughText, summarise } from "./numbers.js";
import { counted, element, receive } from "./page.js";
import { drawPlot } from "./plot.js";
import { drawHeatMap, drawImage } from "./raster.js";

const view = element("view", HTMLSelectElement);
const widthField = element("width", HTMLInputElement);
const channelsField = element("channels", HTMLInputElement);
const channelChoice = element("channel", HTMLSelectElement);
const next = element("next", HTMLButtonElement);
const stage = element("stage", HTMLElement);
const canvas = element("canvas", HTMLCanvasElement);
const pointer = element("pointer", HTMLElement);
const readout = element("readout", HTMLElement);

let buffer: (Omit<BufferContent, "bytes"> & Numbers & Pick<Data, "summary">) | undefined;
let drawn: (Drawing & Data & { width: number }) | undefined;
/** The element whose value is shown. */
let cursor: number | undefined;

function show({ bytes, ...shape }: BufferContent): undefined {
  const isPicture = shape.channels > 2 && shape.elementType === "uint8";
  if (!buffer) view.value = isPicture ? "image" : shape.width ? "heat" : "plot";
  const numbers = decode(shape.elementType, bytes);
  const summary = summarise(numbers.values);
  buffer = { ...shape, ...numbers, summary };

  const read = Math.floor(numbers.values.length / shape.channels);
  element("title", HTMLElement).textContent = shape.expression;
  element("summary", HTMLElement).textContent = [
    counted(shape.count, "element") +
      ` of ${shape.channels > 1 ? `${String(shape.channels)} × ` : ""}${shape.elementType}`,
    read < shape.count && `the memory ends after ${read.toLocaleString("en")}`,
    summary.least <= summary.most &&
      `from ${roughText(summary.least)} to ${roughText(summary.most)}`,
  ]
    .filter(Boolean)
    .join(" · ");
  element("nans", HTMLElement).textContent = counted(summary.nans, "NaN");
  element("infinities", HTMLElement).textContent =
    `${summary.infinities.toLocaleString("en")} infinite`;
  next.hidden = element("marks", HTMLElement).hidden = summary.nans + summary.infinities === 0;
  draw();
}

/** An empty field follows the buffer, and shows that value faintly. */
function settingIn(field: HTMLInputElement, usual: number, most: number): number {
  field.placeholder = String(usual);
  return Math.max(1, Math.min(Math.floor(field.valueAsNumber) || usual, most));
}

function draw(): void {
  const pen = canvas.getContext("2d");
  if (!buffer || !pen) return;
  const { values, summary } = buffer;
  const channels = settingIn(channelsField, buffer.channels, 4);
  const count = Math.floor(values.length / channels);
  const row = buffer.width && Math.ceil((buffer.width * buffer.channels) / channels);
  const width = settingIn(widthField, row ?? Math.ceil(Math.sqrt(count)), count);
  if (channelChoice.length !== channels) {
    channelChoice.replaceChildren(
      ...Array.from({ length: channels }, (_, i) => new Option(`channel ${String(i)}`)),
    );
  }
  element("widthChoice", HTMLElement).hidden = view.value === "plot";
  element("channelChoice", HTMLElement).hidden = view.value !== "heat" || channels === 1;

  const surface = { pen, size: { x: stage.clientWidth, y: stage.clientHeight } };
  canvas.width = surface.size.x * devicePixelRatio;
  canvas.height = surface.size.y * devicePixelRatio;
  pen.scale(devicePixelRatio, devicePixelRatio);
  const data = { values, channels, count, summary };
  const drawChosen = () => {
    if (view.value === "plot") return drawPlot(surface, data);
    if (view.value === "image") return drawImage(surface, data, width);
    return drawHeatMap(surface, data, width, channelChoice.selectedIndex);
  };
  drawn = count === 0 ? undefined : { ...data, ...drawChosen(), width };
  pointAt(cursor);
}

function pointAt(index: number | undefined): void {
  cursor = drawn && index !== undefined && index < drawn.count ? index : undefined;
  pointer.hidden = cursor === undefined;
  readout.textContent = "";
  if (!drawn || index === undefined || cursor === undefined) return;
  const { channels, width } = drawn;
  const { x, y } = drawn.placeOf(index);
  pointer.style.translate = `${String(x)}px ${String(y)}px`;
  const texts = Array.from({ length: channels }, (_, i) => buffer?.text(index * channels + i));
  const value = channels > 1 ? `(${texts.join(", ")})` : texts.join();
  const place = `row ${String(Math.floor(index / width))}, column ${String(index % width)}: `;
  readout.textContent = `${view.value === "plot" ? "" : place}[${String(index)}] = ${value}`;
}

let drawIsDue = false;
function drawSoon(): void {
  if (drawIsDue) return;
  drawIsDue = true;
  requestAnimationFrame(() => {
    drawIsDue = false;
    draw();
  });
}

for (const control of [view, widthField, channelsField, channelChoice])
  control.addEventListener("input", drawSoon);
new ResizeObserver(drawSoon).observe(stage);
// A change of theme sets the colours there.
new MutationObserver(drawSoon).observe(document.documentElement, { attributeFilter: ["style"] });

canvas.addEventListener("pointermove", ({ offsetX, offsetY }) => {
  pointAt(drawn?.elementAt({ x: offsetX, y: offsetY }) ?? cursor);
});
canvas.addEventListener("keydown", (event) => {
  if (!drawn) return;
  const row = view.value === "plot" ? Math.ceil(drawn.count / 100) : drawn.width;
  const steps: Partial<Record<string, number>> = {
    ArrowLeft: -1,
    ArrowRight: 1,
    ArrowUp: -row,
    ArrowDown: row,
    Home: -Infinity,
    End: Infinity,
  };
  const step = steps[event.key];
  if (step === undefined) return;
  event.preventDefault();
  pointAt(Math.max(0, Math.min((cursor ?? -1) + step, drawn.count - 1)));
});
next.addEventListener("click", () => {
  if (!drawn) return;
  const { values, channels, count } = drawn;
  const start = ((cursor ?? -1) + 1) * channels;
  const later = findNonFinite(values, start, count * channels);
  const found = later < 0 ? findNonFinite(values, 0, start) : later;
  if (found >= 0) pointAt(Math.floor(found / channels));
});

receive(show);
