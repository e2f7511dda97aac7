import assert from "node:assert/strict";
import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Frame } from "playwright-core";

import { variable } from "./environment";
import { checkLiveKernel } from "./kernelSteps";
import { checkOpenCvImage, checkZoom, colourAtPointer, scaleOf } from "./scriptedImages";
import { checkHugeBuffer, checkHugeGrid } from "./scriptedPages";
import { checkChannels, checkLabels, checkOutliers } from "./scriptedPictures";
import { configure, step } from "./steps";
import type { Workbench } from "./workbench";

const screenshots = process.env.CUDAP_SCREENSHOTS;

/** The lines of tests/gpu/saxpy.cu where the dump's threads are. */
const [inCallee, atStore] = [11, 22];

/** Checks a run with no debugger, the doctor, a live kernel, and the views of a dump and a host. */
export async function gpuScenario(workbench: Workbench): Promise<void> {
  await step("Run Without Debugging shows the program's output", async () => {
    await configure(workbench, {}, "the example");
    await workbench.press("Control+F5");
    await workbench.consoleLine("CUDA says:").waitFor();
    await workbench.waitForEnd();
  });
  const folder = join(variable("CUDAP_TEST_WORKSPACE"), ".vscode");
  await step("the doctor checks a configuration that has VS Code's variables", async () => {
    await writeFile(join(folder, "settings.json"), JSON.stringify({ "project.board": "board" }));
    // The relative path shows that the doctor still starts in the project's folder.
    await configure(workbench, { board: "${config:project.board}", program: "build/saxpy" });
    await workbench.runCommand("cudap: Doctor");
    await workbench.terminalLine("has GPU code for").waitFor();
    await workbench.repeatUntil(workbench.terminalLine("Logged in to"), () =>
      workbench.runCommand("Terminal: Scroll to Top"),
    );
  });
  await checkLiveKernel(workbench);
  await step("the doctor has left no file", async () => {
    assert.deepEqual((await readdir(folder)).sort(), ["launch.json", "settings.json"]);
  });
  await onTheDump(workbench);
  await onTheHost(workbench);
  await afterReopening(workbench);
}

