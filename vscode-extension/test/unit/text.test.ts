import assert from "node:assert/strict";
import { test } from "node:test";

import { withoutIcons, withoutLinks } from "../../src/text";

test("a hostile name makes no link and no icon", () => {
  assert.equal(withoutLinks("[a](command:b) [c](d)"), "[a] (command:b) [c] (d)");
  assert.doesNotMatch(withoutIcons("$(bug) $$(bug)"), /\$\(/);
});
