import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";

import { refresher } from "../../src/gpu/refresher";

test("stops during a read cost one more, and only the last is shown, even if it fails", async () => {
  const shown: unknown[] = [];
  let reads = 0;
  const refresh = refresher(
    () => (++reads < 3 ? Promise.resolve(reads) : Promise.reject(new Error("Gone."))),
    (message) => shown.push(message),
  );
  for (let stop = 0; stop < 5; ++stop) refresh();
  await setImmediate();
  refresh();
  await setImmediate();
  const reading = { notice: "Reading…" };
  assert.deepEqual(shown, [reading, { content: 2 }, reading, { notice: "Gone." }]);
});
