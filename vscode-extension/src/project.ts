import { execFile } from "node:child_process";
import { promisify } from "node:util";

/** A launch configuration whose program is on the board, or is built there. */
export interface Launch {
  name: string;
  boardProgram: string;
  build?: { sync?: string; command?: string };
}

/**
 * Asks cudap for the configurations that build the folder's project, one for each executable. It
 * does not log in. A failure gives none, since the user can still name a program.
 */
export async function projectLaunches(
  binary: Promise<string>,
  workspace: string,
  board: string | undefined,
): Promise<Launch[]> {
  try {
    const args = ["init", "--print", "--", board ?? ""];
    const options = { cwd: workspace, timeout: 10_000 };
    const { stdout } = await promisify(execFile)(await binary, args, options);
    return JSON.parse(stdout) as Launch[];
  } catch (error) {
    console.warn("cudap init --print failed:", error);
    return [];
  }
}
