import assert from "node:assert/strict";

import { step } from "./steps";
import type { Workbench } from "./workbench";

/** The line of saxpy.cu that computes `scaled`. */
export const inKernel = 12;

/** Debugs the example's kernel on the simulated GPU, and leaves no breakpoint. */
export async function checkLiveKernel(workbench: Workbench): Promise<void> {
  await step("a breakpoint stops a live kernel, which steps", async () => {
    await workbench.openFile("saxpy.cu", inKernel);
    await workbench.setBreakpoint();
    await workbench.press("F5");
    await workbench.waitForStop("saxpy", inKernel);
    await workbench.statusItem("block (0,0,0) thread (0,0,0)").waitFor();
    await workbench.press("F10");
    await workbench.waitForStop("saxpy", inKernel + 1);
    await workbench.variable(/^scaled\s*=\s*0\b/).waitFor();
  });
  await step("the focus moves in the live kernel, which then runs to its result", async () => {
    await workbench.statusItem("block (").click();
    await workbench.answer("Move the GPU focus", "thread 5");
    await workbench.statusItem("block (0,0,0) thread (5,0,0)").waitFor();
    await workbench.variable(/^scaled\s*=\s*12\.5/).waitFor();
    await workbench.runCommand("Remove All Breakpoints");
    await workbench.runCommand("Focus on Debug Console View");
    await workbench.clearConsole();
    await workbench.runCommand("Debug: Continue");
    await workbench.consoleLine("y[3] = 10.5").waitFor();
    await workbench.waitForEnd();
    assert.deepEqual(await workbench.notification(/./).allInnerTexts(), []);
  });
}
