import assert from "node:assert/strict";
import { readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";

import { variable } from "./environment";
import { step } from "./steps";
import type { Workbench } from "./workbench";

const inWorkspace = (path: string) => join(variable("CUDAP_TEST_WORKSPACE"), path);

export const launchJson = () => inWorkspace(".vscode/launch.json");

export async function removeLaunchJson(workbench: Workbench): Promise<void> {
  // VS Code's watcher can miss a change that comes just as the file's editor closes.
  await workbench.repeatUntil(workbench.page.getByText("create a launch.json file"), async () => {
    await writeFile(launchJson(), "{}");
    await setTimeout(500);
    await rm(launchJson());
  });
}

export async function savedConfigurations(): Promise<Record<string, unknown>[]> {
  const text = (await readFile(launchJson(), "utf8")).replace(/^\s*\/\/.*/gm, "");
  return (JSON.parse(text) as { configurations: Record<string, unknown>[] }).configurations;
}

/** Starts from a workspace in which nothing has been built. */
export async function startWithoutProgram(workbench: Workbench): Promise<void> {
  async function startOver(): Promise<void> {
    await workbench.runCommand("View: Revert and Close Editor");
    await workbench.waitForActiveFile("saxpy.cu");
    await removeLaunchJson(workbench);
  }
  async function chooseBoard(): Promise<void> {
    await workbench.focusedChoice(/^\s*board.*last used/).waitFor();
    await workbench.inputField.press("Enter");
  }
  const create = () => workbench.page.getByText("create a launch.json file").click();
  const pressF5 = () =>
    workbench.repeatUntil(workbench.choice("This machine"), () => workbench.press("F5"));

  await step("a new launch.json keeps the board if no program is chosen", async () => {
    await rm(inWorkspace("build"), { recursive: true });
    await startOver();
    await create();
    await workbench.choice("This machine").waitFor();
    await workbench.inputField.fill("me@elsewhere");
    await workbench.choice("Connect to me@elsewhere").click();
    await workbench.choice(/saxpy.*built at each start/).waitFor();
    await workbench.closeQuickInput();
    await workbench.editorLine("me@elsewhere").waitFor();
  });
  await step("launch.json has snippets for a build on the board and for a GPU dump", async () => {
    await workbench.addSnippet("cudap: Build on the board", '"boardProgram"');
    await workbench.addSnippet("cudap: Open a GPU dump", '"gpuCoreFile"');
    await workbench.runCommand("File: Save");
    await workbench.waitForListedConfiguration("GPU dump");
    const [dump, build] = await savedConfigurations();
    assert.equal(dump?.gpuCoreFile, "${workspaceFolder}/gpu.core");
    assert.deepEqual(build?.build, {
      sync: "${workspaceFolder}",
      command:
        "cmake -B build -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CUDA_ARCHITECTURES=$CUDAP_SM " +
        "-DCMAKE_CUDA_FLAGS=-G && cmake --build build -j4",
    });
  });
  await step("F5 builds on the board with a command that is typed in", async () => {
    const main = '#include <stdio.h>\nint main(void) { printf("I am %s.\\n", NAME); }\n';
    await writeFile(inWorkspace("main.c"), main);
    await startOver();
    await pressF5();
    await workbench.focusedChoice(/me@elsewhere.*last used/).waitFor();
    await workbench.choice(/^\s*board/).click();
    await workbench.choice("Build with a command").click();
    await workbench.answer("The command that builds", `gcc -g '-DNAME="typed"' main.c -o typed`);
    await workbench.answer("The executable that it makes", "typed");
    await workbench.consoleLine("I am typed.").waitFor();
    await workbench.waitForEnd();
  });
  await step("F5 offers the executables of a CMake project, and builds one", async () => {
    const targets = ["first", "second"].map(
      (name) =>
        `add_executable(${name} main.c)\n` +
        `target_compile_definitions(${name} PRIVATE NAME="${name}")\n`,
    );
    const head = "cmake_minimum_required(VERSION 3.18)\nproject(two C)\n";
    await writeFile(inWorkspace("CMakeLists.txt"), head + targets.join(""));
    await pressF5();
    await chooseBoard();
    await workbench.focusedChoice(/typed.*last used/).waitFor();
    await workbench.choice(/first.*cmake/).waitFor();
    await workbench.choice(/second.*cmake/).click();
    await workbench.consoleLine("I am second.").waitFor();
    await workbench.waitForEnd();
  });
  await step("a new launch.json has the project's configuration", async () => {
    await create();
    await chooseBoard();
    await workbench.focusedChoice(/second.*last used/).waitFor();
    await workbench.inputField.press("Enter");
    await workbench.editorLine("cudap").waitFor();
    const saved = await savedConfigurations();
    assert.equal(saved.length, 1);
    assert.equal(saved[0]?.name, "second on board");
    assert.match(JSON.stringify(saved[0].build), /"sync":"\$\{workspaceFolder\}".*cmake/);
  });
}
