import assert from "node:assert/strict";
import { test } from "node:test";

import { cellOf, countLanes, stateOf, threadOf } from "../../pages/lanes";

const origin = { x: 0, y: 0, z: 0 };
const kernel = { id: 1, name: "k", gridDim: { x: 1, y: 2, z: 1 }, blockDim: { x: 5, y: 4, z: 3 } };
const full = {
  blockIdx: origin,
  firstThread: 0,
  active: 0x7fffffff,
  divergent: 2 ** 31,
  faulted: 2,
};
const last = {
  blockIdx: { ...origin, y: 1 },
  firstThread: 32,
  active: 1,
  divergent: 0,
  faulted: 0,
};

test("a lane's state comes from the masks and the block's size", () => {
  assert.deepEqual(
    [0, 1, 31].map((lane) => stateOf(kernel, full, lane)),
    ["active", "faulted", "divergent"],
  );
  assert.deepEqual(
    [27, 28].map((lane) => stateOf(kernel, last, lane)),
    ["ended", "absent"],
  );
  assert.deepEqual(countLanes(kernel, [full, last]), {
    active: 31,
    divergent: 1,
    faulted: 1,
    ended: 27,
    absent: 4,
  });
});

test("a lane and its thread in a 3-D block lead to each other", () => {
  const threadIdx = threadOf(kernel, last, 15);
  assert.deepEqual(threadIdx, { x: 2, y: 1, z: 2 });
  const focus = { kernel: 1, kernelName: "k", blockIdx: last.blockIdx, threadIdx };
  assert.deepEqual(cellOf(focus, kernel, [full, last]), { row: 1, lane: 15 });
  assert.equal(cellOf({ ...focus, kernel: 2 }, kernel, [full, last]), undefined);
  assert.equal(cellOf({ ...focus, blockIdx: origin }, kernel, [full, last]), undefined);
});
