import assert from "node:assert/strict";
import { test } from "node:test";

import { readBuildMessage } from "../../src/buildMessage";

const path = "/my error/a.cu";

test("each tool's wording gives the severity, and the path never does", () => {
  const lines = [
    [`${path}:3:10: error: 'x' undeclared\n`, "error", "'x' undeclared"],
    [`${path}:1:10: fatal error: b.h: No such file`, "error", "fatal error: b.h: No such file"],
    [`${path}:2:7: warning: unused variable 'error'`, "warning", "unused variable 'error'"],
    [`${path}:2: warning #177-D: variable "y"`, "warning", 'warning #177-D: variable "y"'],
    [`${path}:3:10: note: declared here`, "note", "declared here"],
    [`${path}:9: undefined reference to 'f'`, "error", "undefined reference to 'f'"],
    [`CMake Error at ${path}:4 (project):`, "error", "CMake Error (project):"],
  ] as const;
  for (const [line, severity, text] of lines)
    assert.deepEqual(readBuildMessage(line, path), { severity, text });
});

test("a line of context is no problem", () => {
  assert.equal(readBuildMessage(`In file included from ${path}:1:`, path), undefined);
  assert.equal(readBuildMessage(`${path}:7:3:   required from here`, path), undefined);
});
