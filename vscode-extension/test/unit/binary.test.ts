import assert from "node:assert/strict";
import { chmodSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { executableName, findBinary } from "../../src/binary";
import { folderWith } from "./scratch";

function setUp() {
  const root = folderWith({ bundled: "", "bin/cudap": "", "bin/text": "" });
  chmodSync(join(root, "bundled"), 0o644);
  chmodSync(join(root, "bin/text"), 0o644);
  const places = { home: root, workspace: root, searchPath: [root, join(root, "bin")] };
  const find = (chosen: string, bundled = "bundled") =>
    findBinary(chosen, join(root, bundled), places);
  return { root, find };
}

test("the bundled binary is the default, and is made executable", async () => {
  const { root, find } = setUp();
  assert.equal(await find(""), join(root, "bundled"));
  assert.equal(statSync(join(root, "bundled")).mode & 0o777, 0o755);
});

test("the setting takes a path or a name on PATH", async () => {
  const { root, find } = setUp();
  for (const chosen of ["~/bin/cudap", "${workspaceFolder}/bin/cudap", "cudap"]) {
    assert.equal(await find(chosen), join(root, "bin/cudap"));
  }
});

test("a binary that cannot run is an error with the fix", async () => {
  const { find } = setUp();
  await assert.rejects(find("~/none"), /none is missing\. Correct the setting cudap\.path/);
  await assert.rejects(find("~/bin"), /bin is not a file/);
  await assert.rejects(find("~/bin/text"), /text is not executable/);
  await assert.rejects(find("none"), /no none on PATH/);
  await assert.rejects(find("", "none"), /bundled cudap.* is missing\. Install the \.vsix/);
});

test("the binary's name has .exe on Windows alone", () => {
  assert.equal(executableName("bin/cudap", "win32"), "bin/cudap.exe");
  assert.equal(executableName("CUDAP.EXE", "win32"), "CUDAP.EXE");
  assert.equal(executableName("bin/cudap", "darwin"), "bin/cudap");
});