async function onTheDump(workbench: Workbench): Promise<void> {
  const focusIs = async (block: number, thread: number, line: number) => {
    const place = `block (${String(block)},0,0) thread (${String(thread)},0,0)`;
    await workbench.statusItem(place).waitFor();
    await workbench.waitForMarkedLine(line);
    await workbench
      .variable(new RegExp(`^[iv]\\s*=\\s*${String(64 * block + thread)}\\b`))
      .waitFor();
    await (await workbench.pageOf("saxpy")).locator(`.focus[aria-label^="${place}"]`).waitFor();
  };
  await step("the status bar and the grid show the faulting lane", async () => {
    const dump = { gpuCoreFile: variable("CUDAP_TEST_GPU_DUMP"), program: undefined };
    await configure(workbench, { request: "attach", ...dump }, "GPU dump");
    await workbench.runCommand("Debug: Start Debugging");
    await workbench.waitForStop("saxpy", atStore);
    await workbench.statusItem("Warps").click();
    await focusIs(1, 5, atStore);
  });
  const warps = await workbench.pageOf("saxpy");
  if (screenshots) await workbench.saveWideScreenshot(join(screenshots, "warps.png"));
  await step(
    "a click and keys move the focus, and the source never takes the keyboard",
    async () => {
      const lanes = (state: string) => warps.locator(`#grid .${state}`);
      assert.deepEqual(
        await Promise.all(["active", "divergent", "faulted"].map((state) => lanes(state).count())),
        [111, 16, 1],
      );
      const timesInEditor = await workbench.watchEditorFocus();
      await lanes("divergent").first().click();
      await focusIs(1, 16, inCallee);
      assert.equal(await timesInEditor(), 0);
      for (const key of ["ArrowLeft", "Enter"]) await workbench.press(key);
      await focusIs(1, 15, atStore);

      await lanes("faulted").click();
      await focusIs(1, 5, atStore);
      assert.equal(await timesInEditor(), 0);
      for (const key of ["ArrowRight", "Enter"]) await workbench.press(key);
      await focusIs(1, 6, atStore);

      // These keys come while the moves before them are under way.
      await warps.getByRole("gridcell", { name: "block (1,0,0) thread (20,0,0)" }).click();
      for (let thread = 21; thread <= 24; ++thread)
        for (const key of ["ArrowRight", "Enter"]) await workbench.press(key);
      await focusIs(1, 24, inCallee);
      assert.equal(await timesInEditor(), 0);
      assert.deepEqual(await workbench.notification(/./).allInnerTexts(), []);
    },
  );
  await step("the console moves the focus, and keeps the keyboard", async () => {
    await workbench.typeInConsole("cuda thread 7");
    const timesInEditor = await workbench.watchEditorFocus();
    await focusIs(1, 7, atStore);
    await workbench.page.keyboard.insertText("cuda thread 17");
    for (const key of ["Escape", "Enter"]) await workbench.press(key);
    await focusIs(1, 17, inCallee);
    assert.equal(await timesInEditor(), 0);
    await warps.locator(".focus.cursor").waitFor();
  });
  await step("the picker moves the focus", async () => {
    await workbench.statusItem("block (").click();
    await workbench.choice("48 threads at saxpy.cu:11").click();
    await focusIs(0, 32, inCallee);
    await workbench.statusItem("block (").click();
    await workbench.answer("Move the GPU focus", "1,0,0 3,0,0");
    await focusIs(1, 3, atStore);
  });
  await step("scripted: 8,000 warps of a kernel with a hostile name", () => checkHugeGrid(warps));
  await step("a device pointer is drawn with its count, and read again at a stop", async () => {
    await workbench.chooseInMenu(workbench.variable(/^out\s*=/), "View Buffer");
    await workbench.answer("How many elements", "4");
    const page = await workbench.pageOf("out,4");
    await page.getByText("4 elements of float32 · from -1 to -1").waitFor();
    await workbench.statusItem("block (").click();
    await workbench.answer("Move the GPU focus", "thread 5");
    await page.locator(".stale #notice", { hasText: "0xdead0000" }).waitFor();
    await workbench.runCommand("Debug: Disconnect");
    await workbench.statusItem("block (").waitFor({ state: "hidden" });
    await workbench.waitForEnd();
  });
}

