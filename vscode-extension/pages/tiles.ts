/** Elements in rows, shrunk to fit: each tile stands for `across` by `down` of them. */
export interface Tiling {
  width: number;
  height: number;
  across: number;
  down: number;
  columns: number;
  rows: number;
}

export function tile(count: number, width: number, room: { x: number; y: number }): Tiling {
  const height = Math.ceil(count / width);
  const across = Math.ceil(width / Math.max(room.x, 1));
  const down = Math.ceil(height / Math.max(room.y, 1));
  const [columns, rows] = [Math.ceil(width / across), Math.ceil(height / down)];
  return { width, height, across, down, columns, rows };
}

/** The element that each tile shows: its first, unless another is not finite. */
export function representatives(
  { width, across, down, columns, rows }: Tiling,
  values: ArrayLike<number>,
  channels: number,
  allFinite: boolean,
): Int32Array {
  const shown = new Int32Array(columns * rows);
  for (let i = 0; i < shown.length; ++i)
    shown[i] = Math.floor(i / columns) * down * width + (i % columns) * across;
  if (allFinite) return shown;
  for (let i = values.length - (values.length % channels) - 1; i >= 0; --i) {
    if (Number.isFinite(values[i])) continue;
    const index = Math.floor(i / channels);
    const row = Math.floor(index / width / down);
    shown[row * columns + Math.floor((index % width) / across)] = index;
  }
  return shown;
}
