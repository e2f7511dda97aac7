import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "playwright-core";

import { startCodeServer } from "./codeServer";
import { onPath, variable } from "./environment";
import { featureScenario } from "./featureScenario";
import { gpuScenario } from "./gpuScenario";
import { keyScenario } from "./keyScenario";
import { passwordScenario } from "./passwordScenario";
import { recording } from "./recording";
import { timeLimit, Workbench } from "./workbench";

type Scenario = (workbench: Workbench) => Promise<void>;

const scenarios = new Map<string | undefined, Scenario>([
  ["key", keyScenario],
  ["features", featureScenario],
  ["gpu", gpuScenario],
  ["password", passwordScenario],
  ["recording", recording],
]);

async function inBrowser(url: string, scenario: Scenario): Promise<void> {
  const browser = await chromium.launch({
    executablePath: onPath("chromium"),
    args: ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
  try {
    const page = await browser.newPage({
      viewport: { width: 1280, height: 760 },
      colorScheme: "dark",
    });
    page.setDefaultTimeout(timeLimit);
    try {
      await page.goto(`${url}?folder=${encodeURIComponent(variable("CUDAP_TEST_WORKSPACE"))}`);
      await page.getByRole("treeitem", { name: "saxpy.cu" }).waitFor();
      const workbench = new Workbench(page);
      await workbench.waitForDebuggers();
      await workbench.runCommand("View: Show Run and Debug");
      // F5 needs launch.json to have been read.
      await workbench.configuration("saxpy on the board").waitFor();
      await scenario(workbench);
    } catch (error) {
      const picture = join(__dirname, "failure.png");
      await page.screenshot({ path: picture });
      console.error(`The window, as in ${picture}:\n${await page.locator("body").innerText()}`);
      throw error;
    }
  } finally {
    await browser.close();
  }
}

async function main(name: string | undefined): Promise<void> {
  const scenario = scenarios.get(name);
  if (!scenario) throw new Error(`Name a scenario: ${[...scenarios.keys()].join(" or ")}.`);
  const folder = await mkdtemp(join(tmpdir(), "cudap-vscode-"));
  try {
    const server = await startCodeServer(folder);
    await inBrowser(server.url, scenario).finally(() => server.stop());
  } finally {
    await rm(folder, { recursive: true, maxRetries: 10 });
  }
}

// Node skips its exit handlers, one of which stops code-server, when a signal ends it.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit(1));

main(process.argv[2]).catch((error: unknown) => {
  console.error(error);
  process.exit(1);
});
