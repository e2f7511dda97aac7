import assert from "node:assert/strict";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";

import { variable } from "./environment";
import { configure, step } from "./steps";
import type { Workbench } from "./workbench";

/** Builds on the board, breaks the source during a session, and repairs it. */
export async function checkBuildErrors(workbench: Workbench): Promise<void> {
  const folder = join(variable("CUDAP_TEST_WORKSPACE"), "built");
  const write = (value: string) =>
    writeFile(join(folder, "main.c"), `int main(void) {\n  int spare;\n  return ${value};\n}\n`);
  const start = async () => {
    await workbench.press("F5");
    await workbench.waitForStop("main", 3);
  };

  await step("a restart that meets a compile error lists it, and leads to its line", async () => {
    await mkdir(folder);
    await write("0");
    const build = { sync: "${workspaceFolder}/built", command: "gcc -g -Wall main.c -o app" };
    const added = { build, boardProgram: "app", stopAtEntry: true };
    await configure(workbench, { ...added, console: undefined, program: undefined }, "build");
    await start();
    await write("missing");
    await workbench.runCommand("Debug: Restart");
    await workbench.problem(/unused variable .spare/, "warning").waitFor();
    await workbench.problem(/missing. undeclared/, "error").waitFor();
    await workbench.notification("The build failed").waitFor();
    await workbench.waitForEnd();
    await workbench.runCommand("Notifications: Clear All Notifications");
    await workbench.problem(/missing. undeclared/, "error").dblclick();
    await workbench.waitForActiveFile("main.c");
    await workbench.statusItem("Ln 3, Col 1").waitFor();
  });
  await step("F5 works after that, and the repaired build leaves only its warning", async () => {
    await write("1");
    await start();
    await workbench.runCommand("Problems: Focus on Problems View");
    await workbench.problem(/unused variable .spare/, "warning").waitFor();
    assert.equal(await workbench.problem(/./, "error").count(), 0);
    await workbench.stopDebugging();
  });
}
