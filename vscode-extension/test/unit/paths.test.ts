import assert from "node:assert/strict";
import { win32 } from "node:path";
import { test } from "node:test";

import { expandPath, portablePath, shortPath } from "../../src/paths";

const places = { home: "/home/$&", workspace: "/project", searchPath: [] };

test("a setting's path may start at home or in the workspace", () => {
  assert.equal(expandPath("s", "~/a", places), "/home/$&/a");
  assert.equal(expandPath("s", "${userHome}/a", places), "/home/$&/a");
  assert.equal(expandPath("s", "${workspaceFolder}/a", places), "/project/a");
  assert.equal(expandPath("s", "~a/b", places), "/project/~a/b");
});

test("what cannot be expanded is an error that names the setting", () => {
  const noFolder = { ...places, workspace: undefined };
  assert.throws(
    () => expandPath("cudap.path", "${file}", places),
    /cudap\.path cannot use \$\{file\}/,
  );
  assert.throws(
    () => expandPath("cudap.path", "a/b", noFolder),
    /cudap\.path needs an open folder/,
  );
  assert.equal(expandPath("cudap.path", "/a", noFolder), "/a");
});

test("launch.json gets a path from the workspace where there is one", () => {
  assert.equal(portablePath("/project/..a/app", "/project"), "${workspaceFolder}/..a/app");
  assert.equal(portablePath("/project2/app", "/project"), "/project2/app");
  assert.equal(portablePath("/project/app", undefined), "/project/app");
});

test("a path of Windows from the workspace gets forward slashes", () => {
  assert.equal(shortPath("C:\\My Rig\\out\\app", "c:\\my rig", win32), "out/app");
  for (const outside of ["C:\\other\\app", "D:\\my rig\\app"]) {
    assert.equal(shortPath(outside, "c:\\my rig", win32), outside);
  }
  assert.equal(expandPath("s", "~\\a", places), "/home/$&\\a");
});