async function onTheHost(workbench: Workbench): Promise<void> {
  async function view(expression: string): Promise<Frame> {
    await workbench.runCommand("cudap: View Buffer");
    await workbench.answer("An array", expression);
    return workbench.pageOf(expression);
  }
  const source = join(__dirname, "../../../../tests/gpu/buffers.cpp");
  const line =
    (await readFile(source, "utf8")).split("\n").findIndex((text) => text.includes("@drawn")) + 1;
  await step("a host array is a heat map, with its NaN marked and values on hover", async () => {
    await workbench.runCommand("View: Close All Editors");
    const program = variable("CUDAP_TEST_BUFFERS");
    const initCommands = [`break buffers.cpp:${String(line)}`];
    await configure(
      workbench,
      { request: "launch", gpuCoreFile: undefined, program, initCommands },
      "buffers",
    );
    await workbench.runCommand("Debug: Start Debugging");
    await workbench.waitForStop("main", line);

    const page = await view("ripple");
    await page.getByText("1 NaN").waitFor();
    await page.getByRole("button", { name: "Next NaN" }).click();
    await page.getByText("row 24, column 20: [1172] = NaN").waitFor();
    if (screenshots) await workbench.saveEditorScreenshot(join(screenshots, "buffer.png"));
    const [red, green, blue] = await colourAtPointer(page);
    assert.ok(red > 2 * green && red > 2 * blue, "The NaN has the theme's red.");
    const at = await page.locator("#pointer").boundingBox();
    assert.ok(at);
    const readout = page.getByText(/row (1\d|2[0-3]), column 20: \[\d+\] = -?0\.\d+$/);
    await workbench.repeatUntil(readout, () => workbench.page.mouse.move(at.x + at.width / 2, at.y));
  });
  await step("the Watch view's menu draws a vector with no question", async () => {
    await workbench.addWatch("wave");
    await workbench.chooseInMenu(workbench.watch(/^wave\s*=/), "View Buffer");
    const page = await workbench.pageOf("wave");
    await page.getByText("48 elements of float64").waitFor();
    await step("scripted: an OpenCV image has its colours and a legend", () =>
      checkOpenCvImage(page),
    );
    await step("scripted: a large image zooms and pans", () => checkZoom(page));
  });
  await step("a buffer is drawn again after each way of editing it", async () => {
    const page = await view("samples");
    const rangeIs = (text: string) => page.locator("body:not(.stale)").getByText(text).waitFor();
    await rangeIs("from -3 to 300");
    const element = workbench.variable(/^\[2\]\s*=/);
    await workbench.expand(workbench.variable(/^samples\s*=/), element);
    await workbench.setValue(element, "301");
    await rangeIs("from -3 to 301");
    await workbench.typeInConsole("samples[2] = 302");
    await rangeIs("from -3 to 302");
    await workbench.typeInConsole("-exec set var samples[0] = -4");
    await rangeIs("from -4 to 302");
  });
  await step("pixels are an image, which takes another width", async () => {
    const page = await view("picture");
    await page.getByLabel("Width").fill("96");
    await page.locator("canvas").press("End");
    await page.getByText("row 23, column 95: [2303] = (235, 235, 128, 255)").waitFor();
    assert.deepEqual(await colourAtPointer(page), [235, 235, 128]);
    await page.getByLabel("Width").clear();
    await step("scripted: labels are whole and distinct", () => checkLabels(page));
    await step("scripted: an outlier is visible, and named", () => checkOutliers(page));
    await step("scripted: a NaN is marked in its own channel", () => checkChannels(page));
    await step("scripted: 16 MiB under a hostile name", () => checkHugeBuffer(page));
  });
  await step("a buffer is saved as a .npy, and a failure is shown", async () => {
    const page = await view("samples");
    await page.getByRole("button", { name: "Save as .npy" }).click();
    await workbench.acceptSaveDialog("samples.npy");
    await workbench.notification(/Saved .*samples\.npy/).waitFor();
    const file = await readFile(join(variable("CUDAP_TEST_WORKSPACE"), "samples.npy"));
    assert.equal(file.toString("latin1", 0, 6), "\x93NUMPY");
    assert.deepEqual(file.subarray(-6), Buffer.from(Int16Array.of(-4, 0, 302).buffer));

    await workbench.addWatch("absent");
    await workbench.chooseInMenu(workbench.watch(/^absent/), "Save Buffer as .npy");
    await workbench.acceptSaveDialog("absent.npy");
    await workbench.notification("No symbol").waitFor();
    await workbench.runCommand("Notifications: Clear All Notifications");
  });
  // This comes last, since the step ends the lives of main's other variables.
  await step("a heat map zooms, and keeps its zoom at the next stop", async () => {
    const page = await view("ripple");
    const fitted = await scaleOf(page);
    await page.getByRole("button", { name: "Zoom in" }).click();
    await page.locator("canvas").press("+");
    const zoomed = await scaleOf(page);
    assert.ok(zoomed > 3 * fitted);
    await workbench.typeInConsole("ripple[47][47] = 9");
    await workbench.runCommand("Debug: Step Over");
    await workbench.waitForStop("main", line + 1);
    await page.locator("body:not(.stale)").getByText(/ to 9$/).waitFor();
    assert.equal(await scaleOf(page), zoomed);
    await page.locator("canvas").press("End");
    await page.getByText("row 47, column 47: [2303] = 9").waitFor();
    assert.deepEqual(await colourAtPointer(page), [250, 236, 80]);
  });
  await workbench.runCommand("Debug: Stop");
  await workbench.waitForEnd();
}

async function afterReopening(workbench: Workbench): Promise<void> {
  await step("a view is back in its pane when the folder is reopened, and works", async () => {
    await workbench.reopenFolder();
    await workbench.waitForActiveFile("ripple");
    assert.equal(await workbench.emptyPane.count(), 0);
    await workbench.runCommand("Debug: Start Debugging");
    await (await workbench.pageOf("ripple")).getByText("1 NaN").waitFor();
    await workbench.stopDebugging();
  });
}
