import type { Workbench } from "./workbench";

/** The line of the first CUDA call in saxpy.cu, where cuda-gdb loses a step. */
export const firstCall = 29;

export async function step(name: string, body: () => Promise<void>): Promise<void> {
  const start = Date.now();
  await body();
  console.log(`ok  ${name} (${((Date.now() - start) / 1000).toFixed(1)} s)`);
}

export function setBreakpoint(workbench: Workbench): Promise<void> {
  return step("F9 sets a breakpoint in a CUDA file", async () => {
    await workbench.openFile("saxpy.cu", firstCall);
    await workbench.waitForLanguage("CUDA C++");
    await workbench.setBreakpoint();
  });
}
