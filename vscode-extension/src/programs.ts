import { readdir, stat } from "node:fs/promises";
import { extname, join } from "node:path";

import { programArchitecture } from "./elf";
import { shortPath } from "./paths";

export interface Program {
  path: string;
  architecture: string;
  modified: number;
}

/** A workspace may hold a data set or a whole root file system, and F5 must not wait for that. */
const defaultLimits = { entries: 50_000, milliseconds: 5_000 };

const skippedFolder = /^(\..*|node_modules|CMakeFiles|meson-private)$/;
const environmentMarker = /^(pyvenv\.cfg|conda-meta)$/;
const buildFolder = /(^|\/)(_?build[^/]*|cmake-build[^/]*|bazel-bin|bin|out|install)(\/|$)/i;

/** Windows has no run bit. A program for Linux seldom has an extension, and most other files do. */
export function mayRun(path: string, mode: number, platform = process.platform): boolean {
  if (platform !== "win32") return (mode & 0o111) !== 0;
  return ["", ".out", ".elf", ".bin"].includes(extname(path));
}

/**
 * The programs under a folder, newest first. It walks the folder itself, because VS Code's file
 * search leaves out what the user has hidden, and build folders often are.
 */
export async function findPrograms(root: string, limits = defaultLimits): Promise<Program[]> {
  const programs: Program[] = [];
  const likely = [root];
  const unlikely: string[] = [];
  const deadline = Date.now() + limits.milliseconds;
  let entriesLeft = limits.entries;

  async function visit(folder: string, name: string, isLink: boolean): Promise<void> {
    const path = join(folder, name);
    const status = await stat(path).catch(() => undefined);
    // A build folder may be a link to another disk. Following no other link rules out cycles.
    if (isLink && !(folder === root && buildFolder.test(name))) return;
    if (status?.isDirectory() && !skippedFolder.test(name)) {
      (buildFolder.test(shortPath(path, root)) ? likely : unlikely).push(path);
    } else if (status?.isFile() && mayRun(path, status.mode)) {
      const architecture = await programArchitecture(path);
      if (architecture) programs.push({ path, architecture, modified: status.mtimeMs });
    }
  }

  const spent = () => entriesLeft <= 0 || Date.now() > deadline;
  while (!spent()) {
    const folder = likely.shift() ?? unlikely.shift();
    if (folder === undefined) break;
    const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
    if (folder !== root && entries.some(({ name }) => environmentMarker.test(name))) continue;
    while (entries.length > 0 && !spent()) {
      // Batches keep a folder full of programs from using up the file descriptors.
      const batch = entries.splice(0, 64);
      entriesLeft -= batch.length;
      await Promise.all(batch.map((entry) => visit(folder, entry.name, entry.isSymbolicLink())));
    }
  }
  return programs.sort((a, b) => b.modified - a.modified);
}

/** Describes the program at any path, such as the one that the user browsed for last time. */
export async function programAt(path: string): Promise<Program | undefined> {
  const status = await stat(path).catch(() => undefined);
  if (!status?.isFile()) return undefined;
  const architecture = await programArchitecture(path);
  return architecture ? { path, architecture, modified: status.mtimeMs } : undefined;
}
