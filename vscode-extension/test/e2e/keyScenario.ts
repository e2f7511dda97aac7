import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";

import {
  launchJson,
  removeLaunchJson,
  savedConfigurations,
  startWithoutProgram,
} from "./startSteps";
import { firstCall, setBreakpoint, step } from "./steps";
import type { Workbench } from "./workbench";

/** Debugs on a board that takes the user's key, first with a launch.json and then with none. */
export async function keyScenario(workbench: Workbench): Promise<void> {
  await debugTheExample(workbench);
  await editLaunchJson(workbench);
  await startWithoutLaunchJson(workbench);
  await startWithoutProgram(workbench);
}

async function debugTheExample(workbench: Workbench): Promise<void> {
  await setBreakpoint(workbench);
  await step("F5 reaches the breakpoint and shows a variable", async () => {
    await workbench.press("F5");
    await workbench.waitForStop("main", firstCall);
    await workbench.expand(workbench.variable(/^job/), workbench.variable(/^count\s*=\s*32/));
    await workbench.variable(/^scale\s*=\s*2\.5/).waitFor();
  });
  await step("F10 finishes the lost step", async () => {
    // Whatever the console says next comes from the step.
    await workbench.clearConsole();
    await workbench.press("F10");
    await workbench.waitForStop("main", firstCall + 1);
    await workbench.consoleLine("Resumed a stray stop").waitFor();
    await workbench.variable(/^status\s*=\s*cudaError/).waitFor();
  });
  const screenshot = process.env.CUDAP_SCREENSHOT;
  if (screenshot) await workbench.saveScreenshot(screenshot);
  await step("Shift+F5 stops cleanly", async () => {
    await workbench.stopDebugging();
    assert.deepEqual(await workbench.notification(/./).allInnerTexts(), []);
    assert.equal(await workbench.dialog.count(), 0);
  });
}

async function editLaunchJson(workbench: Workbench): Promise<void> {
  await step("launch.json explains and completes attributes", async () => {
    const lines = (await readFile(launchJson(), "utf8")).split("\n");
    const index = lines.findIndex((line) => line.includes('"board":'));
    await workbench.openFile("launch.json", index + 1, (lines[index] ?? "").indexOf("board") + 1);
    // These keys do nothing until the JSON language server has started, of which there is no sign.
    await workbench.repeatUntil(workbench.hover("[user@]host[:port]"), () =>
      workbench.pressInEditor("Control+K", "Control+I"),
    );
    await workbench.pressInEditor("Escape", "Control+Shift+Enter");
    await workbench.typeInEditor('"stopAt');
    await workbench.repeatUntil(workbench.suggestion("stopAtEntry"), () =>
      workbench.pressInEditor("Control+Space"),
    );
    await workbench.runCommand("View: Revert and Close Editor");
    // With no launch.json, F5 chooses the debugger by the active file's language.
    await workbench.waitForActiveFile("saxpy.cu");
    await workbench.waitForLanguage("CUDA C++");
  });
}

async function startWithoutLaunchJson(workbench: Workbench): Promise<void> {
  await step("with no launch.json, Escape cancels F5 quietly", async () => {
    await removeLaunchJson(workbench);
    await workbench.press("F5");
    await workbench.choice("This machine").waitFor();
    await workbench.inputField.fill("me@elsewhere");
    await workbench.focusedChoice("Connect to me@elsewhere").waitFor();
    await workbench.closeQuickInput();
  });
  await step("F5 offers the board and the program, and runs it", async () => {
    // F5 does nothing until the cancelled start has ended, nor once the picker is open.
    await workbench.repeatUntil(workbench.choice("This machine"), () => workbench.press("F5"));
    assert.equal(await workbench.dialog.count(), 0);
    await workbench.choice(/^\s*board/).click();
    await workbench.choice(/build\/saxpy\s*(x86-64|aarch64)/).click();
    await workbench.consoleLine("CUDA says:").waitFor();
    await workbench.waitForEnd();
  });
  await step("a new launch.json starts from the last choice", async () => {
    await workbench.page.getByText("create a launch.json file").click();
    await workbench.focusedChoice(/^\s*board.*last used/).waitFor();
    await workbench.inputField.press("Enter");
    await workbench.focusedChoice(/build\/saxpy.*last used/).waitFor();
    await workbench.inputField.press("Enter");
    await workbench.editorLine("cudap").waitFor();
    assert.deepEqual(await savedConfigurations(), [
      {
        type: "cudap",
        request: "launch",
        name: "saxpy on board",
        board: "board",
        program: "${workspaceFolder}/build/saxpy",
      },
    ]);
  });
}
