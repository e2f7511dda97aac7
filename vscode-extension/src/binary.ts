import { access, chmod, constants, stat } from "node:fs/promises";
import { basename, isAbsolute, join } from "node:path";

import { expandPath, type PathContext } from "./paths";

/** Windows finds no program without its extension. */
export function executableName(name: string, platform = process.platform): string {
  return platform === "win32" && !/\.exe$/i.test(name) ? `${name}.exe` : name;
}

/** The cudap to run: the one that `cudap.path` names, or else the bundled one. */
export async function findBinary(
  chosen: string,
  bundled: string,
  context: PathContext,
): Promise<string> {
  if (chosen === "") return prepareBundled(bundled);
  const fix = "Correct the setting cudap.path, or clear it to use the bundled cudap.";
  if (basename(chosen) === chosen) {
    for (const folder of context.searchPath.filter(isAbsolute)) {
      const file = join(folder, executableName(chosen));
      if ((await stateOf(file)) === "ready") return file;
    }
    throw new Error(`There is no ${chosen} on PATH. ${fix}`);
  }
  const file = executableName(expandPath("cudap.path", chosen, context));
  const state = await stateOf(file);
  if (state !== "ready") throw new Error(`${file} is ${state}. ${fix}`);
  return file;
}

async function prepareBundled(file: string): Promise<string> {
  // Some ways of unpacking a .vsix lose the files' modes.
  if ((await stateOf(file)) === "not executable") await chmod(file, 0o755).catch(() => undefined);
  const state = await stateOf(file);
  if (state === "ready") return file;
  throw new Error(
    `The bundled cudap, ${file}, is ${state}. ` +
      "Install the .vsix for this platform again, or name a cudap in the setting cudap.path.",
  );
}

async function stateOf(file: string) {
  const status = await stat(file).catch(() => undefined);
  if (status === undefined) return "missing";
  if (!status.isFile()) return "not a file";
  return access(file, constants.X_OK).then(
    () => "ready" as const,
    () => "not executable" as const,
  );
}
