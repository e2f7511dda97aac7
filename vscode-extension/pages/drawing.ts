import type { Summary } from "./numbers.js";

export interface Point {
  x: number;
  y: number;
}

export interface Data {
  values: ArrayLike<number>;
  channels: number;
  /** Of whole elements. */
  count: number;
  summary: Summary;
}

/** A canvas, measured in the page's pixels. */
export interface Surface {
  pen: CanvasRenderingContext2D;
  size: Point;
}

export interface Drawing {
  elementAt(point: Point): number | undefined;
  placeOf(element: number): Point;
}

export function themeColour(name: string): string {
  return getComputedStyle(document.body).getPropertyValue(`--${name}`);
}

export function label({ pen }: Surface, text: string, at: Point, align: CanvasTextAlign): void {
  pen.font = `11px ${themeColour("vscode-font-family")}`;
  pen.fillStyle = themeColour("vscode-descriptionForeground");
  pen.textAlign = align;
  pen.textBaseline = "middle";
  pen.fillText(text, at.x, at.y);
}

/** Returns a function that marks a value that is not finite, unless such a mark is there already. */
export function marker({ pen }: Surface): (value: number, at: Point) => void {
  const spacing = 12;
  const taken = new Set<number>();
  const [ink, halo] = [themeColour("mark"), themeColour("vscode-editor-background")];
  return (value, { x, y }) => {
    const sign = Number.isNaN(value) ? 0 : Math.sign(value);
    const key = 3 * (Math.round(x / spacing) * 4096 + Math.round(y / spacing)) + sign;
    if (taken.has(key)) return;
    taken.add(key);
    const shape = new Path2D(
      `M${String(x)} ${String(y)}` +
        (sign === 0 ? "m-4-4l8 8m0-8l-8 8" : sign > 0 ? "m0-4l4 7h-8z" : "m0 4l4-7h-8z"),
    );
    pen.lineCap = pen.lineJoin = "round";
    for (const [colour, width] of [[halo, 5] as const, [ink, 2] as const]) {
      pen.strokeStyle = pen.fillStyle = colour;
      pen.lineWidth = width;
      pen.stroke(shape);
      pen.fill(shape);
    }
  };
}
