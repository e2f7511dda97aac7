import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";

import { checkBuildErrors } from "./buildSteps";
import { checkChildSessions } from "./childSteps";
import { variable } from "./environment";
import { configure, firstCall, setBreakpoint, step } from "./steps";
import type { Workbench } from "./workbench";

/** Checks what depends on VS Code's own behaviour: its terminal, choice of frame, restart and picker. */
export async function featureScenario(workbench: Workbench): Promise<void> {
  await setBreakpoint(workbench);
  await step("the program starts in VS Code's terminal", async () => {
    await configure(workbench, { console: "integratedTerminal" });
    await workbench.press("F5");
    await workbench.waitForStop("main", firstCall);
    await workbench.press("F10");
    await workbench.waitForStop("main", firstCall + 1);
  });
  await step("VS Code follows the console to another frame", async () => {
    await workbench.typeInConsole("-exec tbreak runOnGpu");
    await workbench.consoleLine("Temporary breakpoint").waitFor();
    await workbench.typeInConsole("runOnGpu(job)");
    await workbench.variable(/^y\s*=/).waitFor();
    await workbench.typeInConsole("-exec frame 2");
    await workbench.variable(/^status\s*=/).waitFor();
  });
  await step("a restart runs the program again, with its output in the terminal", async () => {
    await workbench.runCommand("Debug: Restart");
    await workbench.waitForStop("main", firstCall);
    await workbench.runCommand("Debug: Continue");
    await workbench.terminalLine("CUDA says:").waitFor();
    await workbench.waitForEnd();
  });

  await checkBuildErrors(workbench);

  const script = "echo $$; exec sleep 86399";
  const ssh = spawn("ssh", ["-F", variable("CUDAP_TEST_SSH_CONFIG"), "board", script]);
  let output = "";
  while (!/^\d+$/m.test(output)) output += String(await once(ssh.stdout, "data"));
  const pid = Number(/^\d+$/m.exec(output));
  try {
    await step("attach offers the board's processes, the user's above sshd", async () => {
      const dropped = { build: undefined, boardProgram: undefined };
      await configure(workbench, { ...dropped, request: "attach", stopAtEntry: true }, "attach");
      await workbench.runCommand("Debug: Start Debugging");
      await workbench.choice(/./).waitFor();
      const above = await workbench.choicesAbove(/sleep 86399/);
      assert.deepEqual(
        above.filter((choice) => /^(sshd|agent-|cudap-agent)/.test(choice)),
        [],
      );
      await workbench.inputField.fill("sleep 86399");
      await workbench.choice(String(pid)).click();
      await workbench.page.getByText("Paused on entry").first().waitFor();
      await workbench.runCommand("Debug: Disconnect");
      await workbench.waitForEnd();
    });
  } finally {
    process.kill(pid); // This throws if the process did not survive the detach.
  }

  await checkChildSessions(workbench);
}
