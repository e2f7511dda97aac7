import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";

import { variable } from "./environment";
import { configure, step } from "./steps";
import type { Workbench } from "./workbench";

/** Debugs a script that starts three programs, of which two match. */
export async function checkChildSessions(workbench: Workbench): Promise<void> {
  const source = await readFile(join(variable("CUDAP_TEST_WORKSPACE"), "children.cpp"), "utf8");
  const line = source.split("\n").findIndex((text) => text.includes("@first")) + 1;

  await step("each child that matches stops in a session of its own", async () => {
    const application = JSON.parse(variable("CUDAP_TEST_APPLICATION")) as object;
    const removed = { program: undefined, stopAtEntry: undefined, cwd: undefined };
    await configure(workbench, { ...removed, ...application }, "robot");
    await workbench.openFile("children.cpp", line);
    await workbench.setBreakpoint();
    await workbench.press("F5");
    await workbench.giveCallStackAllRoom();
    for (const name of ["camera", "planner"])
      await workbench.session(new RegExp(`${name} .*paused on breakpoint`, "i")).waitFor();
    // VS Code opens only the session that it has focused.
    await workbench.repeatUntil(workbench.frame("main", line).nth(1), () =>
      workbench.expandSessions(),
    );
    assert.equal(await workbench.session(/logger/).count(), 0);
  });
  await step("Stop in the parent ends all", async () => {
    await workbench.stopSession(/^robot/);
    await workbench.waitForEnd();
    assert.deepEqual(await workbench.notification(/./).allInnerTexts(), []);
    assert.equal(await workbench.dialog.count(), 0);
  });
}
