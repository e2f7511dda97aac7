import assert from "node:assert/strict";
import { test } from "node:test";

import { withPlaceholders } from "../../src/placeholders";

test("only what needs an editor is replaced, in keys too, and each variable once", () => {
  const { configuration, variables } = withPlaceholders({
    name: "${config:a}",
    preLaunchTask: "${input:task}",
    board: "me@${config:a}",
    args: ["${input:b}", "${config:a}", 3],
    sourceMap: { "${config:a}/src": "${workspaceFolder}" },
    setup: "echo ${HOME} ${env:USER}",
  });
  assert.deepEqual(configuration, {
    name: "${config:a}",
    preLaunchTask: "${input:task}",
    board: "me@${env:CUDAP_VARIABLE_0}",
    args: ["${env:CUDAP_VARIABLE_1}", "${env:CUDAP_VARIABLE_0}", 3],
    sourceMap: { "${env:CUDAP_VARIABLE_0}/src": "${workspaceFolder}" },
    setup: "echo ${HOME} ${env:USER}",
  });
  assert.deepEqual(Object.fromEntries(variables), {
    CUDAP_VARIABLE_0: "${config:a}",
    CUDAP_VARIABLE_1: "${input:b}",
  });
});
