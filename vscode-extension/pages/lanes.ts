import type { Focus, Kernel, Warp, Xyz } from "../src/gpu/protocol.js";

export const lanesInWarp = 32;

/** A lane is `absent` if the block ends before it. */
export type LaneState = "active" | "divergent" | "faulted" | "ended" | "absent";

export interface Cell {
  row: number;
  lane: number;
}

export function threadsInBlock({ blockDim: { x, y, z } }: Kernel): number {
  return x * y * z;
}

export function stateOf(kernel: Kernel, warp: Warp, lane: number): LaneState {
  const bit = 1 << lane;
  if (warp.faulted & bit) return "faulted";
  if (warp.active & bit) return "active";
  if (warp.divergent & bit) return "divergent";
  return warp.firstThread + lane < threadsInBlock(kernel) ? "ended" : "absent";
}

export function threadOf({ blockDim: { x, y } }: Kernel, warp: Warp, lane: number): Xyz {
  const flat = warp.firstThread + lane;
  return { x: flat % x, y: Math.floor(flat / x) % y, z: Math.floor(flat / (x * y)) };
}

export function sameXyz(a: Xyz, b: Xyz | undefined): boolean {
  return a.x === b?.x && a.y === b.y && a.z === b.z;
}

export function cellOf(focus: Focus | undefined, kernel: Kernel, warps: Warp[]): Cell | undefined {
  if (focus?.kernel !== kernel.id) return undefined;
  const { x, y, z } = focus.threadIdx;
  const flat = x + kernel.blockDim.x * (y + kernel.blockDim.y * z);
  const lane = flat % lanesInWarp;
  const row = warps.findIndex(
    (warp) => warp.firstThread === flat - lane && sameXyz(warp.blockIdx, focus.blockIdx),
  );
  return row < 0 ? undefined : { row, lane };
}

export function countLanes(kernel: Kernel, warps: Warp[]): Record<LaneState, number> {
  const counts = { active: 0, divergent: 0, faulted: 0, ended: 0, absent: 0 };
  for (const warp of warps) {
    for (let lane = 0; lane < lanesInWarp; ++lane) ++counts[stateOf(kernel, warp, lane)];
  }
  return counts;
}
