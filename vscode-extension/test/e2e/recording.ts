import { execFile } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";

import { inKernel } from "./kernelSteps";
import type { Workbench } from "./workbench";

const target = join(__dirname, "../../../../docs/images/kernel.gif");
const label = "The real cudap and cuda-gdb, on a simulated GPU";

/** Shows a frame for that many seconds, under a caption. */
type Shoot = (caption: string, seconds?: number) => Promise<void>;

/** Records the README's kernel session. ImageMagick adds the captions and joins the frames. */
export async function recording(workbench: Workbench): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), "cudap-recording-"));
  const frames: string[] = [];
  async function shoot(caption: string, seconds = 2.5): Promise<void> {
    const path = join(folder, `${String(frames.length)}.png`);
    await workbench.page.mouse.move(0, 0);
    await setTimeout(1500); // The views settle.
    await workbench.page.screenshot({ path, animations: "disabled" });
    frames.push(
      ...["(", path, "-gravity", "south", "-splice", "0x36"],
      ...["-gravity", "southwest", "-fill", "white", "-annotate", "+12+8", caption],
      ...["-gravity", "southeast", "-fill", "gold", "-annotate", "+12+8", label],
      ...["-set", "delay", String(100 * seconds), ")"],
    );
  }
  try {
    await play(workbench, shoot);
    await promisify(execFile)("convert", [
      ...["-background", "black", "-font", "DejaVu-Sans", "-pointsize", "17", ...frames],
      ...["+dither", "-colors", "128", "-loop", "0", "-layers", "Optimize", target],
    ]);
  } finally {
    await rm(folder, { recursive: true });
  }
}

async function play(workbench: Workbench, shoot: Shoot): Promise<void> {
  await workbench.page.setViewportSize({ width: 1280, height: 620 });
  await workbench.openFile("saxpy.cu", inKernel);
  await workbench.setBreakpoint();
  await shoot("Set a breakpoint in the kernel, and press F5.");

  await workbench.press("F5");
  await workbench.waitForStop("saxpy", inKernel);
  await workbench.runCommand("View: Hide Panel");
  await workbench.widenSideBar(420, 390);
  await shoot("The kernel has stopped at the breakpoint.");

  await workbench.press("F10");
  await workbench.waitForStop("saxpy", inKernel + 1);
  await shoot("F10 steps the warp.", 2);

  await workbench.expand(workbench.variable(/^Warp$/), workbench.variable("0, 2.5, 5"));
  await shoot("The Warp scope has each variable in all 32 lanes.", 3);

  await workbench.statusItem("Warps").click();
  const warps = await workbench.pageOf("saxpy");
  await warps.getByRole("gridcell", { name: "thread (5,0,0)" }).click();
  await workbench.variable(/^scaled\s*=\s*12\.5/).waitFor();
  await shoot("A click on a lane moves the focus to its thread.", 3);

  await workbench.chooseInMenu(workbench.variable(/^x\s*=/).first(), "View Buffer");
  await workbench.answer("How many elements", "32");
  await (await workbench.pageOf("x,32")).getByText("32 elements").waitFor();
  await shoot("View Buffer draws the GPU's memory.", 3);
  await workbench.stopDebugging();
}
